"""Run kernels that release the GIL over slices of a job, on several threads."""

from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache

from joblib import cpu_count

_n_cores = cache(cpu_count)


def for_slices(work: Callable[[slice], None], n: int, step: int, n_jobs: int | None) -> None:
    """Call `work` on each run of `step` out of `n` items. `n_jobs` below 1 means every core."""
    slices = [slice(start, min(start + step, n)) for start in range(0, n, step)]
    n_threads = min(len(slices), n_jobs if n_jobs and n_jobs > 0 else _n_cores())
    if n_threads <= 1:
        for part in slices:
            work(part)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        list(pool.map(work, slices))

"""Run kernels that release the GIL over slices of a job, on several threads."""

import time
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from math import inf

from joblib import cpu_count

from counterpoise.errors import LimitError

_n_cores = cache(cpu_count)
_deadline = ContextVar("deadline", default=inf)


@contextmanager
def time_limit(seconds: float | None) -> Iterator[None]:
    """Make the searches inside give up, between two slices, once `seconds` have passed."""
    token = _deadline.set(inf if seconds is None else time.monotonic() + seconds)
    try:
        yield
    finally:
        _deadline.reset(token)


def for_slices(work: Callable[[slice], None], n: int, step: int, n_jobs: int | None) -> None:
    """Call `work` on each run of `step` out of `n` items. `n_jobs` below 1 means every core."""
    deadline = _deadline.get()

    def run(start: int) -> None:
        if time.monotonic() > deadline:
            raise LimitError("The time budget ran out. Raise it, or choose a quicker method.")
        work(slice(start, min(start + step, n)))

    starts = range(0, n, step)
    n_threads = min(len(starts), n_jobs if n_jobs and n_jobs > 0 else _n_cores())
    if n_threads <= 1:
        for start in starts:
            run(start)
        return
    with ThreadPoolExecutor(n_threads) as pool:
        list(pool.map(run, starts))

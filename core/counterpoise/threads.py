"""Run kernels that release the GIL over slices of a job, on several threads."""

import os
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

Result = TypeVar("Result")

_checkpoint: ContextVar[Callable[[], None]] = ContextVar("checkpoint", default=lambda: None)


@contextmanager
def between_slices(checkpoint: Callable[[], None]) -> Iterator[None]:
    """Have this thread call `checkpoint` before each of its slices. An error stops the work."""
    token = _checkpoint.set(checkpoint)
    try:
        yield
    finally:
        _checkpoint.reset(token)


def for_slices(work: Callable[[slice], None], n: int, step: int, n_jobs: int | None) -> None:
    """Call `work` on each run of `step` out of `n` items. `n_jobs` below 1 means every core."""
    starts = iter(range(0, n, step))

    def drain() -> None:
        checkpoint = _checkpoint.get()
        for start in starts:
            checkpoint()
            work(slice(start, min(start + step, n)))

    n_threads = min(-(-n // step), n_jobs if n_jobs and n_jobs > 0 else _n_cores())
    # The caller works too, so a thread that is slow to wake delays nothing.
    others = [_pool(os.getpid()).submit(drain) for _ in range(n_threads - 1)]
    try:
        drain()
    finally:
        deque(starts, maxlen=0)
        for other in others:
            if not other.cancel():
                other.result()


def in_threads(work: Callable[[int], Result], n: int) -> list[Result]:
    """`[work(0), ..., work(n - 1)]`, computed on every core."""
    results: dict[int, Result] = {}
    for_slices(lambda one: results.update({one.start: work(one.start)}), n, 1, None)
    return [results[at] for at in range(n)]


@cache
def _pool(process: int) -> ThreadPoolExecutor:
    """Starting threads costs more than a small search. A forked process needs its own."""
    return ThreadPoolExecutor(max(_n_cores(), 4))


@cache
def _n_cores() -> int:
    """Within a container's quota. joblib is imported late, as few rows never need it."""
    from joblib import cpu_count

    return int(cpu_count())

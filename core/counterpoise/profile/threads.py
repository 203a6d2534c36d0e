"""Where a profile uses threads: for its own pieces of work, and not inside libraries."""

import sys
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import Any, ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

from counterpoise.neighbors import for_slices

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")
Other = TypeVar("Other")


def in_threads(work: Callable[[int], Result], n: int) -> list[Result]:
    """`[work(0), ..., work(n - 1)]`, computed on every core."""
    results: dict[int, Result] = {}
    for_slices(lambda one: results.update({one.start: work(one.start)}), n, 1, None)
    return [results[at] for at in range(n)]


def run_concurrently(
    first: Callable[[], Result], second: Callable[[], Other]
) -> tuple[Result, Other]:
    """Both results. A piece of work that keeps to one core leaves the rest to the other."""
    results: list[Any] = in_threads(lambda at: second() if at else first(), 2)
    return results[0], results[1]


@lru_cache(maxsize=1)
def _controller(n_modules: int) -> ThreadpoolController:
    """Finding the loaded libraries is slow, so it is repeated only after an import."""
    return ThreadpoolController()


def without_library_threads(work: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Keep BLAS and OpenMP on one thread. The matrices here are small, and on a busy machine
    those threads wait for each other many times longer than the work takes."""

    @wraps(work)
    def limited(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        with _controller(len(sys.modules)).limit(limits=1):
            return work(*args, **kwargs)

    return limited

"""A profile uses threads for its own pieces of work, and not inside libraries."""

import sys
from collections.abc import Callable
from functools import lru_cache, wraps
from typing import ParamSpec, TypeVar

from threadpoolctl import ThreadpoolController

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")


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

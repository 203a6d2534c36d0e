"""How kernels are compiled and cached.

A kernel allocates nothing, which spares it Numba's reference counting, unless it is declared as an
`allocating_kernel`.
"""

from collections.abc import Callable
from typing import Any

from numba import njit

from counterpoise.compiling.cache import KernelCache
from counterpoise.compiling.internals import cgutils, leading_zeros, trailing_zeros, use_cache
from counterpoise.compiling.timing import budget_clock

__all__ = [
    "allocating_kernel",
    "budget_clock",
    "cgutils",
    "helper",
    "kernel",
    "leading_zeros",
    "summing_helper",
    "trailing_zeros",
]

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}


def _cached(**options: bool) -> Any:
    def decorate(function: Callable[..., Any]) -> Any:
        compiled = njit(**_OPTIONS | options)(function)
        use_cache(compiled, KernelCache(compiled))
        return compiled

    return decorate


kernel = _cached()
allocating_kernel = _cached(_nrt=True)
# For functions that only kernels call: without a Python entry they compile sooner.
helper = njit(no_cpython_wrapper=True, **_OPTIONS)
# Sums can be spread over vector registers only if their order is left open.
summing_helper = njit(no_cpython_wrapper=True, fastmath={"reassoc", "contract"}, **_OPTIONS)

"""How kernels are compiled. They allocate nothing, which spares them Numba's reference counting."""

from numba import njit

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}

kernel = njit(cache=True, **_OPTIONS)
# For functions that only kernels call: without a Python entry they compile sooner.
helper = njit(no_cpython_wrapper=True, **_OPTIONS)
# Sums can be spread over vector registers only if their order is left open.
summing_helper = njit(no_cpython_wrapper=True, fastmath={"reassoc", "contract"}, **_OPTIONS)

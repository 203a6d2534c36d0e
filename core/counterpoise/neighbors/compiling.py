"""How the kernels are compiled. None allocates, which spares them Numba's reference counting."""

from numba import njit

_OPTIONS = {"nogil": True, "error_model": "numpy", "no_cfunc_wrapper": True, "_nrt": False}

kernel = njit(cache=True, **_OPTIONS)
# For functions that only kernels call: without a Python entry they compile sooner.
helper = njit(no_cpython_wrapper=True, **_OPTIONS)

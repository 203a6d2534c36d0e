"""How much memory a loaded model really holds."""

import gc
import sys
from types import BuiltinFunctionType, FunctionType, ModuleType

import numpy as np
import polars as pl

_SHARED = (type, ModuleType, BuiltinFunctionType)


def bytes_held(root: object) -> int:
    """Of every object that `root` keeps alive, code and modules aside."""
    seen, waiting, total = set[int](), [root], 0
    while waiting:
        if id(item := waiting.pop()) in seen or isinstance(item, _SHARED):
            continue
        seen.add(id(item))
        # The allocator rounds each object up.
        total += -(-sys.getsizeof(item) // 16) * 16
        if isinstance(item, np.ndarray):
            waiting.append(item.base)
        elif isinstance(item, pl.Series | pl.DataFrame):
            total += int(item.estimated_size())
        elif isinstance(item, FunctionType):
            waiting += item.__closure__ or ()
        elif isinstance(item, dict):
            waiting += [*item, *item.values()]
        elif not type(item).__module__.startswith("numba"):
            waiting += gc.get_referents(item)
    return total

"""Arrays as NumPy's `.npy` files, in as few bytes as keeps every bit."""

import io
import math
from typing import Any

import numpy as np
from numpy.lib import format as npy
from numpy.typing import NDArray

from counterpoise.scoring.storage.checks import require

# Shorter arrays are not worth a second look.
LEAST_TO_SHRINK = 1024
MAX_TABLE = 1 << 16


def shrink(array: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any] | None]:
    """Whole numbers in the narrowest type, and repetitive floats as positions in a table."""
    if array.size < LEAST_TO_SHRINK or array.dtype.kind == "b":
        return array, None
    if array.dtype.kind in "iu":
        for narrow in (np.int8, np.int16, np.int32):
            if np.iinfo(narrow).min <= array.min() and array.max() <= np.iinfo(narrow).max:
                return array.astype(narrow), None
        return array, None
    bits = array.view(f"u{array.itemsize}")
    ordered = np.sort(bits, axis=None)
    table = ordered[np.append(True, ordered[1:] != ordered[:-1])]
    if len(table) > min(MAX_TABLE, array.size // 2):
        return array, None
    positions = np.searchsorted(table, bits).astype(np.min_scalar_type(len(table) - 1))
    return positions, table.view(array.dtype)


def to_npy(array: NDArray[Any]) -> bytes:
    content = io.BytesIO()
    np.save(content, array.astype(array.dtype.newbyteorder("<"), "C"), allow_pickle=False)
    return content.getvalue()


def from_npy(content: bytes, name: str) -> NDArray[Any]:
    """Unlike `numpy.load`, this sets no memory aside on the word of the header."""
    header = io.BytesIO(content)
    require(npy.read_magic(header) == (1, 0), f"{name} is no plain array")
    shape, by_column, dtype = npy.read_array_header_1_0(header)
    require(dtype.kind in "biuf" and not by_column, f"{name} is no plain array")
    array = np.frombuffer(content, dtype, offset=header.tell())
    require(array.size == math.prod(shape), f"{name} does not have the size that it states")
    return array.reshape(shape)

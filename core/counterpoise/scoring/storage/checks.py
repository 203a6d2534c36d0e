"""The conditions that stored data must meet before a kernel, which checks nothing, reads it."""

from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from counterpoise.errors import DamagedModelError

# Far above any real table, and low enough that a false width cannot exhaust memory.
MAX_FEATURES = 1 << 22
MAX_OUTPUTS = 10_000


def require(condition: object, problem: str) -> None:
    if not condition:
        raise DamagedModelError(f"The model is damaged: {problem}.")


def require_count(value: object, name: str, most: int) -> None:
    require(type(value) is int and 1 <= value <= most, f"{name} must be from 1 to {most}")


def require_array(
    array: object, name: str, dtype: DTypeLike, shape: tuple[int | None, ...], finite: bool = True
) -> None:
    """Require a type and a shape, in which None stands for any length."""
    if not isinstance(array, np.ndarray) or array.dtype != dtype:
        require(False, f"{name} must be an array of {np.dtype(dtype)}")
        return
    require(
        array.ndim == len(shape)
        and all(wanted in (None, found) for wanted, found in zip(shape, array.shape, strict=True)),
        f"{name} has the shape {array.shape}",
    )
    require(not finite or np.isfinite(array).all(), f"{name} must be finite")


def require_range(array: NDArray[Any], name: str, low: int, stop: int) -> None:
    require(
        array.size == 0 or (low <= array.min() and array.max() < stop), f"{name} is out of range"
    )


def require_starts(starts: NDArray[Any], name: str, total: int) -> None:
    """Require the bounds of consecutive slices that cover `total` items."""
    require_array(starts, name, np.int64, (None,))
    require_range(starts, name, 0, total + 1)
    require(
        len(starts) and starts[0] == 0 and starts[-1] == total and (np.diff(starts) >= 0).all(),
        f"{name} must rise from 0 to {total}",
    )

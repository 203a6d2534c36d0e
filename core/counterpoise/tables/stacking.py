"""Many columns as one long one.

A call into Polars costs as much as a few thousand cells, so a wide table is worked on in stacks.
"""

from collections.abc import Iterator, Sequence
from typing import TypeVar

import numpy as np
import polars as pl

from counterpoise.types import Mask

T = TypeVar("T")

_STACK_CELLS = 250_000


def in_stacks(columns: Sequence[T], height: int) -> Iterator[Sequence[T]]:
    """As many columns at a time as are worth stacking."""
    step = max(1, _STACK_CELLS // max(height, 1))
    return (columns[start : start + step] for start in range(0, len(columns), step))


def stacked(columns: Sequence[pl.Series]) -> pl.Series:
    """Columns of one dtype, end to end."""
    return columns[0] if len(columns) == 1 else pl.concat(columns, rechunk=True)


def unstacked(stack: pl.Series, names: Sequence[str]) -> list[pl.Series]:
    height = len(stack) // len(names)
    return [stack.slice(at * height, height).alias(name) for at, name in enumerate(names)]


def any_in_each(stack: pl.Series, n_columns: int) -> Mask:
    """Which columns of a stack of booleans have a true cell."""
    return np.asarray(stack.fill_null(False).to_numpy().reshape(n_columns, -1).any(axis=1))

"""The target, as class codes or as numbers."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.errors import InputError
from counterpoise.sampling.inputs.columns import read_feature, take
from counterpoise.sampling.inputs.frames import columns_of
from counterpoise.sampling.rows import SamplerOutput
from counterpoise.types import Codes, Floats, Label


class TargetInput:
    """A series or a frame of one column stays one; anything else becomes an array."""

    def __init__(self, y: Any, n_rows: int) -> None:
        self.has_name = hasattr(y, "name") or hasattr(y, "columns")
        self.given = y if self.has_name else np.asarray(y)
        if self.given.shape not in ((n_rows,), (n_rows, 1)):
            raise InputError(
                f"y must hold one value for each of the {n_rows:,} rows of X, "
                f"but its shape is {self.given.shape}."
            )
        self.column: Any = columns_of(y)[0] if hasattr(y, "columns") else self.given

    def classes(self, labels: Sequence[Label] | None) -> tuple[Codes, list[Label]]:
        """Codes and their labels. Given `labels`, the values are positions in it already."""
        if self.has_name:
            _refuse_missing(np.isnan(read_feature(self.column, as_category=True).values))
        values = np.asarray(self.column).ravel()
        if labels is None and values.dtype.kind == "i" and _are_codes(values):
            return values.astype(np.intp, copy=False), list(range(values.max() + 1))
        try:
            distinct = np.unique(values)
        except TypeError:
            raise InputError("y has a missing value, or labels of different types.") from None
        if distinct.dtype.kind == "f":
            _refuse_missing(~np.isfinite(values))
            if (distinct % 1).any():
                raise InputError("y holds fractions, not classes. Use a sampler for regression.")
        if labels is None:
            return np.searchsorted(distinct, values), distinct.tolist()
        if not np.isin(distinct, np.arange(len(labels))).all():
            raise InputError(f"With `classes`, y must hold the codes 0..{len(labels) - 1}.")
        return values.astype(np.intp), list(labels)

    def numbers(self) -> Floats:
        try:
            values = np.asarray(self.column, dtype=np.float64).ravel()
        except (TypeError, ValueError):
            raise InputError("y must hold a number in every row.") from None
        _refuse_missing(~np.isfinite(values))
        return values

    def pick(self, outcome: SamplerOutput) -> Any:
        """Each resampled row's class, which is its parent's."""
        if self.has_name:
            return take(self.given, outcome.parent, keep_index=not outcome.added)
        return self.given.ravel()[outcome.parent]

    def replace(self, outcome: SamplerOutput, values: Floats) -> Any:
        """The resampled rows' numbers. A series stays a series."""
        if not self.has_name:
            return values
        if not outcome.has_synthetic:
            return self.pick(outcome)
        return type(self.column)(values).rename(self.column.name)


def _are_codes(values: NDArray[Any]) -> bool:
    """Whether the labels are 0 .. K-1 already, which spares sorting them."""
    is_small = len(values) and 0 <= values.min() <= values.max() < len(values)
    return bool(is_small and np.bincount(values).all())


def _refuse_missing(is_missing: NDArray[np.bool_]) -> None:
    if is_missing.any():
        raise InputError(
            f"y[{is_missing.argmax()}] is missing. Remove the rows that have no target."
        )

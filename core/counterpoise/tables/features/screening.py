"""Screen a matrix's numbers for those that mean no value, and those unlike any in training."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import polars as pl

from counterpoise.notices import Notice
from counterpoise.tables.features.fields import NumberField, PlainField, TextField
from counterpoise.types import Floats
from counterpoise.wording import figure

# Beyond this a number counts as infinite: it is a marker such as 1.8e308, and overflows sums.
_LARGEST = 1e100
# How many times the width of training's range a value may lie outside it.
_MARGIN = 2


def ranges_of(
    fields: Iterable[PlainField | TextField], frame: pl.DataFrame
) -> dict[str, tuple[float, float]]:
    ranges = {}
    for field in fields:
        if isinstance(field, NumberField):
            values = field.from_series(frame[field.column.name]).values[0].astype(float)
            values = values[np.abs(values) <= _LARGEST]
            if len(values) and (low := values.min()) < (high := values.max()):
                ranges[field.column.name] = (float(low), float(high))
    return ranges


class ValueScreen:
    def __init__(
        self, fields: Sequence[PlainField], ranges: Mapping[str, tuple[float, float]]
    ) -> None:
        numbers = [f if isinstance(f, NumberField) else None for f in fields for _ in f.names]
        self._low, self._high = np.full(len(numbers), -_LARGEST), np.full(len(numbers), _LARGEST)
        n_codes = max((len(field.codes) for field in numbers if field), default=0)
        self._codes = np.full((n_codes, len(numbers)), np.nan)
        for feature, field in enumerate(numbers):
            if field is None:
                continue
            self._codes[: len(field.codes), feature] = field.codes
            if field.keeps_infinity:
                self._low[feature], self._high[feature] = -np.inf, np.inf
            elif field.column.name in ranges:
                low, high = ranges[field.column.name]
                margin = _MARGIN * (high - low)
                # Where values keep well clear of zero, a larger unit shows as values near it.
                least = max(low - margin, low / 5) if 50 * low > high > 0 else low - margin
                self._low[feature] = max(least, -_LARGEST)
                self._high[feature] = min(high + margin, _LARGEST)

    def apply(self, X: Floats) -> list[int]:
        """Turn placeholders and infinities into NaN, and list the features with far values."""
        for codes in self._codes:
            X[codes == X] = np.nan
        is_outside = (self._low > X) | (self._high < X)
        if not is_outside.any():
            return []
        X[is_vast := is_outside & (np.abs(X) > _LARGEST)] = np.nan
        return np.flatnonzero((is_outside & ~is_vast).any(axis=0)).tolist()


def far_outside(name: str, low: float, high: float) -> Notice:
    return Notice(
        "far_outside_training",
        f"Column {name!r} has values far outside those of training, which ran from "
        f"{figure(low, 4)} to {figure(high, 4)}. Check that its unit is the same.",
        column=name,
        low=low,
        high=high,
    )

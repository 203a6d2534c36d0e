"""Tests on one feature: which values pass, and how that reads."""

from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from counterpoise.profile.results import Condition
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.types import Floats, Mask


@dataclass(frozen=True)
class Clause:
    """Passes a value among `levels`, or without those from `low` to `high`; NaN if `or_missing`."""

    feature: int
    low: float = -np.inf
    high: float = np.inf
    levels: tuple[float, ...] | None = None
    or_missing: bool = False

    @classmethod
    def around(cls, feature: int, values: Floats, is_category: bool) -> Self:
        """The tightest clause that passes all of `values`."""
        known = values[~np.isnan(values)]
        or_missing = len(known) < len(values)
        if is_category or not len(known):
            return cls(feature, levels=tuple(np.unique(known)), or_missing=or_missing)
        return cls(feature, known.min(), known.max(), or_missing=or_missing)

    def passes(self, values: Floats) -> Mask:
        if self.levels is None:
            inside = (values >= self.low) & (values <= self.high)
        else:
            inside = np.isin(values, self.levels)
        return inside | np.isnan(values) if self.or_missing else inside

    def rounded(self, values: Floats) -> Self:
        """The same clause in the fewest digits that let no more of `values` pass."""
        below, above = values[values < self.low], values[values > self.high]
        return replace(
            self,
            low=_round_down(self.low, below.max()) if len(below) else self.low,
            high=-_round_down(-self.high, -above.min()) if len(above) else self.high,
        )

    def condition(self, data: LabelledRows) -> Condition:
        column, name = data.column_of(self.feature), data.encoder.feature_names[self.feature]
        if self.feature >= data.encoder.n_plain:
            term = name.removeprefix(f"{column}: ")
            verb = "contains" if self.low > 0 else "lacks"
            return Condition(column=column, text=f"{column} {verb} {term!r}")
        text = self._words(data, name)
        if text is None:
            text = f"{name} is missing"
        elif self.or_missing:
            text = f"({text} or missing)"
        return Condition(column=column, text=text)

    def _words(self, data: LabelledRows, name: str) -> str | None:
        encoder = data.encoder
        is_number = encoder.columns[encoder.sources[self.feature]].holds in ("number", "integer")

        def show(value: float) -> str:
            return f"{value + 0.0:.15g}" if is_number else encoder.describe(self.feature, value)

        if self.levels is not None:
            return f"{name} is {' or '.join(map(show, self.levels))}" if self.levels else None
        if self.low == self.high:
            return f"{name} = {show(self.low)}"
        if np.isinf(self.low) and np.isinf(self.high):
            return f"{name} is not missing"
        if np.isinf(self.low):
            return f"{name} <= {show(self.high)}"
        if np.isinf(self.high):
            return f"{name} >= {show(self.low)}"
        return f"{show(self.low)} <= {name} <= {show(self.high)}"


def _round_down(value: float, limit: float) -> float:
    """A short number that is at most `value` and nearer to it than to `limit`, which is lower."""
    coarsest = int(np.floor(np.log10(value - limit))) + 1
    for digits in range(-coarsest, 3 - coarsest):
        short = round(float(value), digits)
        short = short if short <= value else round(short - 10.0**-digits, digits)
        if value - short < short - limit:
            return short
    return value

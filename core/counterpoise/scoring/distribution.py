"""Each row's distribution of true values, given its predicted value and its spread."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Literal, TypeAlias

import numpy as np

from counterpoise.compiling import helper, kernel
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats

# The columns of a regression model's scores.
VALUE, SPREAD, EXTREME = range(3)

# This much of every chance falls smoothly with the distance to the level, so that rows keep their
# order beyond the largest error that was seen.
TILT = 1e-6
# In units of the scale. A value that occurs often must not fall outside by a rounding error.
TOLERANCE = 1e-9

Side: TypeAlias = Literal["above", "below"]
Tables: TypeAlias = tuple[Floats, Floats, Floats, Floats, Floats]


@dataclass(frozen=True, eq=False)
class Distribution(Record, kind="distribution"):
    """A hurdle model: a value lies on a bound, or is the predicted one plus a scaled error.

    `log_scales` and `cumulative` are tables over a grid of predicted values (`knots`) and
    `spreads`, interpolated within the grid and level beyond it. `cumulative[i, j, t]` is the chance
    of a value on the `floor`, or of a standardized error below `errors[t]`. What it lacks of 1 at
    the end lies on the `ceiling`. With `is_whole`, true values are whole numbers.
    """

    knots: Floats
    spreads: Floats
    log_scales: Floats
    errors: Floats
    cumulative: Floats
    floor: float | None
    ceiling: float | None
    is_whole: bool

    def check(self) -> None:
        for axis in (self.knots, self.spreads, self.errors):
            require_array(axis, "an axis of the distribution", np.float64, (None,))
            require(len(axis) > 1 and (np.diff(axis) >= 0).all(), "a distribution's axes must rise")
        grid = (len(self.knots), len(self.spreads))
        require_array(self.log_scales, "the distribution's scales", np.float64, grid)
        require_array(self.cumulative, "the distribution", np.float64, (*grid, len(self.errors)))
        require((np.abs(self.log_scales) < 700).all(), "a distribution's scale is out of range")
        require(
            (np.diff(self.cumulative, prepend=0.0, append=1.0) >= 0).all(),
            "a distribution must rise from 0 to 1",
        )
        require(
            isinstance(self.floor, float | None)
            and isinstance(self.ceiling, float | None)
            and isinstance(self.is_whole, bool)
            and self.bounds[0] <= self.bounds[1]
            and (self.floor is not None or not self.cumulative[..., 0].any())
            and (self.ceiling is not None or (self.cumulative[..., -1] == 1).all()),
            "the distribution's bounds do not fit it",
        )

    @cached_property
    def bounds(self) -> tuple[float, float]:
        return (
            -math.inf if self.floor is None else self.floor,
            math.inf if self.ceiling is None else self.ceiling,
        )

    def summarize(self, scores: Floats, coverage: float, level: float, side: Side) -> Floats:
        """Each row's central interval, and its chance of a value at `level` or on that `side`.

        Returns
        -------
        ndarray of shape (3, rows)
            The low ends, the high ends and the chances. An interval holds the predicted value.
        """
        is_above, level = side == "above", self._cut(level, side)
        found, tail = np.empty((3, len(scores))), (1 - coverage) / 2
        _summarize(*self._arguments(scores), self.is_whole, tail, level, is_above, found)
        return found

    def means_by_side(self, scores: Floats, level: float, side: Side) -> Floats:
        """Each row's expected value if it lies under `level`, and if over it: (2, rows).

        A value at the level counts to `side`. A side that a row cannot reach gets the level.
        """
        cut = self._cut(level, side)
        cut = cut if side == "above" else math.nextafter(cut, math.inf)
        means = np.full((2, len(scores)), level)
        for mean, heights in zip(means, ([1.0, 0.0], [0.0, 1.0]), strict=True):
            chances, totals = self.weighted_means(scores, np.array([[cut, cut], heights]))
            np.divide(totals, chances, out=mean, where=chances > 0)
        return means

    def weighted_means(self, scores: Floats, curve: Floats) -> Floats:
        """E[f(y)] and E[f(y) y] for each row, of shape (2, rows).

        f is the piecewise-linear `curve`, of shape (2, points), and level beyond its ends.
        """
        found = np.empty((2, len(scores)))
        _weighted_means(*self._arguments(scores), np.array(curve, order="C"), found)
        return found

    def _cut(self, level: float, side: Side) -> float:
        """Whole numbers part halfway between two of them."""
        if not self.is_whole:
            return float(level)
        return math.ceil(level) - 0.5 if side == "above" else math.floor(level) + 0.5

    def _arguments(self, scores: Floats) -> tuple[Any, ...]:
        """A bare value is given the typical spread."""
        if scores.ndim == 1 or scores.shape[1] <= SPREAD:
            typical = np.full(len(scores), np.median(self.spreads))
            scores = np.column_stack([scores, typical])
        rows = np.array(scores[:, :EXTREME], np.float64, order="C")
        return rows, self._tables, np.empty(len(self.errors)), *self.bounds

    @cached_property
    def _tables(self) -> Tables:
        arrays = (self.knots, self.spreads, self.log_scales, self.errors, self.cumulative)
        knots, spreads, log_scales, errors, cumulative = (array.copy() for array in arrays)
        return knots, spreads, log_scales, errors, cumulative


def values_of(scores: Floats) -> Floats:
    """The predicted values among a regression model's scores, which may be the values alone."""
    return scores if scores.ndim == 1 else scores[:, VALUE]


def extremes_of(scores: Floats) -> Floats:
    """The predictions of least SERA. Those of a model without a `ErrorModel` are its values."""
    return scores[:, EXTREME] if scores.shape[1:] > (EXTREME,) else values_of(scores)


@helper
def _locate(axis: Floats, x: float) -> tuple[int, float]:
    """The segment of a rising `axis` that holds `x`, and how far along it that lies."""
    low, high = 0, len(axis) - 1
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if axis[middle] <= x else (low, middle)
    if x >= axis[high]:
        return low, 1.0
    return low, (x - axis[low]) / (axis[high] - axis[low]) if x > axis[low] else 0.0


@helper
def _along(axis: Floats, heights: Floats, x: float) -> float:
    at, onward = _locate(axis, x)
    return float(heights[at] + onward * (heights[at + 1] - heights[at]))


@helper
def _interpolate(tables: Tables, value: float, spread: float, below: Floats) -> float:
    """Fill `below` with a row's cumulative chances, and return its scale."""
    knots, spreads, log_scales, _, cumulative = tables
    (i, across), (j, down) = _locate(knots, value), _locate(spreads, spread)
    # Written as steps from a corner, equal corners give exactly their own value.
    for t in range(len(below)):
        left = cumulative[i, j, t] + down * (cumulative[i, j + 1, t] - cumulative[i, j, t])
        right = cumulative[i + 1, j, t]
        right += down * (cumulative[i + 1, j + 1, t] - right)
        below[t] = left + across * (right - left)
    left = log_scales[i, j] + down * (log_scales[i, j + 1] - log_scales[i, j])
    right = log_scales[i + 1, j] + down * (log_scales[i + 1, j + 1] - log_scales[i + 1, j])
    return math.exp(left + across * (right - left))


@kernel
def _summarize(
    rows: Floats,
    tables: Tables,
    below: Floats,
    floor: float,
    ceiling: float,
    is_whole: bool,
    tail: float,
    level: float,
    is_above: bool,
    found: Floats,
) -> None:
    errors, step = tables[3], 1.0 if is_whole else 0.0
    for row in range(len(rows)):
        value = rows[row, VALUE]
        scale = _interpolate(tables, value, rows[row, SPREAD], below)
        for end in range(2):
            share, outward = (1 - tail, TOLERANCE) if end else (tail, -TOLERANCE)
            reached = value + scale * (_along(below, errors, share) + outward)
            reached = np.rint(reached) + 0.0 if is_whole else reached
            if share <= below[0] or reached < floor:
                reached = floor
            if share > below[-1] or reached > ceiling:
                reached = ceiling
            is_short = reached < value if end else reached > value
            found[end, row] = value if is_short else reached
        error = (level - value) / scale + (-TOLERANCE if is_above else TOLERANCE)
        under = _along(errors, below, error)
        # Errors that would cross a bound are reflected in it, so that its own chance stays true.
        under -= _along(errors, below, (2 * floor + step - level - value) / scale) - below[0]
        under += below[-1] - _along(errors, below, (2 * ceiling - step - level - value) / scale)
        under = 0.0 if under < 0 else 1.0 if under > 1 else under
        under = (1 - TILT) * under + TILT * (0.5 + math.atan(error) / math.pi)
        if level < floor or (level == floor and is_above):
            under = 0.0
        if level > ceiling or (level == ceiling and not is_above):
            under = 1.0
        found[2, row] = 1 - under if is_above else under


@kernel
def _weighted_means(
    rows: Floats,
    tables: Tables,
    below: Floats,
    floor: float,
    ceiling: float,
    curve: Floats,
    found: Floats,
) -> None:
    errors, places, heights = tables[3], curve[0], curve[1]
    for row in range(len(rows)):
        value = rows[row, VALUE]
        scale = _interpolate(tables, value, rows[row, SPREAD], below)
        weight, total, at = 0.0, 0.0, 0
        for t in range(len(errors) + 1):
            if t == 0:
                y, chance = floor, below[0]
            elif t == len(errors):
                y, chance = ceiling, 1 - below[-1]
            else:
                y = value + scale * (errors[t - 1] + errors[t]) / 2
                y = floor if y < floor else ceiling if y > ceiling else y
                chance = below[t] - below[t - 1]
            if chance <= 0:
                continue
            while at < len(places) and places[at] <= y:
                at += 1
            if 0 < at < len(places):
                onward = (y - places[at - 1]) / (places[at] - places[at - 1])
                chance *= heights[at - 1] + onward * (heights[at] - heights[at - 1])
            else:
                chance *= heights[at - 1 if at else 0]
            weight += chance
            total += chance * y
        found[0, row], found[1, row] = weight, total

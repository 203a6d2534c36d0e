"""A measured figure and its 95% interval.

Every metric says how much each row moved it. The squares of those moves give its variance, and
their cubes say how fast the variance changes away from the estimate, which makes the interval a
score interval: for a plain share it is close to Wilson's. Since few rare rows may by luck hold no
bad case, a part of one imagined surprise joins them on either side.
"""

import math
from dataclasses import dataclass

import numpy as np
from pydantic import BaseModel, Field

from counterpoise.decision.statistics import (
    LATER_VARIANCE,
    Z,
    clustered_z,
    group_totals,
    n_clusters,
)
from counterpoise.scoring.clusters import Clusters
from counterpoise.types import Floats, Indices, Label

SURPRISE = 0.25
# One odd row among few shows a skew that would shrink the interval's other side to nothing.
MOST_SHRINKAGE = 0.4
# With all of the bend, average precision on 20 rare rows is covered only nine times in ten.
BEND_SHARE = 0.5


class Estimate(BaseModel):
    """A value with its 95% interval. What is undefined is null, and `reason` says why."""

    value: float | None = None
    low: float | None = None
    high: float | None = None
    reason: str | None = Field(None, exclude_if=lambda reason: reason is None)


class ClassFigures(BaseModel):
    """One class against the rest, on held-out rows."""

    label: Label
    n_rows: int = Field(description="The held-out rows of this class.")
    precision: Estimate
    recall: Estimate
    f1: Estimate
    average_precision: Estimate


@dataclass(frozen=True)
class Measure:
    """A metric, each row's part in its error, and how far one surprising row would move it."""

    value: float
    influence: Floats
    fall: float
    rise: float

    def estimate(
        self, clusters: Clusters, least: float = 0.0, most: float = 1.0, note: str | None = None
    ) -> Estimate:
        """With periods, the interval is for the figure of a later stretch of time."""
        n_groups, n_periods = map(n_clusters, clusters)
        if n_groups == 1:
            return Estimate(value=self.value, reason="One group allows no interval.")
        later = math.sqrt(LATER_VARIANCE) if n_periods else 1.0
        z = later * (clustered_z(n_groups) if n_groups else Z)
        low, high = self._interval(clusters.groups, z, least, most)
        if n_periods > 1:
            bounds = self._interval(clusters.periods, later * clustered_z(n_periods), least, most)
            low, high = min(low, bounds[0]), max(high, bounds[1])
        return Estimate(value=self.value, low=low, high=high, reason=note)

    def _interval(
        self, codes: Indices | None, z: float, least: float, most: float
    ) -> tuple[float, float]:
        # In units of the largest move, whose cube a float might not hold.
        unit = max(float(np.abs(self.influence).max(initial=0.0)), self.fall, self.rise) or 1.0
        by_row = self.influence / unit
        influence = group_totals(by_row, codes)
        squares = influence * influence
        variance, skew = float(squares.sum()), float(squares @ influence)
        # Where the rows of a cluster err together, a surprise is a whole cluster.
        scale = max(1.0, variance / (float(by_row @ by_row) or 1.0)) / unit
        down = _half_width(variance, -skew, scale * self.fall, z, (self.value - least) / unit)
        up = _half_width(variance, skew, scale * self.rise, z, (most - self.value) / unit)
        low, high = self.value - unit * down, self.value + unit * up
        return max(low, least), min(high, most)


def mean_measure(values: Floats, weights: Floats, least: float, most: float) -> Measure:
    """A weighted mean, of which a surprising row has the value `least` or `most`."""
    shares = weights / weights.sum()
    mean, one_row = float(shares @ values), float(shares @ shares)
    return Measure(
        mean, shares * (values - mean), one_row * (mean - least), one_row * (most - mean)
    )


def _half_width(variance: float, skew: float, surprise: float, z: float, room: float) -> float:
    """The distance d at which d² = z² (variance + growth · d - bend · d²).

    The whole bend would take the variance to 0 at the end of the range, which is `room` away.
    """
    surprise = max(surprise, 0.0)
    spread = variance + SURPRISE * surprise**2
    if spread <= 0 or room <= 0:
        return 0.0
    growth = (skew + SURPRISE * surprise**3) / spread
    steepness = 1 + BEND_SHARE * z * z * max(variance / room + growth, 0.0) / room
    half = max(z * z * growth / 2, -MOST_SHRINKAGE * z * math.sqrt(variance))
    return (half + math.sqrt(half * half + steepness * z * z * variance)) / steepness

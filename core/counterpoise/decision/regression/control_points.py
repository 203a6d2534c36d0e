"""The points that a relevance curve passes through, from sorted values or from the user."""

import math
from typing import Literal, TypeAlias

import numpy as np

from counterpoise.decision.statistics import evenly_spaced
from counterpoise.errors import InputError
from counterpoise.types import Floats

Tails: TypeAlias = Literal["high", "low", "both"]
Points: TypeAlias = list[tuple[float, float]]

FENCE = 1.5
# The medcouple compares all pairs, so longer columns are stood in for by this many quantiles.
MEDCOUPLE_ROWS = 2001
DENSITY_POINTS = 25


class NoTailError(InputError):
    """The method finds no rare values."""

    def __init__(self, cause: str) -> None:
        super().__init__(
            f"Nothing is rare, because {cause}. Choose another `relevance.method` or "
            "`relevance.tails`, or give `relevance.points`."
        )
        self.cause = cause

    def __reduce__(self) -> tuple[type, tuple[str]]:
        return type(self), (self.cause,)


def boxplot_points(ordered: Floats, tails: Tails) -> Points:
    """A tail with outliers is fully relevant from its whisker on."""
    first, third = hinges(ordered)
    reach = FENCE * (third - first)
    inside = ordered[(ordered >= first - reach) & (ordered <= third + reach)]
    low = inside[0] if tails != "high" and inside[0] > ordered[0] else None
    high = inside[-1] if tails != "low" and inside[-1] < ordered[-1] else None
    if low is None and high is None:
        kind = "" if tails == "both" else f"{tails} "
        raise NoTailError(f"the target's boxplot shows no {kind}outliers")
    return _around_median(ordered, low, high)


def adjusted_boxplot_points(ordered: Floats, tails: Tails) -> Points:
    """Fully relevant from a fence that allows for skew (Hubert and Vandervieren, 2008)."""
    first, third = hinges(ordered)
    reach, skew = FENCE * (third - first), medcouple(ordered)
    down, up = (-4, 3) if skew >= 0 else (-3, 4)
    low = first - reach * math.exp(down * skew) if tails != "high" else None
    high = third + reach * math.exp(up * skew) if tails != "low" else None
    return _around_median(ordered, low, high)


def density_points(ordered: Floats, tails: Tails) -> Points:
    """Relevance falls from 1 where values are sparsest to 0 where they are densest."""
    first, third = hinges(ordered)
    scale = min(float(ordered.std() or np.ptp(ordered)), (third - first) / 1.34 or math.inf)
    width = scale * len(ordered) ** -0.2
    sample = _quantiles(ordered, MEDCOUPLE_ROWS)
    # Observed values, evenly spaced both by rank and by size.
    evenly = np.searchsorted(ordered, np.linspace(ordered[0], ordered[-1], DENSITY_POINTS))
    values = np.union1d(_quantiles(ordered, DENSITY_POINTS), ordered[evenly])
    density = np.exp(-0.5 * ((values[:, None] - sample) / width) ** 2).sum(axis=1)
    if tails != "both":
        median = np.median(ordered)
        is_ignored = values <= median if tails == "high" else values >= median
        density[is_ignored] = density.max() * (1 + 1e-6)
    if np.ptp(density) <= 1e-9 * density.max():
        raise NoTailError("the target's values are equally common on the chosen side")
    heights = (density.max() - density) / np.ptp(density)
    return list(zip(values.tolist(), heights.tolist(), strict=True))


def hinges(ordered: Floats) -> tuple[float, float]:
    """Tukey's quartiles: the medians of the halves, which share the middle value."""
    half = (len(ordered) + 1) // 2
    return float(np.median(ordered[:half])), float(np.median(ordered[-half:]))


def medcouple(ordered: Floats) -> float:
    """A skewness from -1 to 1 that outliers cannot move (Brys, Hubert and Struyf, 2004)."""
    centred = _quantiles(ordered, MEDCOUPLE_ROWS) - np.median(ordered)
    below, above = centred[centred <= 0], centred[centred >= 0, None]
    span = above - below
    balance = (above + below) / np.where(span > 0, span, 1)
    # Pairs of repeated medians score -1 and 1 equally often, and 0 along a diagonal.
    if n_ties := np.count_nonzero(centred == 0):
        ranks = np.arange(n_ties)
        balance[:n_ties, -n_ties:] = np.sign(ranks[:, None] + ranks - (n_ties - 1))
    return float(np.median(balance))


def monotone_slopes(points: list[list[float]]) -> list[tuple[float, float, float]]:
    """Fill in and limit the slopes, so that no segment overshoots (Fritsch and Carlson, 1980)."""
    values, heights = np.array([point[:2] for point in points]).T
    secants = np.diff(heights) / np.diff(values)
    means = np.concatenate([[0.0], (secants[1:] + secants[:-1]) / 2, [0.0]])
    slopes = np.array([p[2] if p[2:] else mean for p, mean in zip(points, means, strict=True)])
    for at, secant in enumerate(secants):
        ends = slopes[at : at + 2]
        ends[ends * secant <= 0] = 0.0
    for at, secant in enumerate(secants):
        ends = slopes[at : at + 2]
        if math.hypot(*ends) > 3 * abs(secant):
            ends *= 3 * abs(secant) / math.hypot(*ends)
    return list(zip(values.tolist(), heights.tolist(), slopes.tolist(), strict=True))


def _around_median(ordered: Floats, low: float | None, high: float | None) -> Points:
    median = float(np.median(ordered))
    if median in (low, high):
        raise NoTailError(f"so many of the target's values are {median:g} that its boxplot is flat")
    left = (float(ordered[0]), 0.0) if low is None else (float(low), 1.0)
    right = (float(ordered[-1]), 0.0) if high is None else (float(high), 1.0)
    return sorted({left, (median, 0.0), right})


def _quantiles(ordered: Floats, most: int) -> Floats:
    return ordered[evenly_spaced(len(ordered), most)]

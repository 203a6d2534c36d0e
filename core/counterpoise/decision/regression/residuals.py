"""Intervals and chances from the predicted value alone, for models whose scores hold no spread."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from counterpoise.decision.rules import Side
from counterpoise.decision.statistics import sums_by, unit_weight
from counterpoise.types import Floats, Indices, Mask

MAX_KNOTS = 160
MAX_BINS, LEAST_IN_BIN = 24, 50
# At each knot the smooth model of the errors counts as this many rows.
MODEL_ROWS = 5.0
LEAST_CHANCE = 1e-6


@dataclass(frozen=True)
class ResidualModel:
    """At each knot the errors' `centre` and `scale`; `errors` are the rows', standardized."""

    y: Floats
    predicted: Floats
    weights: Floats
    knots: Floats
    centre: Floats
    scale: Floats
    errors: Floats

    @classmethod
    def fit(cls, y: Floats, predicted: Floats, weights: Floats) -> Self:
        """For rows of positive weight."""
        weights, ordered, errors = weights / unit_weight(weights), np.sort(predicted), y - predicted
        edges = np.unique(ordered[_ranks(len(y), MAX_BINS, LEAST_IN_BIN)[1:-1]])
        bins = np.searchsorted(edges, predicted, "right")
        totals = sums_by(bins, weights)

        def means(values: Floats) -> Floats:
            return sums_by(bins, weights * values)[totals > 0] / totals[totals > 0]

        middles, centres = means(predicted), means(errors)
        errors = errors - np.interp(predicted, middles, centres)
        scales = means(np.abs(errors))
        scales += 0.02 * scales.mean() + 1e-9 * (np.ptp(y) or 1.0)
        knots = _knots(ordered, float(np.ptp(y)) or 1.0)
        centre, scale = np.interp(knots, middles, centres), np.interp(knots, middles, scales)
        errors = y - predicted - np.interp(predicted, knots, centre)
        errors /= np.interp(predicted, knots, scale)
        return cls(y, predicted, weights, knots, centre, scale, errors)

    def reach(self, coverage: float, is_rare: Mask) -> tuple[Floats, Floats]:
        """How far down and up from each knot the narrowest interval goes that holds the share
        `coverage` of the rare rows and also of the ordinary ones.
        """
        ordered, kinds = self.errors[self._order], is_rare[self._order]
        parts = [
            (ordered[rows], np.cumsum(self.weights[self._order[rows]]))
            for rows in (np.flatnonzero(kinds), np.flatnonzero(~kinds))
            if len(rows)
        ]
        # As in conformal prediction, the next row counts as one more that may be missed.
        misses = [max((1 - coverage) * (below[-1] + 1) - 1, 0.0) for _, below in parts]
        lows = np.concatenate(
            [
                errors[
                    np.searchsorted(below, missed * np.linspace(0, 0.9, 4)).clip(max=len(below) - 1)
                ]
                for (errors, below), missed in zip(parts, misses, strict=True)
            ]
        )
        highs = np.full(len(lows), -np.inf)
        for (errors, below), missed in zip(parts, misses, strict=True):
            left = missed - np.append(0.0, below)[np.searchsorted(errors, lows)]
            last = np.searchsorted(below, below[-1] - left).clip(max=len(below) - 1)
            highs = np.maximum(highs, np.where(left >= 0, errors[last], np.inf))
        best = (highs - lows).argmin()
        down, up = -self.centre - lows[best] * self.scale, self.centre + highs[best] * self.scale
        return np.maximum(down, 0.0), np.maximum(up, 0.0)

    def chances(self, level: float, side: Side) -> Floats:
        """At each knot the chance of passing `level`: isotonic regression of the rows near it.

        The smooth model speaks where rows are few. Every step keeps order, so a higher value never
        has a lower chance of being above a level, nor a higher level a higher one.
        """
        sign, n_knots = (1 if side == "above" else -1), len(self.knots)
        below = np.cumsum(self.weights[self._order])
        with np.errstate(over="ignore"):
            needed = (level - self.knots - self.centre) / self.scale
        modelled = np.interp(needed, self.errors[self._order], below / (below[-1] + 1), 0.0, 1.0)
        modelled = 1 - modelled if side == "above" else modelled
        place = np.interp(self.predicted, self.knots, np.arange(n_knots))
        left = place.astype(np.intp)

        def at_knots(weights: Floats) -> Floats:
            onward = weights * (place - left)
            shared = sums_by(left, weights - onward, n_knots + 1)
            return (shared + sums_by(left + 1, onward, n_knots + 1))[:n_knots]

        totals = at_knots(self.weights) + MODEL_ROWS
        passed = at_knots(self.weights * passes(self.y, level, side)) + MODEL_ROWS * modelled
        rising = isotonic((passed / totals)[::sign], totals[::sign])
        # A slight tilt keeps the rows' order through level stretches.
        tilt = LEAST_CHANCE * np.linspace(1, 2, n_knots)
        return (rising * (1 - 3 * LEAST_CHANCE) + tilt)[::sign].copy()

    @cached_property
    def _order(self) -> Indices:
        return np.argsort(self.errors)


def passes(y: Floats, level: float, side: Side) -> Mask:
    return y >= level if side == "above" else y <= level


def isotonic(values: Floats, weights: Floats) -> Floats:
    """The nearest sequence that never falls, by pooling adjacent violators."""
    pools: list[tuple[float, float, int]] = []
    for value, weight in zip(values.tolist(), weights.tolist(), strict=True):
        size = 1
        while pools and pools[-1][0] > value:
            before, heavy, n_before = pools.pop()
            value = (before * heavy + value * weight) / (heavy + weight)
            weight, size = weight + heavy, size + n_before
        pools.append((value, weight, size))
    return np.repeat([pool[0] for pool in pools], [pool[2] for pool in pools])


def _ranks(n_rows: int, most: int, least: int) -> Indices:
    """Up to `most` steps from the first rank to the last, closest at the ends, where rows differ
    most, and at least `least` apart.
    """
    n_steps = int(np.clip(n_rows // least, 1, most))
    evenly = np.linspace(0, 1, n_steps + 1)
    spare = max(n_rows - 1 - n_steps * least, 0)
    eased = evenly**3 / (evenly**3 + (1 - evenly) ** 3)
    return np.round((n_rows - 1 - spare) * evenly + spare * eased).astype(np.intp)


def _knots(ordered: Floats, span: float) -> Floats:
    """Predicted values, and ever sparser points beyond them."""
    beyond = span * np.geomspace(0.01, 100, 40)
    within = ordered[_ranks(len(ordered), MAX_KNOTS, 2)]
    return np.unique(np.concatenate([ordered[0] - beyond, within, ordered[-1] + beyond]))

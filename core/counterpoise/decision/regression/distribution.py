"""Learn from held-out rows how true values are distributed around predicted ones.

The scale of the errors, and the chances of lying on a bound, are additive penalized splines in
the predicted value and the spread. The shape of the standardized errors is a histogram at each
point of their grid, smoothed with its neighbours'.
"""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Self

import numpy as np

from counterpoise.decision.regression.bounds import find_bounds
from counterpoise.decision.statistics import sums_by, unit_weight
from counterpoise.scoring.distribution import SPREAD, VALUE, Distribution
from counterpoise.types import Floats, Indices, Mask

N_KNOTS, N_SPREADS, N_ERRORS = 13, 5, 72
# A spline is fitted to totals on a grid this many times as fine as its knots.
FINE = 4
# Prior deviations of a log scale's slope and curvature, along the normal scores of an axis.
SLOPE, CURVATURE = 0.5, 0.2
# Log-odds vary this many times as much.
ODDS_FACTOR = 10.0
# The width, in normal scores, over which the shapes of 1,000 rows are smoothed.
BANDWIDTH = 0.8
# At each point of the grid, the shape of all errors counts as this many rows.
POOLED_ROWS = 30.0
# An error beyond the largest so far counts as this many rows on either side.
UNSEEN_ROWS = 0.5
NEWTON_STEPS = 40
# From one knot to the next, the chance of lying on a bound changes by about this much at most.
LARGEST_STEP = 0.1
# Log-odds whose chance is exactly 0 or 1.
CERTAIN = 1000.0


def fit_distribution(y: Floats, scores: Floats, weights: Floats) -> Distribution:
    """From true values and their held-out `scores`, of shape (rows, 2 or more)."""
    floor, ceiling = find_bounds(y)
    is_whole, kept = bool((y == np.rint(y)).all()), np.flatnonzero(weights)
    y, scores, weights = y[kept], scores[kept], weights[kept] / weights.max()
    weights = weights / unit_weight(weights)
    grid = _Grid.of(scores, weights)
    on_floor, on_ceiling = y == floor, y == ceiling
    between = weights * ~(on_floor | on_ceiling)
    if not between.any():
        # Of a target with two values only the chances matter, so any errors will do.
        between = weights
    errors = y - scores[:, VALUE]
    log_scales = grid.log_means(np.abs(errors) + 1e-12 * (np.abs(y).max() or 1.0), between)
    edges, shapes = _shapes(grid, errors / np.exp(grid.at_rows(log_scales)), between)
    odds = np.stack(
        [grid.log_odds(on_floor, weights), grid.log_odds(on_ceiling, weights * ~on_floor)], axis=-1
    )
    places = _refined(_sigmoid(odds))
    knots, log_scales, shapes, odds = (
        _between(table, places) for table in (grid.axes[0].knots, log_scales, shapes, odds)
    )
    first, last = np.moveaxis(_sigmoid(odds), -1, 0)
    inner = (1 - first) * (1 - last)
    shapes = np.maximum.accumulate(shapes, axis=2)
    cumulative = np.minimum(first[..., None] + inner[..., None] * shapes, 1.0)
    if not on_ceiling.any():
        cumulative[..., -1] = 1.0
    low, high = (bound if math.isfinite(bound) else None for bound in (floor, ceiling))
    knots, spreads = np.maximum.accumulate(knots), grid.axes[1].knots
    return Distribution(knots, spreads, log_scales, edges, cumulative, low, high, is_whole)


def typical_errors(y: Floats, values: Floats, weights: Floats) -> Floats:
    """For each row, the mean absolute error of the rows with about its predicted value."""
    weights = weights / weights.max()
    weights = weights / unit_weight(weights)
    grid = _Grid.of(np.column_stack([values, np.zeros(len(y))]), weights)
    sizes = np.abs(y - values) + 1e-12 * (np.abs(y).max() or 1.0)
    return np.exp(grid.at_rows(grid.log_means(sizes, weights)))


@dataclass(frozen=True)
class _Axis:
    """Knots at evenly spaced normal `scores` of a column, and the rows' `places` among them."""

    knots: Floats
    scores: Floats
    places: Floats

    @classmethod
    def of(cls, column: Floats, weights: Floats, n_knots: int) -> Self:
        scores, shares = _normal_steps(int(np.count_nonzero(weights)), n_knots)
        quantiles = np.quantile(column[weights > 0], shares, method="inverted_cdf")
        knots, owners = np.unique(quantiles, return_inverse=True)
        if len(knots) == 1:
            return cls(knots.repeat(2), np.array([0.0, 1.0]), np.ones(len(column)))
        scores = sums_by(owners, scores) / np.bincount(owners)
        return cls(knots, scores, np.interp(column, knots, np.arange(len(knots))))

    def basis(self) -> Floats:
        """The hat functions of the knots, on the fine grid."""
        fine = np.arange((len(self.knots) - 1) * FINE + 1) / FINE
        return np.maximum(1 - np.abs(fine[:, None] - np.arange(len(self.knots))), 0.0)

    def penalty(self) -> Floats:
        steps = np.diff(self.scores)
        slopes = np.diff(np.eye(len(self.knots)), axis=0) / steps[:, None]
        bends = np.diff(slopes, axis=0) / np.sqrt((steps[1:] + steps[:-1]) / 2)[:, None]
        mean = steps @ slopes / steps.sum()
        # The axes share one intercept, which a slight ridge divides between them.
        ridge = 1e-6 * np.eye(len(self.knots))
        return np.asarray(bends.T @ bends / CURVATURE**2 + np.outer(mean, mean) / SLOPE**2 + ridge)

    def smoother(self, width: float) -> Floats:
        """How much the rows at each point of the fine grid count at each knot."""
        distances = self.scores[:, None] - self.basis() @ self.scores
        return np.exp(-0.5 * (distances / width) ** 2)


@dataclass(frozen=True)
class _Grid:
    """`cells` are the rows' nearest points of the fine grid, and `design` those points' basis."""

    axes: tuple[_Axis, _Axis]
    cells: Indices
    design: Floats
    penalty: Floats

    @classmethod
    def of(cls, scores: Floats, weights: Floats) -> Self:
        across = _Axis.of(scores[:, VALUE], weights, N_KNOTS)
        down = _Axis.of(scores[:, SPREAD], weights, N_SPREADS)
        first, second, n = across.basis(), down.basis(), len(across.knots)
        design = np.hstack([first.repeat(len(second), axis=0), np.tile(second, (len(first), 1))])
        penalty = np.zeros((design.shape[1],) * 2)
        penalty[:n, :n], penalty[n:, n:] = across.penalty(), down.penalty()
        cells = np.rint(across.places * FINE) * len(second) + np.rint(down.places * FINE)
        return cls((across, down), cells.astype(np.intp), design, penalty)

    def at_rows(self, table: Floats) -> Floats:
        """An additive table over the knots, interpolated."""
        lines = (table[:, 0], table[0] - table[0, 0])
        across, down = (
            np.interp(axis.places, np.arange(len(line)), line)
            for axis, line in zip(self.axes, lines, strict=True)
        )
        return np.asarray(across + down)

    def log_means(self, sizes: Floats, weights: Floats) -> Floats:
        """A gamma regression of positive `sizes`, at the knots."""
        mean = np.average(sizes, weights=weights)
        return math.log(mean) + self._fit(sizes / mean, weights, is_chance=False)

    def log_odds(self, is_so: Mask, weights: Floats) -> Floats:
        """A logistic regression, at the knots."""
        if not weights[is_so].any() or not weights[~is_so].any():
            shape = [len(axis.knots) for axis in self.axes]
            return np.full(shape, CERTAIN if weights[is_so].any() else -CERTAIN)
        return self._fit(is_so.astype(float), weights, is_chance=True)

    def _fit(self, response: Floats, weights: Floats, is_chance: bool) -> Floats:
        counts, totals = sums_by(self.cells, weights), sums_by(self.cells, weights * response)
        used = np.flatnonzero(counts)
        design, counts, totals = self.design[used], counts[used], totals[used]
        penalty = self.penalty / (ODDS_FACTOR**2 if is_chance else 1.0)
        effects = np.zeros(design.shape[1])
        for _ in range(NEWTON_STEPS):
            if is_chance:
                chances = _sigmoid(design @ effects)
                slopes, bends = totals - counts * chances, counts * chances * (1 - chances)
            else:
                ratios = totals * np.exp(-design @ effects)
                # Between the observed curvature and the expected, either of which can overshoot.
                slopes, bends = ratios - counts, (ratios + counts) / 2
            curvature = design.T @ (design * bends[:, None]) + penalty
            step = np.linalg.solve(curvature, design.T @ slopes - penalty @ effects)
            largest = np.abs(design @ step).max()
            effects += step / max(largest / 2, 1.0)
            if largest < 1e-3:
                break
        n = len(self.axes[0].knots)
        return effects[:n, None] + effects[n:]


def _shapes(grid: _Grid, errors: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """The edges of the standardized errors' bins, and at each knot the share below each edge."""
    order = np.flatnonzero(weights)[np.argsort(errors[weights > 0])]
    errors, weights, cells = errors[order], weights[order], grid.cells[order]
    ranks = np.unique(np.rint(_normal_steps(len(errors), N_ERRORS)[1] * (len(errors) - 1)))
    edges, middle = errors[ranks.astype(np.intp)], np.median(errors)
    edges = np.concatenate([[1.5 * edges[0] - middle / 2], edges, [1.5 * edges[-1] - middle / 2]])
    # A row on an edge belongs half to either side.
    n_bins, positions = len(edges) - 1, np.arange(len(errors))
    counts = sum(
        sums_by(
            cells * n_bins + np.searchsorted(ranks, positions, side),
            weights / 2,
            len(grid.design) * n_bins,
        )
        for side in ("left", "right")
    )
    width = BANDWIDTH * (weights.sum() / 1000) ** -0.2
    across, down = (axis.smoother(width) for axis in grid.axes)
    counts = np.reshape(counts, (across.shape[1], down.shape[1], n_bins))
    pooled = counts.sum(axis=(0, 1))
    local = down @ np.tensordot(across, counts, 1) + POOLED_ROWS * pooled / pooled.sum()
    local /= local.sum(axis=2, keepdims=True)
    local[..., [0, -1]] += UNSEEN_ROWS / weights.sum()
    below = np.cumsum(local, axis=2)
    shapes = np.concatenate([np.zeros_like(below[..., :1]), below / below[..., -1:]], axis=2)
    return np.maximum.accumulate(edges), shapes


def _refined(chances: Floats) -> Floats:
    """Places among the knots, closer where chances turn: scoring joins those by straight lines."""
    changes = np.abs(np.diff(chances, axis=0)).max(axis=(1, 2))
    counts = np.maximum(np.ceil(changes / LARGEST_STEP), 1).astype(int)
    steps = [at + np.arange(count) / count for at, count in enumerate(counts)]
    return np.append(np.concatenate(steps), len(counts))


def _between(table: Floats, places: Floats) -> Floats:
    """The table's rows, interpolated at these places."""
    before = places.astype(np.intp)
    after = np.minimum(before + 1, len(table) - 1)
    onward = (places - before).reshape(-1, *[1] * (table.ndim - 1))
    return np.asarray(table[before] + onward * (table[after] - table[before]))


def _normal_steps(n_rows: int, n_steps: int) -> tuple[Floats, Floats]:
    """Evenly spaced normal scores that span so many rows, and their shares from 0 to 1."""
    normal = NormalDist()
    scores = np.linspace(-1, 1, n_steps) * normal.inv_cdf(1 - 0.5 / max(n_rows, 2))
    return scores, np.array([0.0, *map(normal.cdf, scores[1:-1]), 1.0])


def _sigmoid(log_odds: Floats) -> Floats:
    return np.exp(-np.logaddexp(0.0, -log_odds))

"""Calibration of predicted values: the rising map of them that has the least error.

Under squared error it gives expected values, under relevance weights it undoes the pull towards
ordinary values, and under absolute error it gives medians.
"""

import math

import numpy as np

from counterpoise.decision.statistics import unit_weight
from counterpoise.scoring.calibration import Calibration
from counterpoise.types import Floats, Indices

MAX_SEGMENTS = 8
# Prior deviations of the slopes around 1: all together, and from end to end of the line.
SHARED_SPREAD, BEND_SPREAD = 0.15, 0.2
LEAST_SLOPE = 0.02
MAX_MEDIAN_BINS, LEAST_IN_BIN = 16, 60
SHIFT_ROUNDS = 8


def fit_adjustment(predicted: Floats, y: Floats, weights: Floats) -> Calibration:
    """The line of least weighted squared error. With few rows it stays close to an offset."""
    predicted = predicted.ravel()
    if not weights.any() or not np.ptp(predicted[weights > 0]):
        return Calibration.identity(1, "identity")
    weights = weights / unit_weight(weights)
    n_segments = int(np.clip(weights.sum() ** (1 / 3) / 1.5, 1, MAX_SEGMENTS))
    shares = np.linspace(0, 1, n_segments + 1)
    knots = np.unique(np.quantile(predicted, shares, weights=weights, method="inverted_cdf"))
    lengths = np.clip(predicted[:, None], knots[:-1], knots[1:]) - knots[:-1]
    middle, errors = np.average(lengths, axis=0, weights=weights), y - predicted
    offset = np.average(errors, weights=weights)
    unit = np.ptp(knots) or 1.0
    lengths, errors = (lengths - middle) / unit, (errors - offset) / unit
    # Errors are largest among the extremes, so each segment is judged by the noise that it meets.
    pulls = lengths * weights[:, None]
    information, noise = pulls.T @ lengths, (pulls * errors[:, None] ** 2).T @ pulls
    steps = np.arange(len(middle)) / len(middle)
    prior = SHARED_SPREAD**2 + BEND_SPREAD**2 * (0.5 - abs(steps[:, None] - steps) / 2)
    expected = information @ prior @ information + noise
    changes = prior @ information @ np.linalg.lstsq(expected, pulls.T @ errors)[0]
    slopes = np.maximum(1 + changes, LEAST_SLOPE)
    start = knots[0] + offset - middle @ (slopes - 1)
    values = start + np.append(0.0, np.cumsum(slopes * np.diff(knots)))
    return Calibration(knots[None], values[None], "identity")


def fit_median_adjustment(predicted: Floats, y: Floats, weights: Floats) -> Calibration:
    """The line of least absolute error: an offset, or one through the medians of bins of rows.

    The median error suits precise predictions, and the median value a target that is often equal.
    """
    predicted, y, weights = predicted.ravel()[weights > 0], y[weights > 0], weights[weights > 0]
    if not len(y):
        return Calibration.identity(1, "identity")

    def median(values: Floats, rows: Indices | slice = slice(None)) -> float:
        return float(np.quantile(values[rows], 0.5, weights=weights[rows], method="inverted_cdf"))

    errors, span = y - predicted, float(np.abs(predicted).max()) or 1.0
    ends = np.array([[0.0, span]])
    lines = [
        Calibration(ends, ends + median(errors), "identity"),
        Calibration(ends, np.full((1, 2), median(y)), "identity"),
    ]
    n_bins = int(np.clip(len(y) // LEAST_IN_BIN, 1, min(MAX_MEDIAN_BINS, len(y) ** (1 / 3))))
    bins = np.array_split(np.argsort(predicted, kind="stable"), n_bins)
    knots, firsts = np.unique([median(predicted, rows) for rows in bins], return_index=True)
    if len(knots) > 1:
        for values, base in ((errors, knots), (y, 0.0)):
            heights = base + np.array([median(values, bins[at]) for at in firsts])
            lines.append(Calibration(knots[None], np.maximum.accumulate(heights)[None], "identity"))
    return min(lines, key=lambda line: weights @ np.abs(line.map(predicted[:, None])[:, 0] - y))


def balanced(
    line: Calibration, predicted: Floats, y: Floats, weights: Floats, bounds: tuple[float, float]
) -> Calibration:
    """The line, shifted so that within `bounds` its weighted total is the true one."""
    mapped, shift = line.map(predicted.reshape(-1, 1))[:, 0], 0.0
    for _ in range(SHIFT_ROUNDS):
        clipped = np.clip(mapped + shift, *bounds)
        free = weights @ (clipped == mapped + shift)
        shift += weights @ (y - clipped) / max(free, weights.sum() / 4) if weights.any() else 0.0
    return Calibration(line.knots, line.values + shift, line.output)


def bounded(line: Calibration, bounds: tuple[float, float]) -> Calibration:
    """The line, made level where it would leave `bounds`."""
    knots, values = line.knots[0], line.values[0]
    points = dict(zip(knots.tolist(), values.tolist(), strict=True))
    for bound in filter(math.isfinite, bounds):
        at = int(np.clip(np.searchsorted(values, bound) - 1, 0, len(knots) - 2))
        if rise := values[at + 1] - values[at]:
            points[knots[at] + (bound - values[at]) / rise * (knots[at + 1] - knots[at])] = bound
    first, last = min(points), max(points)
    for end in (2 * first - last, 2 * last - first):
        points[end] = float(line.map(np.array([[end]]))[0, 0])
    places, heights = np.array(sorted(points.items())).T
    heights = np.maximum.accumulate(heights.clip(*bounds))
    return Calibration(places[None].copy(), heights[None], line.output)

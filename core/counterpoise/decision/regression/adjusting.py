"""Post-hoc adjustment: the rising map of predicted values that has the least weighted error.

Under relevance weights it undoes the pull towards ordinary values that squared error leaves.
"""

import numpy as np

from counterpoise.decision.statistics import unit_weight
from counterpoise.scoring.calibration import Calibration
from counterpoise.types import Floats

MAX_SEGMENTS = 8
# Prior deviations of the slopes around 1: all together, and from end to end of the line.
SHARED_SPREAD, BEND_SPREAD = 0.15, 0.2
LEAST_SLOPE = 0.02


def fit_adjustment(predicted: Floats, y: Floats, weights: Floats) -> Calibration:
    """Fit a broken line to held-out rows. With few of them it stays close to an offset."""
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
    lengths, errors = lengths - middle, errors - offset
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

"""Weigh the members of a blend of classifiers by their held-out probabilities.

It is a logistic regression on their logarithms whose weights cannot be negative, and are drawn
towards being equal, so that a few rare rows cannot bet everything on one lucky member.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from counterpoise.scoring.outputs import floored_log
from counterpoise.types import Codes, Floats
from counterpoise.validation.subsampling import subsample

# The precision of the prior on each weight.
SHRINKAGE = 15.0
BIAS_PRECISION = 1e-3
MAX_CELLS = 40_000
MIN_ROWS_A_CLASS = 20
MAX_STEPS = 30


def stack_classes(members: Sequence[Floats], y: Codes, weights: Floats) -> tuple[Floats, Floats]:
    """A weight for each member, and a bias for each of the blend's scores."""
    n_classes = members[0].shape[1]
    most = max(MAX_CELLS // n_classes, MIN_ROWS_A_CLASS * n_classes)
    rows, sampling_weights = subsample(y, most, np.random.default_rng(0))
    y, weights = y[rows], weights[rows] * sampling_weights
    # The prior's pull is in rows, whatever the unit of the weights.
    weights = weights / np.median(weights[y == y[np.bincount(y)[y].argmin()]])
    logs = np.stack([floored_log(predictions[rows]) for predictions in members], axis=2)
    shares, bias = _fit(logs - logs.mean(axis=1, keepdims=True), y, weights)
    return shares, np.diff(bias) if n_classes == 2 else bias


def _fit(logs: Floats, y: Codes, weights: Floats) -> tuple[Floats, Floats]:
    """Newton's method on `logs`, of shape (rows, classes, members)."""
    n_rows, n_classes, n_members = logs.shape
    counts = np.zeros((n_rows, n_classes))
    counts[np.arange(n_rows), y] = weights
    # Half a row of a class that none is held out of keeps it possible.
    counts[:, counts.sum(axis=0) == 0] = 0.5 / n_rows
    totals, flat = counts.sum(axis=1, keepdims=True), logs.reshape(-1, n_members)
    prior = np.concatenate([np.full(n_members, 1 / n_members), np.zeros(n_classes)])
    precision = np.repeat([SHRINKAGE, BIAS_PRECISION], [n_members, n_classes])

    def loss_at(point: Floats) -> tuple[float, Floats]:
        scores = (flat @ point[:n_members]).reshape(counts.shape) + point[n_members:]
        scores -= scores.max(axis=1, keepdims=True)
        odds = np.exp(scores)
        sums = odds.sum(axis=1, keepdims=True)
        loss = np.vdot(totals, np.log(sums)) - np.vdot(counts, scores)
        return loss + precision @ (point - prior) ** 2 / 2, odds / sums

    point = prior.copy()
    for _ in range(3):
        point[n_members:] += np.log(counts.sum(axis=0) / (totals * loss_at(point)[1]).sum(axis=0))
    loss, probabilities = loss_at(point)
    for _ in range(MAX_STEPS):
        expected = totals * probabilities
        errors = expected - counts
        gradient = np.concatenate([errors.ravel() @ flat, errors.sum(axis=0)])
        curvature = _curvature(logs, probabilities, expected) + np.diag(precision)
        step = _bounded_step(point[:n_members], gradient + precision * (point - prior), curvature)
        for _ in range(20):
            new_loss, probabilities = loss_at(point + step)
            if new_loss <= loss:
                break
            step /= 2
        point, gain, loss = point + step, loss - new_loss, new_loss
        if gain < 0.01:
            break
    return np.maximum(point[:n_members], 0.0), point[n_members:]


def _curvature(logs: Floats, probabilities: Floats, expected: Floats) -> Floats:
    centred = logs - probabilities[:, None, :] @ logs
    weighted = centred * expected[:, :, None]
    across = weighted.sum(axis=0)
    return np.block(
        [
            [np.tensordot(weighted, centred, ([0, 1], [0, 1])), across.T],
            [across, np.diag(expected.sum(axis=0)) - expected.T @ probabilities],
        ]
    )


def _bounded_step(shares: Floats, gradient: Floats, curvature: Floats) -> Floats:
    """Newton's step under the bounds: solve for the free biases, leaving least squares."""
    n = len(shares)
    solved = np.linalg.solve(curvature[n:, n:], np.column_stack([curvature[n:, :n], gradient[n:]]))
    reduced = curvature[:n, :n] - curvature[:n, n:] @ solved[:, :n]
    pull = reduced @ shares - gradient[:n] + curvature[:n, n:] @ solved[:, n]
    lower = np.linalg.cholesky(reduced)
    goal = scipy.linalg.solve_triangular(lower, pull, lower=True)
    step = scipy.optimize.nnls(lower.T, goal)[0] - shares
    return np.concatenate([step, -solved[:, n] - solved[:, :n] @ step])

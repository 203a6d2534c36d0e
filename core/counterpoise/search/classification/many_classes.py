"""The stack of very many classes, whose cost grows with their number and not with its square.

Each class has few held-out rows, which tell little more than an offset. The members' weights then
serve as one temperature for all classes, and no further calibration is fitted.
"""

from collections.abc import Sequence

import numpy as np
import scipy

from counterpoise.scoring.outputs import floored_log
from counterpoise.search.classification.stacking import SHRINKAGE
from counterpoise.types import Codes, Floats

MANY_CLASSES = 100
MAX_CELLS, LEAST_ROWS = 200_000, 400
# An offset is drawn towards 0 as if by this many rows that need none.
PRIOR_ROWS, OFFSET_STEPS = 5.0, 4


def stack_many_classes(
    members: Sequence[Floats], y: Codes, weights: Floats
) -> tuple[Floats, Floats]:
    """A weight for each member, and a bias for each class."""
    logs, weights = np.stack([floored_log(member) for member in members]), weights / weights.mean()
    equal = np.full(len(members), 1 / len(members))
    rows = np.random.default_rng(0).permutation(len(y))
    rows = rows[: max(MAX_CELLS // logs.shape[2], LEAST_ROWS)]
    sample, is_true = logs[:, rows], (np.arange(len(rows)), y[rows])
    bias = _offsets(np.tensordot(equal, logs, 1), y, weights)

    def loss_and_gradient(shares: Floats) -> tuple[float, Floats]:
        probabilities = scipy.special.softmax(np.tensordot(shares, sample, 1) + bias, axis=1)
        loss = -weights[rows] @ np.log(probabilities[is_true] + 1e-300)
        probabilities[is_true] -= 1
        gradient = np.tensordot(sample, probabilities * weights[rows, None])
        away = shares - equal
        # The sample stands for all rows, against which the prior weighs little.
        prior = SHRINKAGE * len(rows) / len(y)
        return loss + prior * away @ away / 2, gradient + prior * away

    bounds, options = [(0, None)] * len(members), {"maxiter": 30, "ftol": 1e-5}
    shares = scipy.optimize.minimize(
        loss_and_gradient, equal, jac=True, bounds=bounds, options=options
    ).x
    return shares, _offsets(np.tensordot(shares, logs, 1), y, weights)


def _offsets(scores: Floats, y: Codes, weights: Floats) -> Floats:
    """Iterative scaling, until each class is expected about as often as it occurs."""
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    counts, factors = np.bincount(y, weights, odds.shape[1]), np.ones(odds.shape[1])
    prior = PRIOR_ROWS * (counts + 1) / (np.bincount(y, minlength=len(counts)) + 1)
    for _ in range(OFFSET_STEPS):
        factors = (counts + prior) / (weights / (odds @ factors) @ odds + prior)
    return np.log(factors)

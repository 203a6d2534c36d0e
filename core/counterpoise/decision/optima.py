"""The decisions that maximize a score on new rows.

The best cut of a few held-out positives is mostly luck. For true probabilities the optimum is a
fixed point of the expected counts, in which every row has a say, so that is what is solved here.
"""

import numpy as np

from counterpoise.decision.ranking import Ranking
from counterpoise.decision.statistics import sums_by
from counterpoise.types import Codes, Floats

ROUNDS = 8
MAX_ROWS = 50_000


def f_beta_threshold(ranking: Ranking, beta: float) -> float:
    """A row is worth flagging when its probability passes the best F over 1 + beta²."""
    expected = ranking.expected_hits
    return float((expected / (beta**2 * expected[-1] + ranking.flagged)).max())


def g_mean_threshold(ranking: Ranking) -> float:
    """A row is worth flagging when its odds pass those of a hit against a true negative."""
    hits = ranking.expected_hits
    alarms = ranking.flagged - hits
    cleared = alarms[-1] - alarms
    best = (hits * cleared).argmax()
    total = hits[best] + cleared[best]
    return float(hits[best] / total) if total > 0 else 0.5


def macro_f_beta_costs(probabilities: Floats, weights: Floats, beta: float) -> Floats:
    """The costs whose least expected sum is the best mean of the classes' F-scores."""
    probabilities, weights = _subsampled(probabilities, weights)
    actual = _sizes(probabilities, weights)
    scale, bar = 1 / actual, np.zeros(len(actual))
    for _ in range(ROUNDS):
        chosen = (scale * (probabilities - bar)).argmax(axis=1)
        flagged = sums_by(chosen, weights, len(actual))
        denominator = beta**2 * actual + flagged
        # Half steps, since whole ones can swing between two answers.
        scale = np.sqrt(scale / denominator)
        bar = (bar + _expected_hits(probabilities, weights, chosen) / denominator) / 2
    return (bar - np.eye(len(actual))) * scale / scale.max()


def g_mean_costs(probabilities: Floats, weights: Floats) -> Floats:
    """The costs whose least expected sum is the best geometric mean of the classes' recalls."""
    probabilities, weights = _subsampled(probabilities, weights)
    actual = _sizes(probabilities, weights)
    worth = 1 / actual
    for step in range(ROUNDS):
        hits = _expected_hits(probabilities, weights, (worth * probabilities).argmax(axis=1))
        pace = 1 / (step + 3)
        worth = worth ** (1 - pace) / np.maximum(hits, 0.05 * actual) ** pace
    return (1 - np.eye(len(actual))) * (worth / worth.max())[:, None]


def _sizes(probabilities: Floats, weights: Floats) -> Floats:
    """The classes' expected weights. Less than a row would make a class worth any sacrifice."""
    return np.maximum(weights @ probabilities, weights.mean())


def _expected_hits(probabilities: Floats, weights: Floats, chosen: Codes) -> Floats:
    own = probabilities[np.arange(len(chosen)), chosen]
    return sums_by(chosen, weights * own, probabilities.shape[1])


def _subsampled(probabilities: Floats, weights: Floats) -> tuple[Floats, Floats]:
    """A weighted sample that keeps the rows that matter to the small classes."""
    if len(weights) <= MAX_ROWS:
        return probabilities, weights
    need = weights * (probabilities @ (1 / _sizes(probabilities, weights)))
    chance = np.minimum(need * MAX_ROWS / need.sum(), 1.0)
    kept = np.flatnonzero(np.random.default_rng(0).random(len(chance)) < chance)
    return probabilities[kept], weights[kept] / chance[kept]

"""Metrics of the order of the rows, which need no threshold."""

import numpy as np

from counterpoise.decision.estimates import Measure
from counterpoise.decision.ranking import Ranking
from counterpoise.decision.statistics import unit_weight
from counterpoise.types import Floats


def average_precision(ranking: Ranking) -> float:
    gained = np.diff(ranking.hits, prepend=0.0)
    return min(float(gained @ (ranking.hits / ranking.flagged) / ranking.hits[-1]), 1.0)


def roc_auc(ranking: Ranking) -> float:
    gained = np.diff(ranking.hits, prepend=0.0)
    return max(1 - float(gained @ _share_above(ranking.false_alarms) / ranking.hits[-1]), 0.0)


def average_precision_measure(ranking: Ranking, n_rows: int) -> Measure:
    value, total = average_precision(ranking), ranking.hits[-1]
    precision = ranking.hits / ranking.flagged
    # A row changes the precision at every positive from its own place down.
    exposure = np.diff(ranking.hits, prepend=0.0) / ranking.flagged
    harm = np.cumsum((exposure * precision)[::-1])[::-1]
    good = np.cumsum(exposure[::-1])[::-1] - harm + precision - value
    influence = _by_side(ranking, good / total, -harm / total, n_rows)
    one_row = _one_positive(ranking)
    return Measure(value, influence, one_row * (value - precision[-1]), one_row * (1 - value))


def roc_auc_measure(ranking: Ranking, n_rows: int) -> Measure:
    value = roc_auc(ranking)
    of_positive = (1 - _share_above(ranking.false_alarms) - value) / ranking.hits[-1]
    of_negative = (_share_above(ranking.hits) - value) / ranking.false_alarms[-1]
    influence = _by_side(ranking, of_positive, of_negative, n_rows)
    one_row = _one_positive(ranking)
    return Measure(value, influence, one_row * value / 2, one_row * (1 - value))


def _share_above(running: Floats) -> Floats:
    """For each cut the share of the total that ranks above it, a tie counting half."""
    return (running - np.diff(running, prepend=0.0) / 2) / running[-1]


def _one_positive(ranking: Ranking) -> float:
    return unit_weight(ranking.weights[ranking.is_positive]) / float(ranking.hits[-1])


def _by_side(ranking: Ranking, of_positive: Floats, of_negative: Floats, n_rows: int) -> Floats:
    influence = np.zeros(n_rows)
    per_weight = np.where(
        ranking.is_positive, ranking.by_row(of_positive), ranking.by_row(of_negative)
    )
    influence[ranking.rows] = ranking.weights * per_weight
    return influence

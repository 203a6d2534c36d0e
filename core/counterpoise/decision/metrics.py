"""One number for a set of predictions, quickly, as a search needs it."""

import math
from typing import Literal, TypeAlias, get_args

import numpy as np

from counterpoise.decision import optima
from counterpoise.decision.label_metrics import FORMULAS, OF_ALL_CLASSES, Confusion, Totals
from counterpoise.decision.ranking import Ranking
from counterpoise.decision.ranking_metrics import average_precision, roc_auc
from counterpoise.decision.statistics import sums_by
from counterpoise.scoring.policy import Policy
from counterpoise.types import Codes, Floats, Indices

ClassMetric: TypeAlias = Literal[
    "average_precision",
    "roc_auc",
    "precision",
    "recall",
    "specificity",
    "f1",
    "g_mean",
    "mcc",
    "balanced_accuracy",
    "brier",
    "log_loss",
]
CLASS_METRICS: tuple[ClassMetric, ...] = get_args(ClassMetric)
LOWER_IS_BETTER = frozenset({"brier", "log_loss", "sera", "rmse", "mae"})


def score(
    metric: str, y: Codes, predictions: Floats, weights: Floats | None = None, positive: int = 1
) -> float:
    """The metric of probabilities (rows, classes), or NaN where the rows leave it undefined.

    Metrics of labels are taken at the decision that suits them on these same rows. That is fair
    between candidates and too kind as a report, which is what `evaluate` is for.
    """
    weights = np.ones(len(y)) if weights is None else weights
    if metric in LOSSES:
        return float(np.average(LOSSES[metric](y, predictions), weights=weights))
    n_classes = predictions.shape[1]
    sizes = sums_by(y, weights, n_classes)
    if np.count_nonzero(sizes) < 2:
        return math.nan
    scored = scored_classes(metric, sizes, positive)
    if metric not in FORMULAS:
        of_ranking = {"average_precision": average_precision, "roc_auc": roc_auc}[metric]
        rankings = (Ranking.of(predictions[:, k], y == k, weights) for k in scored)
        return float(np.mean([of_ranking(ranking) for ranking in rankings]))
    if n_classes == 2:
        return _at_best_cut(metric, Ranking.of(predictions[:, positive], y == positive, weights))
    if metric in ("g_mean", "balanced_accuracy", "recall"):
        costs = optima.g_mean_costs(predictions, weights)
    else:
        costs = optima.macro_f_beta_costs(predictions, weights, 1.0)
    labels = Policy(n_classes, int(positive), costs=costs).decide(predictions)
    return Confusion.of(y, labels, weights, n_classes).value(metric, scored)


def scored_classes(metric: str, sizes: Floats, positive: int) -> Indices:
    """The positive one of two classes, or else all that have rows."""
    if len(sizes) == 2 and metric not in OF_ALL_CLASSES:
        return np.array([positive])
    return np.flatnonzero(sizes)


def brier_losses(y: Codes, probabilities: Floats) -> Floats:
    """Each row's squared error, halved for two classes so that it runs from 0 to 1."""
    if probabilities.shape[1] == 2:
        return (probabilities[:, 1] - y) ** 2
    own = probabilities[np.arange(len(y)), y]
    return np.maximum(np.einsum("ij,ij->i", probabilities, probabilities) - 2 * own + 1, 0)


def log_losses(y: Codes, probabilities: Floats) -> Floats:
    return -np.log(np.maximum(probabilities[np.arange(len(y)), y], np.finfo(float).eps))


LOSSES = {"brier": brier_losses, "log_loss": log_losses}


def _at_best_cut(metric: str, ranking: Ranking) -> float:
    """Precision, recall and specificity have trivial optima, so they go with the best F1."""
    cuts = np.flatnonzero(np.diff(ranking.hits, prepend=0.0))
    hits, alarms = ranking.hits[cuts], ranking.false_alarms[cuts]
    n_positive, n_negative = ranking.hits[-1], ranking.false_alarms[-1]
    totals = Totals(
        np.column_stack([n_negative - alarms, hits]),
        np.array([[n_negative, n_positive]]),
        np.column_stack([n_negative - alarms + n_positive - hits, hits + alarms]),
    )
    scored = scored_classes(metric, np.ones(2), 1)
    guide = metric if metric in OF_ALL_CLASSES else "f1"
    return float(FORMULAS[metric](totals, scored)[FORMULAS[guide](totals, scored).argmax()])

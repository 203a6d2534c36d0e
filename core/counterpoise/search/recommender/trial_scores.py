"""What held-out predictions say about which pipeline is better, and how sure that is."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from counterpoise.decision.metrics import scored_classes
from counterpoise.decision.ranking import Ranking
from counterpoise.decision.ranking_metrics import average_precision_measure, roc_auc
from counterpoise.decision.regression.metrics import error_measure
from counterpoise.decision.statistics import group_totals, sums_by
from counterpoise.types import Floats, Indices

# ROC AUC is steadier than average precision, so it gets half the say. A relative fall in what it
# lacks of 1 is worth this much of what average precision lacks.
AUC_WORTH = 1.2
TINY = 1e-12
# Standard errors.
LUCK = 3


@dataclass(frozen=True)
class HeldOutTargets:
    """The truth about some rows. `positive` is None for a numeric target."""

    y: NDArray[Any]
    weights: Floats
    positive: int | None
    groups: Indices | None = None


@dataclass(frozen=True)
class TrialScores:
    """Several pipelines, judged on the same rows.

    Attributes
    ----------
    scores : ndarray of shape (n_pipelines,)
        Average precision, or the RMSE of a numeric target.
    merits : ndarray of shape (n_pipelines,)
        How good each seems, as a share of the best.
    variances : ndarray of shape (n_pipelines,)
        Of each merit's lead over the others, from the chance of which rows were held out.
    is_noise : bool
        Whether no pipeline ranks the classes clearly better than chance.
    """

    scores: Floats
    merits: Floats
    variances: Floats
    is_noise: bool = False

    @classmethod
    def of(cls, rows: HeldOutTargets, predictions: Sequence[Floats]) -> Self:
        scores, influence, aucs = map(
            np.array, zip(*(judge(rows, one) for one in predictions), strict=True)
        )
        logs = np.log(scores) * (-1 if rows.positive is None else 1)
        if rows.positive is not None:
            logs = (logs - AUC_WORTH * (1 - scores.max()) * np.log(1.002 - aucs)) / 2
        merits = np.exp(logs - logs.max())
        influence *= merits[:, None]
        leads = [group_totals(one, rows.groups) for one in influence - influence.mean(axis=0)]
        is_noise = rows.positive is not None and aucs.max() < _luckiest_auc(rows.y)
        return cls(scores, merits, np.square(leads).sum(axis=1), bool(is_noise))


def _luckiest_auc(y: NDArray[Any]) -> float:
    """What the best of several pipelines may reach by chance (Mann-Whitney)."""
    n_common = np.bincount(y).max()
    return 0.5 + LUCK * np.sqrt((len(y) + 1) / (12 * n_common * max(len(y) - n_common, 1)))


def judge(rows: HeldOutTargets, predictions: Floats) -> tuple[float, Floats, float]:
    """The score, each row's relative influence on it, and for classes the ROC AUC."""
    y, weights = rows.y, rows.weights
    if rows.positive is None:
        squared = error_measure((predictions[:, 0] - y) ** 2, weights)
        value = max(squared.value, TINY * float(np.var(y)))
        return value**0.5, squared.influence / (2 * value), np.nan
    sizes = sums_by(y, weights, predictions.shape[1])
    totals, influence = np.zeros(2), np.zeros(len(y))
    for code in (codes := scored_classes("average_precision", sizes, rows.positive)):
        ranking = Ranking.of(predictions[:, code], y == code, weights)
        precision = average_precision_measure(ranking, len(y))
        totals += precision.value, roc_auc(ranking)
        influence += precision.influence
    return totals[0] / len(codes), influence / totals[0], totals[1] / len(codes)

"""How well a classifier finds each class, taken against the rest."""

from collections.abc import Sequence

import numpy as np

from counterpoise.decision.estimates import ClassFigures, Estimate
from counterpoise.decision.evaluation import UNTESTED, cross_fitted_labels
from counterpoise.decision.label_metrics import Confusion
from counterpoise.decision.ranking_metrics import average_precision_measure
from counterpoise.decision.reweighting import ReweightedRows
from counterpoise.decision.rules import Rule
from counterpoise.errors import InputError
from counterpoise.scoring.calibration import HeldOut
from counterpoise.types import Codes, Label

OF_LABELS = ("precision", "recall", "f1")


def evaluate_classes(
    held_out: HeldOut, rule: Rule, positive: int, classes: Sequence[Label]
) -> list[ClassFigures]:
    """In the order of `classes`. As in `evaluate`, the other folds decide each fold's labels."""
    reweighted = ReweightedRows.of(held_out, positive, classes, rule.prevalence)
    try:
        labels, reason = (
            cross_fitted_labels(reweighted, held_out.folds, rule, held_out.amounts),
            None,
        )
    except InputError as error:
        labels, reason = None, f"{UNTESTED} {error}"
    return [_figures(reweighted, code, labels, reason) for code in range(len(classes))]


def _figures(
    reweighted: ReweightedRows, code: int, labels: Codes | None, reason: str | None
) -> ClassFigures:
    label, ranking, found = reweighted.classes[code], reweighted.ranking_of(code), {}
    if not ranking.has_both_sides:
        reason = f"{'Every' if ranking.is_positive.any() else 'No'} held-out row is {label!r}."
    else:
        measure = average_precision_measure(ranking, len(reweighted.y))
        found["average_precision"] = measure.estimate(reweighted.clusters)
        if labels is not None:
            is_own, is_labelled = (reweighted.y == code) * 1, (labels == code) * 1
            confusion = Confusion.of(is_own, is_labelled, reweighted.weights, 2)
            for metric in OF_LABELS:
                found[metric] = confusion.measure(metric, np.array([1])).estimate(
                    reweighted.clusters
                )
            if not confusion.totals.predicted[1]:
                found["precision"] = Estimate(reason=f"No held-out row was labelled {label!r}.")
    undefined = dict.fromkeys((*OF_LABELS, "average_precision"), Estimate(reason=reason))
    return ClassFigures(label=label, n_rows=int(ranking.is_positive.sum()), **undefined | found)

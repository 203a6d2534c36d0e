"""The report on a classifier: every metric with its interval."""

import math
from collections.abc import Sequence

import numpy as np

from counterpoise.decision.chosen_rows import other_tables, widen
from counterpoise.decision.estimates import ClassFigures, Estimate, Measure, mean_measure
from counterpoise.decision.label_metrics import FORMULAS, Confusion
from counterpoise.decision.metrics import CLASS_METRICS, LOSSES, scored_classes
from counterpoise.decision.money import cost_columns, money_metrics, prices_for
from counterpoise.decision.policies import least_cost_labels, policy_in
from counterpoise.decision.ranking_metrics import average_precision_measure, roc_auc_measure
from counterpoise.decision.reweighting import ReweightedRows
from counterpoise.decision.rules import DEFAULT_RULE, Rule
from counterpoise.decision.statistics import sums_by
from counterpoise.errors import InputError
from counterpoise.scoring.amounts import Amounts
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.types import Codes, Floats, Indices, Label, Mask

UNTESTED = "The decision cannot be tested on rows that did not choose it."
OF_RANKINGS = {"average_precision": average_precision_measure, "roc_auc": roc_auc_measure}
OF_LABELS = ("precision", "recall", "f1")


def evaluate(
    held_out: HeldOutPredictions,
    rule: Rule = DEFAULT_RULE,
    positive: int = 1,
    classes: Sequence[Label] | None = None,
    labels: Codes | None = None,
) -> dict[str, Estimate]:
    """All metrics, at the rule's prevalence. Each fold's labels follow the other folds' decision.

    With more than two classes a metric is the mean over the classes, each against the rest.
    `labels` are decisions that were made already, to be judged in place of the rule's.
    """
    reweighted, reason = ReweightedRows.of(held_out, positive, classes, rule.prevalence), None
    if labels is None:
        labels, reason = _labels_or_reason(reweighted, held_out, rule)
    prices = prices_for(rule, held_out.amounts, reweighted.weights)
    money = money_metrics(prices, reweighted, labels, held_out, reason)
    found = evaluate_reweighted(reweighted, labels, reason) | money
    for rows, same_labels in other_tables(held_out, positive, labels):
        for metric, other in evaluate(rows, rule, positive, classes, same_labels).items():
            widen(found[metric], other)
    return found


def evaluate_reweighted(
    reweighted: ReweightedRows, labels: Codes | None, if_no_labels: str | None = None
) -> dict[str, Estimate]:
    """All metrics with their intervals, for reports, test files and live labels alike."""
    sizes = sums_by(reweighted.y, reweighted.weights, reweighted.n_classes)
    present = np.flatnonzero(sizes)
    note = _absent_note(reweighted, present)
    ranges = {
        "mcc": (-1.0, 1.0),
        "brier": (0.0, _worst_brier(reweighted)),
        "log_loss": (0.0, math.inf),
    }
    found = {
        metric: measure.estimate(
            reweighted.clusters, *ranges.get(metric, (0.0, 1.0)), None if metric in LOSSES else note
        )
        for metric, measure in class_measures(reweighted, labels).items()
    }
    reason = if_no_labels if len(present) > 1 else "The held-out rows are all of one class."
    if labels is not None and len(present) > 1:
        _handle_edge_cases(found, reweighted, labels, sizes, note)
    return {metric: found.get(metric, Estimate(reason=reason)) for metric in CLASS_METRICS}


def class_measures(reweighted: ReweightedRows, labels: Codes | None) -> dict[str, Measure]:
    """The metrics that these rows define, each with every row's influence on it."""
    sizes = sums_by(reweighted.y, reweighted.weights, reweighted.n_classes)
    found = _of_probabilities(reweighted, sizes)
    if np.count_nonzero(sizes) > 1:
        found |= _of_rankings(reweighted, sizes)
        if labels is not None:
            found |= _of_labels(reweighted, labels)
    return found


def cross_fitted_labels(
    reweighted: ReweightedRows, folds: Indices, rule: Rule, amounts: Amounts | None = None
) -> Codes:
    """Each row's label under a decision that was made without its fold."""
    if cost_columns(rule):
        return least_cost_labels(reweighted, rule, amounts)
    labels = np.zeros(len(folds), dtype=np.intp)
    for is_tested in testing_parts(folds, reweighted.weights, reweighted.clusters.groups):
        policy = policy_in(reweighted.part(~is_tested), rule)
        labels[is_tested] = policy.decide(reweighted.probabilities.compress(is_tested, axis=0))
    return labels


def _labels_or_reason(
    reweighted: ReweightedRows, rows: HeldOutPredictions, rule: Rule
) -> tuple[Codes | None, str | None]:
    try:
        return cross_fitted_labels(reweighted, rows.folds, rule, rows.amounts), None
    except InputError as error:
        return None, f"{UNTESTED} {error}"


def testing_parts(folds: Indices, weights: Floats, groups: Indices | None) -> list[Mask]:
    """The rows of each fold. A single hold-out is cut into parts, whole groups each."""
    for parts in (folds, (np.arange(len(folds)) if groups is None else groups) % 5):
        names = np.unique(parts[weights > 0])
        if len(names) > 1:
            return [parts == name for name in names]
    raise InputError("There are too few held-out rows or groups.")


def _worst_brier(reweighted: ReweightedRows) -> float:
    return 1.0 if reweighted.n_classes == 2 else 2.0


def _of_probabilities(reweighted: ReweightedRows, sizes: Floats) -> dict[str, Measure]:
    # The surprise is a row of the rarest class that gets no more than that class's share.
    rarest_loss = math.log(sizes.sum() / sizes[sizes > 0].min())
    surprises = {"brier": _worst_brier(reweighted), "log_loss": rarest_loss}
    return {
        metric: mean_measure(
            losses(reweighted.y, reweighted.probabilities),
            reweighted.weights,
            0.0,
            surprises[metric],
        )
        for metric, losses in LOSSES.items()
    }


def _of_rankings(reweighted: ReweightedRows, sizes: Floats) -> dict[str, Measure]:
    n_rows = len(reweighted.y)
    scored = scored_classes("roc_auc", sizes, reweighted.positive)
    means = dict.fromkeys(OF_RANKINGS, Measure(0.0, np.zeros(n_rows), 0.0, 0.0))
    for code in scored:
        ranking = reweighted.ranking if code == reweighted.positive else reweighted.ranking_of(code)
        for metric, measure in OF_RANKINGS.items():
            means[metric] = _add(means[metric], measure(ranking, n_rows), 1 / len(scored))
    return means


def _add(total: Measure, part: Measure, share: float) -> Measure:
    return Measure(
        min(total.value + share * part.value, 1.0),
        total.influence + share * part.influence,
        max(total.fall, share * part.fall),
        max(total.rise, share * part.rise),
    )


def _of_labels(reweighted: ReweightedRows, labels: Codes) -> dict[str, Measure]:
    confusion = Confusion.of(reweighted.y, labels, reweighted.weights, reweighted.n_classes)
    _, actual, predicted = confusion.totals
    undefined = {
        "mcc": np.count_nonzero(predicted) < 2,
        "precision": reweighted.n_classes == 2 and not predicted[reweighted.positive],
    }
    return {
        metric: confusion.measure(metric, scored_classes(metric, actual, reweighted.positive))
        for metric in FORMULAS
        if not undefined.get(metric)
    }


def _handle_edge_cases(
    found: dict[str, Estimate],
    reweighted: ReweightedRows,
    labels: Codes,
    sizes: Floats,
    note: str | None,
) -> None:
    """What becomes of the metrics of labels when a class is never predicted, or never found."""
    if found["g_mean"].value == 0 and found["g_mean"].high is not None:
        found["g_mean"].high = _highest_g_mean(reweighted, labels, np.flatnonzero(sizes))
    found.setdefault("mcc", Estimate(reason="Every held-out row got the same label."))
    predicted = sums_by(labels, reweighted.weights, reweighted.n_classes)
    unused = [
        k for k in scored_classes("precision", sizes, reweighted.positive) if not predicted[k]
    ]
    if unused:
        never = f"No held-out row was labelled {_names(reweighted, unused)}"
        if reweighted.n_classes == 2:
            found["precision"] = Estimate(reason=f"{never}.")
        else:
            found["precision"].reason = f"{never}, which counts as 0. {note or ''}".strip()


def _highest_g_mean(reweighted: ReweightedRows, labels: Codes, present: Indices) -> float:
    """At 0 a geometric mean has no slope to measure, so it is bounded by its recalls' bounds."""
    recalls = (
        mean_measure((labels == code) * 1.0, reweighted.weights * (reweighted.y == code), 0.0, 1.0)
        for code in present
    )
    highs = [recall.estimate(reweighted.clusters).high or 1.0 for recall in recalls]
    return float(np.exp(np.log(highs).mean()))


def _absent_note(reweighted: ReweightedRows, present: Indices) -> str | None:
    absent = np.setdiff1d(np.arange(reweighted.n_classes), present).tolist()
    return f"Leaves out {_names(reweighted, absent)}, with no held-out rows." if absent else None


def _names(reweighted: ReweightedRows, codes: Sequence[int]) -> str:
    return ", ".join(repr(reweighted.classes[code]) for code in codes)


def evaluate_classes(
    held_out: HeldOutPredictions, rule: Rule, positive: int, classes: Sequence[Label]
) -> list[ClassFigures]:
    """Each of `classes` against the rest. The other folds decide each fold's labels."""
    reweighted = ReweightedRows.of(held_out, positive, classes, rule.prevalence)
    labels, reason = _labels_or_reason(reweighted, held_out, rule)
    found = [_class_figures(reweighted, code, labels, reason) for code in range(len(classes))]
    for rows, same_labels in other_tables(held_out, positive, labels):
        reweighted = ReweightedRows.of(rows, positive, classes, rule.prevalence)
        for code, figures in enumerate(found):
            other = _class_figures(reweighted, code, same_labels, reason)
            for metric in (*OF_LABELS, "average_precision"):
                widen(getattr(figures, metric), getattr(other, metric))
    return found


def _class_figures(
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

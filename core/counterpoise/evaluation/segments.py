"""A model's figures in each segment of a column, and the ratios between segments."""

import math
from collections.abc import Callable

import numpy as np

from counterpoise.decision import Estimate, Relevance
from counterpoise.evaluation.cutting import Segmentation
from counterpoise.evaluation.metrics import served_metrics
from counterpoise.evaluation.results import Disparity, Segment
from counterpoise.evaluation.scored import ScoredRows
from counterpoise.types import Indices
from counterpoise.wording import counted

MIN_ROWS = 20
MIN_POSITIVES = 5
NEED_POSITIVES = (
    *("average_precision", "roc_auc", "recall", "f1", "g_mean", "mcc", "balanced_accuracy"),
    *("false_negative_rate", "alert_recall", "alert_average_precision", "recall_at_n"),
)
COMPARED_RATES = ("alert_rate", "false_positive_rate", "false_negative_rate", "calibration_ratio")


def segments_of(
    scored: ScoredRows,
    cut: Segmentation,
    names: list[str],
    relevance: Relevance | None,
    count: Callable[[Indices], int],
) -> list[Segment]:
    """`names` are the metrics that every segment lists, and `count` says how many rows it has."""
    found = [_metrics(scored.take(rows), names, relevance) for rows in cut.rows]
    largest = found[int(np.argmax([count(rows) for rows in cut.rows]))]
    return [
        Segment(
            column=cut.column,
            value=value,
            n_rows=count(rows),
            metrics=metrics,
            ratios={
                name: _ratio(metrics[name], largest[name])
                for name in COMPARED_RATES
                if name in metrics and metrics is not largest
            },
        )
        for value, rows, metrics in zip(cut.values, cut.rows, found, strict=True)
    ]


def disparities_of(segments: list[Segment]) -> list[Disparity]:
    """For each rate, the two of one column's segments that are furthest apart."""
    found = []
    for name in COMPARED_RATES:
        rates = [(s.metrics[name].value, s) for s in segments if name in s.metrics]
        known = sorted(((rate, s) for rate, s in rates if rate is not None), key=lambda at: at[0])
        if len(known) > 1 and known[-1][0] > 0:
            (least, lowest), (most, highest) = known[0], known[-1]
            ends = {"lowest": lowest.value, "highest": highest.value}
            found.append(Disparity(column=lowest.column, metric=name, ratio=least / most, **ends))
    return found


def _metrics(
    scored: ScoredRows, names: list[str], relevance: Relevance | None
) -> dict[str, Estimate]:
    has_weight = scored.rows.weights > 0
    if (n_rows := int(has_weight.sum())) < MIN_ROWS:
        reason = f"Too few to judge: {counted(n_rows, 'row')}, where {MIN_ROWS} are needed."
        return {name: Estimate(reason=reason) for name in names}
    found, reweighted = served_metrics(scored, relevance), scored.reweighted
    n_positive = int((has_weight & (reweighted.y == reweighted.positive)).sum())
    if n_positive < MIN_POSITIVES:
        reason = (
            f"Too few to judge: {counted(n_positive, 'positive row')}, "
            f"where {MIN_POSITIVES} are needed."
        )
        found |= {name: Estimate(reason=reason) for name in NEED_POSITIVES if name in found}
    return found


def _ratio(top: Estimate, bottom: Estimate) -> Estimate:
    """The interval is Donner and Zou's (2012), from the two independent intervals."""
    if top.value is None or bottom.value is None:
        return Estimate(reason=top.reason or bottom.reason)
    if not bottom.value:
        return Estimate(reason="It is 0 in the largest segment.")
    value = top.value / bottom.value
    if top.low is None or top.high is None or bottom.high is None or not bottom.low:
        return Estimate(value=value, reason="There are too few rows for an interval.")
    product = top.value * bottom.value

    def bound(of_top: float, of_bottom: float, sign: int) -> float:
        a, b = of_top * (2 * top_value - of_top), of_bottom * (2 * bottom_value - of_bottom)
        root = math.sqrt(max(product**2 - a * b, 0.0))
        return (product + root) / b if sign > 0 else a / (product + root or 1.0)

    top_value, bottom_value = top.value, bottom.value
    low, high = bound(top.low, bottom.high, -1), bound(top.high, bottom.low, 1)
    return Estimate(value=value, low=low, high=high)

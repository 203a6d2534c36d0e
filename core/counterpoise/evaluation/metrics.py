"""The training report's metrics for answers that were really given, and the rates beside them."""

import math
from collections.abc import Callable
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.decision.estimates import Estimate, Measure, mean_measure
from counterpoise.decision.evaluation import evaluate_reweighted
from counterpoise.decision.models import relevance_of
from counterpoise.decision.money import money_metrics
from counterpoise.decision.regression.evaluation import (
    EVENT_METRICS,
    error_metrics,
    interval_metrics,
)
from counterpoise.decision.regression.relevance import Relevance
from counterpoise.decision.statistics import bin_rows, unit_weight
from counterpoise.evaluation.results import CalibrationBin
from counterpoise.evaluation.scored import ScoredRows
from counterpoise.scoring.clusters import Clusters
from counterpoise.types import Floats, Indices, Mask

TOP_METRICS = ("precision_at_n", "recall_at_n")


def served_metrics(scored: ScoredRows, relevance: Relevance | None = None) -> dict[str, Estimate]:
    """Every metric of the decisions as they were made, with its 95% interval.

    For a numeric target, `relevance` says which values are rare; by default the model's does.
    """
    of_classes, rates = evaluate_reweighted(scored.reweighted, scored.decided), _rates(scored)
    rates |= money_metrics(scored.policy.prices, scored.reweighted, scored.decided, scored.rows)
    if scored.model.classes:
        for name, rate in (
            ("recall", "false_negative_rate"),
            ("specificity", "false_positive_rate"),
        ):
            # Rows of one class alone still tell how that class fares.
            if of_classes[name].value is None and len(scored.model.classes) == 2:
                of_classes[name] = _complement(rates[rate])
        return of_classes | rates
    relevance = relevance or relevance_of(scored.model)
    alerts = {f"alert_{name}": of_classes[name] for name in EVENT_METRICS}
    return error_metrics(scored.rows, relevance) | _of_values(scored, relevance) | alerts | rates


def calibration_bins(
    scored: ScoredRows, count: Callable[[Indices], int] = len
) -> list[CalibrationBin]:
    reweighted, weights = scored.reweighted, scored.rows.weights
    if scored.model.classes:
        predicted = reweighted.probabilities[:, reweighted.positive]
        observed = (reweighted.y == reweighted.positive) * 1.0
    else:
        predicted, observed = scored.values, scored.rows.y
    found = []
    for rows in bin_rows(predicted, weights, are_probabilities=bool(scored.model.classes)):
        clusters = scored.rows.clusters.take(rows)
        mean = _share if scored.model.classes else _mean
        found.append(
            CalibrationBin(
                n_rows=count(rows),
                predicted=float(np.average(predicted[rows], weights=weights[rows])),
                observed=mean(observed[rows], weights[rows], clusters),
            )
        )
    return found


def top_measures(scored: ScoredRows) -> dict[str, Measure]:
    """Those of the top rows' precision and recall that are defined."""
    if scored.is_top is None:
        return {}
    is_positive, weights = scored.reweighted.y == scored.reweighted.positive, scored.rows.weights
    sides = ((is_positive, weights * scored.is_top), (scored.is_top, weights * is_positive))
    return {
        name: mean_measure(is_hit.astype(float), counted, 0.0, 1.0)
        for name, (is_hit, counted) in zip(TOP_METRICS, sides, strict=True)
        if counted.any()
    }


def _rates(scored: ScoredRows) -> dict[str, Estimate]:
    """The positive class against the rest."""
    reweighted, weights, clusters = scored.reweighted, scored.rows.weights, scored.rows.clusters
    is_positive, is_flagged = (
        reweighted.y == reweighted.positive,
        scored.decided == reweighted.positive,
    )
    chances, label = (
        reweighted.probabilities[:, reweighted.positive],
        reweighted.classes[reweighted.positive],
    )

    def among(is_counted: Mask, is_hit: Mask, if_none: str) -> Estimate:
        counted = weights * is_counted
        return _share(is_hit, counted, clusters) if counted.any() else Estimate(reason=if_none)

    found = {
        "alert_rate": _share(is_flagged, weights, clusters),
        "false_positive_rate": among(~is_positive, is_flagged, f"Every row is {label!r}."),
        "false_negative_rate": among(is_positive, ~is_flagged, f"No row is {label!r}."),
        "positive_rate": _share(is_positive, weights, clusters),
    }
    if scored.is_top is not None:
        measures, reason = top_measures(scored), f"No row is {label!r}, or none is among the top."
        for name in TOP_METRICS:
            is_defined = name in measures
            found[name] = (
                measures[name].estimate(clusters) if is_defined else Estimate(reason=reason)
            )
    if scored.model.classes:
        found["mean_probability"] = _mean(chances, weights, clusters, 0.0, 1.0)
        found["calibration_ratio"] = _ratio(is_positive.astype(float), chances, weights, clusters)
    return found


def _of_values(scored: ScoredRows, relevance: Relevance) -> dict[str, Estimate]:
    y, weights, clusters = scored.rows.y, scored.rows.weights, scored.rows.clusters
    served = scored.policy.assess(scored.rows.predictions, scored.rows.amounts)
    coverage = scored.policy.describe()["coverage"]
    return interval_metrics(scored.rows, served["low"], served["high"], coverage, relevance) | {
        "mean_value": _mean(y, weights, clusters),
        "mean_prediction": _mean(scored.values, weights, clusters),
        "bias": _mean(scored.values - y, weights, clusters),
    }


def _share(is_hit: NDArray[Any], weights: Floats, clusters: Clusters) -> Estimate:
    return mean_measure(is_hit.astype(float), weights, 0.0, 1.0).estimate(clusters)


def _mean(
    values: Floats,
    weights: Floats,
    clusters: Clusters,
    least: float = -math.inf,
    most: float = math.inf,
) -> Estimate:
    measure = mean_measure(values, weights, float(values.min()), float(values.max()))
    return measure.estimate(clusters, least, most)


def _ratio(observed: Floats, expected: Floats, weights: Floats, clusters: Clusters) -> Estimate:
    if (total := float(weights @ expected)) < 1e-9 * weights.sum():
        return Estimate(reason="The model expects no positive row here.")
    value, one_row = float(weights @ observed) / total, unit_weight(weights) / total
    influence = weights * (observed - value * expected) / total
    return Measure(value, influence, 0.0, one_row).estimate(clusters, most=math.inf)


def _complement(share: Estimate) -> Estimate:
    figures = {"value": share.value, "low": share.high, "high": share.low}
    return share.model_copy(update={name: 1 - at for name, at in figures.items() if at is not None})

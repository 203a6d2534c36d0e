"""The report on a regression model: every metric with its interval."""

import math
from dataclasses import replace

import numpy as np

from counterpoise.decision.estimates import Estimate, Measure, mean_measure
from counterpoise.decision.evaluation import evaluate, evaluate_reweighted, testing_parts
from counterpoise.decision.money import money_metrics, not_priced, prices_for
from counterpoise.decision.policies import policy_in
from counterpoise.decision.regression.levels import EVENT_CLASSES, fit_interval
from counterpoise.decision.regression.metrics import (
    error_measure,
    interval_losses,
    sera_measure,
    total_ratio_measure,
    utility_measures,
)
from counterpoise.decision.regression.relevance import Relevance
from counterpoise.decision.regression.residuals import passes
from counterpoise.decision.reweighting import ReweightedRows
from counterpoise.decision.rules import Rule
from counterpoise.errors import InputError
from counterpoise.scoring.distribution import extremes_of, values_of
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.types import Floats

NONE_RARE = "No held-out row is rare."
EVENT_METRICS = ("precision", "recall", "average_precision", "brier")
INTERVAL_METRICS = ("coverage", "rare_coverage", "interval_score")


def evaluate_values(
    held_out: HeldOutPredictions, rule: Rule, relevance: Relevance
) -> dict[str, Estimate]:
    """The errors, the intervals' quality, and as `alert_*` the metrics of passing the level."""
    found = error_metrics(held_out, relevance)
    try:
        return found | _cross_fitted(held_out, rule, relevance)
    except InputError as error:
        untested = [*INTERVAL_METRICS, *(f"alert_{name}" for name in EVENT_METRICS)]
        return found | {name: Estimate(reason=str(error)) for name in untested}


def error_metrics(rows: HeldOutPredictions, relevance: Relevance) -> dict[str, Estimate]:
    """The errors of the rows' scores. Nothing is fitted.

    SERA and the utility-based `precision`, `recall` and `f1` judge the extreme values, and the
    others judge the values.
    """
    y, weights, values = rows.y, rows.weights, values_of(rows.predictions)
    measures, is_rare = error_measures(rows, relevance), relevance.is_rare(y)
    found = {
        "sera": _unbounded(measures["sera"], rows),
        "rmse": _root(_unbounded(measures["mse"], rows)),
        "mae": _unbounded(measures["mae"], rows),
        "total_ratio": Estimate(reason="The true values have no one sign, so their total is moot."),
    }
    if (ratio := total_ratio_measure(y, values, weights)) is not None:
        least = 0.0 if ratio.value >= 0 else -math.inf
        found["total_ratio"] = ratio.estimate(rows.clusters, least=least, most=math.inf)
    for name, counted, if_none in (
        ("rare_rmse", weights * is_rare, NONE_RARE),
        ("ordinary_rmse", weights * ~is_rare, "Every held-out row is rare."),
    ):
        found[name] = Estimate(reason=if_none)
        if counted.any():
            found[name] = _root(_unbounded(error_measure((values - y) ** 2, counted), rows))
    measures = utility_measures(y, extremes_of(rows.predictions), relevance, weights)
    reason = "No held-out row was predicted to be rare." if "recall" in measures else NONE_RARE
    for name in ("precision", "recall", "f1"):
        is_defined = name in measures
        found[name] = (
            measures[name].estimate(rows.clusters) if is_defined else Estimate(reason=reason)
        )
    return found


def error_measures(rows: HeldOutPredictions, relevance: Relevance) -> dict[str, Measure]:
    """`sera`, `mse` and `mae` with each row's part in them, as paired differences need."""
    errors = np.abs(values_of(rows.predictions) - rows.y)
    return {
        "sera": sera_measure(rows.y, extremes_of(rows.predictions), relevance, rows.weights),
        "mse": error_measure(errors**2, rows.weights),
        "mae": error_measure(errors, rows.weights),
    }


def interval_metrics(
    rows: HeldOutPredictions, low: Floats, high: Floats, coverage: float, relevance: Relevance
) -> dict[str, Estimate]:
    """How well intervals that were meant to hold the share `coverage` held the rows' values."""
    is_covered = ((low <= rows.y) & (rows.y <= high)).astype(float)
    found = {
        name: mean_measure(is_covered, counted, 0.0, 1.0).estimate(rows.clusters)
        if counted.any()
        else Estimate(reason=NONE_RARE)
        for name, counted in (
            ("coverage", rows.weights),
            ("rare_coverage", rows.weights * relevance.is_rare(rows.y)),
        )
    }
    score = error_measure(interval_losses(rows.y, low, high, coverage), rows.weights)
    return found | {"interval_score": _unbounded(score, rows)}


def _cross_fitted(
    held_out: HeldOutPredictions, rule: Rule, relevance: Relevance
) -> dict[str, Estimate]:
    """Each fold's intervals and chances are fitted to the other folds."""
    weights, n_rows = held_out.weights, len(held_out.y)
    prices = prices_for(rule, held_out.amounts, weights)
    summaries, targets = np.zeros((3, n_rows)), np.zeros((2, n_rows))
    for is_tested in testing_parts(held_out.folds, weights, held_out.groups):
        outlook = fit_interval(replace(held_out, weights=weights * ~is_tested), rule, relevance)
        summaries[:, is_tested] = outlook.summarize(held_out.predictions[is_tested])
        if prices and prices.follows_target:
            targets[:, is_tested] = outlook.means_by_side(held_out.predictions[is_tested])
    low, high, chances = summaries
    passed = replace(
        held_out,
        y=passes(held_out.y, outlook.level, outlook.side).astype(np.intp),
        predictions=np.column_stack([1 - chances, chances]),
    )
    found = interval_metrics(held_out, low, high, outlook.coverage, relevance)
    if prices is None:
        alerts = evaluate(passed, rule, 1, EVENT_CLASSES)
        return found | {f"alert_{name}": alerts[name] for name in EVENT_METRICS}
    reweighted, labels = ReweightedRows.of(passed, 1, EVENT_CLASSES, rule.prevalence), None
    if prices.can_price(held_out.amounts):
        costs = prices.costs(n_rows, held_out.amounts, targets)
        labels = policy_in(reweighted, rule, held_out.amounts).decide(
            reweighted.probabilities, costs
        )
    alerts = evaluate_reweighted(reweighted, labels, not_priced(prices) if labels is None else None)
    found |= {f"alert_{name}": alerts[name] for name in EVENT_METRICS}
    return found | money_metrics(prices, reweighted, labels, held_out)


def _unbounded(error: Measure, rows: HeldOutPredictions) -> Estimate:
    """Worked out in units of the error itself, whose cube a float might not hold."""
    unit = error.value or 1.0
    scaled = Measure(
        error.value / unit, error.influence / unit, error.fall / unit, error.rise / unit
    )
    estimate = scaled.estimate(rows.clusters, most=math.inf)
    return estimate.model_copy(update={name: unit * at for name, at in _figures(estimate).items()})


def _root(squared: Estimate) -> Estimate:
    return squared.model_copy(update={name: at**0.5 for name, at in _figures(squared).items()})


def _figures(estimate: Estimate) -> dict[str, float]:
    return estimate.model_dump(include={"value", "low", "high"}, exclude_none=True)

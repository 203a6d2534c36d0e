"""The report on a regression model: every metric with its interval."""

import math
from dataclasses import replace

import numpy as np

from counterpoise.decision.estimates import Estimate, mean_measure
from counterpoise.decision.evaluation import evaluate, testing_parts
from counterpoise.decision.regression.levels import EVENT_CLASSES, events, fit_interval
from counterpoise.decision.regression.metrics import error_measure, sera_measure, utility_measures
from counterpoise.decision.regression.relevance import Relevance
from counterpoise.decision.rules import Rule
from counterpoise.errors import InputError
from counterpoise.scoring.calibration import HeldOut
from counterpoise.types import Floats, Indices

NONE_RARE = "No held-out row is rare."
EVENT_METRICS = ("precision", "recall", "average_precision", "brier")


def evaluate_values(held_out: HeldOut, rule: Rule, relevance: Relevance) -> dict[str, Estimate]:
    """The errors, the intervals' coverage, and as `alert_*` the metrics of passing the level."""
    y, predicted = held_out.y, held_out.predictions.ravel()
    weights, groups = held_out.weights, held_out.groups
    is_rare, errors = relevance.is_rare(y), np.abs(predicted - y)
    found = {
        "sera": sera_measure(y, predicted, relevance, weights).estimate(groups, most=math.inf),
        "rmse": _rmse(errors, weights, groups, "There is no held-out row."),
        "mae": error_measure(errors, weights).estimate(groups, most=math.inf),
        "rare_rmse": _rmse(errors, weights * is_rare, groups, NONE_RARE),
        "ordinary_rmse": _rmse(errors, weights * ~is_rare, groups, "Every held-out row is rare."),
    }
    measures = utility_measures(y, predicted, relevance, weights)
    reason = "No held-out row was predicted to be rare." if "recall" in measures else NONE_RARE
    for metric in ("precision", "recall", "f1"):
        is_defined = metric in measures
        found[metric] = measures[metric].estimate(groups) if is_defined else Estimate(reason=reason)
    try:
        return found | _of_outlook(held_out, rule, relevance)
    except InputError as error:
        untested = ["coverage", "rare_coverage", *(f"alert_{name}" for name in EVENT_METRICS)]
        return found | {name: Estimate(reason=str(error)) for name in untested}


def _of_outlook(held_out: HeldOut, rule: Rule, relevance: Relevance) -> dict[str, Estimate]:
    """Each fold's intervals and chances are fitted to the other folds."""
    y, predicted, weights = held_out.y, held_out.predictions.ravel(), held_out.weights
    is_covered, chances = np.zeros(len(y)), np.full((len(y), 2), 0.5)
    for is_tested in testing_parts(held_out.folds, weights, held_out.groups):
        outlook = fit_interval(replace(held_out, weights=weights * ~is_tested), rule, relevance)
        low, high = outlook.interval(predicted[is_tested])
        is_covered[is_tested] = (low <= y[is_tested]) & (y[is_tested] <= high)
        chances[is_tested] = outlook.probabilities(predicted[is_tested])
    found = {
        name: mean_measure(is_covered, counted, 0.0, 1.0).estimate(held_out.groups)
        if counted.any()
        else Estimate(reason=NONE_RARE)
        for name, counted in (
            ("coverage", weights),
            ("rare_coverage", weights * relevance.is_rare(y)),
        )
    }
    passed = replace(events(held_out, outlook), predictions=chances)
    alerts = evaluate(passed, rule, 1, EVENT_CLASSES)
    return found | {f"alert_{name}": alerts[name] for name in EVENT_METRICS}


def _rmse(errors: Floats, weights: Floats, groups: Indices | None, if_none: str) -> Estimate:
    if not weights.any():
        return Estimate(reason=if_none)
    squared = error_measure(errors**2, weights).estimate(groups, most=math.inf)
    figures = squared.model_dump(exclude={"reason"}, exclude_none=True)
    return squared.model_copy(update={name: math.sqrt(figure) for name, figure in figures.items()})

"""The training report's metrics again, on live rows."""

import numpy as np

from counterpoise.decision import CLASS_METRICS, Estimate, evaluate, evaluate_values
from counterpoise.decision.estimates import mean_measure
from counterpoise.decision.models import relevance_of, rule_of
from counterpoise.monitoring.events import as_classes, classes_of, policy_of
from counterpoise.monitoring.outcomes import Outcomes
from counterpoise.monitoring.results import Performance
from counterpoise.scoring import HeldOut, Model
from counterpoise.scoring.policy import shifted
from counterpoise.types import Codes

ALERT_METRICS = ("precision", "recall", "average_precision", "brier")
ERROR_METRICS = ("sera", "rmse", "mae", "rare_rmse", "ordinary_rmse", "precision", "recall", "f1")
SUSPECT_FACTOR = 3


def measure_performance(outcomes: Outcomes) -> Performance:
    """The metrics of the decisions as they were made. What the labels cannot tell is null."""
    model, (rows, decided) = outcomes.model, outcomes.known()
    positive = policy_of(model).positive
    doubt = outcomes.unknown_decisions() if outcomes.is_labelled.any() else "There are no labels."
    metrics = _of_classes(model, as_classes(model, rows), decided, doubt)
    if not model.classes:
        alerts = {f"alert_{name}": metrics[name] for name in ALERT_METRICS}
        metrics = _of_values(model, rows, doubt) | alerts
    warnings = [doubt] if doubt else []
    n_flagged, usual = int(outcomes.counts[positive]), outcomes.usual_shares[positive]
    if not doubt and usual and n_flagged > SUSPECT_FACTOR * usual * len(outcomes.cells) + 5:
        warnings.append(
            f"{n_flagged / len(outcomes.cells):.1%} of these rows were flagged, and {usual:.1%} in "
            "training. If unflagged rows were left out, recall is overstated: send them unlabelled."
        )
    return Performance(
        n_rows=len(outcomes.cells),
        n_labelled=int(outcomes.is_labelled.sum()),
        n_flagged=n_flagged,
        metrics=metrics,
        warnings=warnings,
    )


def _of_classes(model: Model, rows: HeldOut, decided: Codes, doubt: str) -> dict[str, Estimate]:
    policy, classes = policy_of(model), classes_of(model)
    found: dict[str, Estimate] = {name: Estimate(reason=doubt) for name in CLASS_METRICS}
    if not doubt:
        served = HeldOut(rows.y, shifted(rows.predictions, policy.shift), rows.weights, rows.folds)
        found = evaluate(served, positive=policy.positive, classes=classes, labels=decided)
    # The flagged rows alone settle their precision.
    is_flagged = decided == policy.positive
    if found["precision"].value is None and is_flagged.any():
        hits = (rows.y[is_flagged] == policy.positive).astype(float)
        note = f"Of {classes[policy.positive]!r} alone." if len(classes) > 2 else None
        measure = mean_measure(hits, np.ones(len(hits)), 0.0, 1.0)
        found["precision"] = measure.estimate(None, note=note)
    return found


def _of_values(model: Model, rows: HeldOut, doubt: str) -> dict[str, Estimate]:
    if doubt:
        return {name: Estimate(reason=doubt) for name in (*ERROR_METRICS, "coverage")}
    found = evaluate_values(rows, rule_of(model), relevance_of(model))
    served = policy_of(model).assess(rows.predictions)
    is_covered = ((served["low"] <= rows.y) & (rows.y <= served["high"])).astype(float)
    coverage = mean_measure(is_covered, rows.weights, 0.0, 1.0).estimate(None)
    return {name: found[name] for name in ERROR_METRICS} | {"coverage": coverage}

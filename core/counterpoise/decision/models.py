"""Decisions and reports for a trained model of either task."""

import numpy as np

from counterpoise.decision.curves import Curve, curve
from counterpoise.decision.estimates import ClassFigures, Estimate
from counterpoise.decision.evaluation import evaluate, evaluate_classes
from counterpoise.decision.money import priceable
from counterpoise.decision.policies import resolve
from counterpoise.decision.regression.evaluation import evaluate_values
from counterpoise.decision.regression.levels import (
    EVENT_CLASSES,
    events,
    fit_interval,
    policy_on,
)
from counterpoise.decision.regression.relevance import Relevance
from counterpoise.decision.rules import DEFAULT_RULE, Cost, Rule, Threshold, parse_rule
from counterpoise.errors import InputError
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.scoring.intervals import PredictionInterval
from counterpoise.scoring.model import Model
from counterpoise.scoring.policy import Policy
from counterpoise.scoring.storage.archive import damage_reported
from counterpoise.wording import figure


def policy_for(model: Model, rule: Rule) -> Policy:
    """Turn a rule into a threshold or costs, on the model's held-out rows. Nothing is retrained.

    Parameters
    ----------
    model : Model
    rule : Rule
        Such as `FBeta`, `MinRecall` or `Cost`. The model's `prevalence` stays unless the rule sets
        that field, where None returns to that of the training rows.

    Returns
    -------
    Policy
        To pass to `Model.predict` or `Model.with_policy`.

    Raises
    ------
    InputError
        If the held-out rows cannot support the rule.

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> from counterpoise.decision import Cost, policy_for
    >>> policy = policy_for(model, Cost(false_positive=1, false_negative=9))
    >>> policy.threshold
    0.1
    >>> cautious = model.with_policy(policy)
    """
    rule = completed(rule, model)
    if model.task == "regression":
        return policy_on(_outlook(model, rule), rule, priceable(model, _held_out(model), rule))
    if model.held_out is None and isinstance(rule, Threshold | Cost) and rule.prevalence is None:
        codes = np.zeros(0, dtype=np.intp)
        no_rows = HeldOutPredictions(codes, np.zeros((0, len(model.classes))), np.zeros(0), codes)
        return resolve(rule, priceable(model, no_rows, rule), model.positive or 0, model.classes)
    rows = priceable(model, _held_out(model), rule)
    return resolve(rule, rows, model.positive or 0, model.classes)


def default_policy_for(model: Model, rule: Rule) -> Policy:
    """`policy_for` a rule that is to stay. Its alerts must be ones that held-out rows can test."""
    policy = policy_for(model, rule)
    if (
        policy.outlook
        and len(np.unique(events(held_out := _held_out(model), policy.outlook).y)) < 2
    ):
        raise InputError(
            f"The held-out values run from {figure(held_out.y.min(), 4)} to "
            f"{figure(held_out.y.max(), 4)}, so no threshold can be chosen for a `level` of "
            f"{figure(policy.outlook.level, 4)}. Give one between them."
        )
    return policy


def metrics_for(model: Model, rule: Rule) -> dict[str, Estimate]:
    """The metrics that the model would get under a rule, on its held-out rows.

    Parameters
    ----------
    model : Model
    rule : Rule

    Returns
    -------
    dict of str to Estimate
        Each metric's `value`, and its 95% interval from `low` to `high`. Empty for a model that was
        fitted elsewhere.

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> from counterpoise.decision import Threshold, metrics_for
    >>> metrics_for(model, Threshold(value=0.001))["recall"].value
    1.0
    """
    if model.held_out is None:
        return {}
    rule = completed(rule, model)
    rows = priceable(model, model.held_out, rule, is_default=True)
    if model.task == "regression":
        return evaluate_values(rows, rule, relevance_of(model))
    return evaluate(rows, rule, model.positive or 0, model.classes)


def classes_for(model: Model, rule: Rule | None = None) -> list[ClassFigures]:
    """Each class's precision, recall, F1 and average precision on the held-out rows.

    Parameters
    ----------
    model : Model
    rule : Rule, optional
        By default the model's own.

    Returns
    -------
    list of ClassFigures
        In the order of `model.classes`. Empty for regression.

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> from counterpoise.decision import classes_for
    >>> [(each.label, each.n_rows) for each in classes_for(model)]
    [(False, 361), (True, 39)]
    """
    if model.task == "regression":
        return []
    rule = completed(rule or rule_of(model), model)
    return evaluate_classes(_held_out(model), rule, model.positive or 0, model.classes)


def curve_for(model: Model, rule: Rule | None = None) -> Curve:
    """What each threshold would have done on the held-out rows.

    Parameters
    ----------
    model : Model
    rule : Rule, optional
        Only its `prevalence`, `level` and `side` matter. By default the model's own.

    Returns
    -------
    Curve
        Lists of `precision`, `recall`, `alert_rate` and the counts, by rising `thresholds`.

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> from counterpoise.decision import curve_for
    >>> curve_for(model).recall[0]  # the lowest threshold flags every row
    1.0
    """
    held_out, rule = _held_out(model), completed(rule or rule_of(model), model)
    own = model.policy.threshold if model.policy else None
    if model.task == "classification":
        return curve(held_out, model.positive or 0, model.classes, rule.prevalence, through=own)
    passed = events(held_out, _outlook(model, rule))
    return curve(passed, 1, EVENT_CLASSES, rule.prevalence, through=own)


def rule_of(model: Model) -> Rule:
    """The rule behind the model's default decision."""
    return parse_rule(model.policy.rule) if model.policy else DEFAULT_RULE


def completed(rule: Rule, model: Model) -> Rule:
    """`rule` with what it leaves unsaid about the traffic and the event taken from the model."""
    outlook = model.policy.outlook if model.policy else None
    return carried_over(rule, rule_of(model), (outlook.level, outlook.side) if outlook else None)


def carried_over(rule: Rule, earlier: Rule, event: tuple[float, str] | None = None) -> Rule:
    """A rule that only moves the threshold keeps the `earlier` prevalence, level and coverage.

    `event` is the level and side that `earlier` came to. A prevalence is the share of one event,
    and so does not pass to another.
    """
    level, side = event or (earlier.level, earlier.side)
    is_same_side = side is None or rule.side in (None, side)
    kept = ["coverage", "level", "side"] if is_same_side else ["coverage"]
    unsaid = [name for name in kept if getattr(rule, name) is None]
    if is_same_side and rule.level in (None, level) and "prevalence" not in rule.model_fields_set:
        unsaid.append("prevalence")
    return rule.model_copy(update={name: getattr(earlier, name) for name in unsaid})


def _outlook(model: Model, rule: Rule) -> PredictionInterval:
    own, held_out = rule_of(model), _held_out(model)
    is_same = (rule.level, rule.side, rule.coverage) == (own.level, own.side, own.coverage)
    if is_same and model.policy and model.policy.outlook:
        return model.policy.outlook
    is_monotone = any(((model.lineage.get("settings") or {}).get("monotone") or {}).values())
    return fit_interval(held_out, rule, relevance_of(model), is_monotone=is_monotone)


def _held_out(model: Model) -> HeldOutPredictions:
    if model.held_out is None:
        raise InputError("The model holds no held-out predictions to base a decision on.")
    return model.held_out


def relevance_of(model: Model) -> Relevance:
    with damage_reported():
        return Relevance.model_validate(model.extras["relevance"])

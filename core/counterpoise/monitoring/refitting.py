"""A new threshold or calibration from true labels. The learners stay as they are."""

from dataclasses import replace

import numpy as np

from counterpoise.decision import (
    Rule,
    Threshold,
    fit_calibration,
    policy_for,
    resolve,
    rule_of,
)
from counterpoise.decision.models import completed
from counterpoise.decision.money import cost_columns
from counterpoise.errors import InputError
from counterpoise.evaluation import ScoredRows, served_metrics
from counterpoise.evaluation.scored import as_classes, classes_of, policy_of
from counterpoise.monitoring.outcomes import Outcomes
from counterpoise.monitoring.results import Figures
from counterpoise.monitoring.selection_bias import LabelSelection
from counterpoise.notices import Notice
from counterpoise.scoring import Answers, Calibration, HeldOutPredictions, Model, Policy, link
from counterpoise.scoring.policy import shifted
from counterpoise.types import Codes, Floats

LEAST_LABELS, LEAST_RARE_LABELS = 30, 5
OFFSET_ROUNDS = 50
OF_THE_DECISION = ("level", "side", "coverage")


def refit_threshold(outcomes: Outcomes, rule: Rule | None = None) -> tuple[Rule, list[str]]:
    """Find the threshold that meets a rule on live rows. The probabilities stay as they are.

    Parameters
    ----------
    outcomes : Outcomes
        At least 30 labelled rows, 5 of them rare, of a model with two classes or a numeric target.
    rule : Rule, optional
        By default the model's own.

    Returns
    -------
    rule : Threshold
        To pass to `policy_for`.
    warnings : list of str

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> later = [row | {"heat": row["heat"] + 0.1} for row in rows]
    >>> from counterpoise.decision import FBeta, policy_for
    >>> from counterpoise.monitoring import Outcomes, refit_threshold
    >>> rule, warnings = refit_threshold(Outcomes.of(model, later), FBeta(beta=2))
    >>> model = model.with_policy(policy_for(model, rule))
    """
    model, own = outcomes.model, rule_of(outcomes.model)
    if rule is not None:
        _require_same_event(rule, model)
    rule, policy = _for_live_rows(rule or own), policy_of(model)
    if cost_columns(rule):
        raise InputError(
            "With costs from a column, each row has its own threshold. "
            "Refit the calibration instead."
        )
    if policy.n_classes > 2:
        raise InputError("Several classes have no one threshold. Refit the calibration instead.")
    if isinstance(rule, Threshold):
        raise InputError("Say what the threshold is to achieve, with a `decision` such as f_beta.")
    evidence, warnings = _evidence(outcomes)
    rows = as_classes(model, evidence)
    # Rules take probabilities for true, so they get true ones, and their answer is mapped back.
    line = _correction(rows.predictions, rows.y, rows.weights)
    true = replace(rows, predictions=line.apply(link(rows.predictions, "classification")))
    found = resolve(
        rule.model_copy(update=dict.fromkeys(OF_THE_DECISION)),
        true,
        policy.positive,
        classes_of(model),
    )
    if found.threshold is None:
        raise InputError("These costs come to no one threshold. Refit the calibration instead.")
    cut = np.where(np.arange(2) == policy.positive, found.threshold, 1 - found.threshold)[None]
    present = Calibration(line.values, line.knots, "sigmoid").apply(link(cut, "classification"))
    value = float(shifted(present, policy.shift)[0, policy.positive])
    return Threshold(value=value, prevalence=own.prevalence), [*warnings, *found.warnings]


def refit_calibration(outcomes: Outcomes, rule: Rule | None = None) -> tuple[Model, list[str]]:
    """A model whose probabilities are true on the live rows, which become its held-out rows.

    For regression the values stay, and the intervals and the chances of a level are refitted.

    Parameters
    ----------
    outcomes : Outcomes
        At least 30 labelled rows, 5 of them rare.
    rule : Rule, optional
        The new model's decision; by default the present one's rule.

    Returns
    -------
    model : Model
    warnings : list of str

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> later = [row | {"heat": row["heat"] + 0.1} for row in rows]
    >>> from counterpoise.monitoring import Outcomes, refit_calibration
    >>> refitted, warnings = refit_calibration(Outcomes.of(model, later))
    >>> refitted.lineage["n_labels"]
    400
    """
    model = outcomes.model
    rows, warnings = _evidence(outcomes)
    calibration = model.calibration
    if model.classes:
        if calibration.output not in ("sigmoid", "softmax"):
            raise InputError("This model's probabilities do not pass through a calibration.")
        tested = np.empty_like(rows.predictions)
        for fold in np.unique(rows.folds):
            is_in = rows.folds == fold
            line = _correction(rows.predictions, rows.y, rows.weights * ~is_in)
            tested[is_in] = line.apply(link(rows.predictions[is_in], "classification"))
        calibration = _composed(calibration, _correction(rows.predictions, rows.y, rows.weights))
        rows = replace(rows, predictions=tested)
    lineage = model.lineage | {"n_labels": int(outcomes.is_labelled.sum())}
    refitted = replace(model, calibration=calibration, held_out=rows, policy=None, lineage=lineage)
    policy = policy_for(refitted, _for_live_rows(completed(rule or rule_of(model), model)))
    return refitted.with_policy(policy), [*warnings, *policy.warnings]


def live_figures(outcomes: Outcomes, policy: Policy | None = None) -> Figures:
    """The model's metrics on the rows that a refit learns from, under `policy` or its own."""
    model = outcomes.model.with_policy(policy or policy_of(outcomes.model))
    rows, _ = _evidence(outcomes)
    scores = rows.predictions.reshape(len(rows.y), -1)
    decided = Answers.of(model, scores, model.policy, rows.amounts).codes
    metrics = served_metrics(ScoredRows(model, rows, decided))
    return Figures(threshold=policy_of(model).threshold, metrics=metrics)


def _require_same_event(rule: Rule, model: Model) -> None:
    own = policy_of(model).describe()
    for name in OF_THE_DECISION:
        if getattr(rule, name) not in (None, own.get(name)):
            raise InputError(
                f"Refitting a threshold keeps the model's `{name}`. Set its decision first."
            )


def _for_live_rows(rule: Rule) -> Rule:
    """They have the traffic's own class shares."""
    return rule.model_copy(update={"prevalence": None})


def _evidence(outcomes: Outcomes) -> tuple[HeldOutPredictions, list[str]]:
    """The labelled rows and, for unflagged rows that they leave unknown, the held-out rows."""
    model, selection = outcomes.model, LabelSelection(outcomes)
    if (priced := policy_of(model).columns) and outcomes.amounts is None:
        raise InputError(
            f"Some labels were posted before costs came from {priced[0].name!r}, so their amounts "
            "were not kept. Post them again, or leave them out with `since`."
        )
    (live, _), is_unknown, baseline = selection.known(), selection.is_unknown, selection.baseline
    if outcomes.is_labelled.any() and is_unknown[policy_of(model).positive]:
        raise InputError(f"These labels would mislead a refit. {selection.doubt}")
    if outcomes.is_labelled.any() and selection.are_alerts_open:
        raise InputError(
            "Some flagged rows have no label, which may mislead a refit. Set `unlabelled` to "
            "ordinary if that is what they are, or to random if the others were labelled at random."
        )
    n_rare, n_labels = int((selection.is_rare & selection.is_used).sum()), len(live.y)
    if n_labels < LEAST_LABELS or n_rare < LEAST_RARE_LABELS:
        raise InputError(
            f"A refit needs {LEAST_LABELS} labels, {LEAST_RARE_LABELS} of them rare, and has "
            f"{n_labels} and {n_rare}. {selection.doubt or ''}".strip()
        )
    warnings = [*selection.cautions, *outcomes.warnings]
    if not is_unknown.any():
        if n_rare == n_labels:
            raise InputError("Every label is of the rare class. Send the other rows' too.")
        return live, warnings
    # Labels that were chosen for their truth show that the traffic may not be as it was either.
    is_misleading = (outcomes.is_labelled & ~selection.is_used).any()
    shares = baseline.decision_shares(len(is_unknown)) if baseline else np.zeros(len(is_unknown))
    if baseline is None or is_misleading or not shares[~is_unknown].any():
        raise InputError(f"These labels would mislead a refit. {selection.doubt}")
    supposed = shares * live.weights.sum() / shares[~is_unknown].sum()
    totals = np.where(selection.is_left_out, supposed, selection.totals)
    is_used = is_unknown[baseline.decided] & (baseline.weights > 0)
    codes, old = baseline.decided[is_used], baseline.rows.take(is_used)
    weights = baseline.weights[is_used] / baseline.weights.sum() * totals[codes] / shares[codes]
    joined = HeldOutPredictions(
        np.concatenate([live.y, old.y]),
        np.concatenate(
            [live.predictions, old.predictions.reshape(-1, *live.predictions.shape[1:])]
        ),
        np.concatenate([live.weights, weights]),
        np.concatenate([live.folds, old.folds]),
    )
    if live.amounts and old.amounts:
        before = np.array([old.amounts.get(name) for name in live.amounts.described])
        values = np.hstack([live.amounts.values, before])
        joined = replace(joined, amounts=replace(live.amounts, values=values))
    text = f"{selection.doubt} Held-out rows from training stand in for them."
    return joined, [Notice("refit_stand_ins", text), *warnings]


def _correction(probabilities: Floats, y: Codes, weights: Floats) -> Calibration:
    """From the `link` of these probabilities to true ones. Several classes get an offset each."""
    n_classes = probabilities.shape[1]
    if n_classes == 2:
        return fit_calibration(link(probabilities, "classification"), y, weights)
    # One imagined row of each class keeps a class without labels from vanishing.
    actual, factors = np.bincount(y, weights, n_classes) + 1, np.ones(n_classes)
    for _ in range(OFFSET_ROUNDS):
        factors *= actual / (weights @ shifted(probabilities, factors) + factors)
    same = Calibration.identity(n_classes, "softmax")
    return replace(same, values=same.values + np.log(factors)[:, None])


def _composed(first: Calibration, then: Calibration) -> Calibration:
    """One calibration that does both."""
    knots = first.knots
    if len(knots) == 1:
        bends = Calibration(first.values, first.knots, first.output).map(then.knots.T)
        knots = np.unique(np.append(knots, bends).round(6))[None]
    return Calibration(knots, then.map(first.map(knots.T)).T.copy(), first.output)

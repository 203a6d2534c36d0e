"""The training report's metrics again, on live rows."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from counterpoise.decision import CLASS_METRICS, Estimate, metrics_for, rule_of
from counterpoise.decision.estimates import mean_measure
from counterpoise.evaluation import ScoredRows, served_metrics
from counterpoise.evaluation.scored import classes_of, policy_of
from counterpoise.monitoring.baseline import Mean, silence
from counterpoise.monitoring.outcomes import Outcomes
from counterpoise.monitoring.results import Figures, Performance
from counterpoise.monitoring.selection_bias import SIGNIFICANT, LabelSelection
from counterpoise.notices import Notice
from counterpoise.wording import figure

# What is null for a numeric target while the labels are no fair sample.
OF_VALUES = (
    *("sera", "rmse", "mae", "rare_rmse", "ordinary_rmse", "precision", "recall", "f1", "coverage"),
    *("alert_precision", "alert_recall", "alert_average_precision", "alert_brier"),
)
# The metrics whose worsening is a finding, each with the sign of "better".
WATCHED = {"average_precision": 1, "precision": 1, "recall": 1}
WATCHED_OF_VALUES = {"mae": -1, "coverage": 1, "alert_precision": 1, "alert_recall": 1}
LEAST_WORSENING, MOST_MISCALIBRATION = 0.05, 1.25
# So many rare rows without one alert are silence, however rarely the model flags.
SURELY_MISSED = 10


def measure_performance(
    outcomes: Outcomes, training: Mapping[str, Estimate] | None = None
) -> Performance:
    """The metrics of the decisions as they were made. What the labels cannot tell is null.

    Parameters
    ----------
    outcomes : Outcomes
    training : mapping, optional
        The model's held-out metrics under its present decision, if they are at hand.

    Returns
    -------
    Performance
        The live `metrics` beside those of `training`, and `findings` where they are clearly worse.

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> later = [row | {"heat": row["heat"] + 0.1} for row in rows]
    >>> from counterpoise.monitoring import Outcomes, measure_performance
    >>> live = measure_performance(Outcomes.of(model, later))
    >>> live.n_labelled, live.findings
    (400, [])
    """
    model, selection = outcomes.model, LabelSelection(outcomes)
    threshold, stated = policy_of(model).threshold, outcomes.column("threshold")
    if training is None:
        training = metrics_for(model, rule_of(model))
    is_as_today = outcomes.decided == outcomes.present_decisions
    found = Performance(
        n_rows=len(outcomes),
        n_labelled=int(outcomes.is_labelled.sum()),
        n_flagged=int(selection.is_flagged.sum()),
        metrics=_metrics(selection),
        thresholds=np.unique(stated[~np.isnan(stated) & ~outcomes.is_of_another_level]).tolist(),
        training=Figures(threshold=threshold, metrics=dict(training)) if training else None,
        warnings=[*filter(None, [selection.doubt]), *selection.cautions, *outcomes.warnings],
    )
    is_priced = outcomes.amounts is not None or not policy_of(model).columns
    if not is_as_today.all() or set(found.thresholds) - {threshold}:
        found.warnings.append(_other_decision(found.thresholds, threshold))
        if is_priced and not selection.doubt:
            scored = replace(
                _scored(selection), decided=outcomes.present_decisions[selection.is_used]
            )
            found.present = Figures(threshold=threshold, metrics=served_metrics(scored))
    if n_rows := int(outcomes.is_of_another_level.sum()):
        text = f"{n_rows:,} rows were answered about another level, and are decided anew here."
        found.warnings.append(Notice("level_moved", text, n_rows=n_rows))
    comparable = found.present.metrics if found.present else found.metrics
    comparable = comparable if is_priced else {}
    silent = _silence(selection)
    found.findings = [*silent, *_worsened(comparable, training, bool(model.classes))]
    found.findings += _miscalibrated(found.metrics)
    # A caller that reads only the warnings must hear of this too.
    found.warnings = [*silent, *found.warnings]
    return found


def _scored(selection: LabelSelection) -> ScoredRows:
    return ScoredRows(selection.outcomes.model, *selection.known())


def _metrics(selection: LabelSelection) -> dict[str, Estimate]:
    if not selection.doubt:
        return served_metrics(_scored(selection))
    outcomes, model = selection.outcomes, selection.outcomes.model
    names = CLASS_METRICS if model.classes else OF_VALUES
    found: dict[str, Estimate] = {name: Estimate(reason=selection.doubt) for name in names}
    # The flagged rows alone settle their precision.
    if (is_checked := selection.is_used & selection.is_flagged).any():
        rows, classes = outcomes.held_out(is_checked, outcomes.weights), classes_of(model)
        note = f"Of {classes[policy_of(model).positive]!r} alone." if len(classes) > 2 else None
        hits = mean_measure(selection.is_rare[is_checked].astype(float), rows.weights, 0.0, 1.0)
        name = "precision" if model.classes else "alert_precision"
        found[name] = hits.estimate(rows.clusters, note=note)
    return found


def _silence(selection: LabelSelection) -> list[str]:
    """By the decision of today, since that is what goes on answering."""
    outcomes, baseline = selection.outcomes, selection.baseline
    is_flagged = outcomes.present_decisions == policy_of(outcomes.model).positive
    n_flagged, n_missed = int(is_flagged.sum()), int((selection.is_rare & ~is_flagged).sum())
    is_silent = not n_flagged and n_missed >= SURELY_MISSED
    if baseline and len(outcomes):
        is_silent |= baseline.is_silent(Mean.of(is_flagged, outcomes.weights), SIGNIFICANT)
    return [silence(n_flagged, len(outcomes), baseline, n_missed)] if is_silent else []


def _other_decision(thresholds: list[float], present: float | None) -> Notice:
    then = "under an earlier decision"
    if thresholds:
        ends = dict.fromkeys(figure(end) for end in (thresholds[0], thresholds[-1]))
        then = f"at a threshold of {' to '.join(ends)}"
    now = "decision" if present is None else f"threshold, {figure(present)}"
    return Notice(
        "threshold_moved",
        f"The live figures are of rows decided {then}, and the training figures are at the "
        f"present {now}.",
        thresholds=thresholds[:100],
        present=present,
    )


def _worsened(
    live: Mapping[str, Estimate], training: Mapping[str, Estimate], has_classes: bool
) -> list[str]:
    """Metrics whose interval lies wholly on the bad side of training's."""
    worse = {}
    for name, sign in (WATCHED if has_classes else WATCHED_OF_VALUES).items():
        now, before = live.get(name, Estimate()), training.get(name, Estimate())
        best, worst = (now.high, before.low) if sign > 0 else (now.low, before.high)
        if best is None or worst is None or now.value is None or before.value is None:
            continue
        is_large = abs(now.value - before.value) > LEAST_WORSENING * before.value
        if is_large and sign * best < sign * worst:
            worse[name] = (
                f"{name.replace('_', ' ')} {figure(now.value)} against {figure(before.value)}"
            )
    text = f"Clearly worse than in training: {'; '.join(worse.values())}."
    return [Notice("metrics_worse", text, metrics=[*worse])] if worse else []


def _miscalibrated(live: Mapping[str, Estimate]) -> list[str]:
    ratio = live.get("calibration_ratio") or live.get("total_ratio", Estimate())
    if ratio.value is None or ratio.low is None or ratio.high is None:
        return []
    if ratio.low < MOST_MISCALIBRATION and ratio.high > 1 / MOST_MISCALIBRATION:
        return []
    if "total_ratio" in live:
        text = f"The predicted values add up to {figure(ratio.value, 2)} times the true total."
        return [Notice("values_off", f"{text} Only training again mends that.", ratio=ratio.value)]
    text = (
        f"Rare rows came {figure(ratio.value, 2)} times as often as the probabilities said. "
        "Refitting the calibration would mend that."
    )
    return [Notice("probabilities_off", text, ratio=ratio.value)]

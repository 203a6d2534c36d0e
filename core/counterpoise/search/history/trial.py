"""Measure with a quick model what history would gain on a log."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.errors import InputError
from counterpoise.history import Definition, HistorySpec
from counterpoise.history.events import MISSING, combined
from counterpoise.history.proposal import propose
from counterpoise.history.selection import Candidates, LabelledExamples
from counterpoise.profile import ProfileSpec
from counterpoise.search.history.log import LogColumns, examples_of
from counterpoise.search.history.results import HistoryTrial
from counterpoise.search.results import Characterization
from counterpoise.tables import Table
from counterpoise.types import Floats, Indices, Label
from counterpoise.validation import EncodedTarget, Structure, find_structure
from counterpoise.validation.roles import usable_rows
from counterpoise.validation.target import encode_target
from counterpoise.wording import figure

# The part of a training budget that the trial is sized for, and its size in a profile.
TRIAL_SHARE, PROFILE_SECONDS = 0.015, 1.0
N_TREES, LEAST_RARE_ROWS, MAX_ROWS = 40, 15, 1_000_000
# A gain counts if it is this large relative to the figure, or to what that lacks of 1.
CLEAR_GAIN = 0.2


def try_history(
    table: Table, structure: Structure, labels: EncodedTarget, classes: list[Label], seconds: float
) -> HistoryTrial | None:
    """None if the table is no log, or has too few rare rows, or is a sample with holes in it."""
    if structure.holdout.scheme not in ("time", "grouped") or table.sample is not None:
        return None
    if len(labels.rows) > MAX_ROWS and (moments := structure.groups_and_times.times) is not None:
        latest = np.sort(np.argpartition(moments, -MAX_ROWS)[-MAX_ROWS:])
        table = table.with_frame(table.frame[labels.rows[latest]])
        labels = EncodedTarget(
            np.arange(MAX_ROWS), labels.y[latest], labels.strata[latest], labels.positive
        )
    try:
        log = LogColumns.find(table, structure.spec, HistorySpec())
    except InputError:
        return None
    if log.own_clock is None and structure.holdout.time != log.time_columns:
        return None
    # Where a subject's label is its fate, none is known before the end.
    if log.own_clock is None and structure.holdout.group is None:
        log = replace(log, history=log.history.model_copy(update={"label_delay": 0.0}))
    proposal = propose(table, log.request(table, structure, labels, classes, []))
    definition, events = proposal.definition, proposal.events
    examples, _ = examples_of(table, structure, labels)
    timed = np.flatnonzero(events.times[labels.rows] != MISSING)
    candidates = Candidates(proposal, examples, timed, seconds)
    among = candidates.among
    if log.own_clock is None:
        times = events.times[labels.rows[among]]
        start = np.quantile(times, 0.7, method="higher")
        gap = definition.ticks(structure.spec.gap)
        parts = among[times <= start - max(gap, 1)], among[times >= start]
    else:
        is_tested = (
            combined([events.keys[labels.rows[among], 0], np.ones(len(among), np.int64)]) % 3 == 0
        )
        parts = among[~is_tested], among[is_tested]
    if not all(_can_tell(examples, part) for part in parts):
        return None
    (training, _), (test, weights) = (
        examples.draw(part, candidates.n_rows // 2, candidates.order) for part in parts
    )
    drawn = np.concatenate([training, test])
    X, own, y = candidates.of(drawn), examples.own(drawn), examples.targets[0][drawn]
    usable = candidates.usable(X, drawn)
    is_label = np.array([definition.reads_labels(candidates.features[at]) for at in usable], bool)

    def score(features: Indices) -> float:
        both, n = np.hstack([own, X[:, features]]), len(training)
        predicted = examples.fit(both[:n], y[:n], N_TREES).predict(both[n:], num_threads=1)
        return _score(y[n:], predicted, weights)

    scores = [
        score(usable[:0]),
        score(usable[~is_label]),
        score(usable) if is_label.any() else None,
    ]
    n_informative = int(y[len(training) :].sum()) if classes else len(test) // 4
    return _trial(log, definition, "average_precision" if classes else "r2", n_informative, scores)


def with_trial(found: Characterization, table: Table, spec: ProfileSpec) -> Characterization:
    """A profile, with the trial if its table is a log."""
    if found.validation is None or found.validation.scheme not in ("time", "grouped"):
        return found
    if len(found.validation.time) == 1 and not spec.names_folds:
        spec = spec.model_copy(
            update={"time": found.validation.time[0], "group": found.validation.group}
        )
    table, _ = usable_rows(table, spec)
    labels, classes = encode_target(table, spec.target, spec.positive, found.task)
    structure = find_structure(table, spec, labels, None)
    found.history_trial = trial = try_history(table, structure, labels, classes, PROFILE_SECONDS)
    if trial is not None and trial.helps:
        found.findings.append(trial.finding)
    return found


def _can_tell(examples: LabelledExamples, positions: Indices) -> bool:
    y = examples.targets[0][positions]
    if y.dtype == bool:
        return bool(min(y.sum(), (~y).sum()) >= LEAST_RARE_ROWS)
    return bool(len(y) >= 5 * LEAST_RARE_ROWS and np.ptp(y) > 0)


def _score(y: NDArray[Any], predicted: Floats, weights: Floats) -> float:
    from sklearn.metrics import average_precision_score, r2_score

    metric = average_precision_score if y.dtype == bool else r2_score
    return float(metric(y, predicted, sample_weight=weights))


def _trial(
    log: LogColumns, definition: Definition, metric: str, n_informative: int, scores: list[Any]
) -> HistoryTrial:
    without, plain, labelled = scores

    def is_better(score: float | None, than: float) -> bool:
        if score is None:
            return False
        # About two standard errors of a share that rests on so many rows.
        middle = min(max((score + than) / 2, 0.01 if metric != "r2" else 0.2), 0.99)
        chance = 2 * (middle * (1 - middle) / n_informative) ** 0.5
        return bool(score - than > max(CLEAR_GAIN * min(abs(than), 1 - than), chance))

    request: dict[str, Any] = {} if log.parts else {"time": log.time}
    request["history"] = {"entities": log.history.columns}
    rows = "new entities" if log.own_clock else "later rows"
    name = "R²" if metric == "r2" else "average precision"
    finding = (
        f"This table is a log. On {rows}, a quick model's {name} was {figure(without, 2)}, "
        f"and {figure(plain, 2)} with features of earlier rows"
    )
    if labelled is not None:
        finding += f", or up to {figure(labelled, 2)} with their labels, if known at once"
    helps = is_better(plain, without) or is_better(labelled, without)
    if not helps:
        finding += ", so history is unlikely to help."
    else:
        finding += f". To use them, train with {json.dumps(request, ensure_ascii=False)[1:-1]}"
        unit = "days" if definition.time.holds == "datetime" else f"units of {log.time!r}"
        advice = f", and add to `history` your own `label_delay`, in {unit}."
        finding += advice if is_better(labelled, plain) else "."
    return HistoryTrial(
        metric=metric,
        without_history=without,
        with_history=plain,
        with_labels=labelled,
        helps=helps,
        request=request,
        finding=finding,
    )

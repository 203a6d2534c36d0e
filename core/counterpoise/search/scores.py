"""A model from another system's scores and the true labels.

Nothing is learnt but a rising map from the score to a probability or a value. So every row can
serve as a held-out one, and a threshold on the probability is a threshold on the score.
"""

import time
from collections.abc import Iterator
from dataclasses import replace
from importlib.metadata import version
from typing import Any

import numpy as np
import scipy
from numpy.typing import NDArray

from counterpoise.decision.money import cost_columns
from counterpoise.decision.reweighting import class_code
from counterpoise.errors import InputError
from counterpoise.monitoring import with_training_summary
from counterpoise.notices import Notice
from counterpoise.scoring import Blend, HeldOutPredictions, Model
from counterpoise.scoring.amounts import Amounts
from counterpoise.scoring.explaining.explainer import draw_background
from counterpoise.scoring.predictors.given import GivenScores, Transform, transformed
from counterpoise.search.problem import LearningProblem
from counterpoise.search.request import MAX_HELD_OUT_ROWS, read_problem
from counterpoise.search.results import Members, Report
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Encoder, Table
from counterpoise.tables.features.fields import BooleanField, NumberField, PlainField
from counterpoise.tables.features.screening import ranges_of
from counterpoise.types import Floats, Indices
from counterpoise.validation import Structure, Validation, find_structure
from counterpoise.validation.folds import stratified_folds
from counterpoise.validation.plan import N_PARTS, periods_of
from counterpoise.validation.subsampling import subsample
from counterpoise.wording import counted, figure, listed, percent

# The scale is chosen on about this many cells.
MOST_CELLS = 50_000
# Rows without a score get the classes' shares among such rows, drawn to those of all by this many.
PRIOR_ROWS = 10
# The prior precision of a slope on standardized scores. It keeps a flawless score's finite.
RIDGE = 0.01


def adopt_scores(table: Table, spec: TrainSpec) -> tuple[Model, Report]:
    """The model and report for a request with `score`."""
    start, rng = time.monotonic(), np.random.default_rng(spec.seed)
    table, problem = read_problem(table, spec)
    names = score_columns(table, spec, problem)
    unscored = spec.model_copy(update={"ignore": [*spec.ignore, *names]})
    structure = find_structure(table, unscored, problem.labels, None)
    encoder = _encoder(table, names)
    X, y = np.asarray(encoder.transform(table.frame))[problem.rows], problem.y
    table = table.with_frame(table.frame[problem.rows])
    rows, weights = subsample(problem.strata, MAX_HELD_OUT_ROWS, rng)
    held_out = _held_out(problem, structure, rows, weights, rng)

    given = _fit_scale(X[rows], held_out.y, held_out.weights, len(problem.classes), names)
    stack = problem.fit_stack([given.predict(X[rows])], held_out.y, held_out.weights)
    amounts = Amounts.of(
        table,
        rows,
        named=cost_columns(spec.decision),
        left_out=[spec.target, *spec.ignore],
        target=None if problem.classes else spec.target,
    )
    reason = "The scores came from elsewhere, so every row is tested."
    holdout = structure.holdout.model_copy(update={"reason": reason})
    model = Model(
        encoder=encoder,
        task=problem.task,
        target=spec.target,
        classes=tuple(problem.classes),
        positive=problem.positive,
        blend=Blend((given,), stack.weights, stack.bias, problem.task),
        calibration=stack.calibration,
        held_out=replace(
            held_out, predictions=stack.apply([given.predict(X[rows])]), amounts=amounts
        ),
        lineage={
            "n_rows": structure.n_rows,
            "seed": spec.seed,
            "settings": spec.model_dump(mode="json", exclude_none=True),
            "validation": holdout.model_dump(mode="json"),
            "versions": {name: version(name) for name in ("counterpoise", "numpy", "scipy")},
        },
    )
    seconds = problem.finish_share * spec.time_budget_s
    verdict = problem.evaluate_model(problem.completed(model, X[rows], seconds))
    model = with_training_summary(
        verdict.model,
        table.frame,
        y,
        structure.weights,
        groups=structure.groups_and_times.group_ids,
    )
    background = draw_background(model, X, problem.strata, structure.weights)
    model = replace(model, background=background)
    assert model.policy is not None
    n_folds = len(np.unique(held_out.folds))
    return model, Report(
        task=problem.task,
        target=spec.target,
        classes=list(problem.classes),
        positive=None if model.positive is None else model.classes[model.positive],
        n_rows=structure.n_rows,
        pipeline=Members(members=[]),
        decision=model.policy.describe(),
        metric=problem.metric,
        metrics=verdict.metrics,
        validation=Validation(**dict(holdout), n_folds=n_folds, n_rows=len(rows)),
        findings=[*_findings(model, given, X[rows], held_out), *verdict.findings],
        leaderboard=[],
        importance=model.importance,
        scoring_us=None,
        seconds=time.monotonic() - start,
        warnings=[*problem.warnings, *_missing_warnings(X, names), *verdict.warnings],
    )


def score_columns(table: Table, spec: TrainSpec, problem: LearningProblem) -> list[str]:
    """The one column of scores or, for more than two classes, each class's in their order."""
    classes, score = problem.classes, spec.score or {}
    if isinstance(score, str):
        if len(classes) > 2:
            raise InputError(
                f"{spec.target!r} has {len(classes)} classes, so `score` needs a column for each, "
                f'as in {{"{classes[0]}": "{score}", ...}}.'
            )
        names = [score]
    elif not classes:
        raise InputError("For a numeric target, `score` is the one column of predicted values.")
    else:
        by_code = {class_code(label, classes, "score"): name for label, name in score.items()}
        if len(classes) == 2:
            by_code = {0: by_code.get(problem.positive or 0) or next(iter(by_code.values()))}
        names = [by_code[code] for code in sorted(by_code)]
        if len(classes) > 2 and len(set(names)) < len(classes):
            raise InputError(
                f"`score` needs a column for each of {listed(list(map(str, classes)), 20)}."
            )
    for column in map(table.column, names):
        if column.holds in ("text", "datetime"):
            raise InputError(f"A score is a number, and {column.name!r} holds {column.holds}.")
    return names


def _encoder(table: Table, names: list[str]) -> Encoder:
    """Whole scores may have been taken for identifiers or categories. Here they are numbers."""
    fields: list[PlainField] = []
    for column in map(table.column, names):
        if column.holds == "boolean":
            fields.append(BooleanField(column=column))
        else:
            typed = {} if column.holds in ("number", "integer") else {"type": "number"}
            fields.append(NumberField(column=column.model_copy(update=typed)))
    ranges = ranges_of(fields, table.frame)
    return Encoder(plain_fields=fields, text_fields=[], warnings=[], ranges=ranges)


def _held_out(
    problem: LearningProblem,
    structure: Structure,
    rows: Indices,
    weights: Floats,
    rng: np.random.Generator,
) -> HeldOutPredictions:
    """Still without predictions. Its parts are those in which a decision is tested."""
    group_ids, times = structure.groups_and_times.group_ids, structure.groups_and_times.times
    groups = None if group_ids is None else np.unique(group_ids[rows], return_inverse=True)[1]
    periods = None if times is None else periods_of(times[rows], weights)
    fold_ids = stratified_folds(problem.strata[rows], N_PARTS, rng, groups)
    if periods is not None and periods.max() > 1:
        fold_ids = periods
    weights = weights * (1.0 if structure.weights is None else structure.weights[rows])
    return HeldOutPredictions(
        problem.y[rows], np.zeros(len(rows)), weights, fold_ids, groups, periods
    )


def _fit_scale(
    X: Floats, y: NDArray[Any], weights: Floats, n_classes: int, names: list[str]
) -> GivenScores:
    """Of a few rising transforms, the one on which a straight line fits the truth best."""
    is_known = np.asarray(~np.isnan(X).any(axis=1))
    if not is_known.any() or not np.ptp(X[is_known], axis=0).any():
        raise InputError(f"The scores in {listed(names)} are empty or all the same.")
    if_missing = _for_missing(y, weights / weights.mean(), ~is_known, n_classes)
    X, y, weights = X[is_known], y[is_known], weights[is_known]
    scales = list(_scales(X, n_classes))
    rows, factors = subsample(
        y, max(MOST_CELLS // X.shape[1], 20 * n_classes), np.random.default_rng(0)
    )
    y, weights = y[rows], weights[rows] * factors
    fits = []
    for transform, origin, unit in scales:
        scores = transformed(X[rows], transform, origin, unit)
        line = _log_odds_line if n_classes else _value_line
        loss, slope, intercepts = line(scores, y, weights / weights.mean())
        output: Any = "identity" if not n_classes else "sigmoid" if n_classes == 2 else "softmax"
        fit = GivenScores(transform, origin, unit, slope, intercepts, if_missing, output)
        fits.append((loss, fit))
    return min(fits, key=lambda pair: pair[0])[1]


def _scales(X: Floats, n_classes: int) -> Iterator[tuple[Transform, float, float]]:
    """Transforms with their origin and unit: for points, for long tails, and for probabilities."""
    middle = float(np.median(X))
    distances = np.abs(X - middle)
    unit = float(np.median(distances[distances > 0]))
    yield "linear", middle, unit
    yield "asinh", middle, unit
    if X.min() >= 0:
        smallest = float(X[X > 0].min())
        yield "asinh", 0.0, smallest
        if n_classes and X.max() <= 100:
            whole = 1.0 if X.max() <= 1 else 100.0
            yield "logit" if n_classes == 2 else "log", -min(smallest / 2, whole / 200), whole


def _log_odds_line(scores: Floats, y: Indices, weights: Floats) -> tuple[float, float, Floats]:
    """A logistic regression with one slope for all classes: its loss, slope and intercepts."""
    middle, spread = scores.mean(axis=0), float(scores.std()) or 1.0
    standard = (scores - middle) / spread
    if is_binary := scores.shape[1] == 1:
        standard = np.hstack([np.zeros_like(standard), standard])
    truth = np.eye(standard.shape[1])[y] * weights[:, None]

    def loss_at(point: Floats) -> tuple[float, Floats]:
        logs = scipy.special.log_softmax(point[0] * standard + point[1:], axis=1)
        errors = np.exp(logs) * weights[:, None] - truth
        gradient = np.append(np.vdot(errors, standard), errors.sum(axis=0)) + RIDGE * point
        return RIDGE * (point @ point) / 2 - np.vdot(truth, logs), gradient

    first = np.append(0.0, np.log((truth.sum(axis=0) + 0.5) / weights.sum()))
    found = scipy.optimize.minimize(loss_at, first, jac=True, method="L-BFGS-B")
    slope, offsets = float(found.x[0]) / spread, found.x[1:]
    return found.fun, slope, (np.diff(offsets) if is_binary else offsets) - slope * middle


def _value_line(scores: Floats, y: Floats, weights: Floats) -> tuple[float, float, Floats]:
    """Least squares: the loss, the slope and the intercept."""
    middle, mean = np.average(scores[:, 0], weights=weights), np.average(y, weights=weights)
    centred = scores[:, 0] - middle
    slope = float((weights * centred) @ (y - mean) / (weights @ centred**2 or 1.0))
    loss = float(weights @ (y - mean - slope * centred) ** 2)
    return loss, slope, np.array([mean - slope * middle])


def _for_missing(
    y: NDArray[Any], weights: Floats, is_missing: NDArray[np.bool_], n_classes: int
) -> Floats:
    weights = weights * (is_missing + PRIOR_ROWS / len(y))
    if not n_classes:
        return np.array([np.average(y, weights=weights)])
    logs = np.log(np.bincount(y, weights, n_classes) / weights.sum() + 1e-7)
    return np.diff(logs) if n_classes == 2 else logs


def _missing_warnings(X: Floats, names: list[str]) -> list[str]:
    if not (n_rows := int(np.isnan(X).any(axis=1).sum())):
        return []
    text = (
        f"There is no score in {listed(names)} for {counted(n_rows, 'row')}. Such a row gets "
        "what these had on average."
    )
    return [Notice("scores_missing", text, n_rows=n_rows)]


def _findings(model: Model, given: GivenScores, X: Floats, rows: HeldOutPredictions) -> list[str]:
    """Which way the score points, and how true it was as a probability."""
    names = listed([column.name for column in model.columns])
    if model.positive is None or len(model.classes) > 2:
        way = "" if given.slope >= 0 else " A lower score means more."
        return [f"This model calibrates the scores in {names}.{way}"]
    rises, label = (given.slope >= 0) == (model.positive == 1), model.classes[model.positive]
    findings = [
        f"This model calibrates the scores in {names}: the {'higher' if rises else 'lower'} the "
        f"score, the likelier {label!r}."
    ]
    weights, scores = rows.weights * ~np.isnan(X[:, 0]), np.nan_to_num(X[:, 0])
    if scores.min() >= 0 and scores.max() <= 1 and model.held_out is not None:
        claimed, truth = scores if rises else 1 - scores, rows.y == model.positive
        served = model.held_out.predictions[:, model.positive]
        expected, observed, before, after = (
            float(np.average(values, weights=weights))
            for values in (claimed, truth, (claimed - truth) ** 2, (served - truth) ** 2)
        )
        findings.append(
            f"Taken as probabilities, they expect {percent(expected)} of the rows to be {label!r}, "
            f"and {percent(observed)} are. Calibration takes the Brier score from {figure(before)} "
            f"to {figure(after)}."
        )
    return findings

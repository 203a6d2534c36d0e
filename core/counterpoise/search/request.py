"""What a request asks of a table, and whether it can work. This loads no learner needlessly."""

import math

import numpy as np

from counterpoise.decision.money import check_cost_columns
from counterpoise.errors import InputError
from counterpoise.search.candidates import check_methods
from counterpoise.search.classification.problem import ClassificationProblem
from counterpoise.search.monotone import check_monotone
from counterpoise.search.problem import LearningProblem
from counterpoise.search.regression.problem import RegressionProblem
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table, infer_task
from counterpoise.validation import SplitPlan, Structure
from counterpoise.validation.roles import refuse_resampled, usable_rows, with_left_out
from counterpoise.validation.structure import given_structure

# Every candidate scores every class of every held-out row, so their number follows the budget.
HELD_OUT_CELLS_A_SECOND = 6_000
MIN_HELD_OUT_ROWS, MAX_HELD_OUT_ROWS = 8_000, 400_000
# To reach that minimum, a table of very many classes may hold out this many times its share.
LEAST_ROWS_STRETCH = 16
USUAL_BUDGET_S = 60


def check(table: Table, spec: TrainSpec) -> None:
    """Raise an `InputError` for what cannot work. It reads the cells of `named_columns` only."""
    table, problem = read_problem(table, spec)
    # With history the folds depend on the entities' cells too.
    if spec.history is None and spec.score is None:
        plan_for(problem, given_structure(table, spec, problem.labels, spec.n_folds), spec)


def read_problem(table: Table, spec: TrainSpec) -> tuple[Table, LearningProblem]:
    """The table without a target in the rows that cannot be used, and what to learn."""
    entities = spec.history.columns if spec.history else []
    for name in (*spec.named_columns, *spec.ignore, *entities, *filter(None, [spec.series])):
        table.column(name)
    for name in spec.score_names:
        table.column(name)
    refuse_resampled(table)
    features = [
        column
        for column in table.columns
        if column.name not in spec.not_features
        and (column.name != spec.time or column.holds == "datetime")
    ]
    if not features and not spec.lags and spec.history is None:
        raise InputError("No column is left to learn from.")
    table, left_out = usable_rows(table, spec)
    problem = problem_for(table, spec)
    problem.warnings = with_left_out(problem.warnings, left_out)
    check_cost_columns(spec.decision, table.columns, spec.target if problem.classes else None)
    check_methods(spec, problem.task)
    check_monotone(table, spec, problem)
    return table, problem


def plan_for(
    problem: LearningProblem, structure: Structure, spec: TrainSpec, most_folds: int | None = None
) -> SplitPlan:
    most = HELD_OUT_CELLS_A_SECOND * rounded_budget(spec) / max(len(problem.classes), 2)
    # A rare class needs many common rows beside it, or its calibration rests on a few of them.
    few = max(2 * MIN_HELD_OUT_ROWS / max(len(problem.classes), 2), 1000)
    least = min(MIN_HELD_OUT_ROWS, max(LEAST_ROWS_STRETCH * most, 2 * len(problem.classes), few))
    most = int(np.clip(most, least, MAX_HELD_OUT_ROWS))
    rng = np.random.default_rng(spec.seed)
    return SplitPlan.make(structure, problem.labels, spec.n_folds, rng, most, most_folds)


def rounded_budget(spec: TrainSpec) -> float:
    """The budget in steps of a factor of two, so that a second more or less picks the same rows."""
    return USUAL_BUDGET_S * 2.0 ** round(math.log2(spec.time_budget_s / USUAL_BUDGET_S))


def problem_for(table: Table, spec: TrainSpec) -> LearningProblem:
    task, statement = (spec.task, None) if spec.task else infer_task(table, spec.target)
    if task == "classification" and (spec.relevance or spec.lags):
        raise InputError("`relevance` and `lags` are for regression. Set `task` to regression.")
    problem = (RegressionProblem if task == "regression" else ClassificationProblem)(table, spec)
    if statement:
        problem.warnings.insert(0, statement)
    return problem

"""What a request asks of a table, and whether it can work. This loads no learner needlessly."""

from counterpoise.errors import InputError
from counterpoise.search.candidates import check_methods, unsuited
from counterpoise.search.classification.objective import ClassObjective
from counterpoise.search.objective import Objective
from counterpoise.search.regression.objective import RegressionObjective
from counterpoise.search.specs import TrainSpec
from counterpoise.search.validation.plan import SplitPlan
from counterpoise.search.validation.roles import Roles, not_features, refuse_resampled, usable_rows
from counterpoise.tables import Table, infer_task


def check(table: Table, spec: TrainSpec) -> None:
    """Raise an `InputError` for what cannot work. It reads the cells of `named_columns` only."""
    _, objective, roles = understand(table, spec)
    SplitPlan.make(objective, roles, spec)


def understand(table: Table, spec: TrainSpec) -> tuple[Table, Objective, Roles]:
    for name in (*spec.named_columns, *spec.ignore, *filter(None, [spec.series])):
        table.column(name)
    names = {column.name for column in table.columns}
    refuse_resampled(table)
    excluded = not_features(table, spec)
    if names <= set(excluded) and not spec.lags:
        raise InputError("No column is left to learn from.")
    table, warnings = usable_rows(table, spec)
    objective = objective_for(table, spec)
    if warnings:
        others = [text for text in objective.warnings if not text.startswith("Left out:")]
        objective.warnings = warnings + others
    check_methods(spec, objective.task)
    features = [column for column in table.columns if column.name not in excluded]
    if spec.pipeline and (reason := unsuited(spec.pipeline, objective.task, features)):
        raise InputError(reason)
    return table, objective, Roles.read(table, spec, objective.rows)


def objective_for(table: Table, spec: TrainSpec) -> Objective:
    task, statement = (spec.task, None) if spec.task else infer_task(table, spec.target)
    if task == "classification" and (spec.relevance or spec.lags):
        raise InputError("`relevance` and `lags` are for regression. Set `task` to regression.")
    objective = (RegressionObjective if task == "regression" else ClassObjective)(table, spec)
    if statement:
        objective.warnings.insert(0, statement)
    return objective

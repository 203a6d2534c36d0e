"""The objective that a request sets."""

from counterpoise.errors import InputError
from counterpoise.search.classification import ClassObjective
from counterpoise.search.objective import Objective
from counterpoise.search.regression.objective import RegressionObjective
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table, infer_task


def objective_for(table: Table, spec: TrainSpec) -> Objective:
    task, statement = (spec.task, None) if spec.task else infer_task(table, spec.target)
    if task == "classification" and (spec.relevance or spec.lags):
        raise InputError("`relevance` and `lags` are for regression. Set `task` to regression.")
    objective = (RegressionObjective if task == "regression" else ClassObjective)(table, spec)
    if statement:
        objective.warnings.insert(0, statement)
    return objective

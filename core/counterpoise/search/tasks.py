"""The objective that a request sets."""

from counterpoise.errors import InputError
from counterpoise.search.classification import ClassObjective
from counterpoise.search.objective import Objective
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table, infer_task


def objective_for(table: Table, spec: TrainSpec) -> Objective:
    task, statement = (spec.task, None) if spec.task else infer_task(table, spec.target)
    if task == "regression":
        raise InputError(f"Target {spec.target!r} holds quantities, and only classes are learnt.")
    objective = ClassObjective(table, spec)
    if statement:
        objective.warnings.insert(0, statement)
    return objective

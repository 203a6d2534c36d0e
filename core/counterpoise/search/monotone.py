"""A request's monotone constraints, as the search and its learners need them.

Every member of the blend keeps them. Its weights are never negative and its calibration rises, so
the served model keeps them too.
"""

from collections.abc import Sequence

from counterpoise import catalogue
from counterpoise.errors import InputError
from counterpoise.method import PipelineSpec
from counterpoise.scoring import StoredEvents
from counterpoise.scoring.lags import LagHistory
from counterpoise.search.problem import LearningProblem
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Encoder, Table
from counterpoise.tables.features.fields import BooleanField, NumberField
from counterpoise.types import Task
from counterpoise.wording import listed


def check_monotone(table: Table, spec: TrainSpec, problem: LearningProblem) -> None:
    """Raise an `InputError` for constraints that cannot be kept."""
    if not (names := _constrained(spec)):
        return
    if len(problem.classes) > 2:
        raise InputError(
            f"`monotone` needs two classes or a numeric target, and {spec.target!r} has "
            f"{len(problem.classes):,} classes."
        )
    for name in names:
        if name in spec.not_features or name == spec.time:
            raise InputError(f"`monotone` names {name!r}, which is no feature of the model.")
        if (kind := table.column(name).holds) not in ("number", "integer", "boolean"):
            raise _unordered(name, f"has the type {kind}")
    able = _able_learners(problem.task)
    for learner in [spec.pipeline.learner.name] if spec.pipeline else spec.learners or ():
        if learner not in able:
            raise InputError(
                f"{learner!r} cannot keep `monotone` constraints. Choose among {listed(able)}."
            )


def able_pipelines(
    suggested: list[PipelineSpec], spec: TrainSpec, task: Task
) -> list[PipelineSpec]:
    if not _constrained(spec):
        return suggested
    return [pipeline for pipeline in suggested if pipeline.learner.name in _able_learners(task)]


def feature_directions(
    spec: TrainSpec,
    problem: LearningProblem,
    encoder: Encoder,
    history: LagHistory | StoredEvents | None,
) -> Sequence[int]:
    """The learners' `monotone`. A feature that is made from a row's own value is bound with it."""
    by_name = _constrained(spec)
    if isinstance(history, StoredEvents):
        space = history.definition.space
        for name, direction in list(by_name.items()):
            if space and any(column.name == name for column in space.columns):
                raise _unordered(name, "is part of a position")
            by_name |= dict.fromkeys(history.definition.rising_with(name), direction)
    # Learners constrain the second class.
    sign, directions = -1 if problem.positive == 0 else 1, []
    for field in encoder.plain_fields if by_name else ():
        direction = by_name.get(field.column.name, 0)
        if direction and not isinstance(field, NumberField | BooleanField):
            raise _unordered(field.column.name, "holds the numbers of things, not amounts")
        directions += [sign * direction] * len(field.names)
    return directions


def _constrained(spec: TrainSpec) -> dict[str, int]:
    return {name: direction for name, direction in spec.monotone.items() if direction}


def _able_learners(task: Task) -> list[str]:
    learners = (m for m in catalogue.methods() if m.kind == "learner" and task in m.tasks)
    return [method.name for method in learners if "monotone" in method.signature]


def _unordered(name: str, why: str) -> InputError:
    return InputError(f"`monotone` is for numbers and booleans, and {name!r} {why}.")

"""A request to resample a table, from its check to its result."""

from counterpoise import catalogue
from counterpoise.errors import InputError
from counterpoise.neighbors import time_limit
from counterpoise.sampling import BaseSampler, Resampled, ResampleSpec, read_target, resample_table
from counterpoise.tables import ClassTarget, Table, infer_task, number_target
from counterpoise.types import Floats, Progress, Task, no_progress


def check(table: Table, spec: ResampleSpec) -> None:
    """Raise the errors that the target and the columns' names can show beforehand."""
    task, sampler = _prepare(table, spec)
    target = read_target(table, spec.target, task)
    if isinstance(target, ClassTarget):
        sampler.checked().check(target.counts, target.classes, len(table.columns))


def resample(table: Table, spec: ResampleSpec, progress: Progress = no_progress) -> Resampled:
    task, sampler = _prepare(table, spec)
    seconds = sampler.declaration.cost(table.n_rows, len(table.columns))
    progress(0.1, f"resampling, roughly {seconds:,.0f} s of work", {"estimated_seconds": seconds})
    with time_limit(spec.time_budget_s):
        result = resample_table(table, spec.target, sampler, task=task, carried=spec.carried)
    progress(1.0, "resampled")
    return result


def _prepare(table: Table, spec: ResampleSpec) -> tuple[Task, BaseSampler]:
    for name in spec.carried:
        table.column(name)
    task, reason = (spec.task, None) if spec.task else infer_task(table, spec.target)
    try:
        catalogue.find("resampler", spec.resampler.name, task)
    except InputError as unknown:
        raise InputError(f"{unknown} {reason or ''}".strip()) from None
    times = None
    if spec.time is not None and task == "regression":
        times = _ranks_in_time(table, spec.time, spec.target)
    return task, catalogue.build(
        "resampler", spec.resampler, task, random_state=spec.seed, times=times
    )


def _ranks_in_time(table: Table, time: str, target: str) -> Floats:
    """For the rows that have a target. A row without a time is the oldest."""
    if table.column(time).type != "datetime" and not table.frame[time].dtype.is_numeric():
        raise InputError(f"`time` needs dates or numbers, which column {time!r} does not hold.")
    return table.frame[time].rank().fill_null(0).to_numpy()[number_target(table, target).rows]

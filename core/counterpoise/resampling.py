"""A request to resample a table, from its check to its result."""

from collections.abc import Callable

from counterpoise import catalogue
from counterpoise.compiling import budget_clock
from counterpoise.errors import InputError, LimitError
from counterpoise.method import MethodSpec
from counterpoise.sampling import BaseSampler, Resampled, ResampleSpec, read_target, resample_table
from counterpoise.sampling.base import NO_FEATURES
from counterpoise.tables import ClassTarget, Table, infer_task, number_target
from counterpoise.tables.cells.parsing import parse
from counterpoise.threads import between_slices
from counterpoise.types import Floats, Progress, Task, no_progress

SECONDS_BETWEEN_REPORTS = 0.25


def check(table: Table, spec: ResampleSpec) -> None:
    """Raise the errors that the target and the columns' names can show beforehand."""
    task, sampler = _prepare(table, spec)
    target = read_target(table, spec.target, task)
    others = [c for c in table.columns if c.name not in (spec.target, *spec.carried)]
    if sampler.reads_cells and all(column.type == "id" for column in others):
        raise InputError(NO_FEATURES.format(sampler.declaration.name))
    if isinstance(target, ClassTarget):
        sampler.checked().check(target.counts, target.classes, len(table.columns))


def resample(table: Table, spec: ResampleSpec, progress: Progress = no_progress) -> Resampled:
    task, sampler = _prepare(table, spec)
    seconds = sampler.declaration.cost(table.n_rows, len(table.columns))
    with between_slices(_clock(seconds, spec.time_budget_s, progress)):
        result = resample_table(table, spec.target, sampler, task=task, carried=spec.carried)
    progress(1.0, "resampled")
    return result


def _clock(estimate: float, budget: float | None, progress: Progress) -> Callable[[], None]:
    """A checkpoint that ends the work at its budget, and reports the time against the estimate."""
    message = "resampling" + f", roughly {estimate:,.0f} s of work" * (estimate >= 1)
    progress(0.0, message, {"estimated_seconds": estimate})
    start, reported = budget_clock(), 0.0

    def checkpoint() -> None:
        nonlocal reported
        elapsed = budget_clock() - start
        if budget is not None and elapsed > budget:
            raise LimitError("The time budget ran out. Raise it, or choose a quicker method.")
        if elapsed - reported >= SECONDS_BETWEEN_REPORTS:
            reported = elapsed
            # The estimate is rough, so the fraction nears 1 and never gets there.
            progress(elapsed / (elapsed + estimate / 2 + 1), message)

    return checkpoint


def _prepare(table: Table, spec: ResampleSpec) -> tuple[Task, BaseSampler]:
    for name in spec.carried:
        table.column(name)
    task = spec.task or infer_task(table, spec.target)[0]
    method = spec.resampler or MethodSpec(name="smote" if task == "classification" else "smoter")
    try:
        catalogue.find("resampler", method.name, task)
    except InputError as unknown:
        kind = "classes" if task == "classification" else "a quantity"
        reason = f" Target {spec.target!r} is taken as {kind}; see `task`." * (not spec.task)
        raise InputError(f"{unknown}{reason}") from None
    if spec.time is not None and task != "regression":
        raise InputError("`time` serves `recency`, which only resamplers for regression have.")
    times = None if spec.time is None else _ranks_in_time(table, spec.time, spec.target)
    return task, catalogue.build("resampler", method, task, random_state=spec.seed, times=times)


def _ranks_in_time(table: Table, column: str, target: str) -> Floats:
    """For the rows that have a target. A row without a time is the oldest."""
    described, cells = table.column(column), table.frame[column]
    if described.holds == "datetime":
        cells = parse(cells, "datetime", described)[0]
    elif not cells.dtype.is_numeric():
        raise InputError(f"`time` needs dates or numbers, which column {column!r} does not hold.")
    return cells.rank().fill_null(0).to_numpy()[number_target(table, target).rows]

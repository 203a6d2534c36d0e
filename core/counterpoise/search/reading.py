"""Read as much of a table as a request needs and its memory allows."""

from dataclasses import replace
from functools import partial

from counterpoise.notices import Notice
from counterpoise.profile.specs import OutlierSpec, ProfileSpec
from counterpoise.search.comparison.specs import CompareSpec
from counterpoise.search.parallel import Workers
from counterpoise.search.specs import TrainSpec
from counterpoise.tables import Table
from counterpoise.tables.lazy import LazyTable, PartitionError
from counterpoise.types import Progress, Spec, no_progress
from counterpoise.validation.large_tables import draw_sample, read_if_small, read_whole
from counterpoise.validation.sample_design import SampleSpec


def read_for(
    table: LazyTable,
    spec: Spec,
    progress: Progress = no_progress,
    scheduler: str | None = None,
    memory_bytes: int | None = None,
) -> Table:
    """The whole table if it fits in `spec.memory_budget_mb`, and otherwise a weighted sample.

    Parameters
    ----------
    table : LazyTable
    spec : TrainSpec, ProfileSpec, CompareSpec or OutlierSpec
        Profiles and comparisons measure the imbalance, so their samples keep the classes' shares.
        The others keep the rare rows. Training with `history` or `lags` takes all rows.
    scheduler : str, optional
        The address of a Dask cluster, whose workers then read the table's partitions.
    memory_bytes : int, optional
        A limit that no budget can lift. By default, most of the machine's memory.

    Returns
    -------
    Table
        Its `sample` is None if it is whole.
    """
    if isinstance(spec, TrainSpec) and (spec.history is not None or spec.lags):
        name = "lags" if spec.lags else "history"
        advice = (
            "A sample would leave holes in each history. Send only the latest months or some of "
            f"the subjects, or leave out `{name}`."
        )
        return read_whole(table, f"`{name}`", advice, memory_bytes)
    wanted = SampleSpec.of(
        spec,
        memory_bytes,
        favours_rare=not isinstance(spec, ProfileSpec | CompareSpec),
        favours_outlying=isinstance(spec, OutlierSpec),
    )
    if (whole := read_if_small(table, wanted)) is not None:
        return whole
    draw = partial(draw_sample, table, wanted, progress)
    if scheduler is None or not table.partitions:
        return draw()
    try:
        with Workers(None, scheduler, fits=False) as workers:
            return draw(
                map_partitions=lambda work, parts: workers.map(lambda _, part: work(part), parts)
            )
    except PartitionError as error:
        sentence = f"The table was read here, since a Dask worker cannot read it: {error}."
        found = draw()
        assert found.sample is not None
        warnings = [*found.sample.warnings, Notice("workers_cannot_read", sentence)]
        return replace(found, sample=replace(found.sample, warnings=warnings))

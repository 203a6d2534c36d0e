"""Read a table within a budget of memory: whole, or as its rare rows and a sample of the rest.

A first pass counts the strata, such as the classes. In the second, each row is kept or not by a
random number of its own, so the sample does not depend on who reads which partition. Rows are
drawn one by one, never by subject: a subject that kept only its rare rows would look doomed.
"""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import partial, reduce
from operator import add
from typing import Any, TypeAlias

import numpy as np
import polars as pl

from counterpoise.errors import LimitError
from counterpoise.memory import usable_memory
from counterpoise.notices import Notice
from counterpoise.tables import Column, Table
from counterpoise.tables.lazy import LazyTable, Partition, PartitionError
from counterpoise.tables.table import TableSample
from counterpoise.tables.targets import rows_without_target
from counterpoise.types import Codes, Floats, Indices, Mask, Progress, no_progress
from counterpoise.validation.roles import lacking_roles, role_numbers, rows_unusable
from counterpoise.validation.sample_design import (
    CHARACTER_BYTES,
    EXTREME_SHARE,
    SampleDesign,
    SampleSpec,
    TargetSummary,
    fixed_bytes,
    text_bytes,
)

# Runs a function on each partition, wherever it likes, and gives the results in order.
PartitionMap: TypeAlias = Callable[[Callable[[Partition], Any], Sequence[Partition]], Iterable[Any]]
# Takes a batch and the position of its first row.
BatchWork: TypeAlias = Callable[[Table, int], Any]

PILOT_ROWS = 500_000
# Work that needs all rows is refused only if even this many copies of them would not fit.
LEAST_COPIES = 3
MOST_STRATA_TOLD = 3


def read_if_small(table: LazyTable, spec: SampleSpec) -> Table | None:
    """The whole table, or None if work on it would pass the budget."""
    if table.sample is not None:
        return table.collect()
    if (room := spec.room - table.n_rows * fixed_bytes(table.columns)) < 0:
        return None
    frames = []
    for frame in table.read(table.names):
        frames.append(frame)
        if (room := room - int(text_bytes(frame, table.columns).sum())) < 0:
            return None
    return Table(pl.concat(frames, rechunk=True), table.columns, table.warnings)


def read_whole(table: LazyTable, needs: str, advice: str, memory_bytes: int | None = None) -> Table:
    """All rows, for work that a sample would make wrong, or a `LimitError` if they cannot fit.

    `needs` and `advice` word the error. `memory_bytes` is the limit, by default the machine's.
    """
    limit = memory_bytes or usable_memory()
    if (least := table.n_rows * fixed_bytes(table.columns) * LEAST_COPIES) > limit:
        raise LimitError(
            f"{needs} needs all {table.n_rows:,} rows in memory, which takes over "
            f"{least / 1e6:,.0f} MB, and {limit / 1e6:,.0f} MB can be had. {advice}"
        )
    return table.collect()


def draw_sample(
    table: LazyTable,
    spec: SampleSpec,
    progress: Progress = no_progress,
    map_partitions: PartitionMap | None = None,
) -> Table:
    """As many rows as `spec` has room for, in the table's order and with their weights.

    `map_partitions` reads the table's partitions elsewhere. By default this process reads them.
    """
    outline = Table(pl.DataFrame(), table.columns)
    roles = [outline.column(n) for n in (spec.target, spec.weight, spec.time) if n is not None]
    wordy = [c for c in table.columns if c.type in CHARACTER_BYTES and c not in roles]

    def scan(work: BatchWork, columns: list[Column], message: str) -> Iterator[Any]:
        if map_partitions is None:
            found = _in_batches(work, columns, Partition(0, table.n_rows, table.read))
        else:
            parts = map_partitions(partial(_all_batches, work, columns), table.partitions)
            found = (batch for part in parts for batch in part)
        for end, result in found:
            progress(0.0, f"{message}: {end / table.n_rows:.0%}")
            yield result

    summarize = partial(_summarize, spec, min(PILOT_ROWS / table.n_rows, 1.0))
    summaries = scan(summarize, [*roles, *wordy] or table.columns[:1], "counting the rows")
    design = SampleDesign.of(reduce(add, summaries), table.columns, spec)
    drawn: list[_Drawn] = [*scan(partial(_draw, spec, design), table.columns, "sampling the rows")]
    codes = np.concatenate([part.codes for part in drawn])
    sizes = np.sum([part.sizes for part in drawn], axis=0)
    sample = TableSample(
        np.concatenate([part.rows for part in drawn]),
        _sampling_weights(codes, np.concatenate([part.chances for part in drawn]), sizes),
        codes,
        [_sampled(spec, design, table.n_rows, codes, sizes), *_left_out(spec, drawn)],
    )
    frame = pl.concat([part.frame for part in drawn], rechunk=True)
    return Table(frame, table.columns, table.warnings, sample)


def _in_batches(
    work: BatchWork, columns: list[Column], partition: Partition
) -> Iterator[tuple[int, Any]]:
    """For each batch, where it ends and what `work` makes of it."""
    start = partition.start
    for frame in partition.read([column.name for column in columns]):
        yield start + frame.height, work(Table(frame, columns), start)
        start += frame.height


def _all_batches(
    work: BatchWork, columns: list[Column], partition: Partition
) -> list[tuple[int, Any]]:
    found = list(_in_batches(work, columns, partition))
    if (found[-1][0] if found else partition.start) != partition.start + partition.n_rows:
        raise PartitionError("it finds other rows there")
    return found


def _draws(seed: int, start: int, n_rows: int) -> Floats:
    """Each row's own number between 0 and 1."""
    return np.random.Generator(np.random.PCG64([seed, 1]).advance(start)).random(n_rows)


def _usable(spec: SampleSpec, batch: Table, start: int) -> tuple[Mask, Floats, dict[str, Mask]]:
    """Which rows have their weight and time, the weights as powers of two, and who lacks which."""
    lacking, weights = dict[str, Mask](), np.ones(batch.n_rows)
    if spec.target is not None:
        lacking = lacking_roles(batch, spec.target, spec.weight, spec.time, start + 1)
    if spec.weight is not None:
        # A row with no target may have no weight either.
        given = np.nan_to_num(role_numbers(batch, spec.weight, "weight")).clip(1e-150, 1e150)
        weights = np.ldexp(weights, np.frexp(given)[1])
    return ~reduce(np.logical_or, lacking.values(), np.zeros(batch.n_rows, bool)), weights, lacking


def _summarize(spec: SampleSpec, pilot_share: float, batch: Table, start: int) -> TargetSummary:
    is_usable, weights, _ = _usable(spec, batch, start)
    y = is_usable if spec.target is None else batch.frame[spec.target]
    rows = pl.DataFrame({"y": y, "weight": weights, "text": text_bytes(batch.frame, batch.columns)})
    draws = _draws(spec.seed, start, batch.n_rows)
    return TargetSummary.of(rows.filter(is_usable), draws[is_usable], pilot_share)


@dataclass(frozen=True)
class _Drawn:
    """A batch's kept rows, the `sizes` of its strata, and the count and first of those left out."""

    frame: pl.DataFrame
    rows: Indices
    codes: Codes
    chances: Floats
    sizes: Indices
    left_out: dict[str, tuple[int, int]]


def _draw(spec: SampleSpec, design: SampleDesign, batch: Table, start: int) -> _Drawn:
    is_usable, weights, lacking = _usable(spec, batch, start)
    codes = design.strata.of(batch, start + 1)
    chances = design.chances(codes, weights)
    if spec.favours_outlying:
        chances[_outlying(batch, EXTREME_SHARE * design.share)] = 1.0
    rows = np.flatnonzero(is_usable & (_draws(spec.seed, start, batch.n_rows) < chances))
    left_out = {
        role: (int(is_lost.sum()), start + int(is_lost.argmax()) + 1)
        for role, is_lost in (lacking | {"target": codes == 0}).items()
        if is_lost.any()
    }
    sizes = np.bincount(codes[is_usable], minlength=len(design.rates))
    return _Drawn(batch.frame[rows], start + rows, codes[rows], chances[rows], sizes, left_out)


def _outlying(batch: Table, share: float) -> Indices:
    """The rows that lie the most standard deviations out in some column of numbers."""
    farthest = np.zeros(batch.n_rows)
    for cells in batch.frame:
        if cells.dtype.is_numeric() and (spread := cells.std()):
            farthest = np.fmax(farthest, ((cells - cells.mean()) / spread).abs().to_numpy())
    rows = np.argsort(-farthest, kind="stable")[: int(share * batch.n_rows) + 1]
    return rows[farthest[rows] > 0]


def _sampling_weights(codes: Codes, chances: Floats, sizes: Indices) -> Floats:
    """The inverse chances, scaled so that each stratum's add up to its size."""
    weights, is_by_chance = 1 / chances, chances < 1
    wanted = sizes - np.bincount(codes[~is_by_chance], minlength=len(sizes))
    found = np.bincount(codes[is_by_chance], weights[is_by_chance], len(sizes))
    weights[is_by_chance] *= (wanted / np.maximum(found, 1))[codes[is_by_chance]]
    return weights


def _sampled(
    spec: SampleSpec, design: SampleDesign, n_rows: int, codes: Codes, sizes: Indices
) -> Notice:
    kept, sizes = np.bincount(codes, minlength=len(sizes))[1:], sizes[1:]
    strata = [
        {"stratum": design.strata.names[at], "n_rows": int(kept[at]), "of": int(sizes[at])}
        for at in np.argsort(sizes, kind="stable")
        if sizes[at]
    ]
    told = strata if len(strata) <= MOST_STRATA_TOLD else [*strata[:2], strata[-1]]
    parts = ", ".join(
        f"{'all' if each['n_rows'] == each['of'] else format(each['n_rows'], ',') + ' of the'} "
        f"{each['of']:,} with {each['stratum']}"
        for each in told
    )
    details = "" if spec.target is None else f"{':' if told is strata else ', among them'} {parts}"
    sentence = (
        f"To stay within {spec.memory_budget_mb:,g} MB of memory, {len(codes):,} of the table's "
        f"{n_rows:,} rows were kept{details}. Each counts for the rows that it stands for. "
        "A larger `memory_budget_mb` keeps more."
    )
    return Notice("table_sampled", sentence, n_rows=len(codes), of=n_rows, strata=strata)


def _left_out(spec: SampleSpec, drawn: list[_Drawn]) -> Iterator[Notice]:
    for role in ("weight", "time", "target"):
        if found := [part.left_out[role] for part in drawn if role in part.left_out]:
            n_rows, first, name = sum(n for n, _ in found), found[0][1], getattr(spec, role)
            if role == "target":
                yield rows_without_target(name, n_rows, first)
            else:
                yield rows_unusable(role, name, n_rows, first)

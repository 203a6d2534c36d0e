"""A table in two passes: one that finds its types, and one that gives its typed rows."""

from collections.abc import Callable, Iterator
from contextlib import ExitStack
from functools import partial

import polars as pl

from counterpoise.errors import InputError, TableError
from counterpoise.notices import Notice
from counterpoise.tables.formats.non_data_rows import without_empty_rows
from counterpoise.tables.formats.source import Source
from counterpoise.tables.inference.column_stats import ColumnStats
from counterpoise.tables.inference.conversion import ColumnPlan, converted
from counterpoise.tables.inference.plans import Planner
from counterpoise.tables.inference.survey import survey
from counterpoise.tables.lazy import LazyTable, PartitionError, partitions_of
from counterpoise.tables.names import match_names
from counterpoise.tables.nesting import MisfitError, Nesting
from counterpoise.tables.options import DEFAULT_LIMITS, Limits, ReadOptions
from counterpoise.tables.table import Table, no_such_column
from counterpoise.types import ColumnType
from counterpoise.wording import counted


class TableStream:
    """A table whose types come from a first pass over all its rows; `batches` is the second."""

    def __init__(
        self, source: Source, options: ReadOptions, limits: Limits = DEFAULT_LIMITS
    ) -> None:
        self._source, self._options = source, options
        self._floats: set[str] = set()
        self._only_batch: pl.DataFrame | None = None
        self._n_empty_rows = 0
        typed = {*options.types, *match_names(options.types, source.names).values()}
        self._nesting = Nesting({*typed, *source.declared}, limits)
        evidence = self._survey()
        self.n_rows = evidence[0].n_rows if evidence else 0
        if not self.n_rows:
            raise TableError("The table has no rows.")
        self.warnings = list(source.warnings)
        if n_empty := self._n_empty_rows:
            message = f"Skipped {counted(n_empty, 'empty row')}."
            self.warnings.append(Notice("empty_rows_skipped", message, n_rows=n_empty))
        chosen = source.declared | given_types(options.types, [seen.name for seen in evidence])
        used = [e for e in evidence if e.n_null < e.n_rows or e.name not in source.unnamed]
        self._plans = Planner(used, source, options, self.warnings).plans(chosen)
        self.columns = [plan.column for plan in self._plans]
        self._nesting.describe(self.columns)

    def batches(self, with_spellings: bool = False) -> Iterator[pl.DataFrame]:
        """Typed frames in row order. A cell that does not fit a given type is a `TableError`.

        `with_spellings` adds the companions that `spellings.as_written` reads.
        """
        return self._batches(self._plans, with_spellings)

    def lazy(self, reopen: Callable[[ExitStack], Source] | None = None) -> LazyTable:
        """The table, for as long as its source is open. `reopen` opens that on another machine."""
        partitions = []
        if reopen is not None and self._source.read_parts is not None:
            read = partial(_read_parts, reopen, self._nesting, self._plans, self._plain_floats)
            partitions = partitions_of(self._source.part_rows, read)
        return LazyTable(
            self.columns,
            self.n_rows,
            lambda names: self._batches(_named(self._plans, names), False),
            self.warnings,
            partitions,
        )

    def collect(self) -> Table:
        return Table(pl.concat(self.batches(), rechunk=True), self.columns, self.warnings)

    @property
    def _plain_floats(self) -> set[str]:
        return {p.column.name for p in self._plans if p.dtype == pl.Float64} & self._floats

    def _batches(self, plans: list[ColumnPlan], with_spellings: bool) -> Iterator[pl.DataFrame]:
        frames = self._cells(set() if with_spellings else self._plain_floats)
        first_row = 1
        for frame in frames if self._only_batch is None else [self._only_batch]:
            yield converted(plans, frame, first_row, with_spellings)
            first_row += frame.height

    def _survey(self) -> list[ColumnStats]:
        evidence: list[ColumnStats] = []
        try:
            for position, frame in enumerate(self._cells(self._floats)):
                self._only_batch = frame if position == 0 else None
                evidence = evidence or self._no_evidence(frame.columns)
                survey(evidence, frame, self._options.missing)
                # The reader looks at this set again before each batch.
                self._floats.clear()
                self._floats.update(seen.name for seen in evidence if seen.is_plain_float)
        except MisfitError:
            self._floats.clear()
            return self._survey()
        return evidence

    def _no_evidence(self, names: list[str]) -> list[ColumnStats]:
        given = given_types(self._options.types, names)
        return [
            ColumnStats(
                name, self._source.is_typed, name == "column_1", given.get(name) == "datetime"
            )
            for name in names
        ]

    def _cells(self, floats: set[str]) -> Iterator[pl.DataFrame]:
        self._n_empty_rows = 0
        for frame in self._source.read(floats):
            kept = without_empty_rows(frame) if self._source.has_blank_rows else frame
            self._n_empty_rows += frame.height - kept.height
            yield self._nesting.spread(kept)


def given_types(types: dict[str, ColumnType], names: list[str]) -> dict[str, ColumnType]:
    """A request's `types`, under the table's own spellings of the names."""
    matched = match_names(types, names)
    for name in types.keys() - matched.keys():
        raise InputError(f"In `types`: {no_such_column(name, names)}")
    return {matched[name]: type for name, type in types.items()}


def _named(plans: list[ColumnPlan], names: list[str]) -> list[ColumnPlan]:
    by_name = {plan.column.name: plan for plan in plans}
    return [by_name[name] for name in names]


def _read_parts(
    reopen: Callable[[ExitStack], Source],
    nesting: Nesting,
    plans: list[ColumnPlan],
    floats: set[str],
    parts: range,
    names: list[str],
) -> Iterator[pl.DataFrame]:
    """All of these rows have been read before, so a failure here is this machine's."""
    try:
        with ExitStack() as stack:
            source = reopen(stack)
            if source.read_parts is None or len(source.part_rows) < parts.stop:
                raise PartitionError("it finds another table there")
            for frame in source.read_parts(parts, floats):
                yield converted(_named(plans, names), nesting.spread(frame), 1, False)
    except (InputError, OSError, KeyError) as error:
        raise PartitionError(str(error).rstrip(".")) from None

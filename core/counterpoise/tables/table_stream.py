"""A table in two passes: one that finds its types, and one that gives its typed rows."""

from collections.abc import Iterator

import polars as pl

from counterpoise.errors import InputError, TableError
from counterpoise.notices import Notice
from counterpoise.tables.formats.non_data_rows import without_empty_rows
from counterpoise.tables.formats.source import Source
from counterpoise.tables.inference.conversion import converted
from counterpoise.tables.inference.evidence import Evidence
from counterpoise.tables.inference.plans import Planner
from counterpoise.tables.inference.survey import survey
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
        chosen = source.declared | self._given_types([seen.name for seen in evidence])
        used = [e for e in evidence if e.n_null < e.n_rows or e.name not in source.unnamed]
        self._plans = Planner(used, source, options, self.warnings).plans(chosen)
        self.columns = [plan.column for plan in self._plans]
        self._nesting.describe(self.columns)

    def batches(self, with_spellings: bool = False) -> Iterator[pl.DataFrame]:
        """Typed frames in row order. A cell that does not fit a given type is a `TableError`.

        `with_spellings` adds the companions that `spellings.as_written` reads.
        """
        floats = {p.column.name for p in self._plans if p.dtype == pl.Float64} & self._floats
        frames = self._cells(set() if with_spellings else floats)
        first_row = 1
        for frame in frames if self._only_batch is None else [self._only_batch]:
            yield converted(self._plans, frame, first_row, with_spellings)
            first_row += frame.height

    def collect(self) -> Table:
        return Table(pl.concat(self.batches(), rechunk=True), self.columns, self.warnings)

    def _given_types(self, names: list[str]) -> dict[str, ColumnType]:
        matched = match_names(self._options.types, names)
        for name in self._options.types.keys() - matched.keys():
            raise InputError(f"In `types`: {no_such_column(name, names)}")
        return {matched[name]: type for name, type in self._options.types.items()}

    def _survey(self) -> list[Evidence]:
        evidence: list[Evidence] = []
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

    def _no_evidence(self, names: list[str]) -> list[Evidence]:
        dated = {name for name, type in self._given_types(names).items() if type == "datetime"}
        return [
            Evidence(name, self._source.is_typed, name == "column_1", name in dated)
            for name in names
        ]

    def _cells(self, floats: set[str]) -> Iterator[pl.DataFrame]:
        self._n_empty_rows = 0
        for frame in self._source.read(floats):
            kept = without_empty_rows(frame) if self._source.has_blank_rows else frame
            self._n_empty_rows += frame.height - kept.height
            yield self._nesting.spread(kept)

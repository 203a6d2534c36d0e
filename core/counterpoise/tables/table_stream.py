"""A table in two passes: one that finds its types, and one that gives its typed rows."""

from collections.abc import Iterator

import polars as pl

from counterpoise.errors import InputError, TableError
from counterpoise.notices import Notice
from counterpoise.tables.cells import vectors
from counterpoise.tables.formats.non_data_rows import without_empty_rows
from counterpoise.tables.formats.source import Source
from counterpoise.tables.inference.conversion import converted
from counterpoise.tables.inference.evidence import Evidence
from counterpoise.tables.inference.plans import Planner
from counterpoise.tables.inference.survey import survey
from counterpoise.tables.names import match_names
from counterpoise.tables.options import DEFAULT_LIMITS, Limits, ReadOptions
from counterpoise.tables.table import Table, no_such_column
from counterpoise.types import ColumnType
from counterpoise.wording import counted


class _RaggedError(Exception):
    """Columns that began with a list of numbers go on with something else."""


class TableStream:
    """A table whose types come from a first pass over all its rows; `batches` is the second."""

    def __init__(
        self, source: Source, options: ReadOptions, limits: Limits = DEFAULT_LIMITS
    ) -> None:
        self._source, self._options, self._limits = source, options, limits
        self._floats: set[str] = set()
        self._only_batch: pl.DataFrame | None = None
        self._n_empty_rows = 0
        # The length of each column of lists, which the first rows show.
        self._vectors: dict[str, int] = {}
        self._knows_vectors = False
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
        by_name = {column.name: column for column in self.columns}
        for name, length in self._vectors.items():
            for element in vectors.element_names(name, length):
                by_name[element].vector_length = length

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
        except _RaggedError:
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
            if not self._knows_vectors:
                self._vectors, self._knows_vectors = self._find_vectors(kept), True
            yield self._spread(kept, self._vectors) if self._vectors else kept

    def _find_vectors(self, frame: pl.DataFrame) -> dict[str, int]:
        names = set(frame.columns)
        typed = {*match_names(self._options.types, names).values(), *self._source.declared}
        found, width = {}, frame.width
        for cells in frame.get_columns():
            length = 0 if cells.name in typed else vectors.first_length(cells)
            has_room = 0 < length <= self._limits.max_columns - width + 1
            if has_room and names.isdisjoint(vectors.element_names(cells.name, length)):
                found[cells.name], width = length, width + length - 1
        return found

    def _spread(self, frame: pl.DataFrame, lengths: dict[str, int]) -> pl.DataFrame:
        self._limits.check_whole_bytes(8 * frame.height * sum(lengths.values()), "A list column")
        columns, ragged = [], []
        for cells in frame.get_columns():
            if cells.name not in lengths:
                columns.append(cells)
                continue
            elements, is_misfit = vectors.elements(cells, lengths[cells.name])
            columns += elements
            ragged += [cells.name] * is_misfit.any()
        if ragged:
            self._vectors = {name: n for name, n in lengths.items() if name not in ragged}
            raise _RaggedError
        return pl.DataFrame(columns)

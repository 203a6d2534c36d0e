"""Read a table whole, or a batch at a time in bounded memory."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.cell_stream import CellStream
from counterpoise.tables.cells.parsing import plain
from counterpoise.tables.formats import open_source
from counterpoise.tables.formats.columnar import open_frame
from counterpoise.tables.formats.non_data_rows import without_empty_rows
from counterpoise.tables.formats.source import Source
from counterpoise.tables.frames import as_frame
from counterpoise.tables.inference.evidence import Evidence
from counterpoise.tables.inference.plans import make_plans
from counterpoise.tables.options import DEFAULT_LIMITS, Limits, ReadOptions
from counterpoise.tables.table import Column, Table
from counterpoise.types import ColumnType
from counterpoise.wording import counted

File: TypeAlias = str | Path | bytes


class TableStream:
    """A table whose types come from a first pass over all its rows; `batches` is the second."""

    def __init__(self, source: Source, options: ReadOptions) -> None:
        self._source = source
        self._floats: set[str] = set()
        self._only_batch: pl.DataFrame | None = None
        self._n_empty_rows = 0
        evidence = self._survey(options)
        self.n_rows = evidence[0].n_rows if evidence else 0
        if not self.n_rows:
            raise TableError("The table has no rows.")
        self.warnings = list(source.warnings)
        if self._n_empty_rows:
            self.warnings.append(f"Skipped {counted(self._n_empty_rows, 'empty row')}.")
        used = [e for e in evidence if e.name not in source.unnamed or e.n_null < e.n_rows]
        self._plans = make_plans(used, source, options, self.warnings)
        self.columns = [plan.column for plan in self._plans]

    def batches(self) -> Iterator[pl.DataFrame]:
        """Typed frames in row order. A cell that does not fit a given type is a `TableError`."""
        floats = {p.column.name for p in self._plans if p.dtype == pl.Float64} & self._floats
        first_row = 1
        for frame in self._cells(floats) if self._only_batch is None else [self._only_batch]:
            yield pl.DataFrame([p.convert(frame[p.column.name], first_row) for p in self._plans])
            first_row += frame.height

    def collect(self) -> Table:
        return Table(pl.concat(self.batches(), rechunk=True), self.columns, self.warnings)

    def _survey(self, options: ReadOptions) -> list[Evidence]:
        source = self._source
        evidence = [
            Evidence(name, options.missing, source.is_typed, counts_rows=name == "column_1")
            for name in source.names
        ]
        for position, frame in enumerate(self._cells(self._floats)):
            self._only_batch = frame if position == 0 else None
            for seen, cells in zip(evidence, frame, strict=True):
                seen.add(plain(cells))
            # The reader looks at this set again before each batch.
            self._floats.clear()
            self._floats.update(seen.name for seen in evidence if seen.is_plain_float)
        return evidence

    def _cells(self, floats: set[str]) -> Iterator[pl.DataFrame]:
        self._n_empty_rows = 0
        for frame in self._source.read(floats):
            kept = frame if self._source.is_typed else without_empty_rows(frame)
            self._n_empty_rows += frame.height - kept.height
            yield kept


@contextmanager
def open_table(
    file: File, options: ReadOptions | None = None, limits: Limits = DEFAULT_LIMITS
) -> Iterator[TableStream]:
    """Open a file of any supported format and size, and infer its columns."""
    options = options or ReadOptions()
    with ExitStack() as stack:
        yield TableStream(open_source(_opened(file, stack), options, limits, stack), options)


def read_table(
    file: File, options: ReadOptions | None = None, limits: Limits = DEFAULT_LIMITS
) -> Table:
    with open_table(file, options, limits) as stream:
        return stream.collect()


@contextmanager
def open_cells(
    file: File,
    options: ReadOptions | None = None,
    limits: Limits = DEFAULT_LIMITS,
    columns: Sequence[Column] = (),
) -> Iterator[CellStream]:
    """Open rows to be scored. `columns` are the model's, which speed up the parsing of numbers."""
    with ExitStack() as stack:
        names = [column.name for column in columns]
        options = options or ReadOptions()
        source = open_source(_opened(file, stack), options, limits, stack, names)
        yield CellStream(source, options, columns)


def read_cells(
    file: File,
    options: ReadOptions | None = None,
    limits: Limits = DEFAULT_LIMITS,
    columns: Sequence[Column] = (),
) -> pl.DataFrame:
    with open_cells(file, options, limits, columns) as stream:
        return stream.collect()


def as_table(data: Any, types: Mapping[str, ColumnType] | None = None) -> Table:
    """A table from a file or from anything that `as_frame` takes."""
    if isinstance(data, Table) and not types:
        return data
    options = ReadOptions(types=dict(types or {}))
    if isinstance(data, str | Path | bytes):
        return read_table(data, options)
    if isinstance(data, Table):
        options.types = {c.name: c.type for c in data.columns if not c.mostly} | options.types
    return TableStream(open_frame(as_frame(data)), options).collect()


def _opened(file: File, stack: ExitStack) -> IO[bytes]:
    if isinstance(file, bytes):
        return io.BytesIO(file)
    try:
        return stack.enter_context(Path(file).open("rb"))
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise TableError(f"The file {str(file)!r} cannot be opened: {error.strerror}.") from None

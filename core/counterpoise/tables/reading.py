"""Read a table whole, or a batch at a time in bounded memory."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import IO, Any, TypeAlias

import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.cell_stream import CellStream
from counterpoise.tables.formats import open_source
from counterpoise.tables.formats.columnar import open_frame
from counterpoise.tables.frames import as_frame
from counterpoise.tables.options import DEFAULT_LIMITS, Limits, ReadOptions
from counterpoise.tables.retyping import RetypeOptions, Retyping
from counterpoise.tables.table import Column, Table
from counterpoise.tables.table_stream import TableStream
from counterpoise.types import ColumnType

File: TypeAlias = str | Path | bytes


@contextmanager
def open_table(
    file: File, options: ReadOptions | None = None, limits: Limits = DEFAULT_LIMITS
) -> Iterator[TableStream]:
    """Open a file of any supported format and size, and infer its columns."""
    options = options or ReadOptions()
    with ExitStack() as stack:
        source = open_source(_opened(file, stack), options, limits, stack)
        yield TableStream(source, options, limits)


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
    *,
    every_row: bool = False,
) -> Iterator[CellStream]:
    """Open rows to be scored. `columns` are the model's, which speed up the parsing of numbers.

    Empty rows under the table are skipped, unless `every_row` is to get an answer.
    """
    with ExitStack() as stack:
        names = [column.name for column in columns]
        options = options or ReadOptions()
        source = open_source(_opened(file, stack), options, limits, stack, names)
        yield CellStream(source, options, columns, every_row)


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
        changes = RetypeOptions(types=options.types)
        new = Retyping(data.columns, data.warnings, lambda _: [data.frame], changes)
        return Table(next(new.batches()), new.columns, new.warnings)
    return TableStream(open_frame(as_frame(data)), options).collect()


def _opened(file: File, stack: ExitStack) -> IO[bytes]:
    if isinstance(file, bytes):
        return io.BytesIO(file)
    try:
        return stack.enter_context(Path(file).open("rb"))
    except (FileNotFoundError, IsADirectoryError, PermissionError) as error:
        raise TableError(f"The file {str(file)!r} cannot be opened: {error.strerror}.") from None

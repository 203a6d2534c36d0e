"""Read a table whole, or a batch at a time in bounded memory."""

import io
from collections.abc import Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import partial
from os import PathLike
from pathlib import Path
from typing import Any, TypeAlias

import polars as pl

from counterpoise.tables.cell_stream import CellStream
from counterpoise.tables.formats import open_source
from counterpoise.tables.formats.columnar import open_frame
from counterpoise.tables.formats.parts import open_parts
from counterpoise.tables.formats.source import Source
from counterpoise.tables.frames import as_frame, named_index, numbered_categories
from counterpoise.tables.lazy import LazyTable
from counterpoise.tables.locations import Location, is_location, local_files, naming_unopened
from counterpoise.tables.locations.object_stores import is_address
from counterpoise.tables.options import DEFAULT_LIMITS, Limits, ReadOptions
from counterpoise.tables.retyping import RetypeOptions, Retyping
from counterpoise.tables.table import Column, Table
from counterpoise.tables.table_stream import TableStream
from counterpoise.types import ColumnType

File: TypeAlias = Location | bytes


@contextmanager
def open_table(
    file: File, options: ReadOptions | None = None, limits: Limits = DEFAULT_LIMITS
) -> Iterator[TableStream]:
    """Open a table of any supported format and size, and infer its columns.

    `file` is a file's content or path, a folder, a pattern such as `logs/*.csv`, an address such
    as `s3://bucket/logs/`, or a `Query`.
    """
    options = options or ReadOptions()
    with ExitStack() as stack:
        source = _source(file, options, limits, stack)
        yield TableStream(source, options, limits)


def read_table(
    file: File, options: ReadOptions | None = None, limits: Limits = DEFAULT_LIMITS
) -> Table:
    """Read a file into memory, and find its format, its header and each column's type.

    Parameters
    ----------
    file : bytes, path, str or Query
        A file, a folder, a pattern of files, an object store's address or a SQL query.
    options : ReadOptions, optional
        What would otherwise be detected, such as `separator` or `types`.
    limits : Limits, optional
        The sizes past which a file is refused.

    Returns
    -------
    Table
        Its `frame` of shape (n_rows, n_columns), its `columns` and its `warnings`.

    Examples
    --------
    >>> read_table(b"plan;fee\\nbasic;9,50\\npro;19,90\\n").frame["fee"].to_list()
    [9.5, 19.9]
    """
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
        source = _source(file, options, limits, stack, names)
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
    """A table from anything that `open_table` or `as_frame` takes."""
    if isinstance(data, Table) and not types:
        return data
    options = ReadOptions(
        types={**dict.fromkeys(numbered_categories(data), "category"), **(types or {})}
    )
    if is_location(data) or isinstance(data, bytes):
        return read_table(data, options)
    if isinstance(data, Table):
        changes = RetypeOptions(types=options.types)
        new = Retyping(data.columns, data.warnings, lambda _: [data.frame], changes)
        return Table(next(new.batches()), new.columns, new.warnings)
    return TableStream(open_frame(as_frame(data), named_index(data)), options).collect()


@contextmanager
def open_lazily(data: Any) -> Iterator[LazyTable]:
    """Like `as_table`, but the rows of a file stay there until they are read."""
    if not (is_location(data) or isinstance(data, bytes)):
        yield data if isinstance(data, LazyTable) else LazyTable.of(as_table(data))
        return
    reopen = None
    if isinstance(data, PathLike) or (isinstance(data, str) and not is_address(data)):
        reopen = partial(_source, Path(data).expanduser().absolute(), ReadOptions(), DEFAULT_LIMITS)
    with open_table(data) as stream:
        yield stream.lazy(reopen)


def _source(
    file: File, options: ReadOptions, limits: Limits, stack: ExitStack, expected: Sequence[str] = ()
) -> Source:
    def opened(path: Path, stack: ExitStack) -> Source:
        with naming_unopened(path):
            content = stack.enter_context(path.open("rb"))
        return open_source(content, options, limits, stack, expected)

    if isinstance(file, bytes):
        return open_source(io.BytesIO(file), options, limits, stack, expected)
    files = stack.enter_context(local_files(file))
    if isinstance(files, Path):
        return opened(files, stack)
    return open_parts(list(files), lambda name, stack: opened(files[name], stack), limits)

"""Parquet and Arrow, and frames that are already in memory."""

import base64
import io
import json
import os
import struct
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager, suppress
from dataclasses import replace
from functools import partial
from threading import RLock
from typing import IO

import polars as pl

from counterpoise.errors import InputError, TableError
from counterpoise.tables.cells.parsing import plain
from counterpoise.tables.cells.zones import fixed_minutes
from counterpoise.tables.formats.arrow_headers import (
    Schema,
    batch_sizes_of_file,
    batch_sizes_of_stream,
)
from counterpoise.tables.formats.source import BATCH_CELLS, Source
from counterpoise.tables.names import literal_name, unique_names
from counterpoise.tables.options import Limits

_ANY_ZONE, _VARIABLE_LOCK = "POLARS_IGNORE_TIMEZONE_PARSE_ERROR", RLock()
_MEASURED_ROWS, _MAX_BATCH_BYTES = 1_000, 64 << 20
# A slice costs the reading of its whole row group, so short batches are read several at a time.
_ROWS_A_READ, _MAX_BATCHES_A_READ = 100_000, 8
_DAMAGE = (
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
    *(struct.error, OSError, OverflowError, ValueError),
)


def open_parquet(file: IO[bytes], limits: Limits) -> Source:
    with _refusing_damage("Parquet"):
        metadata = pl.read_parquet_metadata(_rewound(file))
        schema = None
        if "ARROW:schema" in metadata:
            schema = _check_types(Schema.of_message(base64.b64decode(metadata["ARROW:schema"])))
    with _reading("Parquet", schema):
        scan = pl.scan_parquet(_rewound(file)) if schema else _in_microseconds(file)
        return _with_index(_open_scan(scan, "Parquet", schema, limits), metadata)


def _in_microseconds(file: IO[bytes]) -> pl.LazyFrame:
    """Spark's INT96 times reach the year 9999. Polars would make them nanoseconds, which do not."""
    scan = pl.scan_parquet(_rewound(file))
    schema = scan.collect_schema()
    fine = [name for name, dtype in schema.items() if dtype == pl.Datetime("ns", None)]
    if not fine:
        return scan
    return pl.scan_parquet(
        _rewound(file),
        schema={**schema, **dict.fromkeys(fine, pl.Datetime("us"))},
        cast_options=pl.ScanCastOptions(datetime_cast="nanosecond-downcast"),
    )


def open_arrow_file(file: IO[bytes], limits: Limits) -> Source:
    with _refusing_damage("Arrow"):
        n_bytes = sum(batch_sizes_of_file(file))
        limits.check_bytes(n_bytes)
        schema = _check_types(Schema.of_file(file))
    with _reading("Arrow", schema):
        if n_bytes > 8 * BATCH_CELLS:
            source = _open_scan(pl.scan_ipc(_rewound(file)), "Arrow", schema, limits)
        else:
            source = _open_whole(_with_known_zones(pl.read_ipc(_rewound(file)), schema), limits)
        return _with_index(source, schema.metadata)


def open_arrow_stream(file: IO[bytes], limits: Limits) -> Source:
    with _refusing_damage("Arrow"):
        limits.check_whole_bytes(sum(batch_sizes_of_stream(file)), "An Arrow stream")
        schema = _check_types(Schema.of_stream(file))
    with _reading("Arrow", schema):
        frame = _with_known_zones(pl.read_ipc_stream(_rewound(file)), schema)
        return _with_index(_open_whole(frame, limits), schema.metadata)


def _rewound(file: IO[bytes]) -> IO[bytes]:
    """Polars reads from the descriptor, which a seek within Python's buffer would not move."""
    file.seek(0, io.SEEK_END)
    file.seek(0)
    return file


def _check_types(schema: Schema) -> Schema:
    for name, kind in schema.foreign_types.items():
        raise TableError(
            f"Column {name!r} holds {kind}, which cannot be read. Save it as floats or text."
        )
    return schema


@contextmanager
def _reading(format: str, schema: Schema | None) -> Iterator[None]:
    """Only a variable lets Polars open a zone such as +05:30. It is set for that long."""
    with _refusing_damage(format), ExitStack() as stack:
        if schema and any(fixed_minutes(zone) for zone in schema.zones):
            stack.enter_context(_VARIABLE_LOCK)
            if _ANY_ZONE not in os.environ:
                os.environ[_ANY_ZONE] = "1"
                stack.callback(os.environ.pop, _ANY_ZONE, None)
        yield


def _with_known_zones(frame: pl.DataFrame, schema: Schema | None) -> pl.DataFrame:
    if not (schema and any(fixed_minutes(zone) for zone in schema.zones)):
        return frame
    return pl.DataFrame([plain(cells) if cells.dtype == pl.Datetime else cells for cells in frame])


def _with_index(source: Source, metadata: dict[str, str]) -> Source:
    """pandas lists the columns that were its index. A mere range is described, and not saved."""
    with suppress(ValueError, TypeError, KeyError, RecursionError):
        saved = json.loads(metadata["pandas"])["index_columns"]
        return replace(source, index=[name for name in saved if isinstance(name, str)])
    return source


def _open_whole(frame: pl.DataFrame, limits: Limits) -> Source:
    limits.check_columns(frame.width)
    limits.check_bytes(frame.estimated_size())
    warnings: list[str] = []
    names = unique_names(frame.columns, warnings)
    if names != frame.columns:
        frame.columns = names
    return Source(names, lambda _: iter([frame]), warnings, is_typed=True)


def open_frame(frame: pl.DataFrame, index: Collection[str] = ()) -> Source:
    """A frame's names are kept as they are, since its owner will use them."""
    named = frame.clone()
    named.columns = [literal_name(name) for name in frame.columns]
    return Source(named.columns, lambda _: iter([named]), is_typed=True, index=list(index))


def _open_scan(scan: pl.LazyFrame, format: str, schema: Schema | None, limits: Limits) -> Source:
    warnings: list[str] = []
    names = unique_names(scan.collect_schema().names(), warnings)
    limits.check_columns(len(names))
    n_rows: int = scan.select(pl.len()).collect().item()
    # From the footer alone: a few kilobytes can stand for billions of equal cells.
    limits.check_bytes(8 * n_rows * len(names))

    step = max(1, 2 * BATCH_CELLS // max(1, len(names)))
    if min(step, n_rows) > _MEASURED_ROWS * 10:
        # Long texts and lists make a cell far larger than a number.
        with _reading(format, schema):
            row_bytes = scan.head(_MEASURED_ROWS).collect().estimated_size() / _MEASURED_ROWS
        step = min(step, int(_MAX_BATCH_BYTES / max(row_bytes, 1)) + 1)
    part_rows = [min(step, n_rows - start) for start in range(0, max(1, n_rows), step)]

    def read_parts(parts: range, _: Collection[str]) -> Iterator[pl.DataFrame]:
        n_bytes, together = 0.0, min(_ROWS_A_READ // step + 1, _MAX_BATCHES_A_READ)
        for part in parts[::together]:
            rows = scan.slice(part * step, step * min(together, parts.stop - part))
            with _reading(format, schema):
                frame = _with_known_zones(rows.collect(), schema)
            n_bytes += frame.estimated_size()
            limits.check_bytes(n_bytes)
            frame.columns = names
            yield from frame.iter_slices(step) if frame.height else [frame]

    read = partial(read_parts, range(len(part_rows)))
    return Source(names, read, warnings, is_typed=True, read_parts=read_parts, part_rows=part_rows)


@contextmanager
def _refusing_damage(format: str) -> Iterator[None]:
    try:
        yield
    except InputError:
        raise
    except _DAMAGE as error:
        reason = str(error).partition("\n")[0].rstrip(".")
        raise TableError(
            f"The {format} file is damaged, incomplete, or has a type of column that cannot be "
            f"read: {reason}."
        ) from None

"""Parquet and Arrow, and frames that are already in memory."""

import base64
import io
import json
import os
import struct
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from dataclasses import replace
from typing import IO

import polars as pl

from counterpoise.errors import InputError, TableError
from counterpoise.tables.cells.zones import fixed_minutes
from counterpoise.tables.formats.arrow_headers import (
    Schema,
    batch_sizes_of_file,
    batch_sizes_of_stream,
)
from counterpoise.tables.formats.source import BATCH_CELLS, Source
from counterpoise.tables.names import literal_name, unique_names
from counterpoise.tables.options import Limits

_DAMAGE = (
    *(pl.exceptions.PolarsError, pl.exceptions.PanicException),
    *(struct.error, OSError, OverflowError, ValueError),
)


def open_parquet(file: IO[bytes], limits: Limits) -> Source:
    with _refusing_damage("Parquet"):
        metadata = pl.read_parquet_metadata(_rewound(file))
        if "ARROW:schema" in metadata:
            _prepare_for(Schema.of_message(base64.b64decode(metadata["ARROW:schema"])))
            scan = pl.scan_parquet(_rewound(file))
        else:
            scan = _in_microseconds(file)
        return _with_index(_open_scan(scan, "Parquet", limits), metadata)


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
        _prepare_for(schema := Schema.of_file(file))
        if n_bytes > 8 * BATCH_CELLS:
            return _with_index(
                _open_scan(pl.scan_ipc(_rewound(file)), "Arrow", limits), schema.metadata
            )
        return _with_index(_open_whole(pl.read_ipc(_rewound(file)), limits), schema.metadata)


def open_arrow_stream(file: IO[bytes], limits: Limits) -> Source:
    with _refusing_damage("Arrow"):
        limits.check_whole_bytes(sum(batch_sizes_of_stream(file)), "An Arrow stream")
        _prepare_for(schema := Schema.of_stream(file))
        return _with_index(_open_whole(pl.read_ipc_stream(_rewound(file)), limits), schema.metadata)


def _rewound(file: IO[bytes]) -> IO[bytes]:
    """Polars reads from the descriptor, which a seek within Python's buffer would not move."""
    file.seek(0, io.SEEK_END)
    file.seek(0)
    return file


def _prepare_for(schema: Schema) -> None:
    for name, kind in schema.foreign_types.items():
        raise TableError(
            f"Column {name!r} holds {kind}, which cannot be read. Save it as floats or text."
        )
    if any(fixed_minutes(zone) for zone in schema.zones):
        # Polars has no other way to open a column in a zone such as +05:30.
        os.environ["POLARS_IGNORE_TIMEZONE_PARSE_ERROR"] = "1"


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


def open_frame(frame: pl.DataFrame) -> Source:
    """A frame's names are kept as they are, since its owner will use them."""
    named = frame.clone()
    named.columns = [literal_name(name) for name in frame.columns]
    return Source(named.columns, lambda _: iter([named]), is_typed=True)


def _open_scan(scan: pl.LazyFrame, format: str, limits: Limits) -> Source:
    warnings: list[str] = []
    names = unique_names(scan.collect_schema().names(), warnings)
    limits.check_columns(len(names))
    n_rows: int = scan.select(pl.len()).collect().item()
    # From the footer alone: a few kilobytes can stand for billions of equal cells.
    limits.check_bytes(8 * n_rows * len(names))

    def read(_: Collection[str]) -> Iterator[pl.DataFrame]:
        step, n_bytes = max(1, 2 * BATCH_CELLS // max(1, len(names))), 0.0
        for start in range(0, max(1, n_rows), step):
            with _refusing_damage(format):
                frame = scan.slice(start, step).collect()
            n_bytes += frame.estimated_size()
            limits.check_bytes(n_bytes)
            frame.columns = names
            yield frame

    return Source(names, read, warnings, is_typed=True)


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

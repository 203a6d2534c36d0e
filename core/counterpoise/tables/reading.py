"""Read a table."""

from pathlib import Path
from typing import Any

import polars as pl

from counterpoise.tables.cells import plain
from counterpoise.tables.options import DEFAULT_LIMITS, Limits, ReadOptions
from counterpoise.tables.table import Column, Table, type_of


def read_table(
    source: str | Path | bytes, options: ReadOptions | None = None, limits: Limits = DEFAULT_LIMITS
) -> Table:
    data = source if isinstance(source, bytes) else Path(source).read_bytes()
    if data.startswith(b"PAR1"):
        return as_table(pl.read_parquet(data))
    return as_table(pl.read_csv(data, infer_schema_length=None, null_values=["?", "NA"]))


def as_table(data: Any) -> Table:
    if isinstance(data, Table):
        return data
    if isinstance(data, str | Path | bytes):
        return read_table(data)
    frame = pl.DataFrame([plain(cells) for cells in pl.DataFrame(data)])
    columns = [Column(name=c.name, type=type_of(c.dtype), n_missing=c.null_count()) for c in frame]
    return Table(frame, columns)

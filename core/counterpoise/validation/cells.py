"""A table's columns as plain numbers, whatever their type, for finding its structure."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from counterpoise.tables import Column, Table
from counterpoise.tables.features.fields import DateField, NumberField
from counterpoise.types import Floats, Indices

# Columns are screened on about this many cells, in runs of rows that keep neighbours together.
SCREENED_CELLS, SCREENED_RUNS = 4_000_000, 20
MIN_SCREENED_ROWS, MAX_SCREENED_ROWS = 2_000, 100_000


@dataclass(frozen=True)
class Cells:
    """Some rows of the columns that may say how rows are related."""

    frame: pl.DataFrame
    columns: dict[str, Column]

    @classmethod
    def of(cls, table: Table, rows: Indices, without: Collection[str | None]) -> Self:
        columns = {c.name: c for c in table.columns if c.name not in without}
        frame = table.frame if len(rows) == table.n_rows else table.frame[rows]
        return cls(frame, columns)

    @classmethod
    def named(cls, table: Table, names: Sequence[str]) -> Self:
        """All rows of these columns."""
        return cls(table.frame[list(names)], {name: table.column(name) for name in names})

    def __len__(self) -> int:
        return self.frame.height

    def take(self, rows: Indices) -> "Cells":
        return self if len(rows) == len(self) else Cells(self.frame[rows], self.columns)

    @cached_property
    def screened_rows(self) -> Indices:
        most = SCREENED_CELLS // max(len(self.columns), 1)
        most = int(np.clip(most, MIN_SCREENED_ROWS, MAX_SCREENED_ROWS))
        if len(self) <= most:
            return np.arange(len(self))
        length = most // SCREENED_RUNS
        starts = np.linspace(0, len(self) - length, SCREENED_RUNS).astype(np.intp)
        return (starts[:, None] + np.arange(length)).ravel()

    @cached_property
    def screened(self) -> "Cells":
        return self.take(self.screened_rows)

    def is_date(self, name: str) -> bool:
        return self.columns[name].holds == "datetime"

    def is_number(self, name: str) -> bool:
        column = self.columns[name]
        is_numbered = column.type == "id" and self.frame[name].dtype.is_numeric()
        return is_numbered or column.holds in ("number", "integer")

    def values(self, name: str) -> Floats:
        """Numbers as they are, dates as days since 1970, and a hash of the rest. NaN is a missing
        value."""
        cells, column = self.frame[name], self.columns[name]
        if self.is_date(name):
            return DateField(column=column, parts=["time"]).from_series(cells).values[0]
        if self.is_number(name):
            values = np.asarray(NumberField(column=column).from_series(cells).values[0], float)
            return np.where(np.isinf(values), np.nan, values) if np.isinf(values).any() else values
        hashes = (cells.hash().to_numpy() >> np.uint64(11)).astype(np.float64)
        return np.where(cells.is_null().to_numpy(), np.nan, hashes)

    def codes(self, name: str) -> Indices:
        """Codes from 0. Spellings of one name share a code, and a row without any has its own."""
        cells = self.frame[name]
        if cells.dtype == pl.String:
            cells = cells.str.strip_chars().str.to_lowercase()
        codes = cells.rank("dense").fill_null(0).to_numpy().astype(np.intp) - 1
        is_alone = codes < 0
        codes[is_alone] = codes.max() + 1 + np.arange(is_alone.sum())
        return codes


def are_whole(values: Floats) -> bool:
    return not (np.abs(values - np.rint(values)) > 0).any()


def ranks_of(values: Floats) -> Floats:
    """Ties share their middle rank, and NaN has the middle one of all."""
    ranks = pl.Series(values, nan_to_null=True).rank().to_numpy()
    is_missing = np.isnan(ranks)
    return np.where(is_missing, (len(ranks) - is_missing.sum() + 1) / 2, ranks)

"""The numbers that a cost can come from, for some rows."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.scoring.storage.record import Record
from counterpoise.tables import Column, Encoder, Table, match_names
from counterpoise.tables.features.fields import NumberField
from counterpoise.types import Floats, Indices, Mask

# What a model keeps of its held-out rows: so many cells, though never fewer than so many columns.
MAX_CELLS, LEAST_COLUMNS = 1_000_000, 4
DIGITS = 3
# The columns are ranked on about this many rows.
RANKING_ROWS = 5_000
# Up to this share, amounts of the other sign are taken for refunds.
USUAL_REFUNDS = 0.2


@dataclass(frozen=True, eq=False)
class Amounts(Record, kind="amounts"):
    """`values`, of shape (kept, rows), are those of the first of the `columns`. NaN is a missing
    value.

    `columns` are the JSON of all the `Column`s that hold numbers. `target` names a numeric target.
    """

    columns: list[dict[str, Any]]
    values: NDArray[np.floating[Any]]
    target: str | None = None

    @classmethod
    def of(
        cls,
        table: Table,
        rows: Indices,
        *,
        named: Collection[str] = (),
        left_out: Collection[str] = (),
        target: str | None = None,
    ) -> Self:
        """What a model keeps of its held-out `rows`, so that it can price any later rule.

        The `named` columns come first, then those of one sign with the longest tails, as money is.
        Of the others, and of those `left_out`, only the names are kept. Values keep
        three significant digits.
        """
        numbers = [c for c in table.columns if holds_numbers(c) and c.name != target]
        first = set(match_names(list(named), [column.name for column in numbers]).values())
        usable = [c for c in numbers if c.name in first or c.name not in left_out]
        most = max(MAX_CELLS // max(len(rows), 1), LEAST_COLUMNS)
        if usable:
            sample = table.frame[[c.name for c in usable]][rows[:: len(rows) // RANKING_ROWS + 1]]
            tails = _tails(_read(sample, usable))
            tails[[column.name in first for column in usable]] = np.inf
            usable = [usable[at] for at in np.argsort(-tails, kind="stable")[:most] if tails[at]]
        kept = {column.name for column in usable}
        columns = [*usable, *(column for column in numbers if column.name not in kept)]
        cells = table.frame[[column.name for column in usable]]
        values = _rounded(_read(cells[rows], usable)) if usable else np.zeros((0, len(rows)))
        return cls([c.model_dump(exclude_defaults=True) for c in columns], values, target)

    def check(self) -> None:
        is_narrow = getattr(self.values, "dtype", None) == np.float32
        dtype = np.float32 if is_narrow else np.float64
        require_array(self.values, "the amounts", dtype, (None, None), finite=False)
        require(
            isinstance(self.target, str | None)
            and len(self.values) <= len(self.described) == len(self.columns)
            and not np.isinf(self.values).any(),
            "the amounts do not fit their columns",
        )

    @cached_property
    def described(self) -> dict[str, Column]:
        return {column.name: column for column in map(Column.model_validate, self.columns)}

    def get(self, name: str) -> Floats | None:
        """A column's values, if they were kept."""
        for column, values in zip(self.described, self.values, strict=False):
            if column == name:
                return np.asarray(values, dtype=np.float64)
        return None

    def take(self, rows: Indices | Mask | slice) -> Self:
        return replace(self, values=self.values[:, rows])


def holds_numbers(column: Column) -> bool:
    return column.holds in ("number", "integer")


def number_reader(columns: Collection[Column]) -> Encoder:
    """Reads these columns as a model reads its own, in whichever form the rows come."""
    fields = [NumberField(column=column) for column in columns]
    return Encoder(plain_fields=[*fields], text_fields=[], warnings=[])


def _read(frame: pl.DataFrame, columns: list[Column]) -> Floats:
    return np.asarray(number_reader(columns).encode(frame, lenient=True).X).T


def _tails(values: Floats) -> Floats:
    """For each column, its sizes' mean over their median, or 0 unless it has mostly one sign."""
    tails = np.zeros(len(values))
    for at, column in enumerate(values):
        sizes = max(column[column > 0], -column[column < 0], key=len)
        if len(sizes) > (1 - USUAL_REFUNDS) * np.count_nonzero(np.nan_to_num(column)):
            tails[at] = sizes.mean() / np.median(sizes)
    return tails


def _rounded(values: Floats) -> NDArray[np.float32]:
    """Few distinct values make a small file."""
    limit = float(np.finfo(np.float32).max)
    sizes = np.nan_to_num(np.abs(values)).clip(1 / limit, limit)
    steps = 10.0 ** (np.floor(np.log10(sizes)) - DIGITS + 1)
    return np.ascontiguousarray((np.rint(values / steps) * steps).clip(-limit, limit), np.float32)

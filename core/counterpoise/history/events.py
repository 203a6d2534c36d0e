"""Rows of a log as arrays, and the whole numbers that stand for times and entities."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from hashlib import blake2b
from typing import Any, Self, TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.tables import Column, label_key
from counterpoise.tables.cells.labels import TRUTHS
from counterpoise.tables.cells.parsing import plain
from counterpoise.types import ColumnType, Floats

Integers: TypeAlias = NDArray[np.int64]

# The time or key of a row that has none.
MISSING = -(2**63)
# Times and windows stay below this many ticks, so that their sums cannot overflow.
MAX_TICKS = 2**61

_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,18}")
_PADDED = re.compile(r"[+-]?[0-9]{1,19}")
_FEW_CELLS = 64


@dataclass(frozen=True, slots=True)
class Events:
    """What a definition reads from rows.

    Attributes
    ----------
    times : ndarray of shape (n,)
        In ticks, which are whole, so that every comparison of times is exact.
    keys : ndarray of shape (n, n_keys)
        The entities.
    values : ndarray of shape (n, n_values)
    labels : ndarray of shape (n,)
        The class's code or the target's value; NaN where it is not known.
    """

    times: Integers
    keys: Integers
    values: Floats
    labels: Floats

    def __len__(self) -> int:
        return len(self.times)

    def __getitem__(self, rows: Any) -> "Events":
        return Events(self.times[rows], self.keys[rows], self.values[rows], self.labels[rows])

    @classmethod
    def concat(cls, parts: Sequence[Self]) -> Self:
        return cls(*(np.concatenate([getattr(p, name) for p in parts]) for name in cls.__slots__))

    def fingerprints(self) -> Integers:
        """A number for each event that is equal where all but the labels are."""
        bits = np.where(np.isnan(self.values), np.inf, self.values + 0.0).view(np.int64)
        return combined([self.times, *self.keys.T, *bits.T])


def combined(columns: Sequence[Integers]) -> Integers:
    """One key for each row of several."""
    mixed = np.zeros(len(columns[0]), np.uint64)
    for column in columns:
        mixed = (mixed ^ column.view(np.uint64)) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
        mixed ^= mixed >> np.uint64(29)
    return mixed.view(np.int64)


def keys_of(cells: pl.Series | list[Any], column: Column) -> Integers | list[int]:
    """Each cell's key: a whole number itself, and anything else a hash of its spelling.

    A key depends on its cell alone, so no vocabulary is stored and new entities need no entry.
    """
    kind, missing_words = column.type, tuple(column.missing)
    if isinstance(cells, pl.Series):
        cells = plain(cells)
        if cells.dtype == pl.String and not missing_words and len(cells) > _FEW_CELLS:
            whole = cells.cast(pl.Int64, strict=False)
            cells = whole if whole.cast(pl.String).eq_missing(cells).all() else cells
        if cells.dtype == pl.Int64 and not missing_words:
            return cells.fill_null(MISSING).to_numpy()
        if len(cells) > _FEW_CELLS and cells.null_count() < len(cells):
            distinct = cells.drop_nulls().unique()
            keys = pl.Series([_key(cell, kind, missing_words) for cell in distinct], dtype=pl.Int64)
            return cells.replace_strict(distinct, keys, default=MISSING).to_numpy()
        cells = cells.to_list()
    return [_key(cell, kind, missing_words) for cell in cells]


def _key(cell: object, kind: ColumnType, missing_words: tuple[str, ...]) -> int:
    text = label_key(cell)
    if text is None or (missing_words and text in map(label_key, missing_words)):
        return MISSING
    if kind == "boolean":
        return int(TRUTHS[text]) if text in TRUTHS else MISSING
    if (_PADDED if kind in ("integer", "number") else _WHOLE).fullmatch(text) and abs(
        int(text)
    ) < 2**63:
        return int(text)
    digest = blake2b(text.encode(errors="surrogatepass"), digest_size=8).digest()
    return int.from_bytes(digest, "little", signed=True)

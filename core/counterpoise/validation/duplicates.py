"""Recognize equal rows, so that one cannot vouch for another."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.types import Indices, Mask, Matrix
from counterpoise.validation.cells import Cells
from counterpoise.validation.target import EncodedTarget

FREQUENCY_ROWS = 5_000
# Rows are copies if chance would give fewer than this many rows like them.
MAX_CHANCE_DUPLICATES = 0.2
FINE_REPEATS = 0.01
LEAST_RARE_SETS, MIXED_SHARE = 20, 0.8
# A text that more rows have is a stock phrase, which new rows will have too.
LEAST_RARE_TEXTS, MOST_TEXT_COPIES = 5, 30
_SIFTED_AFTER = (3, 12, 48, 200)


def fingerprints(X: Matrix, seed: int = 0) -> NDArray[np.uint64]:
    """A number for each row, which is the same for equal rows."""
    multipliers = np.random.default_rng(seed).integers(1 << 63, size=X.shape[1], dtype=np.uint64)
    values = X if isinstance(X, np.ndarray) else X.data
    # Zeros and missing values each have more than one pattern of bits.
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
    bits ^= bits >> np.uint64(32)
    if not isinstance(X, np.ndarray):
        bits = type(X)((bits, X.indices, X.indptr), shape=X.shape)
    return bits @ (multipliers | np.uint64(1))


@dataclass(frozen=True)
class Duplicates:
    """The rows that equal others in every feature.

    Equal rows are not copies where the columns have so few values that new rows will repeat old
    ones too. Holding those out together would hide what a model rightly remembers.

    Attributes
    ----------
    firsts : for each row, the first row that equals it.
    is_duplicated : whether a row is one of a set of copies, the first included.
    text_firsts : for each row, the first row whose free text it repeats, or else itself. None
        unless such rows share their target, as a ticket that was sent twice does.
    """

    firsts: Indices
    is_duplicated: Mask
    text_firsts: Indices | None = None

    @cached_property
    def originals(self) -> Indices:
        """The rows that are no copy of an earlier one."""
        return np.flatnonzero(~self.is_duplicated | (self.firsts == np.arange(len(self.firsts))))

    @cached_property
    def group_ids(self) -> Indices | None:
        """A code for each row that copies share, or None if no row is a copy."""
        rows = np.where(self.is_duplicated, self.firsts, np.arange(len(self.firsts)))
        if self.text_firsts is not None:
            return np.unique(self.text_firsts[rows], return_inverse=True)[1]
        return np.searchsorted(self.originals, rows) if self.is_duplicated.any() else None

    def with_repeated_texts(
        self, cells: Cells, names: Sequence[str], labels: EncodedTarget
    ) -> Self:
        """Rows are copies too if they repeat a text, and with it nearly always the target."""
        rows = np.arange(len(cells))
        for name in (name for name in names if cells.columns[name].holds == "text"):
            _, first, codes = np.unique(cells.codes(name), return_index=True, return_inverse=True)
            sizes = np.bincount(codes[self.originals], minlength=len(first))[codes]
            firsts = np.where((sizes > 1) & (sizes <= MOST_TEXT_COPIES), first[codes], rows)
            is_repeat = firsts != rows
            rare = np.unique(firsts[is_repeat & (labels.is_rare | labels.is_rare[firsts])])
            is_mixed = np.isin(rare, firsts[labels.y != labels.y[firsts]])
            if len(rare) >= LEAST_RARE_TEXTS and is_mixed.mean() <= 1 - MIXED_SHARE:
                return replace(self, text_firsts=firsts)
        return self

    def unless_by_chance(self, labels: EncodedTarget) -> Self:
        """No copies at all if the rare rows' equals mostly have another target."""
        rare = np.unique(self.firsts[self.is_duplicated & labels.is_rare])
        is_mixed = np.isin(rare, self.firsts[labels.y != labels.y[self.firsts]])
        if len(rare) < LEAST_RARE_SETS or is_mixed.mean() < MIXED_SHARE:
            return self
        return replace(self, is_duplicated=np.zeros_like(self.is_duplicated))


def find_duplicates(cells: Cells, names: Sequence[str]) -> Duplicates:
    """Compare rows by the columns `names`."""
    rows, hashes = np.arange(len(cells)), np.zeros(len(cells), dtype=np.uint64)
    firsts, is_duplicated, open_cells = rows.copy(), np.zeros(len(cells), dtype=bool), cells
    for at, name in enumerate(names, 1):
        hashes += fingerprints(open_cells.values(name)[:, None], seed=at)
        # A few columns tell most rows apart, and the others need not be read for those.
        if at == len(names) or at in _SIFTED_AFTER:
            is_open = pl.Series(hashes).is_duplicated().to_numpy()
            rows, hashes = rows[is_open], hashes[is_open]
            if not len(rows):
                break
            open_cells = cells.take(rows)
    if names and len(rows):
        _, first, sets = np.unique(hashes, return_index=True, return_inverse=True)
        firsts[rows] = rows[first][sets]
        is_duplicated[rows] = _are_improbable(cells, names, firsts, rows[first])[sets]
    return Duplicates(firsts, is_duplicated)


def _are_improbable(cells: Cells, names: Sequence[str], firsts: Indices, rows: Indices) -> Mask:
    """Whether hardly a row would equal each of these if the columns were independent."""
    if any(cells.columns[name].holds == "text" for name in names):
        return np.ones(len(rows), dtype=bool)
    sampled = np.arange(0, len(cells), max(len(cells) // FREQUENCY_ROWS, 1))
    sample, own, matches = (
        cells.take(sampled),
        cells.take(rows),
        np.full(len(rows), float(len(cells))),
    )
    distinct = np.unique(firsts[sampled], return_index=True)[1]
    n_own = np.bincount(firsts[sampled], minlength=len(cells))[rows]
    for name in names:
        known, values = sample.values(name), own.values(name)
        ordered = np.sort(known)
        equal = np.searchsorted(ordered, values, "right") - np.searchsorted(ordered, values)
        # A row's copies make its values no commoner in a column whose values are all but unique.
        n_repeats = len(distinct) - len(np.unique(known[distinct]))
        is_fine = len(names) > 1 and n_repeats < FINE_REPEATS * len(distinct)
        least = (n_repeats + 1) / len(distinct) if is_fine else 1
        matches *= np.maximum(equal - is_fine * n_own, least) / len(known)
        if matches.max() < MAX_CHANCE_DUPLICATES:
            break
    return matches < MAX_CHANCE_DUPLICATES

"""The distinct cells of many columns in one series, so that each is examined once."""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from counterpoise.tables.inference.column_stats import CellCount, ColumnStats
from counterpoise.types import Indices, Mask


@dataclass(frozen=True)
class DistinctCells:
    """Stripped `cells` in the order of their column, and then of the row that first has them."""

    evidence: Sequence[ColumnStats]
    cells: pl.Series
    # For each cell: a position in `evidence`, how often it occurs, and its first row's number.
    column: Indices
    count: Indices
    row: Indices

    @classmethod
    def of(cls, evidence: Sequence[ColumnStats], stack: pl.Series) -> Self:
        """From a stack of columns whose rows `evidence` has counted already."""
        height = len(stack) // len(evidence)
        place, count = pl.col("place"), pl.col("count")
        found = (
            stack.to_frame("cell")
            .lazy()
            .with_row_index("place")
            .drop_nulls()
            .group_by("cell", column=place // height)
            .agg(place.min(), count=pl.len())
            .with_columns(stripped=pl.col("cell").str.strip_chars())
            .collect()
        )
        if (is_padded := found["stripped"] != found["cell"]).any():
            for at in found["column"].filter(is_padded).unique():
                evidence[at].is_padded = True
            found = found.group_by("stripped", "column").agg(place.min(), count.sum())
        found = found.sort("place")
        column, row = np.divmod(found["place"].to_numpy().astype(np.intp), height)
        row += evidence[0].n_rows - height + 1
        return cls(evidence, found["stripped"], column, found["count"].to_numpy().astype(int), row)

    def __len__(self) -> int:
        return len(self.column)

    def matching(self, pattern: str) -> Mask:
        return self.cells.str.contains(pattern).to_numpy() if len(self) else np.zeros(0, bool)

    def where(self, mask: Mask) -> Self:
        if mask.all():
            return self
        cells = self.cells.filter(pl.Series(mask)) if mask.any() else self.cells.clear()
        return type(self)(self.evidence, cells, self.column[mask], self.count[mask], self.row[mask])

    def by_column(self) -> Iterator[tuple[ColumnStats, slice, int]]:
        """For each column that has cells here: which they are, and how often they occur."""
        if not len(self):
            return
        starts = np.flatnonzero(np.diff(self.column, prepend=-1))
        totals, ends = np.add.reduceat(self.count, starts), [*starts[1:].tolist(), len(self)]
        for at, start, end, total in zip(
            self.column[starts].tolist(), starts.tolist(), ends, totals.tolist(), strict=True
        ):
            yield self.evidence[at], slice(start, end), total

    def having(self, mask: Mask) -> list[ColumnStats]:
        """The columns that have one of these cells."""
        return [self.evidence[at] for at in np.unique(self.column[mask]).tolist()]

    def tally(self, mask: Mask, tally_of: Callable[[ColumnStats], CellCount]) -> None:
        chosen = self.where(mask)
        for seen, part, total in chosen.by_column():
            tally = tally_of(seen)
            if not tally.count:
                tally.row, tally.cell = int(chosen.row[part.start]), chosen.cells[part.start]
            tally.count += total

"""A typed table whose rows stay where they are stored until they are read."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from typing import Self, TypeAlias

import polars as pl

from counterpoise.errors import CounterpoiseError
from counterpoise.tables.table import Column, Table, TableSample

# Gives the named columns of some rows, in order and a batch at a time.
Read: TypeAlias = Callable[[list[str]], Iterable[pl.DataFrame]]

BATCH_ROWS = 1_000_000
MAX_PARTITIONS = 100


class PartitionError(CounterpoiseError):
    """This machine cannot get at a partition's rows."""


@dataclass(frozen=True)
class Partition:
    """Consecutive rows from the position `start` on, and the way to read them."""

    start: int
    n_rows: int
    read: Read


@dataclass(frozen=True)
class LazyTable:
    """A table that can be read many times, in bounded memory.

    Attributes
    ----------
    columns : list of Column
    n_rows : int
    read : callable
        Takes the names of columns, and gives frames of them in row order.
    warnings : list of str
    partitions : sequence of Partition
        The same rows in parts that can be pickled, for other machines to read. May be empty.
    sample : TableSample or None
        Set if the rows are a sample already.
    """

    columns: list[Column]
    n_rows: int
    read: Read
    warnings: list[str]
    partitions: Sequence[Partition] = ()
    sample: TableSample | None = None

    @classmethod
    def of(cls, table: Table) -> Self:
        """A table that is in memory already."""

        def read(names: list[str]) -> Iterable[pl.DataFrame]:
            frame = table.frame if names == table.frame.columns else table.frame[names]
            return [frame] if frame.height <= BATCH_ROWS else frame.iter_slices(BATCH_ROWS)

        return cls(table.columns, table.n_rows, read, table.warnings, sample=table.sample)

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def select(self, names: Iterable[object]) -> Self:
        """Only those of these columns that the table has."""
        wanted = set(names)
        return replace(self, columns=[column for column in self.columns if column.name in wanted])

    def collect(self) -> Table:
        frame = pl.concat(self.read(self.names))
        return Table(frame, self.columns, self.warnings, self.sample)


def partitions_of(
    part_rows: Sequence[int], read: Callable[[range, list[str]], Iterator[pl.DataFrame]]
) -> list[Partition]:
    """Join parts of so many rows each into few partitions. `read` takes the parts' positions."""
    step, start, partitions = len(part_rows) // MAX_PARTITIONS + 1, 0, []
    for first in range(0, len(part_rows), step):
        parts = range(first, min(first + step, len(part_rows)))
        n_rows = sum(part_rows[first : first + step])
        partitions.append(Partition(start, n_rows, partial(read, parts)))
        start += n_rows
    return partitions

"""What every format's reader gives: named columns of cells, a batch at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field

import polars as pl

from counterpoise.types import ColumnType

# Batches are sized in cells, so that wide and narrow tables take the same memory.
BATCH_CELLS = 2_000_000


@dataclass(frozen=True)
class Source:
    """`read(numbers)` starts from the first row each time.

    It may parse the columns named in `numbers` straight to floats, which is faster than text.
    """

    names: list[str]
    read: Callable[[Collection[str]], Iterator[pl.DataFrame]]
    warnings: list[str] = field(default_factory=list)
    # Whether the format tells text from numbers, so that its text is kept as it is.
    is_typed: bool = False
    # Whether commas separate the cells, which makes a comma inside a number a thousands mark.
    is_comma_separated: bool = False
    # Types that the file states.
    declared: dict[str, ColumnType] = field(default_factory=dict)
    # Columns that are only a margin if they turn out to be empty.
    unnamed: Collection[str] = ()


def text_frame(rows: Sequence[Sequence[str | None]], names: list[str]) -> pl.DataFrame:
    columns = zip(*rows, strict=True) if rows else [()] * len(names)
    return pl.DataFrame(
        [pl.Series(name, cells, pl.String) for name, cells in zip(names, columns, strict=True)]
    )

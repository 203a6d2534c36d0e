"""What every format's reader gives: named columns of cells, a batch at a time."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass, field
from itertools import chain

import polars as pl

from counterpoise.tables.stacking import unstacked
from counterpoise.types import ColumnType

# Batches are sized in cells, so that wide and narrow tables take the same memory.
BATCH_CELLS = 2_000_000
# Sparse rows get larger batches, since nearly all the work on them is done once a column.
SPARSE_FACTOR = 16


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
    # Whether an empty row may be a blank row of a spreadsheet, and so no data.
    has_blank_rows: bool = False
    # Types that the file states.
    declared: dict[str, ColumnType] = field(default_factory=dict)
    # Columns that are only a margin if they turn out to be empty.
    unnamed: Collection[str] = ()
    # The columns that were a data frame's index.
    index: Collection[str] = ()
    # Where rows can be read from the middle: some of the parts, such as files, by their positions.
    read_parts: Callable[[range, Collection[str]], Iterator[pl.DataFrame]] | None = None
    # The rows in each of those parts, which are known once all have been read.
    part_rows: list[int] = field(default_factory=list)


def text_frame(
    rows: Sequence[Sequence[str | None]], names: list[str], null: str | None = None
) -> pl.DataFrame:
    cells = pl.Series([*chain.from_iterable(zip(*rows, strict=True))], dtype=pl.String)
    return pl.DataFrame(unstacked(cells if null is None else cells.replace(null, None), names))

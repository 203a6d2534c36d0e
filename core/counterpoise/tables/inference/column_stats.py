"""What one pass over a column shows about its type, in memory that does not grow with the rows."""

import re
from collections import Counter, defaultdict
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from counterpoise.tables.inference.identifiers import is_id_name
from counterpoise.tables.inference.placeholders import Extremes

# A column with more distinct words than this, in more than this share of its cells, is not
# numbers or dates with a few mistakes.
MOST_STRAYS, MOST_STRAY_SHARE = 20, 0.05
_SKETCH_SIZE = 8192
_TIME_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:date|day|time|datetime|timestamp|ts|epoch|created|updated|modified)"
    r"(?:$|[\W_])|(?:^|[\W_])at$)|[a-z](?:At|Date|Time|Timestamp)$"
)


@dataclass
class CellCount:
    """How many cells were of some kind, and the first of them."""

    count: int = 0
    row: int = 0
    cell: str = ""


@dataclass
class AmbiguousCells:
    """Cells that have two possible readings: which of them each cell allows."""

    count: int = 0
    first_only: CellCount = field(default_factory=CellCount)
    second_only: CellCount = field(default_factory=CellCount)
    ambiguous: CellCount = field(default_factory=CellCount)


def consensus(columns: list[AmbiguousCells]) -> bool | None:
    """True if only the first reading has support, False if only the second."""
    first = any(readings.first_only.count for readings in columns)
    second = any(readings.second_only.count for readings in columns)
    return first if first != second else None


@dataclass
class ColumnStats:
    name: str
    # Whether text that looks like a number was text on purpose.
    is_typed: bool = False
    # Whether the column may yet be 1, 2, 3 and so on. Only an unnamed first column starts so.
    counts_rows: bool = False
    # Whether its numbers may be dates, for the column's name or a type that was given.
    may_be_epoch: bool = False
    dtypes: set[pl.DataType] = field(default_factory=set)
    n_rows: int = 0
    n_null: int = 0
    # Text that is missing among values, by its stripped spelling.
    missing_words: Counter[str] = field(default_factory=Counter)
    n_truths: int = 0
    strays: CellCount = field(default_factory=CellCount)
    stray_words: set[str] = field(default_factory=set)
    is_words: bool = False
    is_padded: bool = False

    # A decimal point is the first reading of a number.
    numbers: AmbiguousCells = field(default_factory=AmbiguousCells)
    limits: CellCount = field(default_factory=CellCount)
    n_infinite: int = 0
    has_fraction: bool = False
    has_comma: bool = False
    has_point_groups: bool = False
    # Digits that a number would not keep: leading zeros, or more than 64 bits.
    has_codes: bool = False
    is_whole: bool = True
    last_number: float | None = None
    usual_size: float | None = None
    # Of the numbers that have one reading, under ""; of the others under each decimal mark; and
    # of the dates, under "days".
    extremes: defaultdict[str, Extremes] = field(default_factory=lambda: defaultdict(Extremes))

    durations: CellCount = field(default_factory=CellCount)
    # Whether some cell can only be a time of day or a duration, and how such cells look.
    has_durations: bool = False
    has_long_pairs: bool = False
    has_triples: bool = False

    # Day first is the first reading of a date.
    moments: AmbiguousCells = field(default_factory=AmbiguousCells)
    has_time: bool = False
    short_dates: CellCount = field(default_factory=CellCount)
    short_years: set[int] = field(default_factory=set)
    # Cells by the minutes that their stated offset is ahead of UTC.
    offsets: Counter[int] = field(default_factory=Counter)

    n_sketched: int = 0
    n_words: int = 0
    smallest_hashes: np.ndarray | None = None

    def __post_init__(self) -> None:
        self.may_be_epoch |= bool(_TIME_NAME.search(self.name))

    @property
    def n_present(self) -> int:
        return self.n_rows - self.n_null - self.missing_words.total()

    @property
    def is_plain_float(self) -> bool:
        """Whether the column's text has nothing more to show, as long as it parses as floats."""
        settled = self.has_fraction and self.numbers.first_only.count > 0
        is_numbers = self.numbers.count == self.n_present and not self.limits.count
        return settled and is_numbers and not (self.missing_words or self.has_comma)

    @cached_property
    def is_named_like_id(self) -> bool:
        return is_id_name(self.name)

    @property
    def n_distinct(self) -> float:
        """Exact up to the sketch's size, then within about 1% (the k minimum values estimate)."""
        if (hashes := self.smallest_hashes) is None:
            return 0
        if len(hashes) < _SKETCH_SIZE:
            return len(hashes)
        return (_SKETCH_SIZE - 1) * 2.0**64 / float(hashes[-1])

    def sketch(self, hashes: np.ndarray, n_cells: int) -> None:
        """Take in the hashes of a batch's distinct cells."""
        self.n_sketched += n_cells
        smallest = np.sort(hashes)[:_SKETCH_SIZE]
        if self.smallest_hashes is not None:
            smallest = np.union1d(self.smallest_hashes, smallest)[:_SKETCH_SIZE]
        self.smallest_hashes = smallest

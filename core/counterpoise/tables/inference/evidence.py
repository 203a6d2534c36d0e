"""What one pass over a column shows about its type, in memory that does not grow with the rows."""

import re
from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
import polars as pl

from counterpoise.tables.cells import dates, numerals
from counterpoise.tables.cells.parsing import is_finite, spells_gap, without_codes
from counterpoise.tables.cells.shortcuts import count_matches, few_values, matches
from counterpoise.tables.features.words import UNSPACED

# A column with more distinct words than this, in more than this share of its cells, is not
# numbers or dates with a few mistakes.
MOST_STRAYS, _MOST_STRAY_SHARE = 20, 0.05
_SKETCH_SIZE = 8192
_PADDED = r"^\s|\s$"
_WORD = rf"[{UNSPACED}]|[^\s{UNSPACED}]+"
_TRUTH = "^(?i:true|false)$"
_LOOKS_LIKE_VALUE = f"{_TRUTH}|{numerals.LOOKS_LIKE_NUMBER}|{dates.LOOKS_LIKE_DATE}"
_ID_NAME = re.compile(
    r"(?i:(?:^|[\W_])(?:id|uuid|guid|key|idx|pk)$|^id[\W_]"
    r"|^(?:index|row|row.?(?:names?|num|number)|#|unnamed: 0|__index_level_0__)$"
    r"|^(?:row|user|customer|client|order|patient|account|transaction|record|case|invoice|member"
    r"|employee|policy|serial|phone|ticket)[\W_]?(?:id|no\.?|number)$)|[a-z](?:Id|ID)$"
)


@dataclass
class Tally:
    """How many cells were of some kind, and the first of them."""

    count: int = 0
    row: int = 0
    cell: str = ""

    def add(self, cells: pl.Series, mask: pl.Series, first_row: int) -> None:
        count = int(mask.sum())
        if count and not self.count:
            position = mask.arg_max() or 0
            self.row, self.cell = first_row + position, str(cells[position])
        self.count += count


@dataclass
class Readings:
    """Cells that have two possible readings: which of them each cell allows."""

    count: int = 0
    first_only: Tally = field(default_factory=Tally)
    second_only: Tally = field(default_factory=Tally)
    ambiguous: Tally = field(default_factory=Tally)

    def add(self, cells: pl.Series, first: pl.Series, second: pl.Series, row: int) -> pl.Series:
        """Returns which cells have any reading."""
        readable = first.is_not_null() | second.is_not_null()
        self.count += int(readable.sum())
        self.first_only.add(cells, readable & second.is_null(), row)
        self.second_only.add(cells, readable & first.is_null(), row)
        self.ambiguous.add(cells, (first != second).fill_null(False), row)
        return readable


def consensus(columns: list[Readings]) -> bool | None:
    """True if only the first reading has support, False if only the second."""
    first = any(readings.first_only.count for readings in columns)
    second = any(readings.second_only.count for readings in columns)
    return first if first != second else None


@dataclass
class Evidence:
    name: str
    missing: list[str]
    # Whether text that looks like a number was text on purpose.
    is_typed: bool
    # Whether the column may yet be 1, 2, 3 and so on. Only an unnamed first column starts so.
    counts_rows: bool
    dtypes: set[pl.DataType] = field(default_factory=set)
    n_rows: int = 0
    n_null: int = 0
    # Text that is a gap among values, by its stripped spelling.
    gaps: Counter[str] = field(default_factory=Counter)
    # A decimal point is the first reading of a number, and day first that of a date.
    numbers: Readings = field(default_factory=Readings)
    moments: Readings = field(default_factory=Readings)
    n_truths: int = 0
    n_infinite: int = 0
    strays: Tally = field(default_factory=Tally)
    stray_words: set[str] = field(default_factory=set)
    is_words: bool = False
    has_fraction: bool = False
    has_comma: bool = False
    has_point_groups: bool = False
    has_time: bool = False
    is_padded: bool = False
    # Digits that a number would not keep: leading zeros, or more than 64 bits.
    has_codes: bool = False
    is_whole: bool = True
    last_number: int | None = None
    n_sketched: int = 0
    n_words: int = 0
    smallest_hashes: np.ndarray = field(default_factory=lambda: np.empty(0, np.uint64))

    @property
    def n_present(self) -> int:
        return self.n_rows - self.n_null - self.gaps.total()

    @property
    def is_plain_float(self) -> bool:
        """Whether the column's text has nothing more to show, as long as it parses as floats."""
        settled = self.has_fraction and self.numbers.first_only.count > 0
        has_text = self.gaps or self.strays.count or self.is_words or self.n_truths
        return settled and not (has_text or self.moments.count or self.has_comma or self.missing)

    @cached_property
    def is_named_like_id(self) -> bool:
        return bool(_ID_NAME.search(self.name))

    @property
    def n_distinct(self) -> float:
        """Exact up to the sketch's size, then within about 1% (the k minimum values estimate)."""
        if len(self.smallest_hashes) < _SKETCH_SIZE:
            return len(self.smallest_hashes)
        return (_SKETCH_SIZE - 1) * 2.0**64 / float(self.smallest_hashes[-1])

    def add(self, cells: pl.Series) -> None:
        """Take in the next batch of plain cells."""
        first_row = self.n_rows + 1
        cells = without_codes(cells, self.missing)
        self.n_rows += len(cells)
        self.n_null += cells.null_count()
        n_present = len(cells) - cells.null_count()
        if n_present or not self.n_rows:
            self.dtypes.add(cells.dtype)
        if not n_present:
            return
        if cells.dtype == pl.Boolean:
            self.n_truths += n_present
        elif cells.dtype.is_temporal():
            self.moments.count += n_present
        elif cells.dtype.is_numeric():
            self.numbers.count += n_present
            self._add_numbers(cells)
        elif self.is_words or self.missing or not self._add_plain_numbers(cells, first_row):
            self._add_text(cells, first_row)

    def _add_numbers(self, numbers: pl.Series) -> None:
        if self.is_named_like_id:
            self._add_serials(numbers.drop_nulls())
        if numbers.dtype.is_float():
            self.has_fraction, self.counts_rows = True, False
            self.n_infinite += 0 if is_finite(numbers) else int(numbers.is_infinite().sum())
        if self.counts_rows:
            follows = self.last_number is None or numbers[0] == self.last_number + 1
            self.counts_rows = (
                follows and not numbers.has_nulls() and bool((numbers.diff() == 1).all())
            )
            self.last_number = numbers[-1]

    def _add_serials(self, numbers: pl.Series) -> None:
        """A column of identifiers with gaps often arrives as floats."""
        self.is_whole &= bool((numbers == numbers.round()).all())
        self._sketch(numbers.cast(pl.String))

    def _add_plain_numbers(self, text: pl.Series, first_row: int) -> bool:
        """The quick way through a batch in which every cell is a number as programs write it."""
        head = text.head(32)
        if not _casts(head, pl.Float64()):
            return False
        numbers = text.cast(pl.Int64, strict=False) if _casts(head, pl.Int64()) else None
        if numbers is None or numbers.null_count() > text.null_count():
            numbers = text.cast(pl.Float64, strict=False)
            if numbers.null_count() > text.null_count() or not is_finite(numbers):
                return False
            for cells in (head, text):
                if not self.numbers.first_only.count:
                    self.numbers.first_only.add(cells, numerals.needs_point(cells), first_row)
            if not self.numbers.first_only.count:
                return False
        elif not numbers.cast(pl.String).equals(text) and matches(text, numerals.CODE).any():
            return False
        numbers = without_codes(numbers, self.missing)
        self.n_null += numbers.null_count() - text.null_count()
        self.numbers.count += len(numbers) - numbers.null_count()
        self._add_numbers(numbers)
        if self.is_typed and not self.is_named_like_id:
            self._sketch(text)
        return True

    def _add_text(self, cells: pl.Series, first_row: int) -> None:
        text, distinct = cells, few_values(cells)
        if distinct is None or matches(distinct, _PADDED).any():
            text = cells.str.strip_chars()
            self.is_padded |= not text.equals(cells)
            distinct = few_values(text)
        may_have_gaps = distinct is None or spells_gap(distinct, self.missing).any()
        if may_have_gaps and (is_gap := spells_gap(text, self.missing)).any():
            self.gaps.update(dict(text.filter(is_gap).rename("cell").value_counts().iter_rows()))
            text, distinct = text.set(is_gap, None), None
        if not self.is_words and self._add_plain_numbers(text, first_row):
            return
        distinct = self._sketch(text, distinct)
        if not self.is_words:
            self._add_values(text, distinct, first_row)

    def _add_values(self, text: pl.Series, distinct: pl.Series, first_row: int) -> None:
        words = distinct.filter(~matches(distinct, _LOOKS_LIKE_VALUE))
        if len(words) == len(distinct) or (
            len(words) > MOST_STRAYS
            and text.is_in(words.implode()).sum() > _MOST_STRAY_SHARE * self.n_present
        ):
            self._add_strays(text, text.is_not_null(), first_row, distinct)
            return
        known = text.is_null()
        if matches(distinct, _TRUTH).any():
            truths = text.str.contains(_TRUTH).fill_null(False)
            self.n_truths += int(truths.sum())
            known |= truths
        if matches(distinct, numerals.LOOKS_LIKE_NUMBER).any():
            point, comma = numerals.readings(text)
            is_number = self.numbers.add(text, point, comma, first_row)
            self._add_numerals(
                numerals.narrowed(text.filter(is_number)), point.fill_null(comma).drop_nulls()
            )
            known |= is_number
        if not known.all() and matches(distinct, dates.LOOKS_LIKE_DATE).any():
            day, month, has_time = dates.readings(text)
            known |= self.moments.add(text, day, month, first_row)
            self.has_time |= bool((has_time & day.fill_null(month).is_not_null()).any())
        self._add_strays(text, ~known, first_row, text.filter(~known).unique())

    def _add_strays(
        self, text: pl.Series, is_stray: pl.Series, first_row: int, words: pl.Series
    ) -> None:
        self.strays.add(text, is_stray, first_row)
        if len(self.stray_words) <= MOST_STRAYS:
            self.stray_words.update(words.head(MOST_STRAYS + 1))
        is_common = self.strays.count > _MOST_STRAY_SHARE * self.n_present
        self.is_words = is_common and len(self.stray_words) > MOST_STRAYS

    def _add_numerals(self, text: pl.Series, numbers: pl.Series) -> None:
        self.counts_rows = False
        self.is_whole &= bool((numbers == numbers.round()).all())
        self.n_infinite += int(numbers.is_infinite().sum())
        self.has_codes |= numerals.has_codes(text)
        self.has_comma |= bool(text.str.contains(",", literal=True).any())
        self.has_point_groups |= bool(text.str.contains(numerals.HAS_POINT_GROUP).any())
        self.has_fraction |= bool(text.str.contains(numerals.HAS_FRACTION).any())

    def _sketch(self, text: pl.Series, distinct: pl.Series | None = None) -> pl.Series:
        """Returns the distinct cells, which the caller may know already."""
        if distinct is None:
            distinct = (text.drop_nulls() if text.has_nulls() else text).unique()
        n_cells = len(text) - text.null_count()
        self.n_sketched += n_cells
        if len(some := distinct.head(2000)):
            self.n_words += count_matches(some, _WORD) * n_cells // len(some)
        hashes = np.sort(distinct.hash().to_numpy())[:_SKETCH_SIZE]
        self.smallest_hashes = np.union1d(self.smallest_hashes, hashes)[:_SKETCH_SIZE]
        return distinct


def _casts(text: pl.Series, dtype: pl.DataType) -> bool:
    return text.cast(dtype, strict=False).null_count() == text.null_count()

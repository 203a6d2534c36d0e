"""Decide each column's type from the evidence of the whole table."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import polars as pl

from counterpoise.errors import InputError, TableError
from counterpoise.tables.cells.labels import GAPS
from counterpoise.tables.cells.numerals import parse_integers
from counterpoise.tables.cells.parsing import complaints, parse, plain, without_codes, without_gaps
from counterpoise.tables.formats.source import Source
from counterpoise.tables.inference.evidence import MOST_STRAYS, Evidence, Tally, consensus
from counterpoise.tables.names import match_names
from counterpoise.tables.options import ReadOptions
from counterpoise.tables.table import Column, listed, no_such_column, quoted
from counterpoise.types import ColumnType
from counterpoise.wording import counted

_VALUE_TYPES = ("number", "integer", "boolean", "datetime")
# Among fewer rows, any word may well be unique.
_LEAST_ID_ROWS = 20


@dataclass(frozen=True)
class ColumnPlan:
    """How a column's cells become its typed values."""

    column: Column
    dtype: pl.DataType
    # For words: the spellings that become null.
    gaps: Sequence[str] = ()
    strips: bool = False

    def convert(self, cells: pl.Series, first_row: int) -> pl.Series:
        cells = plain(cells)
        if cells.dtype == self.dtype != pl.String:
            return without_codes(cells, self.column.missing)
        if self.dtype == pl.String:
            text = cells.cast(pl.String)
            text = text.str.strip_chars() if self.strips else text
            return text.replace(self.gaps, None) if self.gaps else text
        if self.dtype == pl.Int64:
            return self._integers(cells, first_row)
        return self._values(cells, first_row).cast(self.dtype)

    def _values(self, cells: pl.Series, first_row: int) -> pl.Series:
        kind: Literal["number", "boolean", "datetime"] = "number"
        if not self.dtype.is_numeric():
            kind = "boolean" if self.dtype == pl.Boolean else "datetime"
        values, bad = parse(cells, kind, self.column)
        if bad:
            raise TableError(complaints(cells, bad[:1], kind, first_row)[bad[0]])
        return values

    def _integers(self, cells: pl.Series, first_row: int) -> pl.Series:
        if cells.dtype == pl.String:
            text, integers = cells, cells.cast(pl.Int64, strict=False)
            if integers.null_count() > text.null_count():
                text = without_gaps(cells, self.column.missing)
                integers = text.cast(pl.Int64, strict=False)
            if integers.null_count() == text.null_count():
                return without_codes(integers, self.column.missing)
        numbers = self._values(cells, first_row)
        integers = parse_integers(cells, numbers)
        if integers.null_count() > numbers.null_count():
            at = int((integers.is_null() & numbers.is_not_null()).arg_true()[0])
            raise TableError(
                f"Row {first_row + at}, column {cells.name!r}: {quoted(cells[at])} is not a "
                "64-bit integer."
            )
        return integers


def make_plans(
    evidence: list[Evidence], source: Source, options: ReadOptions, warnings: list[str]
) -> list[ColumnPlan]:
    matched = match_names(options.types, source.names)
    for name in options.types.keys() - matched.keys():
        raise InputError(f"In `types`: {no_such_column(name, source.names)}")
    chosen = source.declared | {matched[name]: type for name, type in options.types.items()}
    planner = _Planner(evidence, source, options, warnings)
    return [planner.plan(seen, chosen.get(seen.name)) for seen in evidence]


@dataclass(frozen=True)
class _Planner:
    evidence: list[Evidence]
    source: Source
    options: ReadOptions
    warnings: list[str]

    def plan(self, seen: Evidence, chosen: ColumnType | None) -> ColumnPlan:
        natural = self._value_type(seen)
        column = Column(name=seen.name, type="category", missing=self.options.missing)
        column.type = chosen or _refined(seen, natural)
        # As a category or an id, a whole number stays one, but 3.1 and 3.10 are two spellings.
        is_spelt = natural == "datetime" or (chosen and seen.has_fraction and not seen.has_comma)
        held = None if column.type == "text" or (is_spelt and pl.String in seen.dtypes) else natural
        if column.type in _VALUE_TYPES:
            held = column.type
        if held is None and chosen is None:
            self._note_strays(seen, column)
        if "number" in (held, column.mostly) or held == "integer":
            self._settle_decimal(seen, column)
            if held == "integer" != chosen and _has_decimals(seen, column):
                held, column.type = "number", chosen or "number"
        if "datetime" in (held, column.mostly):
            self._settle_day_first(seen, column)
        if held is None:
            return self._plan_words(seen, column)
        column.n_missing = seen.n_null + seen.gaps.total()
        if seen.n_infinite:
            self.warnings.append(
                f"Column {seen.name!r} has {counted(seen.n_infinite, 'infinite value')}, which "
                "models take as missing."
            )
        return ColumnPlan(column, _dtype(held, seen))

    def _value_type(self, seen: Evidence) -> ColumnType | None:
        """The type that every cell fits, if any."""
        if seen.is_words or seen.strays.count:
            return None
        is_exact_text = self.source.is_typed and seen.dtypes <= {pl.String}
        if not seen.n_present:
            return None if is_exact_text and seen.gaps else "number"
        if seen.n_truths == seen.n_present:
            return None if is_exact_text else "boolean"
        if seen.moments.count == seen.n_present:
            return "datetime"
        if seen.numbers.count < seen.n_present or (seen.has_codes and not seen.has_fraction):
            return None
        # A few digit strings are labels, unless the file writes all its numbers as text.
        is_label = is_exact_text and not seen.has_fraction and seen.n_distinct <= MOST_STRAYS
        if is_label and (seen.n_distinct <= 2 or not self._writes_numbers_as_text):
            return None
        return "number" if seen.has_fraction else "integer"

    @cached_property
    def _writes_numbers_as_text(self) -> bool:
        has_numbers = any(dtype.is_numeric() for e in self.evidence for dtype in e.dtypes)
        return not has_numbers and any(e.has_fraction for e in self.evidence)

    def _note_strays(self, seen: Evidence, column: Column) -> None:
        """Numbers with a few mistakes stay text, so that nothing is lost, but train as numbers."""
        is_numbers = seen.numbers.count >= seen.moments.count
        n_values = seen.numbers.count if is_numbers else seen.moments.count
        is_codes = is_numbers and seen.has_codes and not seen.has_fraction
        is_varied = not seen.is_whole or seen.n_distinct > MOST_STRAYS or seen.n_sketched < n_values
        is_mostly = 0.75 * seen.n_present <= n_values < seen.n_present
        is_id = column.type == "id" and seen.is_named_like_id and seen.is_whole
        if seen.is_words or is_codes or is_id or not (is_mostly and is_varied):
            return
        column.type, column.mostly = "category", "number" if is_numbers else "datetime"
        example = f", such as {_at(seen.strays)}" if seen.strays.count else ""
        self.warnings.append(
            f"Column {seen.name!r} holds {'numbers' if is_numbers else 'dates'} apart from "
            f"{counted(seen.n_present - n_values, 'cell')}{example}. It is kept as text, and "
            "models take such cells as missing. Mend them, or list them in `missing`."
        )

    def _plan_words(self, seen: Evidence, column: Column) -> ColumnPlan:
        listed_gaps = {word.strip().lower() for word in self.options.missing}
        gaps = [word for word in seen.gaps if word.lower() in listed_gaps]
        if not self.source.is_typed:
            holds_values = column.mostly or not (seen.strays.count or seen.is_words)
            gaps = [w for w in seen.gaps if holds_values or w.lower() in GAPS or w in gaps]
            if "NA" in seen.gaps and "NA" not in gaps and not _holds_codes(seen):
                gaps.append("NA")
            if kept := sorted(seen.gaps.keys() - gaps) if column.type == "category" else []:
                self.warnings.append(
                    f"In column {seen.name!r}, {listed(kept)} counts as a category. "
                    "List it in `missing` if it marks a gap."
                )
        column.missing = sorted({*column.missing, *(w for w in gaps if w.lower() not in GAPS)})
        column.n_missing = seen.n_null + sum(seen.gaps[word] for word in gaps)
        return ColumnPlan(
            column, pl.String(), gaps, strips=seen.is_padded and not self.source.is_typed
        )

    def _settle_decimal(self, seen: Evidence, column: Column) -> None:
        numbers, decimal = seen.numbers, self.options.decimal
        if decimal is None and numbers.first_only.count and numbers.second_only.count:
            if numbers.ambiguous.count:
                raise _undecided(seen, numbers.ambiguous, "either mark as its decimal", "decimal")
            return
        if decimal is None:
            uses_point = consensus([numbers])
            if uses_point is None:
                uses_point = self._file_uses_point
                if uses_point is False and seen.has_point_groups:
                    self._note_thousands(seen, "point")
            if uses_point is None and numbers.ambiguous.count and seen.has_comma:
                if not self.source.is_comma_separated:
                    raise _undecided(
                        seen, numbers.ambiguous, "a decimal or a thousands comma", "decimal"
                    )
                self._note_thousands(seen, "comma")
                uses_point = True
            decimal = None if uses_point is None else "." if uses_point else ","
        if decimal == "," or seen.has_comma:
            column.decimal = decimal
            column.grouped = seen.has_point_groups if decimal == "," else seen.has_comma

    @cached_property
    def _file_uses_point(self) -> bool | None:
        numeric = [e.numbers for e in self.evidence if e.numbers.count == e.n_present]
        return consensus(numeric)

    def _note_thousands(self, seen: Evidence, mark: str) -> None:
        self.warnings.append(
            f"In column {seen.name!r}, the {mark} in {_at(seen.numbers.ambiguous)} was taken to "
            "separate thousands; see `decimal`."
        )

    def _settle_day_first(self, seen: Evidence, column: Column) -> None:
        moments, day_first = seen.moments, self.options.day_first
        if day_first is None and moments.first_only.count and moments.second_only.count:
            raise TableError(
                f"Column {seen.name!r} has the day first in {_at(moments.first_only)} and the "
                f"month first in {_at(moments.second_only)}. Write the dates one way."
            )
        if day_first is None:
            day_first = consensus([moments])
        if day_first is None and moments.ambiguous.count:
            day_first = consensus([other.moments for other in self.evidence])
            if day_first is None:
                raise _undecided(seen, moments.ambiguous, "the day or the month first", "day_first")
        column.day_first = day_first


def _refined(seen: Evidence, natural: ColumnType | None) -> ColumnType:
    """Tell identifiers and prose from the rest. Being unique never makes a number an id."""
    is_unique = seen.n_distinct >= 0.95 * seen.n_sketched > 1
    if natural in ("integer", "number") and seen.is_whole:
        is_row_number = seen.counts_rows and seen.n_present >= _LEAST_ID_ROWS
        return "id" if is_row_number or (seen.is_named_like_id and is_unique) else natural
    if natural:
        return natural
    is_varied = seen.n_distinct > min(500, 0.5 * seen.n_sketched)
    if seen.n_words >= 3 * seen.n_sketched and is_varied and seen.n_distinct > 5:
        return "text"
    is_id = is_unique and (seen.is_named_like_id or seen.n_sketched >= _LEAST_ID_ROWS)
    return "id" if is_id else "category"


def _has_decimals(seen: Evidence, column: Column) -> bool:
    """Whether cells like 1.234 and 1,234 turned out to have three decimals."""
    return seen.has_comma if column.decimal == "," else seen.has_point_groups


def _holds_codes(seen: Evidence) -> bool:
    """Beside EU and APAC, or DE and FR, NA is North America or Namibia."""
    words = seen.stray_words
    has_region = any(len(word) == 2 or word in ("APAC", "EMEA") for word in words - {"NO", "OK"})
    return has_region and all(re.fullmatch("[A-Z]{2,5}", word) for word in words)


def _dtype(held: str, seen: Evidence) -> pl.DataType:
    if held != "datetime":
        return {"number": pl.Float64(), "integer": pl.Int64(), "boolean": pl.Boolean()}[held]
    if len(seen.dtypes) == 1 and (dtype := next(iter(seen.dtypes))).is_temporal():
        return dtype
    return pl.Datetime("us") if seen.has_time else pl.Date()


def _at(tally: Tally) -> str:
    return f"{quoted(tally.cell)} (row {tally.row})"


def _undecided(seen: Evidence, tally: Tally, readings: str, option: str) -> TableError:
    return TableError(
        f"In column {seen.name!r}, {_at(tally)} may have {readings}, and no other cell settles "
        f"it. Set `{option}`."
    )

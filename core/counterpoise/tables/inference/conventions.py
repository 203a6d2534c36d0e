"""Settle how a column spells its numbers and dates, from its own cells and the other columns'."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from functools import cached_property
from typing import cast

import polars as pl

from counterpoise.errors import TableError
from counterpoise.notices import Notice
from counterpoise.tables.cells import dates, zones
from counterpoise.tables.formats.source import Source
from counterpoise.tables.inference import placeholders
from counterpoise.tables.inference.column_stats import CellCount, ColumnStats, consensus
from counterpoise.tables.options import ReadOptions
from counterpoise.tables.table import Column, EpochUnit
from counterpoise.wording import counted, quoted

# Two-digit years lie in the future if they follow this year at such steps, and end so soon.
_YEARS_APART, _YEARS_AHEAD = 5, 45
# Seconds since 1970 from 1990 to 2050.
_RECENT = (6.3e8, 2.5e9)


@dataclass(frozen=True)
class Conventions:
    evidence: list[ColumnStats]
    source: Source
    options: ReadOptions
    warnings: list[str]

    def settle_numbers(self, seen: ColumnStats, column: Column) -> None:
        self._settle_decimal(seen, column)
        if seen.has_durations:
            column.clock = "minutes" if seen.has_long_pairs and seen.has_triples else "hours"
            self.warnings.append(
                Notice(
                    "times_as_seconds",
                    f"Column {seen.name!r} holds times of day or durations, which are read as "
                    "seconds.",
                    column=seen.name,
                )
            )
        if seen.limits.count:
            column.limits = True
            self.warnings.append(
                Notice(
                    "limits_as_values",
                    f"Column {seen.name!r} gives a limit in {counted(seen.limits.count, 'cell')}, "
                    f"such as {at(seen.limits)}. Each is read as that limit.",
                    column=seen.name,
                    n_cells=seen.limits.count,
                )
            )
        if column.holds in ("number", "integer"):
            extremes = seen.extremes[""]
            if (mark := column.decimal or ".") in seen.extremes:
                extremes |= seen.extremes[mark]
            self._settle_placeholders(
                column, placeholders.among_numbers(extremes, self._placeholders)
            )

    def settle_dates(self, seen: ColumnStats, column: Column) -> None:
        self._settle_day_first(seen, column)
        self._settle_century(seen, column)
        column.zone = _zone(seen)
        if not column.mostly and not seen.moments.count:
            column.epoch = _epoch_unit(seen)
        self._settle_placeholders(column, placeholders.among_days(seen.extremes["days"]))

    @cached_property
    def _placeholders(self) -> set[str]:
        numeric = (e for e in self.evidence if e.numbers.count == e.n_present)
        found = (p for e in numeric for p in placeholders.among_numbers(e.extremes[""]))
        return {placeholder.spelling for placeholder in found if placeholder.is_certain}

    def _settle_placeholders(
        self, column: Column, found: Iterator[placeholders.Placeholder]
    ) -> None:
        for spelling, count, is_certain in found if self.options.placeholders else ():
            if spelling in column.missing:
                continue
            facts = {"column": column.name, "value": spelling, "n_cells": count}
            opening = f"In column {column.name!r}, {spelling} ({counted(count, 'cell')})"
            if is_certain:
                column.missing = [*column.missing, spelling]
                column.n_missing += 0 if column.mostly else count
                advice = "If it is a real value, turn `placeholders` off."
                message = (
                    f"{opening} stands far from all other values, and counts as missing. {advice}"
                )
                self.warnings.append(Notice("placeholder_as_missing", message, **facts))
            else:
                advice = "If it stands for no value, list it in `missing`."
                message = f"{opening} stands apart from the other values. {advice}"
                self.warnings.append(Notice("placeholder_likely", message, **facts))

    def _settle_decimal(self, seen: ColumnStats, column: Column) -> None:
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

    @cached_property
    def _file_has_day_first(self) -> bool | None:
        return consensus([seen.moments for seen in self.evidence])

    def _note_thousands(self, seen: ColumnStats, mark: str) -> None:
        self.warnings.append(
            Notice(
                "thousands_assumed",
                f"In column {seen.name!r}, the {mark} in {at(seen.numbers.ambiguous)} was taken "
                "to separate thousands; see `decimal`.",
                column=seen.name,
            )
        )

    def _settle_day_first(self, seen: ColumnStats, column: Column) -> None:
        moments, day_first = seen.moments, self.options.day_first
        if day_first is None and moments.first_only.count and moments.second_only.count:
            raise TableError(
                f"Column {seen.name!r} has the day first in {at(moments.first_only)} and the "
                f"month first in {at(moments.second_only)}. Write the dates one way."
            )
        if day_first is None:
            day_first = consensus([moments])
        if day_first is None and moments.ambiguous.count:
            day_first = self._file_has_day_first
            if day_first is None:
                raise _undecided(seen, moments.ambiguous, "the day or the month first", "day_first")
        column.day_first = day_first

    def _settle_century(self, seen: ColumnStats, column: Column) -> None:
        """Later input is read in the hundred years around the column's own."""
        days = seen.extremes["days"]
        if not seen.short_years:
            if days.low <= days.high:
                middle = 1970 + round((days.low + days.high) / 2 / 365.25)
                column.last_year = min(max(middle + 50, 100), 9999)
            return
        last = _last_short_year(seen.short_years, this_year := date.today().year)
        years = [last - (last - digits) % 100 for digits in seen.short_years]
        first, last = min(years), max(years)
        column.last_year = max(last, min((first + last) // 2 + 50, first + 99))
        if first < 1969 or last > this_year + _YEARS_APART:
            self.warnings.append(
                Notice(
                    "century_assumed",
                    f"Column {seen.name!r} has two-digit years, such as {at(seen.short_dates)}, "
                    f"which were read as {first} to {last}. If that is wrong, write four digits.",
                    column=seen.name,
                    years=[first, last],
                )
            )


def _last_short_year(digits: set[int], this_year: int) -> int:
    """Years lie in the past, apart from a run that carries on from now, as due dates do."""
    ahead = 0
    for years in sorted((short - this_year) % 100 for short in digits):
        if years > ahead + _YEARS_APART:
            break
        ahead = years
    return this_year + (ahead if ahead <= _YEARS_AHEAD else 0)


def _zone(seen: ColumnStats) -> str | None:
    """None if the column knows no time but UTC, or none at all."""
    named = {getattr(dtype, "time_zone", None) for dtype in seen.dtypes} - {None, "UTC"}
    if named:
        return str(named.pop())
    if not any(seen.offsets):
        return None
    # An hour apart, offsets are one place's summer and winter. Otherwise UTC is among the places.
    is_one_place = 0 not in seen.offsets and max(seen.offsets) - min(seen.offsets) <= 60
    minutes = max(sorted(seen.offsets), key=seen.offsets.__getitem__) if is_one_place else 0
    return zones.offset_name(minutes if abs(minutes) < 24 * 60 else 0)


def _epoch_unit(seen: ColumnStats) -> EpochUnit | None:
    """What a column of numbers counts. 20240131 and 20240131101500 count nothing."""
    size, (least, most) = seen.usual_size or 0, dates.EPOCH_SECONDS
    if dates.SERIALS[0] <= size <= dates.SERIALS[1]:
        return "serial"
    if size < least or 1.9e13 < size < 2.2e13:
        return None
    units = (unit for unit, ticks in dates.EPOCH_UNITS.items() if size < most * ticks)
    return cast(EpochUnit | None, next(units, None))


def is_recent_epoch(seen: ColumnStats) -> bool:
    """Whether numbers under the name of a time all count up to the years around ours."""
    if not seen.may_be_epoch or (unit := _epoch_unit(seen)) is None or seen.n_infinite:
        return False
    extremes = seen.extremes[""]
    if unit == "serial":
        # Such numbers are common, and only their name can say that they are days.
        first, last = (dates.SERIAL_1970 + seconds / 86_400 for seconds in _RECENT)
        is_plain = bool(re.search("(?i:date|^day$|created|modified|at$)", seen.name))
    else:
        first, last = (seconds * dates.EPOCH_UNITS[unit] for seconds in _RECENT)
        # In run_time_ns, 1,500,000,000 is a second and a half.
        stated = re.search(r"[\W_](s|ms|us|ns)\W?$", seen.name.lower())
        is_plain = not stated or stated[1] == unit
    is_plain &= not (extremes.ends or seen.has_comma or seen.has_durations or seen.limits.count)
    return is_plain and first <= extremes.low and extremes.high <= last


def date_dtype(seen: ColumnStats, column: Column) -> pl.DataType:
    """A column with offsets stays text, since no dtype holds an offset for each cell."""
    if len(seen.dtypes) == 1 and (dtype := next(iter(seen.dtypes))).is_temporal():
        return dtype
    if column.zone:
        return pl.String()
    has_time = seen.has_time or (seen.usual_size or 0) >= dates.EPOCH_SECONDS[0]
    has_time |= not seen.is_whole
    return pl.Datetime("us") if has_time else pl.Date()


def at(tally: CellCount) -> str:
    return f"{quoted(tally.cell)} (row {tally.row})"


def _undecided(seen: ColumnStats, tally: CellCount, readings: str, option: str) -> TableError:
    return TableError(
        f"In column {seen.name!r}, {at(tally)} may have {readings}, and no other cell settles "
        f"it. Set `{option}`."
    )

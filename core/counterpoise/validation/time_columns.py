"""Find the columns that could tell when each row arose."""

from dataclasses import dataclass
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from counterpoise.tables.cells.dates import MONTH_NAMES
from counterpoise.types import Floats, Indices
from counterpoise.validation.cells import Cells, are_whole, ranks_of
from counterpoise.validation.names import (
    names_attribute,
    names_birth,
    names_identifier,
    names_moment,
    names_only_time,
    names_time,
    words_of,
)

Kind: TypeAlias = Literal["date", "parts", "year", "step", "counter"]
# The likeliest to be the table's own time first.
KINDS: tuple[Kind, ...] = ("date", "parts", "year", "step", "counter")

MIN_MOMENTS, MIN_STEPS = 3, 8
# More missing values are allowed in a column that is plainly the time.
MAX_MISSING_SHARE, MAX_PLAIN_MISSING_SHARE = 0.1, 0.5
# Of 1 for a column that only rises down the file.
SORTED = 0.95
# Rank correlation with another column, and plain correlation with the row number.
RELATED, STEADY = 0.6, 0.985
# A smaller number of years is counted from the start of a study.
LEAST_SHORT_YEAR = 40
ORDER_ROWS = 2_000
# Dates in no order that span more are as likely to be births, whatever their name.
MAX_LOG_DAYS = 15 * 365
# Numbers that are all different, where chance would have made this many pairs, were counted out.
LEAST_MISSED_PAIRS = 8
# Seconds since 1970, from 1990 to 2060.
EPOCH_RANGE = (6.3e8, 2.85e9)
_CYCLE_ENDS = {"hour": 24, "day": 31, "week": 53, "month": 12, "quarter": 4, "season": 4}
_MONTHS = {name[:3]: number for number, name in enumerate(MONTH_NAMES, 1)}
_PARTS = {
    "year": ("year", "yr"),
    "month": ("month", "mon", "mo", "mnth"),
    "day": ("day", "dom"),
    "hour": ("hour", "hr"),
}


@dataclass(frozen=True)
class TimeColumn:
    """One column, or the year, month and so on of one date.

    Attributes
    ----------
    is_sure : whether it is the table's time on its looks alone. Otherwise evidence decides.
    is_sorted : whether the file is in its order, or the reverse.
    """

    columns: tuple[str, ...]
    kind: Kind
    is_sure: bool
    is_sorted: bool

    def times(self, cells: Cells) -> Floats:
        """Days for dates and their parts. A missing value is its neighbour's time, or else the
        earliest."""
        times, *rest = (_part_values(cells, name) for name in self.columns)
        if rest:
            times = 365.25 * times + sum(
                x * d for x, d in zip(rest, (30.44, 0.98, 0.04), strict=False)
            )
        if self.is_sorted and np.isnan(times).any():
            # Missing values at either end were put there by the sorting, and tell nothing.
            times = pl.Series(times, nan_to_null=True).interpolate("nearest").to_numpy()
        return np.where(np.isnan(times), np.nanmin(times), times)


def find_time_columns(cells: Cells) -> list[TimeColumn]:
    """Every column that may order the rows in time, the likeliest first."""
    screened, time_columns = cells.screened, _of_parts(cells.screened)
    for name in cells.columns:
        if (cells.is_date(name) or cells.is_number(name)) and not names_birth(name):
            values = screened.values(name)
            missing_share = np.isnan(values).mean()
            time_column = (
                _of_column(cells, name, values)
                if missing_share <= MAX_PLAIN_MISSING_SHARE
                else None
            )
            is_plain = (
                time_column
                and time_column.is_sure
                and (time_column.is_sorted or names_only_time(name))
            )
            if time_column and (missing_share <= MAX_MISSING_SHARE or is_plain):
                time_columns.append(time_column)
    return sorted(
        time_columns,
        key=lambda c: (
            not c.is_sure,
            KINDS.index(c.kind),
            not c.is_sorted,
            not names_time(c.columns[0]),
        ),
    )


def moves_with(values: Floats, times: Floats, least: float = SORTED) -> bool:
    """Whether a column only rises, or only falls, with the time."""
    rows = _some_rows(len(values))
    is_known = ~np.isnan(values[rows])
    if is_known.mean() < 1 - MAX_MISSING_SHARE:
        return False
    own, order = ranks_of(values[rows[is_known]]), ranks_of(times[rows[is_known]])
    own, order = own - own.mean(), order - order.mean()
    # Against the column's own spread, so that one of few values can reach 1.
    return bool(own.any() and abs(own @ order) >= least * (own @ own))


def _some_rows(n_rows: int) -> Indices:
    """At random, since every nth row of a panel could be of one year."""
    drawn = np.random.default_rng(0).choice(n_rows, min(n_rows, ORDER_ROWS), replace=False)
    return np.sort(drawn)


def is_sorted_column(values: Floats) -> bool:
    # Most columns are ruled out by a few of their first and last cells.
    count = min(len(values) // 4, 64)
    rises = np.sign(values[len(values) - count :] - values[:count])
    if not abs(np.nansum(rises)) > 0.6 * count:
        return False
    return moves_with(values, np.arange(len(values), dtype=np.float64))


def _of_column(cells: Cells, name: str, values: Floats) -> TimeColumn | None:
    known = values[~np.isnan(values)]
    distinct = np.unique(known)
    if len(distinct) < MIN_MOMENTS:
        return None
    is_sorted, is_attribute = is_sorted_column(known), names_attribute(name)
    is_named = names_time(name) and not is_attribute
    first, last = distinct[0], distinct[-1]
    if cells.is_date(name):
        is_brief = last - first < MAX_LOG_DAYS and not is_attribute
        return TimeColumn((name,), "date", is_sorted or is_named or is_brief, is_sorted)
    is_whole = are_whole(distinct)
    is_date = _are_epochs(first, last) or (is_whole and _are_packed_dates(distinct))
    if is_date and not names_identifier(name):
        return TimeColumn((name,), "date", is_sorted or is_named, is_sorted)
    if is_whole and first >= 1800 and last <= 2100 and len(distinct) < len(known) / 2:
        return TimeColumn((name,), "year", is_sorted and not is_attribute, is_sorted)
    is_serial = is_whole and len(distinct) == len(known) and not is_named
    if is_serial and (cells.columns[name].type == "id" or _are_counted(distinct, len(cells))):
        return TimeColumn((name,), "counter", False, is_sorted)
    if not is_sorted and first >= 0 and last <= _CYCLE_ENDS.get("".join(words_of(name)[-1:]), -1):
        return None
    is_steady = is_sorted and len(distinct) >= MIN_STEPS and not is_named
    if names_identifier(name) or not (is_named or (is_steady and not _is_measured(cells, name))):
        return None
    is_year = words_of(name)[-1:] in (["year"], ["yr"]) and is_whole and first >= LEAST_SHORT_YEAR
    kind: Kind = "year" if is_year else "step"
    return TimeColumn((name,), kind, is_named and (is_sorted or names_moment(name)), is_sorted)


def _is_measured(cells: Cells, name: str) -> bool:
    """Whether the file was sorted by a size, which rises unevenly or with other columns."""
    sample = cells.take(_some_rows(len(cells)))
    own = sample.values(name)
    rows = np.flatnonzero(~np.isnan(own))
    if not np.ptp(own[rows]) or abs(np.corrcoef(own[rows], rows)[0, 1]) < STEADY:
        return True
    others = (sample.values(n) for n in cells.columns if cells.is_number(n) and not names_time(n))
    ranks = (ranks_of(values) for values in others if not moves_with(values, own))
    order = ranks_of(own)
    return any(np.ptp(each) and abs(np.corrcoef(each, order)[0, 1]) > RELATED for each in ranks)


def _are_epochs(first: float, last: float) -> bool:
    """Seconds, milliseconds, microseconds or nanoseconds since 1970."""
    low, high = EPOCH_RANGE
    return any(low * unit <= first and last <= high * unit for unit in (1, 1e3, 1e6, 1e9))


def _are_packed_dates(numbers: Floats) -> bool:
    """Such as 20240131 or 202401."""
    if numbers[0] > 1e7:
        numbers, days = np.divmod(numbers, 100)
        if days.min() < 1 or days.max() > 31:
            return False
    years, months = np.divmod(numbers, 100)
    return bool(years[0] >= 1900 and years[-1] <= 2100 and 1 <= months.min() <= months.max() <= 12)


def _are_counted(distinct: Floats, n_rows: int) -> bool:
    span = 2 * (distinct[3 * len(distinct) // 4] - distinct[len(distinct) // 4])
    return bool(len(distinct) ** 2 / (2 * span) >= LEAST_MISSED_PAIRS or span < 2 * n_rows > 100)


def _part_values(cells: Cells, name: str) -> Floats:
    """A column's numbers. Of words, only the English names of months count."""
    if cells.is_number(name) or cells.is_date(name):
        return cells.values(name)
    starts = cells.frame[name].cast(pl.String).str.strip_chars().str.to_lowercase().str.head(3)
    return starts.replace_strict(_MONTHS, default=None, return_dtype=pl.Float64).to_numpy()


def _of_parts(cells: Cells) -> list[TimeColumn]:
    """A year and a month under like names, with the day and the hour if they are there."""
    found: dict[tuple[str, ...], dict[str, str]] = {}
    for name in (name for name in cells.columns if not cells.is_date(name)):
        words = words_of(name)
        words = words[:-2] if words[-3:] == ["day", "of", "month"] else words
        for part, spellings in _PARTS.items():
            if words and words[-1] in spellings and not names_birth(name):
                found.setdefault(tuple(words[:-1]), {})[part] = name
    time_columns = []
    for parts in found.values():
        names: list[str] = []
        for part, most in zip(_PARTS, (2100, 12, 31, 24), strict=True):
            values = _part_values(cells, parts[part]) if part in parts else np.full(1, np.nan)
            if np.isnan(values).mean() > MAX_MISSING_SHARE or np.nanmax(values) > most:
                break
            names.append(parts[part])
        if len(names) > 1:
            times = TimeColumn(tuple(names), "parts", False, False).times(cells)
            is_sorted = is_sorted_column(times)
            if len(np.unique(times)) >= MIN_MOMENTS:
                is_sure = is_sorted or not names_attribute(names[0])
                time_columns.append(TimeColumn(tuple(names), "parts", is_sure, is_sorted))
    return time_columns

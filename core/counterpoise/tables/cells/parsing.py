"""Turn a column of any dtype into its type's values. Uploads and predictions share these rules."""

import json
import math
from collections.abc import Sequence
from contextlib import suppress
from datetime import date, datetime
from typing import Literal, TypeAlias

import numpy as np
import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.cells import dates, durations, numerals, zones
from counterpoise.tables.cells.labels import MISSING_AMONG_VALUES, TRUTH_WORDS, TRUTHS, label_key
from counterpoise.tables.table import Column
from counterpoise.wording import quoted

ValueType: TypeAlias = Literal["number", "boolean", "datetime"]

_EXPECTED = {"number": "a number", "boolean": "true or false", "datetime": "a date"}
_MISSING_PATTERN = "|".join(map(pl.escape_regex, sorted(MISSING_AMONG_VALUES)))
# A pandas period counts these since 1970. Those of fiscal years and odd weeks stay counts.
_MONTHS = {"M": 1, "Q-DEC": 3, "Y-DEC": 12, "A-DEC": 12}
_SECONDS = {"h": 3600, "H": 3600, "min": 60, "T": 60, "s": 1, "S": 1}
_BRACKETS = {"left": ("[", ")"), "right": ("(", "]"), "both": ("[", "]"), "neither": ("(", ")")}


def plain(cells: pl.Series) -> pl.Series:
    """The same cells as Float64, Int64, Boolean, Date, Datetime or String, with NaN as null."""
    dtype = cells.dtype
    if type(dtype) in (pl.String, pl.Int64, pl.Boolean):
        return cells
    if dtype.is_float():
        floats = cells if type(dtype) is pl.Float64 else cells.cast(pl.Float64)
        return floats if is_finite(floats) else floats.fill_nan(None)
    if isinstance(dtype, pl.Date | pl.Datetime):
        _check_years(cells)
        return zones.with_known_zone(cells)
    if isinstance(dtype, pl.BaseExtension):
        return plain(_unwrapped(cells))
    if dtype.is_integer() or (isinstance(dtype, pl.Decimal) and dtype.scale == 0):
        narrow = cells.cast(pl.Int64, strict=False)
        return narrow if narrow.null_count() == cells.null_count() else cells.cast(pl.String)
    if dtype.is_decimal():
        return cells.cast(pl.String).cast(pl.Float64)
    if dtype in (pl.Duration, pl.Time):
        unit = dtype.time_unit if isinstance(dtype, pl.Duration) else "ns"
        seconds = cells.to_physical().to_numpy() / dates.EPOCH_UNITS[unit]
        return pl.Series(cells.name, seconds, nan_to_null=True)
    if dtype == pl.Object:
        return from_values(cells.name, cells.to_list())
    if dtype.is_nested() or dtype == pl.Binary:
        try:
            return pl.Series(cells.name, [as_text(cell) for cell in cells.to_list()], pl.String)
        except (ValueError, TypeError, OverflowError, pl.exceptions.PanicException):
            raise TableError(f"Column {cells.name!r} nests values that cannot be read.") from None
    return cells.cast(pl.String)


def _check_years(moments: pl.Series) -> None:
    """Polars holds dates that it cannot print, and panics on them."""
    unit, ticks = getattr(moments.dtype, "time_unit", None), moments.cast(pl.Int64)
    seconds = 1 / dates.EPOCH_UNITS[unit] if unit else 86_400
    for end in (ticks.min(), ticks.max()):
        if (
            isinstance(end, int)
            and not dates.FIRST_SECOND <= end * seconds <= dates.LAST_SECOND + 1
        ):
            raise TableError(f"Column {moments.name!r} has a date outside the years 1 to 9999.")


def is_finite(floats: pl.Series) -> bool:
    """False if there may be a NaN or an infinity. A sum costs far less than a mask."""
    return math.isfinite(floats.sum())


def starts_with(text: pl.Series, opening: str) -> bool:
    """Whether the first cell that is not null does."""
    first = text.first(ignore_nulls=True) if text.has_nulls() or text.is_empty() else text[0]
    return str(first).startswith(opening)


def as_text(value: object) -> str | None:
    """A Python value as a cell of a text file would hold it."""
    if value is None or isinstance(value, str):
        return value
    if isinstance(value, bytes):
        return value.decode(errors="backslashreplace")
    if isinstance(value, np.ndarray):
        value = value.tolist()
    if isinstance(value, bool | list | tuple | dict):
        return json.dumps(value, ensure_ascii=False, default=str)
    return value.isoformat() if isinstance(value, date) else str(value)


def from_values(name: str, values: Sequence[object]) -> pl.Series:
    """Python values as plain cells. Values of mixed types become text."""
    types = set(map(type, values)) - {type(None)}
    # Polars would take the first cell's zone for all.
    is_naive = types == {datetime} and not any(getattr(v, "tzinfo", None) for v in values)
    try:
        if is_naive or types in ({int}, {float}, {int, float}, {bool}, {date}):
            with suppress(OverflowError, TypeError, pl.exceptions.PolarsError):
                return plain(pl.Series(name, values, pl.Float64 if float in types else None))
        return pl.Series(name, values if types == {str} else list(map(as_text, values)), pl.String)
    except UnicodeEncodeError:
        raise TableError(f"Column {name!r} holds text that is not valid Unicode.") from None


def missing_as_null(text: pl.Series, missing: list[str]) -> pl.Series:
    """Stripped text in which every spelling of a missing number or date is null."""
    text = text.str.strip_chars()
    is_missing = spells_missing(text, missing)
    return text.set(is_missing, None) if is_missing.any() else text


def spells_missing(stripped: pl.Series, missing: list[str]) -> pl.Series:
    pattern = "|".join([_MISSING_PATTERN, *(pl.escape_regex(word.strip()) for word in missing)])
    return stripped.str.contains(f"^(?i:{pattern})$")


def parse(cells: pl.Series, value_type: ValueType, column: Column) -> tuple[pl.Series, list[int]]:
    """The values of plain cells, and the positions of the cells that hold something else.

    Moments that have no zone are in UTC.
    """
    if value_type == "number" and (cells.dtype.is_numeric() or cells.dtype == pl.Boolean):
        return without_codes(cells.cast(pl.Float64), column.missing), []
    if value_type == "boolean" and cells.dtype == pl.Boolean:
        return cells, []
    if value_type == "datetime" and cells.dtype in (pl.Date, pl.Datetime):
        return without_codes(zones.aware(cells, column.zone), column.missing), []
    text = cells.cast(pl.String)
    if value_type == "number" and not numerals.points_group_thousands(column):
        numbers = text.cast(pl.Float64, strict=False)
        if numbers.null_count() == text.null_count():
            return without_codes(plain(numbers), column.missing), []

    text = missing_as_null(text, column.missing)
    if value_type == "number":
        values = _numbers(text, column)
    elif value_type == "datetime":
        values = dates.parse_dates(text, column)
        values = values.dt.replace_time_zone("UTC") if column.zone else values
    else:
        truths = {cell: TRUTHS.get(label_key(cell) or "") for cell in text.drop_nulls().unique()}
        values = text.replace_strict(truths, default=None, return_dtype=pl.Boolean)
    bad = []
    if values.null_count() > text.null_count():
        bad = (values.is_null() & text.is_not_null()).arg_true().to_list()
    return without_codes(plain(values), column.missing), bad


def _numbers(text: pl.Series, column: Column) -> pl.Series:
    values = numerals.parse_numbers(text, column)
    if column.clock and values.null_count() > text.null_count():
        values = values.fill_null(durations.seconds(text, column.clock))
    if not column.mostly and values.null_count() > text.null_count():
        truths = text.str.to_lowercase().replace_strict(TRUTH_WORDS, default=None)
        values = values.fill_null(truths.cast(pl.Float64))
    return values


def respelt(cells: pl.Series, value_type: ValueType, column: Column) -> pl.Series:
    """Text with each value that `column` can read written plainly, and the rest as it was."""
    values, bad = parse(cells, value_type, column)
    text = values.cast(pl.String).rename(cells.name)
    if value_type == "datetime" and column.zone:
        text = zones.local_text(values, zones.local_offsets(cells, values, column.zone))
    if value_type == "number":
        # With an exponent, 1.234 cannot be taken for thousands again.
        text = text.str.replace(r"\.[0-9]{3}$", "${0}e0")
    return text.scatter(bad, cells.gather(bad)) if bad else text


def without_codes(values: pl.Series, missing: list[str]) -> pl.Series:
    """Null the numbers and days that stand for a missing value, such as -999 and 9999-12-31."""
    if missing and values.dtype.is_numeric() and (codes := number_codes(missing)):
        return values.set(values.cast(pl.Float64).is_in(codes).fill_null(False), None)
    if missing and values.dtype in (pl.Date, pl.Datetime) and (days := day_codes(missing)):
        return values.set(values.dt.epoch("d").is_in(days).fill_null(False), None)
    return values


def number_codes(missing: list[str]) -> list[float]:
    codes = []
    for word in missing:
        with suppress(ValueError):
            codes.append(float(word))
    return codes


def day_codes(missing: list[str]) -> list[int]:
    """As days since 1970."""
    codes = []
    for word in missing:
        with suppress(ValueError):
            codes += [(date.fromisoformat(word) - date(1970, 1, 1)).days] * ("-" in word)
    return codes


def parse_strictly(
    cells: pl.Series, value_type: ValueType, column: Column, first_row: int
) -> pl.Series:
    """`parse`, but the first cell that holds something else is a `TableError`."""
    values, bad = parse(cells, value_type, column)
    if bad:
        raise TableError(complaints(cells, bad[:1], value_type, first_row)[bad[0]])
    return values


def complaints(
    cells: pl.Series, bad: list[int], value_type: ValueType, first_row: int = 1
) -> dict[int, str]:
    """Why each of the `bad` cells was refused, by position."""
    text = cells.gather(bad).cast(pl.String)
    ambiguous, advice = [False] * len(bad), ""
    if value_type == "number":
        ambiguous = numerals.readings(text.str.strip_chars())["point"].is_not_null().to_list()
        advice = "has an unclear decimal mark. Write it plainly, or set `decimal`"
    elif value_type == "datetime":
        day, month, *_ = dates.readings(text.str.strip_chars())
        ambiguous = day.fill_null(month).is_not_null().to_list()
        advice = "leaves the order of day and month in doubt. Write YYYY-MM-DD, or set `day_first`"
    return {
        position: f"Row {position + first_row}, column {cells.name!r}: {quoted(cell)} "
        + (f"{advice}." if is_ambiguous else f"is not {_EXPECTED[value_type]}.")
        for position, cell, is_ambiguous in zip(bad, text, ambiguous, strict=True)
    }


def _unwrapped(cells: pl.Series) -> pl.Series:
    """An Arrow extension type in an ordinary dtype. An unknown one gives its stored values."""
    dtype, stored = cells.dtype, cells.ext.storage()
    assert isinstance(dtype, pl.BaseExtension)
    with suppress(ValueError, TypeError, LookupError, pl.exceptions.PolarsError):
        match dtype.ext_name():
            case "arrow.bool8":
                return stored != 0
            case "pandas.period":
                return _first_moments(stored, json.loads(dtype.ext_metadata() or "")["freq"])
            case "pandas.interval":
                opening, closing = _BRACKETS[json.loads(dtype.ext_metadata() or "")["closed"]]
                left, right = stored.struct.unnest().cast(pl.String)
                return (opening + left + ", " + right + closing).rename(cells.name)
    return stored


def _first_moments(counts: pl.Series, frequency: str) -> pl.Series:
    if frequency in _MONTHS:
        months = pl.lit(counts) * _MONTHS[frequency]
        return pl.select(pl.date(1970 + months // 12, months % 12 + 1, 1).alias(counts.name))[:, 0]
    if frequency in ("D", "W-SUN"):
        # Week 1 begins on Monday, 29 December 1969.
        return (counts if frequency == "D" else counts * 7 - 10).cast(pl.Date)
    return (counts * _SECONDS[frequency] * 1_000_000).cast(pl.Datetime("us"))

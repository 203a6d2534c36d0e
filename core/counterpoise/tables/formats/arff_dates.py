"""Dates in the format that an ARFF attribute declares, which is Java's SimpleDateFormat."""

import re
from datetime import date

import polars as pl

from counterpoise.errors import TableError
from counterpoise.wording import quoted

_DATE_PARTS = re.compile(r"'([^']*)'|([A-Za-z])\2*|%")
_BY_LETTERS = {"yy": "%y", "MMM": "%b", "MMMM": "%B", "EEEE": "%A"}
_BY_LETTER = {
    "y": "%Y",
    "M": "%m",
    "d": "%d",
    "D": "%j",
    "E": "%a",
    "H": "%H",
    "h": "%I",
    "a": "%p",
    "m": "%M",
    "s": "%S",
    "S": "%3f",
    "%": "%%",
}
# What Java assumes of a part that a format leaves out, and Polars does not.
_DEFAULTS = (("%[mbBj]", "%m", "01"), ("%[dj]", "%d", "01"))


def in_declared_format(text: pl.Series, declared: str, first_row: int) -> pl.Series:
    """The dates, or the same text where it is to be read like any other column's."""
    format = _strptime_format(declared)
    if not format or not re.search("%[Yy]", format):
        return text
    has_time, padded = bool(re.search("%[HI]", format)), text
    for given, directive, default in (*_DEFAULTS, *[("%M", "%M", "00")] * has_time):
        if not re.search(given, format):
            format, padded = f"{format}|{directive}", padded + f"|{default}"
    try:
        moments = padded.str.to_datetime(format, time_unit="us", strict=False)
    except pl.exceptions.PolarsError:
        return text
    if "%y" in format:
        # Java puts a two-digit year within 80 years before today and 20 after.
        is_late = moments.dt.year() >= date.today().year + 20
        moments = moments.dt.offset_by("-100y").zip_with(is_late, moments)
    if (is_bad := moments.is_null() & text.is_not_null()).any():
        at = is_bad.arg_true()[0]
        raise TableError(
            f"Row {first_row + at}, column {text.name!r}: {quoted(text[at])} is not a date in the "
            f"declared format {quoted(declared)}."
        )
    return moments if has_time else moments.dt.date()


def _strptime_format(declared: str) -> str | None:
    """None for a format with a zone or a rarer letter."""

    def directive(part: re.Match[str]) -> str:
        if part[1] is not None:
            return part[1].replace("%", "%%") or "'"
        return _BY_LETTERS.get(part[0]) or _BY_LETTER[part[0][0]]

    try:
        return _DATE_PARTS.sub(directive, declared)
    except KeyError:
        return None

"""Arrow's extension types, such as the periods and intervals that pandas saves."""

import json
from contextlib import suppress

import polars as pl

# A period is a count since 1970 of these. Those of fiscal years and odd weeks stay counts.
_MONTHS = {"M": 1, "Q-DEC": 3, "Y-DEC": 12, "A-DEC": 12}
_SECONDS = {"h": 3600, "H": 3600, "min": 60, "T": 60, "s": 1, "S": 1}
_BRACKETS = {"left": ("[", ")"), "right": ("(", "]"), "both": ("[", "]"), "neither": ("(", ")")}


def unwrapped(cells: pl.Series) -> pl.Series:
    """The cells in an ordinary dtype. Those of an unknown extension are its stored values."""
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

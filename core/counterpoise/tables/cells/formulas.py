"""Text that a spreadsheet would run. In CSV, an apostrophe before it makes it show instead.

A cell that has such an apostrophe gets another, so that reading undoes exactly what writing did.
"""

import re

import polars as pl

_OPENING = r"(?:\s*[=+\-@\uff1d\uff0b\uff0d\uff20]|[\t\r])"
_FORMULA = f"^'*{_OPENING}"
_GUARDS = re.compile(f"^'+(?={_OPENING})")
_HARMLESS = r"^'*\s*[+-](?:(?:[0-9][0-9.,]*|\.[0-9]+)(?:[eE][+-]?[0-9]+)?%?)?\s*$"
# Labels such as '-1', which Weka's exports quote, and which no spreadsheet runs.
_QUOTED = r"(?s)^'.*'$"


def guarded(frame: pl.DataFrame) -> pl.DataFrame:
    texts = (c.cast(pl.String) for c in frame if c.dtype in (pl.String, pl.Categorical, pl.Enum))
    return frame.with_columns(
        ("'" + text).zip_with(_is_formula(text), text).rename(text.name)
        for text in texts
        if text.str.contains(_FORMULA).any()
    )


def unguarded(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(
        text.str.strip_prefix("'").zip_with(_is_formula(text), text)
        for text in frame
        if text.dtype == pl.String and text.str.starts_with("'").any()
    )


def without_guards(text: str) -> str:
    """For matching a label or name that came through CSV with one that did not."""
    return _GUARDS.sub("", text)


def _is_formula(text: pl.Series) -> pl.Series:
    is_left_alone = text.str.contains(f"{_HARMLESS}|{_QUOTED}")
    return (text.str.contains(_FORMULA) & ~is_left_alone).fill_null(False)

"""Cells as they were written, beside their values: 1001.10 beside 1001.1.

A frame may hold them in a companion column. Columns that are only carried through come back in
these spellings, and a column that is retyped is read from them again.
"""

import polars as pl

# No name that comes from a file holds a tab.
_PREFIX = "written\t"


def spelling_name(name: str) -> str:
    """The name of a column's companion."""
    return _PREFIX + name


def as_written(frame: pl.DataFrame, name: str) -> pl.Series:
    """The column as it was written, if the frame holds that; otherwise its values."""
    companion = frame.get_column(spelling_name(name), default=None)
    if companion is None:
        return frame[name]
    if companion.dtype == pl.String and companion.has_nulls():
        companion = companion.fill_null(frame[name].cast(pl.String))
    return companion.alias(name)


def differences(written: pl.Series, values: pl.Series) -> pl.Series:
    """The text of the cells that their values do not print as, and null for the others."""
    text = written.cast(pl.String)
    return text.set(text.eq_missing(values.cast(pl.String)), None)

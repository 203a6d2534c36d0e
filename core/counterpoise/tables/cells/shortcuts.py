"""Series operations that spare a few cells the trip through Polars' threads.

That trip costs 0.1 ms a call, and more on a busy machine, which is most of a small file's time.
Only printable ASCII is spared it: elsewhere, Python and Polars disagree on case, spaces and ends.
"""

import re

import polars as pl

_FEW_CELLS = 100
# Python's patterns backtrack, so long cells could take quadratic time.
_SHORT_CELL = 50


def matches(text: pl.Series, pattern: str) -> pl.Series:
    if (cells := _if_small(text)) is None:
        return text.str.contains(pattern)
    search = re.compile(pattern).search
    return pl.Series(
        text.name, [cell if cell is None else bool(search(cell)) for cell in cells], pl.Boolean
    )


def count_matches(text: pl.Series, pattern: str) -> int:
    if (cells := _if_small(text)) is None:
        return int(text.str.count_matches(pattern).sum())
    return sum(len(re.findall(pattern, cell)) for cell in cells if cell)


def few_values(text: pl.Series) -> pl.Series | None:
    """The distinct cells that are not null, if they are few."""
    if text.head(2 * _FEW_CELLS).n_unique() > _FEW_CELLS:
        return None
    values = text.rename("cell").value_counts().to_series()
    if len(values) > _FEW_CELLS:
        return None
    return values.drop_nulls() if values.has_nulls() else values


def _if_small(text: pl.Series) -> list[str | None] | None:
    if len(text) > _FEW_CELLS:
        return None
    cells = text.to_list()
    is_plain = (len(c) <= _SHORT_CELL and c.isascii() and c.isprintable() for c in cells if c)
    return cells if all(is_plain) else None

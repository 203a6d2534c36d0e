"""Cut a column into segments: its categories, bands of a number, or periods of a date."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np
import polars as pl

from counterpoise.notices import Notice
from counterpoise.tables import Table
from counterpoise.tables.cells.labels import as_label, group_spellings
from counterpoise.tables.cells.parsing import parse, plain
from counterpoise.tables.cells.zones import on_local_clock
from counterpoise.types import Indices, Label
from counterpoise.wording import figure

MAX_CATEGORIES = 100
# A number with no more values than this is a code or a grade, each of which is a segment.
MAX_DISTINCT_NUMBERS = 20
N_BANDS = 5
MAX_PERIODS = 24
# The finest spelling that gives few enough periods is used. Each sorts as its dates do.
PERIOD_FORMATS = ("%Y-%m-%d %H:00", "%Y-%m-%d", "%G-W%V", "%Y-%m", "%Y-Q%q", "%Y")
OTHERS = "(all others)"


class Segmentation(NamedTuple):
    """The rows of each of `values`. None stands for a missing value."""

    column: str
    values: list[Label | None]
    rows: list[Indices]
    warnings: list[str]


def cut(table: Table, name: str) -> Segmentation:
    column, cells = table.column(name), table.frame[name]
    warnings: list[str] = []
    if column.holds == "datetime":
        moments = parse(cells := plain(cells), "datetime", column)[0]
        values, codes = _periods(on_local_clock(cells, moments, column.zone))
    elif column.holds in ("number", "integer") and cells.n_unique() > MAX_DISTINCT_NUMBERS:
        values, codes = _bands(parse(cells, "number", column)[0])
    else:
        values, codes = _categories(cells, warnings)
    named: list[Label | None] = [*values, None]
    filled = codes.fill_null(len(values)).to_numpy().astype(np.int16)
    ends = np.cumsum(np.bincount(filled, minlength=len(named)))[:-1]
    parts = zip(named, np.split(np.argsort(filled, kind="stable"), ends), strict=True)
    kept = [(value, rows) for value, rows in parts if len(rows)]
    return Segmentation(name, [value for value, _ in kept], [rows for _, rows in kept], warnings)


def _categories(cells: pl.Series, warnings: list[str]) -> tuple[list[Label], pl.Series]:
    groups = sorted(group_spellings(cells).values(), key=lambda group: -sum(n for _, n in group))
    largest, rest = sorted(groups[:MAX_CATEGORIES]), groups[MAX_CATEGORIES:]
    values = [as_label(group[0][0]) for group in largest]
    codes = {cell: code for code, group in enumerate(largest) for cell, _ in group}
    if rest:
        codes |= {cell: len(values) for group in rest for cell, _ in group}
        values.append(OTHERS)
        message = (
            f"Column {cells.name!r} has {len(groups):,} values. The {MAX_CATEGORIES} commonest "
            f"are segments, and the rest are one, {OTHERS!r}."
        )
        warnings.append(Notice("segments_pooled", message, column=cells.name))
    return values, cells.replace_strict(codes, default=None, return_dtype=pl.Int16)


def _bands(numbers: pl.Series) -> tuple[list[Label], pl.Series]:
    """About equally many rows each, between edges that are as round as keeps them apart."""
    finite = numbers.filter(numbers.is_finite()).to_numpy()
    edges = np.unique(np.quantile(finite, np.arange(1, N_BANDS) / N_BANDS, method="lower"))
    if edges[0] == finite.min():
        # A number that is mostly 0 gets a band for the zeros, and bands for the rest.
        rest = finite[finite > edges[0]]
        edges = np.unique(np.quantile(rest, np.arange(N_BANDS - 1) / (N_BANDS - 1), method="lower"))
    below = np.array([np.mean(finite < edge) for edge in edges])
    for digits in range(2, 16):
        texts = [figure(edge, digits) for edge in edges]
        rounded = np.array([float(text.replace(",", "")) for text in texts])
        moved = np.abs([np.mean(finite < edge) for edge in rounded] - below)
        if len(set(texts)) == len(texts) and moved.max() < 0.03:
            break
    between = [f"{low} to under {high}" for low, high in pairwise(texts)]
    codes = pl.Series(np.searchsorted(rounded, numbers.to_numpy(), "right"))
    names: list[Label] = [f"under {texts[0]}", *between, f"{texts[-1]} and over"]
    return names, codes.set(numbers.is_null(), None)


def _periods(moments: pl.Series) -> tuple[list[Label], pl.Series]:
    hours = moments.dt.truncate("1h")
    distinct = hours.drop_nulls().unique().sort()
    is_daily = (distinct.dt.hour() == 0).all()
    for spelling in PERIOD_FORMATS[int(is_daily) :]:
        names = distinct.dt.to_string(spelling)
        if names.n_unique() <= MAX_PERIODS:
            break
    codes = hours.replace_strict(distinct, names.rle_id(), default=None, return_dtype=pl.Int16)
    return names.unique(maintain_order=True).to_list(), codes

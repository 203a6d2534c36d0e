"""Which features each column of a training table gets."""

from collections.abc import Collection

import numpy as np
import polars as pl

from counterpoise.notices import Notice
from counterpoise.tables.cells.labels import as_label, group_spellings
from counterpoise.tables.cells.parsing import parse
from counterpoise.tables.features.fields import (
    BooleanField,
    CategoryField,
    DateField,
    DatePart,
    NumberField,
    PlainField,
    TextField,
)
from counterpoise.tables.features.words import vocabulary
from counterpoise.tables.table import Column, Table
from counterpoise.wording import listed

# As many as a model file holds with ease. Rarer ones have a row or two to learn from.
_MOST_CATEGORIES = 1_000_000
_MANY_CATEGORIES = 100
_CYCLES: list[DatePart] = ["month", "day", "weekday", "hour"]


def choose_fields(
    table: Table, exclude: Collection[str]
) -> tuple[list[PlainField | TextField], list[str]]:
    """A field for each usable column, and warnings about the rest."""
    fields: list[PlainField | TextField] = []
    warnings: list[str] = []
    identifiers, empty = [], []
    n_texts = sum(c.holds == "text" and c.name not in exclude for c in table.columns)
    for column in table.columns:
        if column.name in exclude:
            continue
        cells = table.frame[column.name]
        cells = cells.drop_nulls() if cells.has_nulls() else cells
        if column.type == "id":
            identifiers.append(column.name)
        elif cells.is_empty():
            empty.append(column.name)
        elif field := _field_for(column, cells, warnings, n_texts):
            fields.append(field)
    if identifiers:
        warnings.append(identifiers_note(identifiers))
    if empty:
        warnings.append(
            Notice(
                "empty_columns",
                f"Left out because they are empty: {listed(empty, 20)}.",
                columns=empty,
            )
        )
    return fields, warnings


def identifiers_note(names: list[str]) -> Notice:
    return Notice(
        "identifiers_left_out",
        f"Identifiers say nothing about new rows, so these are left out: {listed(names, 20)}. "
        "Set a column's type to use it.",
        columns=names,
    )


def _field_for(
    column: Column, cells: pl.Series, warnings: list[str], n_texts: int
) -> PlainField | TextField | None:
    if column.mostly:
        _, bad = parse(cells, column.mostly, column)
        if strays := cells.gather(bad).unique().sort().to_list():
            warnings.append(
                Notice(
                    "strays_as_missing",
                    f"In column {column.name!r}, {listed(strays)} counted as missing.",
                    column=column.name,
                )
            )
    match column.holds:
        case "number" | "integer":
            return NumberField(column=column)
        case "boolean":
            return BooleanField(column=column)
        case "datetime":
            cycles, _, _ = DateField(column=column, parts=_CYCLES).from_series(cells)
            varied = [
                p for p, x in zip(_CYCLES, cycles, strict=True) if np.nanmax(x) > np.nanmin(x)
            ]
            return DateField(column=column, parts=["time", *varied])
        case "text":
            if terms := vocabulary(cells.cast(pl.String), max(n_texts, 1)):
                return TextField(column=column, terms=terms)
            warnings.append(
                Notice(
                    "no_repeated_words",
                    f"Left out because no word occurs twice: {column.name!r}.",
                    column=column.name,
                )
            )
            return None
        case _:
            return _category_field(column, cells, warnings)


def _category_field(column: Column, cells: pl.Series, warnings: list[str]) -> CategoryField:
    if cells.dtype.is_float():
        cells = cells.filter(cells.is_finite())
    groups = list(group_spellings(cells).values())
    if len(groups) == 1:
        # Case is all that tells these cells apart, as in the genotypes AA, Aa and aa.
        return CategoryField(column=column, labels=sorted({as_label(v) for v, _ in groups[0]}))
    if merged := next((group for group in groups if len(group) > 1), None):
        warnings.append(
            Notice(
                "category_spellings_merged",
                f"In column {column.name!r}, cells that differ only in spelling count as one "
                f"category, such as {listed([str(value) for value, _ in merged])}.",
                column=column.name,
            )
        )
    if len(groups) > _MOST_CATEGORIES:
        warnings.append(
            Notice(
                "categories_limited",
                f"Column {column.name!r} has {len(groups):,} categories. The {_MOST_CATEGORIES:,} "
                "most frequent are kept, and the rest count as unknown.",
                column=column.name,
            )
        )
    labels = sorted(as_label(group[0][0]) for group in groups[:_MOST_CATEGORIES])
    # New values of such a column are common, and unlike the rows that lack one.
    marks_unseen = _MANY_CATEGORIES < len(groups) <= _MOST_CATEGORIES and column.n_missing > 0
    return CategoryField(column=column, labels=labels, marks_unseen=marks_unseen)

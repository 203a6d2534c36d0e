"""The mistakes of real uploads that make a model look better or worse than it is."""

from collections.abc import Sequence

import numpy as np
import polars as pl

from counterpoise.notices import Notice
from counterpoise.profile.leakage.target_leaks import (
    MIN_ROWS,
    class_target_leaks,
    number_target_leaks,
)
from counterpoise.tables import Column, Table
from counterpoise.tables.cells.parsing import parse
from counterpoise.tables.features.field_choice import identifiers_note
from counterpoise.types import Indices, Label
from counterpoise.validation import EncodedTarget, Structure
from counterpoise.validation.duplicates import Duplicates
from counterpoise.wording import counted, listed, percent, quoted, some_rows

MANY_VALUES = 50
TRUSTED_ROWS = 50
MIN_COPIED_SHARE = 0.2
MIN_COARSE_SHARE = 0.25


def screen(
    table: Table, structure: Structure, labels: EncodedTarget, classes: Sequence[Label]
) -> list[str]:
    """Warnings of target leaks, identifiers, duplicate rows and too few rare rows."""
    left_out, target = {*structure.not_features, *table.provenance}, structure.spec.target
    columns = [column for column in table.columns if column.name not in left_out]
    used = [column for column in columns if column.type != "id"]
    lookalikes = [c.name for c in used if _looks_like_identifier(c, table.frame[c.name])]
    identifiers = _identifiers([c.name for c in columns if c.type == "id"], lookalikes)
    # A date whose cycles alone are features cannot give the target away by its order.
    timeless = [
        name for name, parts in structure.overrides.date_parts.items() if "time" not in parts
    ]
    features = pl.DataFrame(
        [_values(c, table.frame[c.name]) for c in used if c.name not in timeless]
    )
    if not labels.has_classes:
        return number_target_leaks(_rows_of(features, labels.rows), target, labels.y) + identifiers
    assert structure.duplicates is not None
    # Copies of a row agree with each other in every column, which tells nothing of the column.
    distinct = structure.duplicates.originals
    return [
        *class_target_leaks(_rows_of(features, labels.rows[distinct]), target, labels.y[distinct]),
        *identifiers,
        *_duplicates(table, structure.duplicates, labels, classes),
        *_few_rows(labels, classes),
    ]


def _values(column: Column, cells: pl.Series) -> pl.Series:
    return parse(cells, column.mostly, column)[0].alias(column.name) if column.mostly else cells


def _rows_of(frame: pl.DataFrame, rows: Indices) -> pl.DataFrame:
    return frame if len(rows) == len(frame) or not frame.width else frame[rows]


def _looks_like_identifier(column: Column, cells: pl.Series) -> bool:
    if (
        not (column.holds == "category" or cells.dtype.is_integer())
        or cells.n_unique() <= MANY_VALUES
    ):
        return False
    known = cells.drop_nulls()
    if column.holds == "category":
        return known.n_unique() > max(MANY_VALUES, len(known) / 2)
    # A counter takes every number of a run once.
    values = known.to_numpy()
    return int(values.max()) - int(values.min()) + 1 == len(values) == known.n_unique()


def _identifiers(left_out: list[str], lookalikes: list[str]) -> list[str]:
    found: list[str] = [identifiers_note(left_out)] if left_out else []
    for name in lookalikes:
        sentence = (
            f"Column {name!r} looks like an identifier, as most rows have a value of their own. A "
            "model cannot use it on new rows: leave it out with `ignore`, or pass it as `group`."
        )
        found.append(Notice("identifier_suspected", sentence, column=name))
    return found


def _duplicates(
    table: Table, copies: Duplicates, labels: EncodedTarget, classes: Sequence[Label]
) -> list[str]:
    rows = np.flatnonzero(np.bincount(copies.firsts)[copies.firsts] > 1)
    if not len(rows):
        return []
    assert labels.positive is not None
    twins = pl.DataFrame(
        {
            "row": table.row_numbers(labels.rows[rows]),
            "key": copies.firsts[rows],
            "y": labels.y[rows],
            "is_copy": copies.is_duplicated[rows],
        }
    )
    conflicts = twins.filter(pl.col("y").n_unique().over("key") > 1)
    is_positive, n_positive = pl.col("y") == labels.positive, np.sum(labels.y == labels.positive)
    label, found = quoted(classes[labels.positive]), list[str]()
    # Where most equal rows are so by chance, the few of rare values are no mistakes either.
    if twins["is_copy"].sum() < twins.height / 2:
        if (share := float(conflicts.filter(is_positive).height / n_positive)) >= MIN_COARSE_SHARE:
            sentence = (
                f"The columns are too coarse to tell the classes apart: {percent(share)} of the "
                f"{label} rows equal a row of another class in every column. Only more columns "
                "help."
            )
            found.append(Notice("columns_too_coarse", sentence, share=share))
        return found
    if conflicts.height:
        first = conflicts.filter(pl.col("key") == pl.col("key").first()).unique("y", keep="first")
        commonest = conflicts.group_by("key", "y").len().group_by("key").max()["len"]
        sentence = (
            f"{conflicts.height:,} rows are duplicates with conflicting labels: they are equal in "
            f"every feature, as are {some_rows(first['row'].sort())}. Any model gets at least "
            f"{conflicts.height - commonest.sum():,} of them wrong. Correct the labels, or add the "
            "column that tells them apart."
        )
        found.append(Notice("conflicting_duplicates", sentence, n_rows=conflicts.height))
    share = float(twins.filter(is_positive)["key"].is_duplicated().sum() / n_positive)
    if share >= MIN_COPIED_SHARE:
        sentence = (
            f"{percent(share)} of the {label} rows have an exact duplicate. If these are copies "
            "rather than separate cases, remove them: they make the class look commoner than it is."
        )
        found.append(Notice("rare_rows_copied", sentence, share=share))
    return found


def _few_rows(labels: EncodedTarget, classes: Sequence[Label]) -> list[str]:
    assert labels.positive is not None
    counts, found = np.bincount(labels.y), list[str]()
    n_positive = int(counts[labels.positive])
    if n_positive < TRUSTED_ROWS:
        # Half the width of Wilson's 95% interval for a share of one half.
        margin = 98 / np.sqrt(n_positive + 1.96**2)
        sentence = (
            f"Class {quoted(classes[labels.positive])} has only "
            f"{counted(n_positive, 'row')}, too few to trust a metric: its recall could be off by "
            f"{margin:.0f} points either way. More such rows would help more than any method."
        )
        found.append(Notice("few_positive_rows", sentence, n_rows=n_positive))
    tiny = [
        str(label)
        for code, label in enumerate(classes)
        if counts[code] < MIN_ROWS and code != labels.positive
    ]
    if tiny:
        sentence = (
            f"Other classes have fewer than {MIN_ROWS} rows, too few to learn or to score: "
            f"{listed(tiny)}. Add rows, or merge them with similar classes."
        )
        found.append(Notice("tiny_classes", sentence, classes=tiny))
    return found

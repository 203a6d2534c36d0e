"""The mistakes of real uploads that make a model look better or worse than it is."""

from collections.abc import Collection

import numpy as np
import polars as pl

from counterpoise.profile.leakage.target_leaks import (
    MIN_ROWS,
    class_target_leaks,
    number_target_leaks,
)
from counterpoise.tables import ClassTarget, Column, Table, class_target, infer_task, number_target
from counterpoise.tables.cells.parsing import parse
from counterpoise.tables.features.field_choice import identifiers_note
from counterpoise.tables.table import listed, quoted
from counterpoise.types import Indices, Label, Task
from counterpoise.wording import counted, percent, some_rows

MANY_VALUES = 50
TRUSTED_ROWS = 50
MIN_COPIED_SHARE = 0.2
MIN_COARSE_SHARE = 0.25
MAX_COPIES = 5
CHANCE_SHARE = 0.002


def check_leakage(
    table: Table,
    target: str,
    ignore: Collection[str] = (),
    positive: Label | None = None,
    task: Task | None = None,
) -> list[str]:
    """Warnings of target leaks, identifiers, duplicate rows and too few rare rows.

    `ignore` names every column that is not learnt from, such as groups and weights.
    """
    left_out = (target, *ignore, *table.provenance)
    columns = [column for column in table.columns if column.name not in left_out]
    used = [column for column in columns if column.type != "id"]
    lookalikes = [c.name for c in used if _looks_like_identifier(c, table.frame[c.name])]
    identifiers = _identifiers([c.name for c in columns if c.type == "id"], lookalikes)
    features = pl.DataFrame([_values(column, table.frame[column.name]) for column in used])
    if (task or infer_task(table, target)[0]) == "regression":
        numbers = number_target(table, target)
        return (
            number_target_leaks(_rows_of(features, numbers.rows), target, numbers.y) + identifiers
        )
    classes = class_target(table, target, positive)
    features = _rows_of(features, classes.rows)
    # An identifier would hide that two rows are equal, unless there is nothing else to compare.
    content = pl.DataFrame([cells for cells in features if cells.name not in lookalikes])
    content = content if content.width else features
    if not content.width:
        return identifiers + _few_rows(classes)
    keyed = pl.DataFrame({"key": content.hash_rows(), "y": classes.y})
    is_coarse = _rows_repeat_by_chance(content, keyed["key"])
    # Copies of a row agree with each other in every column, which tells nothing of the column.
    distinct = np.flatnonzero(keyed.hash_rows().is_first_distinct() | is_coarse)
    return [
        *class_target_leaks(_rows_of(features, distinct), target, classes.y[distinct]),
        *identifiers,
        *_duplicates(keyed, classes, is_coarse),
        *_few_rows(classes),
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
    found = [
        f"Column {name!r} looks like an identifier, as most rows have a value of their own. A "
        "model cannot use it on new rows: leave it out with `ignore`, or pass it as `group`."
        for name in lookalikes
    ]
    return [identifiers_note(left_out), *found] if left_out else found


def _duplicates(keyed: pl.DataFrame, classes: ClassTarget, is_coarse: bool) -> list[str]:
    """`keyed` holds a hash of each row's features, and its class."""
    twins = keyed.with_row_index().filter(pl.col("key").is_duplicated())
    if twins.is_empty():
        return []
    is_conflict = pl.col("y").n_unique().over("key") > 1
    conflicts = twins.filter(is_conflict)
    is_positive, n_positive = pl.col("y") == classes.positive, classes.counts[classes.positive]
    label = quoted(classes.classes[classes.positive])
    in_conflict = conflicts.filter(is_positive).height / n_positive
    if is_coarse:
        if in_conflict < MIN_COARSE_SHARE:
            return []
        return [
            f"The columns are too coarse to tell the classes apart: {percent(in_conflict)} of the "
            f"{label} rows equal a row of another class in every column. Only more columns help."
        ]
    found = []
    if conflicts.height:
        first = conflicts.filter(pl.col("key") == pl.col("key").first()).unique("y", keep="first")
        commonest = conflicts.group_by("key", "y").len().group_by("key").max()["len"]
        n_wrong = conflicts.height - commonest.sum()
        example = some_rows(np.sort(classes.rows[first["index"].to_numpy()]) + 1)
        found.append(
            f"{conflicts.height:,} rows are duplicates with conflicting labels: they are equal in "
            f"every feature, as are {example}. Any model gets at least {n_wrong:,} "
            "of them wrong. Correct the labels, or add the column that tells them apart."
        )
    copied = twins.filter(is_positive)["key"].is_duplicated().sum() / n_positive
    if copied >= MIN_COPIED_SHARE:
        found.append(
            f"{percent(copied)} of the {label} rows have an exact duplicate. If these are copies "
            "rather than separate cases, remove them: a model tested on a copy of a row that it "
            "learnt from scores too well."
        )
    return found


def _rows_repeat_by_chance(features: pl.DataFrame, keys: pl.Series) -> bool:
    """Whether the columns hold so few values that unrelated rows would be equal."""
    if (is_first := keys.is_first_distinct()).all():
        return False
    distinct, rng = features.filter(is_first), np.random.default_rng(0)
    if len(distinct) < len(features) / MAX_COPIES:
        return True
    shuffled = pl.DataFrame([cells.gather(rng.permutation(len(cells))) for cells in distinct])
    return bool(shuffled.hash_rows().is_duplicated().sum() > CHANCE_SHARE * len(distinct))


def _few_rows(classes: ClassTarget) -> list[str]:
    found = []
    n_positive = classes.counts[classes.positive]
    if n_positive < TRUSTED_ROWS:
        # Half the width of Wilson's 95% interval for a share of one half.
        margin = 98 / np.sqrt(n_positive + 1.96**2)
        found.append(
            f"Class {quoted(classes.classes[classes.positive])} has only "
            f"{counted(n_positive, 'row')}, too few to trust a metric: its recall could be off by "
            f"{margin:.0f} points either way. More such rows would help more than any method."
        )
    tiny = [
        str(label)
        for code, label in enumerate(classes.classes)
        if classes.counts[code] < MIN_ROWS and code != classes.positive
    ]
    if tiny:
        found.append(
            f"Other classes have fewer than {MIN_ROWS} rows, too few to learn or to score: "
            f"{listed(tiny)}. Add rows, or merge them with similar classes."
        )
    return found

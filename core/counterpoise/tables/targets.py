"""The column to predict: which task it sets, and its values as arrays."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise.tables.cells.labels import Codebook, as_label, doubtful_pair, group_spellings
from counterpoise.tables.cells.parsing import complaints, parse
from counterpoise.tables.table import Table
from counterpoise.types import Codes, Floats, Indices, Label, Task
from counterpoise.wording import listed, quoted

# The most classes that can be resampled or learnt.
MAX_CLASSES = 1_000
# Its squares must add up without overflow.
_LARGEST_TARGET = 1e120
# A numeric target with more distinct values than this is a quantity.
_MOST_NUMERIC_CLASSES = 20
# Up to this many whole numbers may still be meant as classes.
_MOST_DOUBTFUL_CLASSES = 100


@dataclass(frozen=True)
class ClassTarget:
    """`y` holds a position in `classes` for each of `rows`, the rows that have a label."""

    rows: Indices
    y: Codes
    classes: list[Label]
    positive: int
    counts: Indices
    warnings: list[str]


@dataclass(frozen=True)
class NumberTarget:
    """`y` holds a finite number for each of `rows`."""

    rows: Indices
    y: Floats
    warnings: list[str]


def infer_task(table: Table, target: str) -> tuple[Task, str | None]:
    """The task that a target suggests and, where it could be either, a sentence saying why."""
    column = table.column(target)
    if column.mostly == "number":
        return "regression", None
    if column.type not in ("number", "integer"):
        return "classification", None
    values = table.frame[target].drop_nulls().unique()
    if len(values) <= 2:
        return "classification", None
    is_whole = (values == values.round()).all()
    if is_whole and len(values) <= _MOST_NUMERIC_CLASSES:
        return "classification", _task_assumed(target, len(values), "classification")
    if len(values) > (_MOST_DOUBTFUL_CLASSES if is_whole else _MOST_NUMERIC_CLASSES):
        return "regression", None
    return "regression", _task_assumed(target, len(values), "regression")


def _task_assumed(target: str, n_values: int, task: Task) -> Notice:
    is_classes = task == "classification"
    taken, other = ("classes", "regression") if is_classes else ("a quantity", "classification")
    return Notice(
        "task_assumed",
        f"Target {target!r} holds {n_values:,} distinct numbers, taken as {taken}. Set `task` to "
        f"{other} otherwise.",
        column=target,
        task=task,
    )


def class_target(table: Table, target: str, positive: Label | None = None) -> ClassTarget:
    """Code the labels in sorted order. The positive class is the rarest unless it is given."""
    cells = table.frame[table.column(target).name]
    cells = cells.replace([np.inf, -np.inf], None) if cells.dtype.is_float() else cells
    spellings = {
        as_label(group[0][0]): [value for value, _ in group]
        for group in group_spellings(cells).values()
    }
    classes = sorted(spellings)
    if len(classes) < 2:
        found = f"only the class {quoted(classes[0])}" if classes else "no labels"
        advice = (
            " If an empty cell means the other class, write that in."
            if classes and cells.has_nulls()
            else ""
        )
        raise InputError(f"Target {target!r} has {found}. At least two classes are needed.{advice}")
    codes = {value: code for code, label in enumerate(classes) for value in spellings[label]}
    coded = cells.replace_strict(codes, default=-1, return_dtype=pl.Int64).to_numpy()
    rows = np.flatnonzero(coded >= 0)
    y = coded[rows].astype(np.intp)
    counts = np.bincount(y)
    warnings = _left_out(target, coded < 0) + [
        Notice(
            "labels_merged",
            f"Labels {listed([str(value) for value in values])} of {target!r} differ only in "
            f"spelling and count as one class, {quoted(label)}.",
            column=target,
            label=label,
        )
        for label, values in spellings.items()
        if len(values) > 1
    ]
    warnings += doubtful_pair(target, classes[:MAX_CLASSES])
    # Between equally rare classes, the later one is the 1, the true or the yes.
    rarest = len(classes) - 1 - int(counts[::-1].argmin())
    code = rarest if positive is None else _code_of(positive, classes)
    return ClassTarget(rows, y, classes, code, counts, warnings)


def number_target(table: Table, target: str) -> NumberTarget:
    values = target_values(table, target)
    if not (known := np.isfinite(values)).any():
        raise InputError(f"Target {target!r} has no values.")
    return NumberTarget(np.flatnonzero(known), values[known], _left_out(target, ~known))


def target_values(table: Table, target: str, first_row: int | None = 1) -> Floats:
    """Each row's number. A bad cell is an error, or missing if there is no `first_row` to name."""
    column = table.column(target)
    cells = table.frame[target]
    numbers, bad = parse(cells, "number", column)
    values = numbers.to_numpy()
    is_huge = np.isfinite(values) & (np.abs(values) > _LARGEST_TARGET)
    if first_row is None:
        return np.where(is_huge, np.nan, values)
    if bad:
        reason = complaints(cells, bad[:1], "number", first_row)[bad[0]]
        raise InputError(f"{reason} Regression needs a numeric target.")
    if is_huge.any():
        at = is_huge.argmax()
        raise InputError(
            f"Row {at + first_row} of {target!r} holds {values[at]:g}, and a target must be within "
            f"±{_LARGEST_TARGET:g}. Empty that cell, or use a larger unit."
        )
    return values


def _code_of(label: Label, classes: list[Label]) -> int:
    code = Codebook(classes).code(label)
    if code is None:
        known = listed([str(known) for known in classes], 20)
        raise InputError(f"There is no class {quoted(label)}. The classes are {known}.")
    return code


def _left_out(target: str, is_missing: np.ndarray) -> list[str]:
    count = int(is_missing.sum())
    return [rows_without_target(target, count, int(is_missing.argmax()) + 1)] if count else []


def rows_without_target(target: str, n_rows: int, first_row: int) -> Notice:
    rows = "1 row has" if n_rows == 1 else f"{n_rows:,} rows have"
    message = f"Left out: {rows} no value for {target!r}, first at row {first_row}."
    return Notice("rows_without_target", message, column=target, n_rows=n_rows)

"""A person's answers, read from the sheets that they filled in and written into the table."""

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.labelling.results import ROW_COLUMN
from counterpoise.labelling.specs import NEW_TARGET, GivenLabel, LabellingSpec
from counterpoise.notices import code_of
from counterpoise.profile.rows.shown import id_column
from counterpoise.tables import (
    KNOWN_CASE,
    MAX_CLASSES,
    ClassTarget,
    Codebook,
    Column,
    Table,
    as_frame,
    as_table,
    class_target,
    infer_task,
    label_key,
    match_names,
    read_cells,
)
from counterpoise.tables.cells.labels import as_label, group_spellings
from counterpoise.tables.cells.parsing import parse
from counterpoise.tables.table import type_of
from counterpoise.types import Indices
from counterpoise.wording import quoted

# Fewer known cases do less harm among the other labels than by being set apart from them.
LEAST_KNOWN_CASES = 10


def with_labels(data: Any, target: str = NEW_TARGET, *, labels: Any) -> Table:
    """A table with the answers written into its `target` column, ready to train on.

    If the labels began with a list of known cases, a column `_known_case` marks those rows.

    Parameters
    ----------
    data, target, labels
        As for `rows_to_label`.

    Examples
    --------
    >>> from counterpoise import with_labels
    >>> with_labels({"amount": [12.5, 980.0, 31.0]}, labels={2: "fraud"}).frame["label"].to_list()
    [None, 'fraud', None]
    """
    table = as_table(data)
    given = labels_in(labels, target, id_column(table))
    labelled = _with_answers(table, target, given)
    if KNOWN_CASE in table.frame.columns:
        return labelled
    cases = _known_cases(labelled.frame[target], given)
    if len(cases) < LEAST_KNOWN_CASES:
        return labelled
    marks = pl.Series(KNOWN_CASE, np.isin(np.arange(table.n_rows), cases))
    columns = [*labelled.columns, Column(name=KNOWN_CASE, type="boolean")]
    return Table(labelled.frame.with_columns(marks), columns, labelled.warnings)


def _known_cases(cells: pl.Series, given: Sequence[GivenLabel]) -> Indices:
    """The table's own labels, or else the first answers, while they are all of one rare class."""
    groups = group_spellings(cells).values()
    spelt = {value: code for code, group in enumerate(groups) for value, _ in group}
    answered = [*dict.fromkeys(one.row - 1 for one in given if label_key(one.label) is not None)]
    own = np.setdiff1d(np.flatnonzero(cells.is_in([*spelt]).fill_null(False).to_numpy()), answered)
    rows = np.r_[own, answered].astype(np.intp)
    y = np.array([spelt.get(value, -1) for value in cells.gather(rows)])
    is_first_class = y == y[:1]
    n_first = int(is_first_class.cumprod().sum())
    later = is_first_class[n_first:]
    if n_first < len(own) or len(later) == 0 or later.mean() > 0.5:
        return rows[:0]
    # Answers whose first class never comes again may just be sorted.
    return own if len(own) or not later.any() else rows[:n_first]


def _with_answers(table: Table, target: str, given: Sequence[GivenLabel]) -> Table:
    _check_rows(table, given)
    if target == NEW_TARGET and target not in table.frame.columns:
        table = table.with_frame(table.frame.with_columns(pl.lit(None, pl.String).alias(target)))
    column = table.column(target)
    answers = {one.row - 1: one.label for one in given if label_key(one.label) is not None}
    if not answers:
        return table
    texts = [str(label).strip() for label in answers.values()]
    cells = table.frame[target].cast(pl.String).clone().scatter([*answers], texts)
    are_truths = column.type == "boolean" or all(type(one) is bool for one in answers.values())
    cells = _typed(cells, are_truths)
    typed = Column(name=target, type=type_of(cells.dtype), n_missing=cells.null_count())
    columns = [typed if known is column else known for known in table.columns]
    return Table(table.frame.with_columns(cells), columns, table.warnings)


def _typed(cells: pl.Series, are_truths: bool) -> pl.Series:
    """Answers come as text, and become booleans or numbers if they all are."""
    plain = Column(name=cells.name, type="category")
    values = parse(cells, "boolean", plain)[0] if are_truths else cells.cast(float, strict=False)
    # A padded code, such as 007, is no number.
    if values.null_count() > cells.null_count() or cells.str.contains(r"^0\d").any():
        return cells
    is_whole = not are_truths and (values % 1 == 0).all()
    return values.cast(pl.Int64, strict=False) if is_whole else values


def labelled_so_far(table: Table, spec: LabellingSpec) -> tuple[Table, ClassTarget]:
    """The table with the answers, and its labels. Only the target and identifier are read."""
    for name in spec.ignore:
        table.column(name)
    table = _with_answers(table, spec.target, spec.labels)
    return table, _known_labels(table, spec.target)


def labels_in(answers: Any, target: str, id_column: str | None) -> list[GivenLabel]:
    """The answers in any form that `rows_to_label` takes, or as the HTTP request spells them."""
    if isinstance(answers, GivenLabel):
        return [answers]
    if isinstance(answers, list | tuple):
        return [one for part in answers for one in labels_in(part, target, id_column)]
    if not isinstance(answers, Mapping) or ROW_COLUMN in answers:
        return _read_sheet(answers, target, id_column)
    if "row" in answers:
        return [GivenLabel.model_validate(answers)]
    plain = (label.item() if isinstance(label, np.generic) else label for label in answers.values())
    return [GivenLabel(row=row, label=label) for row, label in zip(answers, plain, strict=True)]


def _read_sheet(sheet: Any, target: str, id_column: str | None) -> list[GivenLabel]:
    is_file = isinstance(sheet, str | PathLike)
    frame = read_cells(sheet) if is_file else as_frame(sheet)
    name = f"The sheet {quoted(sheet)}" if is_file else "The sheet of labels"
    wanted = [ROW_COLUMN, target, *filter(None, [id_column])]
    frame = frame.rename({given: own for own, given in match_names(wanted, frame.columns).items()})
    for needed in (ROW_COLUMN, target):
        if needed not in frame.columns:
            raise InputError(f"{name} lacks the column {needed!r}.")
    ids = frame[id_column].cast(str) if id_column in frame.columns else [None] * frame.height
    labels = []
    for row, label, id in zip(frame[ROW_COLUMN], frame[target].cast(str), ids, strict=True):
        number, is_answered = label_key(row) or "", label_key(label) is not None
        if number.isdecimal() and int(number):
            labels.append(GivenLabel(row=int(number), label=label if is_answered else None, id=id))
        elif is_answered:
            raise InputError(f"{name} has the label {quoted(label)} with no row number beside it.")
    return labels


def _known_labels(table: Table, target: str) -> ClassTarget:
    """As `class_target`, but there may be one class so far, or none."""
    cells = table.frame[target]
    groups = [*group_spellings(cells).values()]
    if len(groups) > MAX_CLASSES or infer_task(table, target) == ("regression", None):
        raise InputError(
            f"Target {target!r} has {len(groups):,} different values. Rows are chosen for a "
            "target that holds classes."
        )
    if len(groups) < 2:
        spellings = [value for group in groups for value, _ in group]
        rows = np.flatnonzero(cells.is_in(spellings).fill_null(False).to_numpy())
        y = np.zeros_like(rows)
        return ClassTarget(rows, y, [*map(as_label, spellings[:1])], 0, np.bincount(y), [])
    found = class_target(table, target)
    found.warnings[:] = [text for text in found.warnings if code_of(text) != "rows_without_target"]
    return found


def _check_rows(table: Table, labels: Sequence[GivenLabel]) -> None:
    """Refuse answers that were given for another table, or for this one in another order."""
    if (last := max((one.row for one in labels), default=0)) > table.n_rows:
        raise InputError(f"There is a label for row {last:,}, of only {table.n_rows:,} rows.")
    named = [one for one in labels if one.id is not None]
    if not named or (identifier := id_column(table)) is None:
        return
    ids = table.frame[identifier].gather([one.row - 1 for one in named]).cast(str)
    for one, id in zip(named, ids, strict=True):
        # A spreadsheet drops the zeros that pad a number.
        if id is not None and Codebook([id.lstrip("0")]).code(str(one.id).lstrip("0")) is None:
            raise InputError(
                f"The label for row {one.row:,} is for {identifier} {quoted(one.id)}, but that row "
                f"has {quoted(id)}. Use the table that the rows came from, in the same order. If "
                f"a spreadsheet only reformatted {identifier!r}, delete that column of the sheet."
            )

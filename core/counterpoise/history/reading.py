"""From the rows of a log to `Events`."""

from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, TypeAlias

import numpy as np
import polars as pl

from counterpoise.errors import TableError
from counterpoise.history.events import MAX_TICKS, MISSING, Events, keys_of
from counterpoise.tables import Column, Encoder, label_key, match_names
from counterpoise.tables.cells.dates import MONTH_NAMES
from counterpoise.tables.features.fields import CategoryField, DateField, NumberField, PlainField
from counterpoise.types import Floats
from counterpoise.wording import listed, quoted

if TYPE_CHECKING:
    from counterpoise.history.definition import Definition, Number

LogRows: TypeAlias = pl.DataFrame | Sequence[Mapping[str, Any]]


class EventReader:
    """Reads the columns that a definition names. Results come with what is wrong, by row."""

    def __init__(self, definition: "Definition") -> None:
        self.definition = definition

    def events(self, rows: LogRows, first_row: int) -> tuple[Events, dict[int, str]]:
        definition = self.definition
        encoded = self.encoder.encode(rows, first_row=first_row, lenient=True)
        X, bad_rows, n_numbers = np.asarray(encoded.X), encoded.bad_rows, len(self._plain_numbers)
        if n_parts := len(definition.time_parts):
            if definition.time_parts[1].holds == "category":
                X[:, 1] = X[:, 1] % 12 + 1
            X = np.column_stack([_days_of(X[:, :n_parts]), X[:, n_parts:]])
        ticks = np.rint(X[:, 0] * definition.ticks_a_unit)
        if (has_time := np.abs(ticks) < MAX_TICKS).all():
            times = ticks.astype(np.int64)
        else:
            times = np.where(has_time, ticks, MISSING).astype(np.int64)
            for at in np.flatnonzero(~has_time).tolist():
                problem = "no time" if np.isnan(ticks[at]) else "a time that is out of range"
                bad_rows.setdefault(
                    at,
                    f"Row {at + first_row} has {problem} in {definition.time.name!r}, so the rows "
                    "before it cannot be told from those after it.",
                )
        keys = np.empty((len(X), len(definition.key_names)), np.int64)
        for at, column in enumerate(definition.entities):
            keys[:, at] = keys_of(_cells(rows, column.name, first_row), column)
        values = X[:, 1 : 1 + n_numbers]
        if flags := definition.numbers[n_numbers:]:
            values = np.column_stack([values, *(_flagged(rows, n, first_row) for n in flags)])
        if space := definition.space:
            points = space.points(X[:, 1 + n_numbers :])
            values = np.hstack([values, points])
            for at, size in enumerate(space.cells.values(), len(definition.entities)):
                keys[:, at] = space.cell_keys(points, size)
        labels = np.full(len(X), np.nan)
        if definition.target is not None:
            cells = _cells(rows, definition.target.column.name, first_row, is_needed=False)
            labels, bad_labels = self.labels(cells, first_row)
            bad_rows = bad_labels | bad_rows
        return Events(times, keys, np.ascontiguousarray(values), labels), bad_rows

    def labels(self, cells: pl.Series | list[Any], first_row: int) -> tuple[Floats, dict[int, str]]:
        definition = self.definition
        assert definition.target is not None
        field, column = self._label_field, definition.target.column
        read = field.from_values(cells) if isinstance(cells, list) else field.from_series(cells)
        labels, bad = np.array(read.values[0], np.float64), () if column.mostly else read.bad
        if read.has_unseen:
            missing_words, listed_cells = {None, *map(label_key, column.missing)}, list(cells)
            unread = np.flatnonzero(np.isnan(labels)).tolist()
            bad = [at for at in unread if label_key(listed_cells[at]) not in missing_words]
        if not definition.classes:
            labels[np.isinf(labels)] = np.nan
        if not bad:
            return labels, {}
        classes = list(map(str, definition.classes))
        expected = f"one of the classes {listed(classes, 10)}" if classes else "a number"
        return labels, {
            at: f"Row {at + first_row}, column {column.name!r}: {quoted(cells[at])} is not "
            f"{expected}. Leave it empty while it is not known."
            for at in bad
        }

    @cached_property
    def _plain_numbers(self) -> list[Column]:
        return [number.column for number in self.definition.numbers if number.equals is None]

    @cached_property
    def encoder(self) -> Encoder:
        definition = self.definition
        whole: PlainField = NumberField(column=definition.time)
        if definition.time.holds == "datetime":
            whole = DateField(column=definition.time, parts=["time"])
        columns = [*self._plain_numbers, *(definition.space.columns if definition.space else ())]
        parts: list[PlainField] = [_part_field(part) for part in definition.time_parts] or [whole]
        fields = [*parts, *(NumberField(column=column) for column in columns)]
        return Encoder(plain_fields=fields, text_fields=[], warnings=[])

    @cached_property
    def _label_field(self) -> CategoryField | NumberField:
        definition = self.definition
        assert definition.target is not None
        if definition.classes:
            return CategoryField(column=definition.target.column, labels=list(definition.classes))
        return NumberField(column=definition.target.column)


def _part_field(part: Column) -> PlainField:
    """A month may be given by its English name, whole or in three letters."""
    if part.holds != "category":
        return NumberField(column=part)
    return CategoryField(column=part, labels=[*MONTH_NAMES, *(name[:3] for name in MONTH_NAMES)])


def _days_of(parts: Floats) -> Floats:
    """Days since 1970, from columns of a year, a month and perhaps a day and an hour."""
    year, month, *rest = parts.T
    months = (year - 1970) * 12 + month - 1
    is_known = np.abs(months) < 1e6
    firsts = np.where(is_known, months, 0).astype(np.int64).astype("datetime64[M]")
    days = np.where(is_known, firsts.astype("datetime64[D]").astype(np.float64), np.nan)
    return days + (rest[0] - 1 if rest else 0) + (rest[1] / 24 if len(rest) > 1 else 0)


def _flagged(rows: LogRows, flag: "Number", first_row: int) -> Floats:
    keys = np.asarray(keys_of(_cells(rows, flag.column.name, first_row), flag.column), np.int64)
    return np.where(keys == MISSING, np.nan, keys == keys_of([flag.equals], flag.column)[0])


def _cells(
    rows: LogRows, name: str, first_row: int, is_needed: bool = True
) -> pl.Series | list[Any]:
    def refuse(where: str) -> TableError:
        return TableError(
            f"{where} lacks the column {name!r}, by which the model looks up earlier rows. A value "
            "that is not known may be empty or null, but its column must be there."
        )

    if isinstance(rows, pl.DataFrame):
        if found := match_names([name], rows.columns):
            return rows[found[name]]
        if is_needed:
            raise refuse("The input")
        return pl.repeat(None, rows.height, dtype=pl.Float64, eager=True)
    cells, spellings = [], dict[tuple[str, ...], str | None]()
    for number, row in enumerate(rows, first_row):
        if name in row:
            cells.append(row[name])
            continue
        if (given := tuple(row)) not in spellings:
            spellings[given] = match_names([name], given).get(name)
        if (spelt := spellings[given]) is None and is_needed:
            raise refuse(f"Row {number}")
        cells.append(None if spelt is None else row[spelt])
    return cells

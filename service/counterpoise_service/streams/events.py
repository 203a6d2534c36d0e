"""Sent rows as typed events. Whatever is wrong with a row is found here, before any is stored."""

import re
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import polars as pl

from counterpoise.errors import TableError
from counterpoise.notices import Notice
from counterpoise.tables import Column, label_key, match_names
from counterpoise.tables.cells.labels import WHOLE_FLOAT
from counterpoise.tables.cells.parsing import (
    ValueType,
    as_text,
    from_values,
    parse,
    parse_strictly,
    plain,
    respelt,
    without_codes,
)
from counterpoise.tables.cells.vectors import spread_frame, spread_row
from counterpoise.tables.features.fields import DateField
from counterpoise.types import Floats, Mask
from counterpoise.wording import listed, quoted
from counterpoise_service.streams.layout import DTYPES, Storage, StreamLayout

MAX_ID_LENGTH = 200
_MICROSECONDS_A_DAY = 86_400_000_000
# A float of fewer days than this holds every microsecond.
_EXACT_DAYS = 2**15
_FEW_ROWS = 256
_CONTROL = re.compile(r"[\x00-\x1f]")


@dataclass(frozen=True)
class EventBatch:
    """Rows in the stream's columns. One that `is_label` has only an id and a label, and no time."""

    cells: pl.DataFrame
    times: Floats
    ids: list[str] | None
    is_label: Mask
    warnings: list[str]


def read_events(
    layout: StreamLayout,
    rows: list[Any] | pl.DataFrame,
    needed: Collection[str] | None = None,
    first_row: int = 1,
) -> EventBatch:
    """Given the columns that a model `needed`, others may be absent, and no row is a label."""
    if layout.vectors:
        rows = _with_elements(rows, layout.vectors)
    sent, shapes = _columns(layout, rows)
    cells = {}
    for column in layout.columns:
        values = sent.get(column.name)
        values = (
            pl.Series(column.name, dtype=pl.Null).extend_constant(None, len(rows))
            if values is None
            else values
        )
        if column.name == layout.target and layout.classes:
            values = _classes(layout, values, first_row)
        cells[column.name] = typed(values, column, layout.storage[column.name], first_row)
    frame = pl.DataFrame(list(cells.values()))
    times = _times(cells[layout.time], layout.column(layout.time))
    is_label = ~np.isfinite(times)
    if is_label.any() and needed is None and layout.id:
        others = frame.drop(layout.id, layout.target)
        is_label &= others.select(pl.all_horizontal(pl.all().is_null())).to_series().to_numpy()
    else:
        is_label = np.zeros(len(times), dtype=bool)
    warnings = _check_shapes(layout, shapes, rows, needed, is_label, first_row)
    if (is_timeless := ~np.isfinite(times) & ~is_label).any():
        raise TableError(
            f"Row {is_timeless.argmax() + first_row} has no {layout.time!r}. An event needs a time."
        )
    ids = None if layout.id is None else _checked_ids(cells[layout.id], first_row)
    return EventBatch(frame, times, ids, is_label, warnings)


def shapes_of(rows: list[Any]) -> frozenset[tuple[str, ...]]:
    """The different lists of names that the rows have."""
    if set(map(type, rows)) - {dict}:
        number = next(n for n, row in enumerate(rows, 1) if not isinstance(row, dict))
        raise TableError(f"Row {number} is not an object of named values.")
    return frozenset(map(tuple, rows))


def typed(
    values: pl.Series | Sequence[Any], column: Column, storage: Storage, first_row: int = 1
) -> pl.Series:
    """A column's cells as the stream stores them."""
    if storage == "datetime" and (moments := _few_moments(values, column)) is not None:
        return moments
    cells = _series(values, column, storage)
    if cells.null_count() == len(cells):
        return cells.cast(DTYPES[storage])
    if storage in ("count", "code") and (whole := _integers(cells)) is not None:
        return without_codes(whole, column.missing)
    if storage in ("text", "code"):
        return cells.cast(pl.String)
    parsed = parse_strictly(cells, _VALUE_TYPES[storage], column, first_row)
    if storage == "zoned":
        return respelt(cells, "datetime", column)
    if storage == "count" and (whole := _integers(parsed)) is not None:
        return whole
    return parsed.cast(DTYPES[storage]) if storage == "datetime" else parsed


def id_texts(cells: pl.Series) -> list[str]:
    """Ids may differ in case alone. 7, 7.0 and " 7" are one id, and null is the empty one."""
    if cells.dtype.is_integer():
        return cells.cast(pl.String).fill_null("").to_list()
    texts = [text.strip() if text else "" for text in cells.cast(pl.String).to_list()]
    if ".0" not in "".join(texts):
        return texts
    return [w[1] if "." in text and (w := WHOLE_FLOAT.fullmatch(text)) else text for text in texts]


_VALUE_TYPES: dict[Storage, ValueType] = {
    "number": "number",
    "count": "number",
    "boolean": "boolean",
    "datetime": "datetime",
    "zoned": "datetime",
}


def _with_elements(
    rows: list[Any] | pl.DataFrame, lengths: dict[str, int]
) -> list[Any] | pl.DataFrame:
    if isinstance(rows, pl.DataFrame):
        return spread_frame(rows, lengths).drop(lengths, strict=False)
    shapes_of(rows)
    spread = (spread_row(row, lengths) for row in rows)
    return [{name: value for name, value in row.items() if name not in lengths} for row in spread]


def _columns(
    layout: StreamLayout, rows: list[Any] | pl.DataFrame
) -> tuple[dict[str, Any], dict[tuple[str, ...], dict[str, str]]]:
    """The values sent for each column, and for each shape of row its names for the columns."""
    if isinstance(rows, pl.DataFrame):
        found = match_names(layout.names, rows.columns)
        return {n: rows[given].alias(n) for n, given in found.items()}, {tuple(rows.columns): found}
    shapes = {shape: match_names(layout.names, shape) for shape in shapes_of(rows)}
    if len(shapes) == 1:
        (found,) = shapes.values()
        return {name: [row[given] for row in rows] for name, given in found.items()}, shapes
    names = [shapes[tuple(row)] for row in rows]
    sent = {
        name: [row.get(found.get(name)) for row, found in zip(rows, names, strict=True)]
        for name in layout.names
    }
    return sent, shapes


def _check_shapes(
    layout: StreamLayout,
    shapes: Mapping[tuple[str, ...], Mapping[str, str]],
    rows: list[Any] | pl.DataFrame,
    needed: Collection[str] | None,
    is_label: Mask,
    first_row: int,
) -> list[str]:
    """Refuse rows that lack a column, and warn of columns that are empty or not stored."""
    of_event = [name for name in layout.names if name != layout.target]
    required = set(of_event if needed is None else (*needed, layout.time, layout.id))
    faulty, absent, unknown = {}, set(), set()
    for shape, found in shapes.items():
        unknown.update(set(shape).difference(found.values()))
        if len(found) < len(layout.names):
            faulty[shape] = lacking = [name for name in of_event if name not in found]
            absent.update(set(lacking) - required)
    if any(required.intersection(lacking) for lacking in faulty.values()):
        for at in range(len(rows)):
            shape = tuple(rows.columns if isinstance(rows, pl.DataFrame) else rows[at])
            lacking = [name for name in faulty.get(shape, ()) if name in required]
            if is_label[at]:
                lacking = [] if layout.target in shapes[shape] else [layout.target]
            if lacking:
                hint = "" if layout.id else " A label alone needs a stream with an `id`."
                raise TableError(
                    f"Row {at + first_row} lacks {listed(lacking, 20)}. A value that is not known "
                    f"may be null, but its column must be there.{hint * (layout.time in lacking)}"
                )
    warnings: list[str] = []
    if names := sorted(absent):
        message = f"The rows lack {listed(names)}, which the stream records as missing."
        warnings.append(Notice("stream_columns_absent", message, columns=names))
    if names := sorted(unknown):
        message = f"The stream has no column for {listed(names)}, so that is not recorded."
        warnings.append(Notice("stream_columns_unknown", message, columns=names[:100]))
    return warnings


def _series(values: pl.Series | Sequence[Any], column: Column, storage: Storage) -> pl.Series:
    if isinstance(values, pl.Series):
        return plain(values)
    cells = from_values(column.name, values)
    is_mixed = cells.dtype == pl.String or (
        cells.dtype == pl.Float64 and storage in ("code", "text")
    )
    if not is_mixed or storage == "datetime" or float not in set(map(type, values)):
        return cells
    if storage in ("number", "count") and column.decimal == ",":
        # Only text is open to a decimal comma: the number 1.234 is never a thousand and more.
        spelt = [f"{v}".replace(".", ",") if type(v) is float else as_text(v) for v in values]
    else:
        # A long code would lose digits by passing through a float with its neighbours.
        spelt = [_code(value) for value in values]
    return from_values(column.name, spelt)


def _few_moments(values: pl.Series | Sequence[Any], column: Column) -> pl.Series | None:
    """As models read JSON dates, which spares a commit the fixed cost of parsing a column."""
    if isinstance(values, pl.Series) or len(values) > _FEW_ROWS:
        return None
    (days,), bad, _ = DateField(column=column, parts=["time"]).from_values(values)
    if bad or not (np.abs(days) < _EXACT_DAYS).all():
        return None
    whole, rest = np.divmod(days, 1)
    ticks = whole.astype(np.int64) * _MICROSECONDS_A_DAY + np.rint(
        rest * _MICROSECONDS_A_DAY
    ).astype(np.int64)
    return pl.Series(column.name, ticks).cast(DTYPES["datetime"])


def _code(value: object) -> str | None:
    if type(value) is not float:
        return as_text(value)
    return None if np.isnan(value) else str(int(value) if value.is_integer() else value)


def _integers(cells: pl.Series) -> pl.Series | None:
    """The cells as integers, if that loses nothing: "007" is not 7."""
    if cells.dtype == pl.Int64:
        return cells
    if cells.dtype not in (pl.String, pl.Float64):
        return None
    whole = cells.cast(pl.Int64, strict=False)
    return whole if whole.cast(cells.dtype).equals(cells) else None


def _classes(
    layout: StreamLayout, values: pl.Series | Sequence[Any], first_row: int
) -> Sequence[Any]:
    if isinstance(values, pl.Series):
        values = plain(values).to_list()
    # Otherwise True and 1 would be one key of a dict, and a list none.
    is_uniform = set(map(type, values)) - {type(None)} in ({int}, {str}, {bool}, set())
    texts = values if is_uniform else list(map(as_text, values))
    missing_words = {None, *map(label_key, layout.column(layout.target).missing)}
    labels = {}
    for text in dict.fromkeys(texts):
        code = layout.codebook.code(text)
        if code is None and label_key(text) not in missing_words:
            raise TableError(
                f"Row {texts.index(text) + first_row}, column {layout.target!r}: {quoted(text)} is "
                f"none of the stream's classes, {listed(list(map(str, layout.classes)), 20)}."
            )
        labels[text] = None if code is None else layout.classes[code]
    return [labels[text] for text in texts]


def _times(cells: pl.Series, column: Column) -> Floats:
    if cells.dtype == pl.String:
        cells = parse(cells, "datetime", column)[0].cast(DTYPES["datetime"])
    values = cells.to_numpy()
    if values.dtype.kind != "M":
        return values.astype(float)
    return np.where(np.isnat(values), np.nan, values.view(np.int64) / _MICROSECONDS_A_DAY)


def _checked_ids(cells: pl.Series, first_row: int) -> list[str]:
    ids = id_texts(cells)
    if (
        all(ids)
        and max(map(len, ids), default=0) <= MAX_ID_LENGTH
        and not _CONTROL.search("".join(ids))
    ):
        return ids
    for number, id in enumerate(ids, first_row):
        if not id:
            raise TableError(f"Row {number} has no {cells.name!r}, which identifies an event.")
        if len(id) > MAX_ID_LENGTH or _CONTROL.search(id):
            raise TableError(
                f"Row {number}, column {cells.name!r}: an id has at most {MAX_ID_LENGTH} "
                "characters, none of them a control character."
            )
    return ids

"""What a stream's events consist of, and how its time is counted."""

import math
import time
from datetime import UTC, datetime, timedelta
from functools import cached_property
from typing import Literal, Self, TypeAlias

import polars as pl

from counterpoise.errors import InputError
from counterpoise.tables import MAX_CLASSES, Codebook, Column, Table, class_target
from counterpoise.tables.cells.labels import as_label, group_spellings
from counterpoise.tables.cells.vectors import vectors_among
from counterpoise.tables.table import no_such_column
from counterpoise.types import Label
from counterpoise.wording import listed, quoted
from counterpoise_service.streams.schemas import Moment, StreamOptions, TimeRange

# How a column's cells are stored. A `count` may later have a fraction, and a `code` be a word.
# `zoned` dates stay text, so that their local hours survive.
Storage: TypeAlias = Literal["number", "count", "code", "boolean", "datetime", "zoned", "text"]
DTYPES: dict[Storage, pl.DataType] = {
    "number": pl.Float64(),
    "count": pl.Int64(),
    "code": pl.Int64(),
    "boolean": pl.Boolean(),
    "datetime": pl.Datetime("us"),
    "zoned": pl.String(),
    "text": pl.String(),
}

OWN_PREFIX = "stream:"
EPOCH, DAY = datetime(1970, 1, 1, tzinfo=UTC), timedelta(days=1)
_EXACT_IN_A_FLOAT = 2**53
_FIRST_DAY, _LAST_DAY = -719_162, 2_932_896


class StreamLayout(StreamOptions):
    """Without `classes`, any label of the target's type is taken."""

    columns: list[Column]
    storage: dict[str, Storage]
    classes: list[Label]

    @classmethod
    def of(cls, options: StreamOptions, first_rows: Table, target: Table) -> Self:
        """`target` holds every label of the dataset, and `first_rows` every column."""
        roles = [name for name in (options.time, options.target, options.id) if name is not None]
        if len({first_rows.column(name).name for name in roles}) < len(roles):
            raise InputError("`time`, `target` and `id` must be three different columns.")
        if taken := [c.name for c in first_rows.columns if c.name.startswith(OWN_PREFIX)]:
            raise InputError(f"Rename {listed(taken)}: names with {OWN_PREFIX!r} are reserved.")
        if first_rows.column(options.time).type not in ("datetime", "number", "integer", "id"):
            raise InputError(f"The column {options.time!r} holds neither dates nor numbers.")
        storage = {c.name: _storage(c, first_rows.frame[c.name]) for c in first_rows.columns}
        if storage[options.time] not in ("datetime", "zoned", "count"):
            storage[options.time] = "number"
        if options.id is not None and storage[options.id] != "text":
            is_whole = first_rows.frame[options.id].dtype.is_integer()
            storage[options.id] = "code" if is_whole else "text"
        classes, ordinary = _classes(options, target)
        given = {name: getattr(options, name) for name in StreamOptions.model_fields}
        columns = [column.model_copy(update={"n_missing": 0}) for column in first_rows.columns]
        return cls(
            **given | {"ordinary": ordinary}, columns=columns, storage=storage, classes=classes
        )

    @cached_property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def vectors(self) -> dict[str, int]:
        return vectors_among(self.columns)

    @cached_property
    def codebook(self) -> Codebook:
        return Codebook(self.classes)

    @property
    def is_dated(self) -> bool:
        return self.storage[self.time] in ("datetime", "zoned")

    def column(self, name: str) -> Column:
        if name not in self.storage:
            raise InputError(no_such_column(name, self.names))
        return self.columns[self.names.index(name)]

    def no_events(self) -> pl.DataFrame:
        return pl.DataFrame(schema={name: DTYPES[self.storage[name]] for name in self.names})

    def with_unlabelled(self, events: pl.DataFrame) -> pl.DataFrame:
        """The events as they are once their labels are due."""
        labels = events[self.target]
        if self.unlabelled == "unknown" or not labels.has_nulls():
            return events
        return events.with_columns(labels.fill_null(self.ordinary))

    def present(self, oldest: float | None, newest: float | None) -> float:
        """The stream's present. An event that is dated in the future does not move it there."""
        if oldest is None or newest is None:
            return -math.inf
        now = time.time() / DAY.total_seconds()
        return now if self.is_dated and oldest <= now < newest else newest

    def kept_from(self, oldest: float | None, newest: float | None) -> float:
        return self.present(oldest, newest) - (self.keep_for or math.inf)

    def moment(self, value: float) -> Moment:
        if not self.is_dated:
            return value
        return EPOCH + DAY * min(max(value, _FIRST_DAY), _LAST_DAY)

    def value(self, moment: Moment) -> float:
        if isinstance(moment, datetime) != self.is_dated:
            kind = "dates, as in 2024-03-01" if self.is_dated else "numbers"
            raise InputError(f"The times of this stream are {kind}; {moment} is none.")
        if not isinstance(moment, datetime):
            return moment
        return (moment.replace(tzinfo=moment.tzinfo or UTC) - EPOCH) / DAY

    def bounds(self, span: TimeRange) -> tuple[float, float]:
        """The first and the last time within the span."""
        first = -math.inf if span.since is None else self.value(span.since)
        end = math.inf if span.until is None else self.value(span.until)
        return first, math.nextafter(end, -math.inf)


def _storage(column: Column, cells: pl.Series) -> Storage:
    if column.type == "datetime":
        return "zoned" if column.zone else "datetime"
    if column.type == "boolean":
        return "boolean"
    if cells.dtype.is_integer():
        is_small = not (cells.cast(pl.Float64).abs() >= _EXACT_IN_A_FLOAT).any()
        return "count" if column.type == "integer" and is_small else "code"
    return "number" if column.type == "number" else "text"


def _classes(options: StreamOptions, target: Table) -> tuple[list[Label], Label | None]:
    """The labels to take, unless the target is a quantity, and the ordinary one."""
    labels, ordinary = target.frame[options.target].drop_nulls(), options.ordinary
    n_distinct = labels.n_unique()
    is_number = labels.dtype.is_numeric() or target.column(options.target).mostly is not None
    if n_distinct > MAX_CLASSES or len(groups := group_spellings(labels)) < 2:
        classes: list[Label] = []
    elif is_number and n_distinct > 2:
        # Such numbers may be classes or counts, and the commonest is the ordinary one of either.
        classes, commonest = [], max(groups.values(), key=lambda group: group[0][1])[0][0]
        ordinary = (
            as_label(commonest) if ordinary is None and labels.dtype.is_integer() else ordinary
        )
    else:
        found = class_target(target, options.target)
        classes = found.classes
        code = found.counts.argmax() if ordinary is None else Codebook(classes).code(ordinary)
        if code is None:
            known = listed([str(label) for label in classes], 20)
            raise InputError(f"`ordinary` is {quoted(ordinary)}, and the classes are {known}.")
        ordinary = classes[code]
    if options.unlabelled == "ordinary" and ordinary is None:
        raise InputError(
            f"Say in `ordinary` which value of {options.target!r} an unlabelled event has."
        )
    return classes, ordinary

"""Which features a log gets. Training, backtests and live scoring follow this one definition."""

from collections.abc import Sequence
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl
from pydantic import BaseModel, ConfigDict, Field, field_validator, model_validator

from counterpoise.errors import TableError
from counterpoise.history.events import MAX_TICKS, MISSING, Events, Integers, combined
from counterpoise.history.reading import EventReader, LogRows
from counterpoise.history.statistics import FROM_PARTNERS, SQUARES, STATISTICS
from counterpoise.tables import Column
from counterpoise.types import Floats, Label

EARTH_RADIUS_KM = 6371.0
MAX_PARTNERS = 64


class _Part(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False)


class Span(_Part):
    """The earlier rows within `window`, or only the `last` or `first` so many of them.

    Rows of one moment are taken together, so that their order never matters.
    """

    window: float = Field(gt=0)
    last: int = Field(default=0, ge=0, le=1 << 20)
    first: int = Field(default=0, ge=0, le=1 << 20)


class Feature(_Part):
    """A statistic of the earlier rows whose keys `by` equal this row's keys `of`.

    Attributes
    ----------
    statistic : str
        One of those in `history/statistics.py`, such as "count", "mean" or "z_score".
    span : Span
        Which of the earlier rows it reads.
    by, of : tuple of str
        At most two keys. None at all means the whole log. `of` defaults to `by`; naming another
        key reads an entity's record in the other role of a link.
    number : str or None
        The column that is summarised. The target's name reads the labels that are due.
    label : int or None
        With the target of a classifier: the class that counts as 1.
    baseline : Span or None
        What `pace` and `trend` compare `span` with.
    partner, via, other : str or None
        For links. `partner` is the key at the far end of each earlier row. `partners_mean` looks
        each partner up in the role `via`, and `shared` does that with this row's key `other`.
    """

    name: str = ""
    statistic: str
    by: tuple[str, ...] = Field(default=(), max_length=2)
    of: tuple[str, ...] | None = None
    span: Span
    baseline: Span | None = None
    number: str | None = None
    label: int | None = Field(default=None, ge=0)
    partner: str | None = None
    via: str | None = None
    other: str | None = None

    @field_validator("statistic")
    @classmethod
    def _require_known(cls, name: str) -> str:
        if name not in STATISTICS:
            raise ValueError(f"there is no statistic {name!r}; choose from {', '.join(STATISTICS)}")
        return name

    @property
    def keys(self) -> list[str]:
        named = [*self.by, *(self.of or ()), self.partner, self.via, self.other]
        return [name for name in named if name is not None]

    @property
    def window(self) -> float:
        return max(self.span.window, self.baseline.window if self.baseline else 0.0)


class Number(_Part):
    """A numeric column. Sums are kept in whole multiples of `spread` / 2**20 around `center`, which
    makes them exact whatever the order of their terms.

    With `equals`, the column is any other, and counts as 1 where it has that value.
    """

    column: Column
    center: float = 0.0
    spread: float = Field(default=1.0, ge=1e-200, le=1e200)
    equals: Label | None = None

    @property
    def name(self) -> str:
        return self.column.name if self.equals is None else f"{self.column.name}={self.equals}"

    @classmethod
    def of(cls, column: Column, values: Floats) -> Self:
        known = values[np.abs(values) <= 1e100]
        if not len(known):
            return cls(column=column)
        low, middle, high = np.quantile(known, [0.01, 0.5, 0.99], method="lower")
        # A power of two keeps whole numbers exact.
        spread = float(2 ** np.ceil(np.log2(max((high - low) / 4 or known.std() or 1.0, 1e-150))))
        return cls(column=column, center=float(np.round(middle / spread) * spread), spread=spread)


class SpatialGrid(_Part):
    """The columns of a position, and the sizes of the cells that serve as entities, by name.

    A latitude and a longitude, in that order, become a point in kilometres.
    """

    columns: list[Column] = Field(min_length=1, max_length=3)
    is_geographic: bool = False
    spread: float = Field(default=1.0, ge=1e-200, le=1e200)
    center: list[float]
    cells: dict[str, float] = {}

    @property
    def n_axes(self) -> int:
        return 3 if self.is_geographic else len(self.columns)

    def points(self, coordinates: Floats) -> Floats:
        if not self.is_geographic:
            return coordinates
        north, east = np.radians(coordinates).T
        axes = [np.cos(north) * np.cos(east), np.cos(north) * np.sin(east), np.sin(north)]
        # To the millimetre, as the last bit of a sine can depend on the length of the array.
        return np.round(EARTH_RADIUS_KM * np.column_stack(axes), 6)

    def cell_keys(self, points: Floats, size: float) -> Integers:
        places = np.nan_to_num(np.floor(points / size)).clip(-MAX_TICKS, MAX_TICKS)
        keys = combined(list(places.astype(np.int64).T))
        return np.where(np.isnan(points).any(axis=1), MISSING, keys)


class Definition(_Part):
    """The features of a log, and the columns that they come from.

    A row at time t reads rows strictly before t, and labels of rows at or before t minus
    `label_delay`. Times, windows and delays are in days for dates, else in the units of `time`.

    Attributes
    ----------
    time_parts : list of Column
        A year and a month, and perhaps a day and an hour, that are read in place of `time`.
    ticks_a_unit : float
        Times are rounded to whole ticks: microseconds, for dates.
    own_clock : str or None
        The entity that `time` is counted from, as an engine's cycle is.
    start, silence, label_silence : float or None
        In training: the latest time at which a row had no past, and the greatest age of a row's
        newest earlier row and newest due label. They tell when a past is stale.

    Examples
    --------
    >>> from counterpoise.history import State
    >>> count = Feature(name="recent", statistic="count", by=("card",), span=Span(window=2))
    >>> definition = Definition(
    ...     time=Column(name="day", type="integer"),
    ...     entities=[Column(name="card", type="category")],
    ...     features=[count],
    ... )
    >>> events = definition.read([{"day": day, "card": "a"} for day in (1, 2, 2, 4)])
    >>> State(definition, events).features(events).values.ravel().tolist()
    [0.0, 1.0, 1.0, 2.0]
    """

    time: Column
    time_parts: list[Column] = Field(default=[], max_length=4)
    ticks_a_unit: float = Field(default=1e6, gt=0)
    own_clock: str | None = None
    entities: list[Column] = []
    numbers: list[Number] = []
    space: SpatialGrid | None = None
    target: Number | None = None
    classes: list[Label] = []
    label_delay: float | None = Field(default=None, ge=0)
    features: list[Feature] = Field(default=[], max_length=3_000)
    start: float | None = None
    silence: float | None = None
    label_silence: float | None = None

    @cached_property
    def columns(self) -> list[Column]:
        """What is read from rows. Only the target may be absent."""
        target = [self.target.column] if self.target else []
        read = [
            *self._reader.encoder.columns,
            *self.entities,
            *(n.column for n in self.numbers),
            *target,
        ]
        return list({column.name: column for column in read}.values())

    @cached_property
    def names(self) -> list[str]:
        return [feature.name for feature in self.features]

    @cached_property
    def key_names(self) -> list[str]:
        """What the columns of `Events.keys` hold."""
        return [*(c.name for c in self.entities), *(self.space.cells if self.space else ())]

    @cached_property
    def reach(self) -> float:
        """How far back any feature looks."""
        delay = self.label_delay or 0.0
        return max((f.window + delay * self.reads_labels(f) for f in self.features), default=0.0)

    def reads_labels(self, feature: Feature) -> bool:
        return self.target is not None and feature.number == self.target.column.name

    def rising_with(self, column: str) -> list[str]:
        """The features that read a row's own cell of a numeric column. All rise with it."""
        own = (f for f in self.features if STATISTICS[f.statistic].compares_own_cell)
        return [feature.name for feature in own if feature.number == column]

    def ticks(self, time: float) -> int:
        return round(min(max(time * self.ticks_a_unit, -MAX_TICKS), MAX_TICKS))

    def with_features(self, features: Sequence[Feature]) -> Self:
        """With these features, and only the columns that they need."""
        keys = {name for feature in features for name in feature.keys} | {self.own_clock}
        numbers = {feature.number for feature in features}
        space = self.space
        if space is not None:
            cells = {name: size for name, size in space.cells.items() if name in keys}
            is_used = cells or any(STATISTICS[f.statistic].reads_position for f in features)
            space = space.model_copy(update={"cells": cells}) if is_used else None
        return self.changed(
            features=features,
            entities=[column for column in self.entities if column.name in keys],
            numbers=[number for number in self.numbers if number.name in numbers],
            space=space,
            target=self.target if any(map(self.reads_labels, features)) else None,
        )

    def changed(self, **changes: Any) -> Self:
        """Unlike `model_copy`, this checks the result and carries no cached property over."""
        return type(self)(
            **{name: getattr(self, name) for name in type(self).model_fields} | changes
        )

    def read(self, rows: LogRows, first_row: int = 1) -> Events:
        """The events of a frame or of JSON objects. A bad row is a `TableError` that names it."""
        events, bad_rows = self.read_leniently(rows, first_row)
        if bad_rows:
            raise TableError(bad_rows[min(bad_rows)])
        return events

    def read_leniently(self, rows: LogRows, first_row: int = 1) -> tuple[Events, dict[int, str]]:
        """The events, and by position what is wrong with a row. Bad cells count as missing."""
        return self._reader.events(rows, first_row)

    def read_labels(self, cells: pl.Series | list[Any]) -> Floats:
        """Cells of the target as `Events.labels`. All are NaN if no feature reads labels."""
        if self.target is None:
            return np.full(len(cells), np.nan)
        labels, bad_rows = self._reader.labels(cells, 1)
        if bad_rows:
            raise TableError(bad_rows[min(bad_rows)])
        return labels

    @cached_property
    def _reader(self) -> EventReader:
        return EventReader(self)

    @model_validator(mode="after")
    def _require_agreement(self) -> Self:
        """A definition comes from a model file too, and the kernels check nothing."""
        space = self.space
        if space and (
            len(space.center) != space.n_axes
            or (space.is_geographic and len(space.columns) != 2)
            or min(space.cells.values(), default=1) <= 0
        ):
            raise ValueError("the space does not fit its columns")
        is_flag = [number.equals is not None for number in self.numbers]
        if is_flag != sorted(is_flag):
            raise ValueError("plain numbers come first")
        if len(self.time_parts) == 1:
            raise ValueError("a date in parts has a year and a month")
        if self.own_clock not in (None, *self.key_names):
            raise ValueError("the owner of the clock is no entity")
        if self.target is not None and self.label_delay is None:
            raise ValueError("labels need a delay")
        for feature in self.features:
            if lacking := self._lacking(feature):
                raise ValueError(f"the feature {feature.name!r} needs {lacking[0]}")
        return self

    def _lacking(self, feature: Feature) -> list[str]:
        statistic, is_label = STATISTICS[feature.statistic], self.reads_labels(feature)
        has_number = is_label or any(feature.number == number.name for number in self.numbers)
        n_keys = len(feature.by if feature.of is None else feature.of)
        has_partner = feature.partner and feature.by and 0 < feature.span.last <= MAX_PARTNERS
        needs = {
            "its keys": set(feature.keys) <= set(self.key_names) and n_keys == len(feature.by),
            "a number": has_number or statistic.number != "needed",
            "no number": feature.number is None or statistic.number != "none",
            "no label": not (is_label and statistic.compares_own_cell),
            "no class": feature.label is None or SQUARES not in statistic.totals,
            "a space": self.space or not statistic.reads_position,
            "a partner": has_partner or statistic.source != FROM_PARTNERS,
            "no `via`": feature.via is None or "via" in statistic.needs,
            **{f"`{field}`": getattr(feature, field) for field in statistic.needs},
        }
        return [need for need, is_met in needs.items() if not is_met]

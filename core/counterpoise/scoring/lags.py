"""The target's past, from which a forecasting model's lag columns are filled."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.history import Definition, Events, Feature, Span, State
from counterpoise.history.definition import Number
from counterpoise.history.events import MAX_TICKS, MISSING
from counterpoise.history.specs import MAX_LAGS
from counterpoise.scoring.storage.checks import require, require_array, require_count, require_range
from counterpoise.scoring.storage.record import Record
from counterpoise.tables import Column, Encoder, Table, label_key
from counterpoise.tables.features.fields import DateField, NumberField, PlainField
from counterpoise.tables.names import match_names
from counterpoise.types import Floats, Indices, Mask
from counterpoise.wording import listed

_ROUNDING_STEPS = 4


@dataclass(frozen=True, eq=False)
class LagHistory(Record, kind="history"):
    """One value for each series and time, ordered by both.

    A row's first lag is its series' latest value that is earlier than the row by `horizon` or
    more; the second is the one before that. `reader` is the encoder of the time and the target,
    and `codes` are positions in `series_keys`. `max_ages` are the oldest that the first and the
    last lag were in training.
    """

    reader: dict[str, Any]
    series: str | None
    n_lags: int
    horizon: float
    series_keys: list[str | None]
    codes: Indices
    times: Floats
    values: Floats
    max_ages: Floats

    @classmethod
    def of(
        cls, table: Table, target: str, time: str, series: str | None, n_lags: int, horizon: float
    ) -> Self:
        column = table.column(time)
        time_field: PlainField = NumberField(column=column)
        if column.type == "datetime":
            time_field = DateField(column=column, parts=["time"])
        fields = [time_field, NumberField(column=table.column(target))]
        reader = Encoder(plain_fields=fields, text_fields=[], warnings=[]).to_json()
        codes, none = np.zeros(0, dtype=np.intp), np.zeros(0)
        history = cls(reader, series, n_lags, horizon, [], codes, none, none, np.zeros(2))
        history = history.extended(table.frame)
        _, ages = history._look_up(history.codes, history.times)
        return replace(history, max_ages=np.nan_to_num(ages).max(axis=0, initial=0.0))

    def check(self) -> None:
        require(len(self._encoder.plain_fields) == 2, "a history reads a time and a target")
        require_count(self.n_lags, "the number of lags", MAX_LAGS)
        require(self.horizon >= 0 and isinstance(self.series, str | None), "its history is invalid")
        require_array(self.codes, "the history's series", np.intp, (None,))
        require_range(self.codes, "a series of the history", 0, len(self.series_keys))
        for array in (self.times, self.values):
            require_array(array, "the history's times and values", np.float64, self.codes.shape)
        require_array(self.max_ages, "the history's ages", np.float64, (2,))

    @property
    def columns(self) -> list[Column]:
        """The time, the target and the series: what `extended` reads."""
        series = [] if self.series is None else [Column(name=self.series, type="category")]
        return [*self._encoder.columns, *series]

    @property
    def lag_names(self) -> list[str]:
        return [f"{self.columns[1].name}_lag_{lag}" for lag in range(1, self.n_lags + 1)]

    def warm(self) -> None:
        self._look_up(self.codes[-1:], self.times[-1:])

    def extended(self, frame: pl.DataFrame, first_row: int = 1) -> Self:
        """With those of the rows' targets that are later than all that their series has."""
        return self._with(*self._read(frame, first_row))

    def with_lags(self, frame: pl.DataFrame, first_row: int = 1) -> pl.DataFrame:
        """The rows with their lag columns: their own, or else from the past and earlier rows."""
        if given := match_names(self.lag_names, frame.columns):
            if absent := [name for name in self.lag_names if name not in given]:
                raise InputError(f"The input has some lag columns but lacks {listed(absent)}.")
            return frame
        keys, codes, times, values = self._read(frame, first_row)
        lags, ages = self._with(keys, codes, times, values)._look_up(codes, times)
        is_stale = (ages > self.max_ages + _rounding(times)[:, None]).any(axis=1)
        if (is_stale := is_stale & ~self._is_past(codes, times)).any():
            raise InputError(
                f"Row {is_stale.argmax() + first_row} lies further ahead than the model forecasts: "
                f"the values of {self.columns[1].name!r} before it are not known. Send the rows "
                f"since training too, with that column, or send {listed(self.lag_names)}."
            )
        named = zip(self.lag_names, lags.T, strict=True)
        return frame.with_columns(pl.Series(name, lag, nan_to_null=True) for name, lag in named)

    @cached_property
    def _encoder(self) -> Encoder:
        return Encoder.from_json(self.reader)

    def _read(
        self, frame: pl.DataFrame, first_row: int
    ) -> tuple[list[str | None], Indices, Floats, Floats]:
        """The series known so far, and each row's series, time and target."""
        time, target, *series = (column.name for column in self.columns)
        found = match_names([time, target, *series], frame.columns)
        if absent := [name for name in (time, *series) if name not in found]:
            raise InputError(
                f"The input lacks {listed(absent)}, by which the model looks up earlier values of "
                f"{target!r}. Send that, or the columns {listed(self.lag_names)}."
            )
        if target not in found:
            frame = frame.with_columns(pl.lit(None, pl.Float64).alias(target))
        times, values = np.asarray(self._encoder.encode(frame, first_row=first_row).X).T
        if not series:
            return [None], np.zeros(len(times), dtype=np.intp), times, values
        known = {key: code for code, key in enumerate(self.series_keys)}
        cells = frame[found[series[0]]].cast(pl.String).fill_null("")
        distinct = cells.unique(maintain_order=True)
        codes = [known.setdefault(label_key(cell), len(known)) for cell in distinct]
        coded = cells.replace_strict(distinct, codes, return_dtype=pl.Int64)
        return list(known), coded.to_numpy().astype(np.intp), times, values

    def _with(self, keys: list[str | None], codes: Indices, times: Floats, values: Floats) -> Self:
        is_new = np.isfinite(times + values) & ~self._is_past(codes, times)
        if not is_new.any():
            return self
        new = pl.DataFrame({"codes": codes, "times": times, "values": values}).filter(is_new)
        old = pl.DataFrame({name: getattr(self, name) for name in new.columns})
        rows = pl.concat([old, new]).group_by("codes", "times").median().sort("codes", "times")
        arrays: dict[str, Any] = {name: rows[name].to_numpy() for name in rows.columns}
        return replace(self, series_keys=keys, **arrays)

    def _is_past(self, codes: Indices, times: Floats) -> Mask:
        if not len(self.codes):
            return np.zeros(len(codes), dtype=bool)
        last = np.searchsorted(self.codes, codes, "right") - 1
        return (self.codes[last] == codes) & (times <= self.times[last])

    @cached_property
    def _state(self) -> State:
        """The lags as features of a log, whose series are entities and whose horizon is the delay
        of its labels. After them come the ages of the first lag and of the last."""
        tick = float(np.spacing(np.abs(self.times).max(initial=1.0)))
        slack, target = _ROUNDING_STEPS * tick, self.columns[1]
        asked = [("lag", lag + 1) for lag in range(self.n_lags)]
        asked += [("age", 1), ("age", self.n_lags)]
        definition = Definition(
            time=self.columns[0],
            ticks_a_unit=1 / tick,
            entities=[Column(name="series", type="integer")],
            target=Number(column=target),
            label_delay=max(self.horizon - slack, slack),
            features=[
                Feature(
                    statistic=statistic,
                    by=("series",),
                    span=Span(window=MAX_TICKS * tick, last=last),
                    number=target.name,
                )
                for statistic, last in asked
            ],
        )
        return State(definition, _events(definition, self.codes, self.times, self.values))

    def _look_up(self, codes: Indices, times: Floats) -> tuple[Floats, Floats]:
        """The lags, and the ages of the first and the last; NaN before a series began."""
        state = self._state
        found = state.features(_events(state.definition, codes, times, times * np.nan)).values
        lags, ages = found[:, :-2], found[:, -2:]
        return lags, np.where(np.isnan(lags[:, [0, -1]]), np.nan, ages)


def _events(definition: Definition, codes: Indices, times: Floats, values: Floats) -> Events:
    ticks = np.rint(times * definition.ticks_a_unit).clip(-MAX_TICKS, MAX_TICKS)
    whole = np.nan_to_num(ticks, nan=MISSING).astype(np.int64)
    return Events(whole, codes.astype(np.int64)[:, None], np.empty((len(codes), 0)), values)


def _rounding(times: Floats) -> Floats:
    """Hours are no exact fractions of a day, so times this close are the same."""
    return _ROUNDING_STEPS * np.spacing(np.maximum(np.abs(times), 1.0))

"""Events as a model's features. What a history needs of the past is a cache of the database."""

import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import replace
from typing import TYPE_CHECKING, Any

import polars as pl

from counterpoise.errors import InputError
from counterpoise.tables import Codebook, Encoded, match_names
from counterpoise.types import Floats
from counterpoise.wording import listed
from counterpoise_service.database.engine import Database
from counterpoise_service.errors import ConflictError
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.streams.chunks import EVENT, POSITION, TIME, joined
from counterpoise_service.streams.reading import current
from counterpoise_service.streams.store import OpenStream, StreamKey

if TYPE_CHECKING:
    from counterpoise.history import Definition
    from counterpoise.scoring import Model, Policy

# How much more than a history's reach is held, as a share of it, for events that come late.
LEAST_SLACK, MOST_SLACK = 0.125, 2.0
IDLE_SECONDS = 3600
ENTRIES_AT_ONCE = 1 << 20


def definition_of(served: ServedModel) -> "Definition | None":
    return getattr(served.model.history, "definition", None)


def columns_needed(key: StreamKey, served: ServedModel, policy: "Policy | None") -> list[str]:
    """The stream's columns that the model reads. Refuses a model that does not fit the stream."""
    layout, model, definition = key.layout, served.model, definition_of(served)
    read = [column.name for column in (*model.columns, *(policy.columns if policy else ()))]
    lags = getattr(model.history, "lag_names", ())
    wanted = dict.fromkeys([*(name for name in read if name not in lags), model.target])
    found, title = match_names(wanted, layout.names), f"{served.name}:{served.version}"
    if definition and found.get(definition.time.name) != layout.time:
        raise ConflictError(
            f"{title} orders rows by {definition.time.name!r}, and the stream by {layout.time!r}."
        )
    if definition and found.get(model.target) != layout.target:
        raise ConflictError(
            f"{title} learnt {model.target!r}, and the stream's labels are {layout.target!r}."
        )
    is_filled = layout.unlabelled == "ordinary" and found.get(model.target) == layout.target
    if is_filled and Codebook(model.classes).code(layout.ordinary) == (model.positive or 0):
        raise ConflictError(
            f"The stream takes unlabelled events for {layout.ordinary!r}, which is the class "
            f"that {title} looks for. Start the stream with another `ordinary`."
        )
    if absent := [name for name in wanted if name not in found and name != model.target]:
        raise ConflictError(
            f"{title} reads {listed(absent, 20)}, which the stream does not record."
        )
    if definition and layout.keep_for and layout.keep_for < _reach(definition):
        raise ConflictError(
            f"{title} looks back by {_reach(definition):g}, and the stream's `keep_for` is only "
            f"{layout.keep_for:g}. Use a stream that keeps more, or train with shorter `windows`."
        )
    return [name for name in found.values() if name != layout.target]


def short_until(stream: OpenStream, served: ServedModel) -> float:
    """Until this time, events look back on less of the log than the model's own past holds."""
    past, oldest = served.model.history, stream.counters.oldest
    if not (definition := definition_of(served)) or definition.own_clock or oldest is None:
        return -math.inf
    first = past.times[0] / definition.ticks_a_unit  # type: ignore[union-attr]
    # Before its oldest event, the log may merely have paused.
    start = oldest - 2 * (definition.silence or 0) - 1e-6 * definition.reach
    return -math.inf if start <= first else start + definition.reach


class HistoryWindow:
    """A history's state for all of a stream's events with times from `since` to `until`."""

    def __init__(
        self, definition: "Definition", since: float, until: float, generation: int
    ) -> None:
        from counterpoise.history import State

        self.definition, self.state = definition, State(definition)
        self.since, self.until, self.generation = since, until, generation
        self.head, self.slack, self.used_at = 0, LEAST_SLACK, time.monotonic()

    def covers(self, stream: OpenStream, since: float, until: float) -> bool:
        is_current = (
            self.generation == stream.counters.generation and self.head <= stream.counters.head
        )
        return is_current and self.since <= since and until <= self.until

    def catch_up(self, stream: OpenStream) -> None:
        head, pending = stream.counters.head, list[pl.DataFrame]()
        if head > self.head:
            wanted = [column.name for column in self.definition.columns]
            names = [*match_names(wanted, stream.layout.names).values(), stream.layout.target]
            for entries in stream.chunks.read(self.head, head, self.since, self.until, names):
                pending.append(entries)
                if sum(map(len, pending)) >= ENTRIES_AT_ONCE:
                    self._add_stored(stream, pending)
            self._add_stored(stream, pending)
        self.head, self.used_at = head, time.monotonic()

    def add(self, stream: OpenStream, entries: pl.DataFrame) -> Any:
        """Returns the new events as the history read them."""
        entries, events = stream.layout.with_unlabelled(entries), None
        is_new = entries[POSITION].to_numpy() == entries[EVENT].to_numpy()
        if is_new.any():
            new = entries if is_new.all() else entries.filter(is_new)
            self.state.add(events := self.definition.read(new), new[EVENT].to_numpy())
        if not is_new.all() and self.definition.label_delay is not None:
            amended = entries.filter(~is_new).unique(EVENT, keep="last")
            labels = self.definition.read_labels(amended[stream.layout.target].to_list())
            self.state.set_labels(amended[EVENT].to_numpy(), labels)
        return events

    def expire(self, before: float) -> None:
        if before > self.since:
            self.since = before
            self.state.expire(self.definition.ticks(before) - 1)

    def _add_stored(self, stream: OpenStream, pending: list[pl.DataFrame]) -> None:
        try:
            if pending:
                self.add(stream, joined(pending))
        except InputError as error:
            raise ConflictError(f"The model cannot read the stream's events. {error}") from error
        pending.clear()


class HistoryCache:
    """The windows that one process holds of one stream. Versions with one history share theirs."""

    def __init__(self) -> None:
        self._windows: dict[str, HistoryWindow] = {}
        # For an event so late that the usual window would have to grow too long for it.
        self._passing: HistoryWindow | None = None
        self._is_ahead = False

    def prepare(
        self, database: Database, key: StreamKey, served: ServedModel, times: Floats
    ) -> None:
        """Do any long reading now, before the stream is locked."""
        if (definition := definition_of(served)) is None:
            return
        window = self._windows.get(served.id)
        if window is None or window.since > _needed(definition, times)[0]:
            with database.read() as session:
                self._window(OpenStream(session, key), served, definition, times)

    def encoder(
        self, stream: OpenStream, served: ServedModel, entries: pl.DataFrame, events: pl.DataFrame
    ) -> tuple[Callable[[Any, slice], Encoded], list[str]]:
        """What encodes some rows, given their part of `events`; and warnings about the past.

        Both are as the stream is once it holds `entries`.
        """
        model, definition = served.model, definition_of(served)
        if definition is None:
            model = _with_known_values(stream, model, entries) if model.history else model
            return lambda rows, _: model.encode(rows), []
        times = events[TIME].to_numpy()
        window = self._window(stream, served, definition, times)
        window.expire(_needed(definition, times, window.slack)[0])
        self._is_ahead, window.head = True, window.head + len(entries)
        added = window.add(stream, entries)
        read = added if events is entries else definition.read(events)
        found = window.state.features(read)
        return (
            lambda rows, part: model.encode(rows, features=type(found)(found.values[part], [])),
            list(found.warnings),
        )

    @contextmanager
    def dropped_on_failure(self) -> Iterator[None]:
        """Around a transaction: a window must not keep events that were never committed."""
        try:
            yield
        except BaseException:
            if self._is_ahead:
                self._windows = {}
            raise
        finally:
            self._is_ahead, self._passing = False, None

    def keep_only(self, generation: int | None) -> None:
        """Drop the windows from before an erasure, and those that are no longer used."""
        for model_id, window in list(self._windows.items()):
            if window.generation != generation or window.used_at < time.monotonic() - IDLE_SECONDS:
                self._windows.pop(model_id, None)

    def _window(
        self, stream: OpenStream, served: ServedModel, definition: "Definition", times: Floats
    ) -> HistoryWindow:
        since, until = _needed(definition, times)
        usual = self._windows.get(served.id) or next(
            (w for w in list(self._windows.values()) if w.definition == definition), None
        )
        if usual and usual.covers(stream, since, until):
            window = usual
        elif self._passing and self._passing.covers(stream, since, until):
            window = self._passing
        else:
            is_late = usual is not None and since < usual.since
            slack = min((usual.slack if usual else LEAST_SLACK) * (1 + is_late), MOST_SLACK)
            count, generation = stream.chunks.count, stream.counters.generation
            if count(since) > (1 + MOST_SLACK) * count(since, until) + ENTRIES_AT_ONCE:
                window = self._passing = HistoryWindow(definition, since, until, generation)
            else:
                self._windows = {id: w for id, w in list(self._windows.items()) if w is not usual}
                window = HistoryWindow(
                    definition, _needed(definition, times, slack)[0], math.inf, generation
                )
                window.slack = slack
        try:
            window.catch_up(stream)
        except BaseException:
            self._windows, self._passing = {}, None
            raise
        if window is not self._passing:
            self._windows[served.id] = window
        return window


def _with_known_values(stream: OpenStream, model: "Model", entries: pl.DataFrame) -> "Model":
    """A forecaster whose lags go on with the stream's labels. Its log is read whole."""
    from counterpoise.scoring.lags import LagHistory

    assert isinstance(model.history, LagHistory)
    wanted = [column.name for column in model.history.columns]
    names = list(match_names(wanted, stream.layout.names).values())
    stored = stream.chunks.read(columns=[*names, stream.layout.target])
    events = current(joined([*stored, entries]), stream.layout.target)
    return replace(model, history=model.history.extended(events))


def _reach(definition: "Definition") -> float:
    return math.inf if definition.own_clock else definition.reach


def _needed(definition: "Definition", times: Floats, slack: float = 1e-6) -> tuple[float, float]:
    """The times of the events that those at `times` look at. The least slack covers rounding."""
    until = math.inf if definition.own_clock else float(times.max())
    return float(times.min()) - _reach(definition) * (1 + slack), until

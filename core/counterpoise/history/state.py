"""A log in memory, which takes events and labels in any order and gives any row's features."""

import threading
from collections.abc import Sequence
from typing import Any, NamedTuple, TypeVar

import numpy as np
from numpy.typing import ArrayLike, NDArray

from counterpoise.history import staleness, timelines
from counterpoise.history.definition import Definition
from counterpoise.history.events import MISSING, Events, Integers
from counterpoise.history.kernel import compute
from counterpoise.history.numbering import ABSENT, Numbering
from counterpoise.history.plan import FIRST_TOTAL, plan_of
from counterpoise.history.spans import BLOCK_ROWS, N_BOUNDS, N_COMMON
from counterpoise.history.timelines import Timelines
from counterpoise.types import Floats, Mask

_Array = TypeVar("_Array", bound=NDArray[Any])

# Withdrawn events leave empty timelines behind. So many are not worth a rebuild.
_FEW_EVENTS = 100_000


class FeatureValues(NamedTuple):
    """`values` has a row for each event and a column for each feature."""

    values: Floats
    warnings: Sequence[str] = ()


class State:
    """The events that features are computed from. Threads may share one.

    A row's features depend on the events and labels that are held, and not on the order or the
    batches in which those came.

    Parameters
    ----------
    definition : Definition
    events : Events, optional
        The first events.
    """

    def __init__(self, definition: Definition, events: Events | None = None) -> None:
        self.definition, self._lock = definition, threading.RLock()
        self._plan = plan_of(
            definition, [*definition.features, *staleness.age_features(definition)]
        )
        self._block = np.empty(
            (N_COMMON + N_BOUNDS * len(self._plan.spans), BLOCK_ROWS + 8), np.int64
        )
        self._clear()
        if events is not None:
            self.add(events)

    def _clear(self) -> None:
        self._n_events = self._n_withdrawn = 0
        # The entries start with one of zeros, which stands before every timeline.
        self._n_entries = FIRST_TOTAL + len(self._plan.totals)
        self._middle = MISSING
        self._line_numbers, self._id_numbers = Numbering(), Numbering()
        self._times, self._ids, self._event_of_id = (np.zeros(0, np.int64) for _ in range(3))
        self._store = Timelines(
            self._line_numbers.slots,
            np.zeros((0, timelines.N_FIELDS), np.int64),
            np.zeros(self._n_entries, np.int64),
            np.zeros((0, len(self.definition.key_names)), np.int64),
            np.zeros((0, len(self._plan.scales))),
        )

    def __len__(self) -> int:
        return self._n_events

    def add(self, events: Events, ids: ArrayLike | None = None) -> None:
        """Hold more events. `ids` are unique whole numbers, by which labels can be set later."""
        with self._lock:
            self._add(events, None if ids is None else np.array(ids, np.int64))

    def set_labels(self, ids: ArrayLike, labels: ArrayLike) -> None:
        """Set, correct or, with NaN, clear labels. Ids that are not held are skipped."""
        with self._lock:
            numbers = self._id_numbers.find(np.array(ids, np.int64))
            is_held = numbers != ABSENT
            events, held = self._event_of_id[numbers[is_held]], np.array(labels, float)[is_held]
            timelines.relabel(self._plan.indexes, self._store, self._times, events, held)

    def features(self, events: Events) -> FeatureValues:
        """The features of rows, from the held events that are earlier than each."""
        values, n_features = self.measure(events), len(self.definition.features)
        warnings = staleness.warnings(self.definition, events.times, values[:, n_features:])
        return FeatureValues(values[:, :n_features], warnings)

    def features_after(self, added: Events, events: Events) -> FeatureValues:
        """`features` as if `added` were held too. The state stays as it was."""
        with self._lock:
            first = self._n_events
            lines = self._add(added, None)
            try:
                return self.features(events)
            finally:
                timelines.withdraw(self._store, lines, self._times[first : len(self)], first)
                self._n_events, self._n_withdrawn = first, self._n_withdrawn + len(added)
                if self._n_withdrawn > max(first, _FEW_EVENTS):
                    self._keep(np.ones(first, bool))

    def measure(self, events: Events) -> Floats:
        """The features, followed by the age features of `staleness`."""
        plan = self._plan
        out = np.empty((len(events), len(plan.features)))
        places = np.empty((2, len(events)), np.int64)
        rows = map(_plain, (events.times, events.keys, events.values))
        with self._lock:
            compute(plan, self._store, *rows, places, self._block, out)
        return out

    def expire(self, before: int) -> None:
        """Let go of the events before a time in ticks, once they are half of those held."""
        with self._lock:
            if before > self._middle:
                times = self._times[: len(self)]
                if 2 * np.count_nonzero(times < before) > len(times):
                    self._keep(times >= before)
                self._middle = int(np.median(self._times[: len(self)])) if len(self) else MISSING

    def _keep(self, is_kept: Mask) -> None:
        """Start again from some of the events."""
        rows = np.flatnonzero(is_kept)
        cells, ids = self._store.cells[rows], self._ids[rows]
        events = Events(self._times[rows], self._store.keys[rows], cells[:, :-1], cells[:, -1])
        self._clear()
        self._add(events, ids)

    def _add(self, events: Events, ids: Integers | None) -> Integers:
        """Returns each event's timeline in each index, in the order of time."""
        times = events.times
        if len(times) and (
            times[0] == MISSING or (len(times) > 1 and (times[1:] < times[:-1]).any())
        ):
            order = np.argsort(times, kind="stable")[np.count_nonzero(times == MISSING) :]
            events, ids = events[order], None if ids is None else ids[order]
        first, stop = self._n_events, self._n_events + len(events)
        indexes, (_, lines_held, entries, keys, cells) = self._plan.indexes, self._store
        if stop > len(self._times):
            keys, cells = _grown(keys, stop), _grown(cells, stop)
            self._times, self._ids = _grown(self._times, stop), _grown(self._ids, stop)
        self._times[first:stop], keys[first:stop] = events.times, events.keys
        cells[first:stop, :-1], cells[first:stop, -1] = events.values, events.labels
        self._ids[first:stop] = MISSING if ids is None else ids
        if ids is not None:
            numbers = self._id_numbers.add(ids)
            # `ABSENT` writes to the last place, which stays spare.
            self._event_of_id = _grown(self._event_of_id, self._id_numbers.size + 1)
            self._event_of_id[numbers] = np.arange(first, stop)

        lines = np.empty((len(indexes), len(events)), np.int64)
        timelines.timeline_keys(indexes, keys[first:stop], lines)
        lines = self._line_numbers.add(lines.ravel()).reshape(lines.shape)
        lines_held = _grown(lines_held, self._line_numbers.size)
        used = self._n_entries
        self._n_entries += timelines.count_arrivals(indexes, lines_held, lines)
        entries = _grown(entries, self._n_entries)
        self._store = Timelines(self._line_numbers.slots, lines_held, entries, keys, cells)
        timelines.insert(self._store, lines, self._times[first:stop], first, used)
        self._n_events = stop
        return lines


def _grown(array: _Array, length: int) -> _Array:
    """With room for `length` rows and half as many again, which take no memory until written."""
    if length <= len(array):
        return array
    grown = np.zeros((length + length // 2, *array.shape[1:]), array.dtype)
    grown[: len(array)] = array
    return grown  # type: ignore[return-value]


def _plain(array: _Array) -> _Array:
    """Another layout, or a read-only array, would have the kernel compiled again."""
    flags = array.flags
    return array if flags.c_contiguous and flags.writeable else array.copy()

"""The end of its training log that a model with history keeps, and rows scored against it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from counterpoise.errors import InputError
from counterpoise.history import Definition, Events, FeatureValues, State
from counterpoise.history.events import MAX_TICKS, MISSING, Integers
from counterpoise.history.names import duration, moment
from counterpoise.notices import Notice
from counterpoise.scoring.storage.checks import require, require_array, require_range
from counterpoise.scoring.storage.record import Record
from counterpoise.tables import Column
from counterpoise.types import Floats, Indices, Mask

# More rows than this get a state of their own, so that they keep no other request waiting.
_SHARED_ROWS = 20_000


@dataclass(frozen=True, eq=False)
class StoredEvents(Record, kind="past"):
    """A `Definition` as JSON, and the `Events` that its features can still reach, in time order.

    `is_whole` says that the log had no earlier rows.
    """

    described: dict[str, Any]
    times: Integers
    keys: Integers
    values: Floats
    labels: Floats
    is_whole: bool

    @classmethod
    def of(cls, definition: Definition, events: Events) -> Self:
        events = events[events.times != MISSING]
        first = events.times.max() - definition.ticks(definition.reach)
        kept = events if definition.own_clock else events[events.times >= first]
        order = np.argsort(kept.times, kind="stable")
        # Ties go by content, so that the model's file does not depend on the order of the rows.
        is_tie = np.diff(kept.times[order]) == 0
        is_tied = np.append(is_tie, False) | np.append(False, is_tie)
        tied = kept[order[is_tied]]
        order[is_tied] = order[is_tied][np.lexsort((tied.labels, tied.fingerprints(), tied.times))]
        kept = kept[order]
        arrays = (kept.times, kept.keys, kept.values, kept.labels)
        return cls(definition.model_dump(mode="json"), *arrays, len(kept) == len(events))

    def check(self) -> None:
        definition = self.definition
        require_array(self.times, "the past's times", np.int64, (None,))
        require_range(self.times, "a time of the past", -MAX_TICKS, MAX_TICKS)
        require(len(self.times) and (np.diff(self.times) >= 0).all(), "its past is out of order")
        n, space = len(self.times), definition.space
        width = len(definition.numbers) + (space.n_axes if space else 0)
        require_array(self.keys, "the past's entities", np.int64, (n, len(definition.key_names)))
        require_array(self.values, "the past's numbers", np.float64, (n, width), finite=False)
        require_array(self.labels, "the past's labels", np.float64, (n,), finite=False)

    @cached_property
    def definition(self) -> Definition:
        return Definition.model_validate(self.described)

    @property
    def columns(self) -> list[Column]:
        return self.definition.columns

    @property
    def events(self) -> Events:
        return Events(self.times, self.keys, self.values, self.labels)

    def warm(self) -> None:
        self._state.features_after(self.events[-1:], self.events[-1:])

    def features(self, events: Events) -> FeatureValues:
        """The features of a request's rows, from the past and from each other."""
        held, new, warnings = self._join(events)
        if held is not None or len(new) > _SHARED_ROWS:
            found = self._state_of(held, new).features(events)
        elif len(events) == 1:
            found = self._state.features(events)
        else:
            found = self._state.features_after(new, events)
        return FeatureValues(found.values, [*warnings, *found.warnings])

    def backtest(self, events: Events) -> tuple[Callable[[Events], FeatureValues], list[str]]:
        """What gives the features of any part of a table's rows, and warnings about the table."""
        held, new, warnings = self._join(events)
        return self._state_of(held, new).features, warnings

    @cached_property
    def _state(self) -> State:
        return State(self.definition, self.events)

    def _state_of(self, held: Events | None, new: Events) -> State:
        return State(self.definition, Events.concat([self.events if held is None else held, new]))

    def _join(self, events: Events) -> tuple[Events | None, Events, list[str]]:
        """The past if the rows change it, the rows that it does not hold yet, and warnings."""
        definition, end = self.definition, self.times[-1]
        if not len(events) or (first := events.times.min()) > end:
            if len(events):
                self._require_reach(first, events.times.max())
            return None, events, []
        if not (is_timed := events.times != MISSING).all():
            return self._join(events[is_timed])
        warnings: list[str] = []
        if first < end and not self.is_whole:
            warnings.append(
                Notice(
                    "history_before_end",
                    f"Some rows lie within the training log, which ended at {self._date(end)}. The "
                    f"model keeps only its last {duration(definition, definition.reach)}, so they "
                    "may lack earlier rows that are not among those sent.",
                    end=self._date(end),
                )
            )
        matches, is_sure = self._matches(events)
        is_kept = np.ones(len(self.times), bool)
        if definition.own_clock is not None:
            owner = definition.key_names.index(definition.own_clock)
            anew = self._restarted_entities(events[matches < 0], owner)
            is_kept = ~np.isin(self.keys[:, owner], anew)
            matches[np.isin(events.keys[:, owner], anew)] = -1
            if len(anew):
                warnings.append(
                    Notice(
                        "history_entity_restarted",
                        f"The rows start again from the beginning for {len(anew):,} of the values "
                        f"of {definition.own_clock!r} that training saw. They count as new ones.",
                        column=definition.own_clock,
                    )
                )
        is_relabelled = (matches >= 0) & is_sure & ~np.isnan(events.labels)
        is_relabelled &= events.labels != self.labels[matches]
        if is_kept.all() and not is_relabelled.any():
            return None, events[matches < 0], warnings
        labels = self.labels.copy()
        labels[matches[is_relabelled]] = events.labels[is_relabelled]
        held = Events(self.times, self.keys, self.values, labels)[is_kept]
        return held, events[matches < 0], warnings

    def _require_reach(self, first: int, last: int) -> None:
        definition, end = self.definition, int(self.times[-1])
        reach = definition.ticks(definition.reach)
        usual = definition.ticks(definition.silence or 0.0)
        if (
            definition.own_clock is None
            and first - end > max(reach, usual)
            and last - first < reach
        ):
            raise InputError(
                f"The model's past is too stale for these rows: it ends at {self._date(end)}, they "
                f"start at {self._date(first)}, and its features look back "
                f"{duration(definition, definition.reach)}. Send the rows of that time too, score "
                "through a stream, or train on newer rows."
            )

    def _matches(self, events: Events) -> tuple[Indices, Mask]:
        """Where the past holds each row already, or -1; and whether it can be no other event.

        Of rows that are alike in all but their labels, as many are known as the past holds.
        """
        matches, is_sure = np.full(len(events), -1), np.zeros(len(events), bool)
        rows = np.flatnonzero(events.times <= self.times[-1])
        hashes = events[rows].fingerprints()
        order = np.lexsort((events.labels[rows], hashes))
        rows, hashes = rows[order], hashes[order]
        places, known = self._fingerprints
        low, high = np.searchsorted(known, hashes), np.searchsorted(known, hashes, "right")
        first, stop = np.searchsorted(hashes, hashes), np.searchsorted(hashes, hashes, "right")
        at = low + np.arange(len(rows)) - first
        matches[rows[at < high]] = places[at[at < high]]
        is_sure[rows] = stop - first >= high - low
        return matches, is_sure

    @cached_property
    def _fingerprints(self) -> tuple[Indices, Integers]:
        hashes = self.events.fingerprints()
        order = np.argsort(hashes, kind="stable")
        return order, hashes[order]

    def _restarted_entities(self, new: Events, owner: int) -> Integers:
        """Known entities with a new row no later than their first: an id that is used again."""
        known, firsts = self._firsts
        at = np.searchsorted(known, new.keys[:, owner]).clip(max=len(known) - 1)
        is_anew = (known[at] == new.keys[:, owner]) & (new.times <= firsts[at])
        return np.unique(known[at[is_anew]])

    @cached_property
    def _firsts(self) -> tuple[Integers, Integers]:
        owner = self.definition.key_names.index(self.definition.own_clock or "")
        known, places = np.unique(self.keys[:, owner], return_index=True)
        return known, self.times[places]

    def _date(self, ticks: int) -> str:
        return moment(self.definition, ticks / self.definition.ticks_a_unit)

"""What some rows change in a stream: which are new events, and which amend the ones it has."""

import math
import time
from dataclasses import dataclass, field
from typing import Any

import numpy as np
import polars as pl

from counterpoise.errors import InputError, TableError
from counterpoise.wording import quoted
from counterpoise_service.streams.answers import MODEL, REFERENCE, RequestedModel
from counterpoise_service.streams.chunks import EVENT, POSITION, TIME, joined
from counterpoise_service.streams.events import EventBatch, typed
from counterpoise_service.streams.ids import IdRecord
from counterpoise_service.streams.layout import DAY
from counterpoise_service.streams.store import OpenStream

# An event this far ahead is taken for a mistake. It would make every label due, and with
# `keep_for` delete the whole stream.
MOST_DAYS_AHEAD, MOST_TIMES_THE_PAST = 366, 100


@dataclass
class Changes:
    """The entries that `events` come to, before anything is written. Lists are by row.

    `positions` are where a row's answer is, or else its entry; 0 if it has neither.
    """

    stream: OpenStream
    events: EventBatch
    scorer: RequestedModel | None = None
    skips_unknown: bool = False
    positions: list[int] = field(default_factory=list)
    # The row behind each entry, and the position of its event.
    rows: list[int] = field(default_factory=list)
    event_positions: list[int] = field(default_factory=list)
    # The amendments' times and labels, by their places in `rows`.
    amended: dict[int, tuple[float, Any]] = field(default_factory=dict)
    # The rows whose outcome was other than a new event.
    known: list[int] = field(default_factory=list)
    labelled: list[int] = field(default_factory=list)
    corrected: list[int] = field(default_factory=list)
    skipped: list[int] = field(default_factory=list)
    retimed: list[int] = field(default_factory=list)
    # Earlier entries that hold answers to these events.
    answered: pl.DataFrame = field(default_factory=pl.DataFrame)
    _added: dict[str, IdRecord] = field(default_factory=dict)
    _changed: dict[str, IdRecord] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self._refuse_far_ahead()
        if self.events.ids is None:
            head, n_rows = self.stream.counters.head, len(self.events.times)
            self.rows = list(range(n_rows))
            self.positions = self.event_positions = list(range(head + 1, head + 1 + n_rows))
        else:
            self._resolve(self.events.ids)

    def entries(self) -> pl.DataFrame:
        """Without their answers. An amendment has no cells but its label."""
        layout, head = self.stream.layout, self.stream.counters.head
        cells, times = self.events.cells, self.events.times
        if len(self.rows) < len(cells):
            cells, times = cells[self.rows], times[self.rows]
        if self.amended:
            places, labels, times = list(self.amended), cells[layout.target].to_list(), times.copy()
            for place, (moment, label) in self.amended.items():
                times[place], labels[place] = moment, label
            is_new = np.ones(len(cells), dtype=bool)
            is_new[places] = False
            cells = cells.select(pl.when(pl.Series(is_new)).then(pl.all()))
            target = layout.column(layout.target)
            cells = cells.with_columns(typed(labels, target, layout.storage[target.name]))
        own = [
            pl.Series(POSITION, np.arange(head + 1, head + 1 + len(cells))),
            pl.Series(EVENT, self.event_positions, pl.Int64),
            pl.Series(TIME, times),
        ]
        return cells.hstack(own)

    def whole_events(self, entries: pl.DataFrame) -> pl.DataFrame:
        """The event of each entry, as it was first stored."""
        if not self.amended:
            return entries
        head = self.stream.counters.head
        earlier = self.stream.chunks.at(at for at in self.event_positions if at <= head)
        events = joined([earlier, entries.filter(pl.col(POSITION) == pl.col(EVENT))])
        return events[events[POSITION].search_sorted(entries[EVENT])].select(entries.columns)

    def save_ids(self) -> None:
        self.stream.ids.add(self._added)
        self.stream.ids.change(self._changed)

    def _resolve(self, ids: list[str]) -> None:
        events, position = self.events, self.stream.counters.head
        labels, is_scoring = events.cells[self.stream.layout.target].to_list(), bool(self.scorer)
        stored = self.stream.ids.find(ids)
        answer_of = self._earlier_answers(stored)
        added, rows, positions, origins = (
            self._added,
            self.rows,
            self.positions,
            self.event_positions,
        )
        each = zip(ids, events.times.tolist(), labels, events.is_label.tolist(), strict=True)
        for row, (id, moment, label, is_label) in enumerate(each):
            if (summary := stored.get(id) or added.get(id)) is None:
                if is_label:
                    self._skip_unknown(row, id)
                    continue
                position += 1
                added[id] = (
                    [position, moment, label, position] if is_scoring else [position, moment, label]
                )
                rows.append(row)
                origins.append(position)
                positions.append(position)
                continue
            self.known.append(row)
            if not is_label and moment != summary[1]:
                self.retimed.append(row)
            # A whole event that comes again is a retry, and must not undo a correction.
            is_relabelled = (
                label is not None and label != summary[2] and (is_label or summary[2] is None)
            )
            answer = summary[0] if is_scoring and id in added else answer_of.get(id, 0)
            if is_relabelled:
                (self.labelled if summary[2] is None else self.corrected).append(row)
                summary[2] = label
            if is_relabelled or (is_scoring and not answer):
                position += 1
                self.amended[len(rows)] = summary[1], summary[2]
                rows.append(row)
                origins.append(summary[0])
                if is_scoring and not answer:
                    summary.append(answer := answer_of.setdefault(id, position))
                if id in stored:
                    self._changed[id] = summary
            positions.append(answer)

    def _earlier_answers(self, stored: dict[str, IdRecord]) -> dict[str, int]:
        """The positions of the answers that are to be repeated, by id."""
        ids = {at: id for id, summary in stored.items() for at in summary[3:]}
        if self.scorer is None or not ids:
            return {}
        self.answered = self.stream.chunks.at(ids)
        givers = self.answered.select(POSITION, MODEL, REFERENCE).reverse().iter_rows()
        return {ids[at]: at for at, *giver in givers if self.scorer.has_given(*giver)}

    def _skip_unknown(self, row: int, id: str) -> None:
        if not self.skips_unknown:
            raise InputError(
                f"Row {row + 1} is a label for {quoted(id)}, and the stream has no such event. "
                "Send the whole event, or set `unknown_ids` to `skip`."
            )
        self.skipped.append(row)
        self.positions.append(0)

    def _refuse_far_ahead(self) -> None:
        layout, counters = self.stream.layout, self.stream.counters
        if counters.oldest is None or counters.newest is None:
            return
        if layout.is_dated:
            latest = max(counters.newest + MOST_DAYS_AHEAD, time.time() / DAY.total_seconds() + 1)
        else:
            past = max(abs(counters.newest), counters.newest - counters.oldest) or math.inf
            latest = counters.newest + MOST_TIMES_THE_PAST * past
        if (is_ahead := self.events.times > latest).any():
            row = int(is_ahead.argmax())
            raise TableError(
                f"Row {row + 1}, column {layout.time!r}: {layout.moment(self.events.times[row])} "
                f"is too far past the stream's newest event, at {layout.moment(counters.newest)}. "
                "Check its year or its unit."
            )

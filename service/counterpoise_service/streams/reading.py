"""A stream's events as they stand now: each once, with its latest label."""

import math
from collections.abc import Collection, Iterator
from itertools import islice

import polars as pl

from counterpoise_service.database.engine import Database
from counterpoise_service.streams.answers import MODEL
from counterpoise_service.streams.chunks import EVENT, POSITION, joined
from counterpoise_service.streams.orm import StreamRow
from counterpoise_service.streams.store import OpenStream, StreamKey

CHUNKS_AT_ONCE = 16


class StoredStream:
    """The stream as it was when this was made. Entries that are added later are not seen."""

    def __init__(self, database: Database, name: str) -> None:
        self._database = database
        with database.read() as session:
            self.row = StreamRow.named(session, name)
        self.key = StreamKey.of(self.row)
        self.layout = self.key.layout
        self.present = self.layout.present(self.row.oldest, self.row.newest)

    def entries(
        self, since: float, until: float, columns: Collection[str] | None = None
    ) -> Iterator[pl.DataFrame]:
        """A transaction for each few chunks, so that a slow reader holds no connection."""
        since, after = max(since, self.layout.kept_from(self.row.oldest, self.row.newest)), 0
        while after < self.row.head:
            with self._database.read() as session:
                found = OpenStream(session, self.key).chunks.read(
                    after, self.row.head, since, until, columns
                )
                some = list(islice(found, CHUNKS_AT_ONCE))
            yield from some
            after = some[-1][POSITION][-1] if len(some) == CHUNKS_AT_ONCE else self.row.head

    def start_of_latest(self, n_entries: int, until: float = math.inf) -> float:
        with self._database.read() as session:
            return OpenStream(session, self.key).chunks.start_of_latest(n_entries, until)

    def events(
        self,
        since: float = -math.inf,
        until: float = math.inf,
        columns: Collection[str] | None = None,
        answers: Collection[str] = (),
        model_id: str | None = None,
    ) -> Iterator[pl.DataFrame]:
        """In order of arrival, a part at a time.

        The columns `answers` hold each event's first answer. Given `model_id`, they hold that
        model's, and only the events that it answered come.
        """
        target, answers = self.layout.target, [*dict.fromkeys([MODEL, *answers])] if answers else []
        labels, late_answers = self._amendments(since, until, answers, model_id)
        names = list(dict.fromkeys([*(self.layout.names if columns is None else columns), target]))
        for entries in self.entries(since, until, [*names, *answers]):
            events = entries.filter(pl.col(POSITION) == pl.col(EVENT))
            if not len(events):
                continue
            if model_id and MODEL not in events.columns and not len(late_answers):
                continue
            first, last = events[EVENT][0], events[EVENT][-1]
            events = _amended(events, _between(labels, first, last))
            if answers:
                found = joined(
                    [_answers(events, answers, model_id), _between(late_answers, first, last)]
                )
                events = events.drop(answers, strict=False).join(
                    found.unique(EVENT, keep="first"),
                    on=EVENT,
                    how="inner" if model_id else "left",
                    maintain_order="left",
                )
            if len(events):
                yield events

    def _amendments(
        self, since: float, until: float, answers: list[str], model_id: str | None
    ) -> tuple[pl.DataFrame, pl.DataFrame]:
        """The latest label and the first late answer of each event, in the order of the events."""
        target = self.layout.target
        labels = [pl.DataFrame(schema={EVENT: pl.Int64, target: pl.Null})]
        found = [pl.DataFrame(schema={EVENT: pl.Int64})]
        for entries in self.entries(since, until, [target, *answers]) if self.layout.id else ():
            amendments = entries.filter(pl.col(POSITION) != pl.col(EVENT))
            labels.append(amendments.select(EVENT, target))
            found += [_answers(amendments, answers, model_id)] if answers else []
        return (
            joined(labels).unique(EVENT, keep="last").sort(EVENT),
            joined(found).unique(EVENT, keep="first").sort(EVENT),
        )


def current(entries: pl.DataFrame, target: str) -> pl.DataFrame:
    """The events among these entries, each with the last label among them."""
    labels = entries.select(EVENT, target).unique(EVENT, keep="last")
    return _amended(entries.filter(pl.col(POSITION) == pl.col(EVENT)), labels)


def _between(by_event: pl.DataFrame, first: int, last: int) -> pl.DataFrame:
    events = by_event[EVENT]
    return by_event[events.search_sorted(first, "left") : events.search_sorted(last, "right")]


def _amended(events: pl.DataFrame, labels: pl.DataFrame) -> pl.DataFrame:
    return events.update(labels, on=EVENT) if len(labels) else events


def _answers(entries: pl.DataFrame, names: list[str], model_id: str | None) -> pl.DataFrame:
    if MODEL not in entries.columns:
        return pl.DataFrame(schema={EVENT: pl.Int64, **dict.fromkeys(names, pl.Null)})
    is_wanted = pl.col(MODEL) == model_id if model_id else pl.col(MODEL).is_not_null()
    return entries.filter(is_wanted).select(EVENT, *names)

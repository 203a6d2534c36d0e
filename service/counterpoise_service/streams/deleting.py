"""Delete a stream, an entity's events, or expired ones, and leave no copy of them behind."""

import math
from collections.abc import Callable, Iterable
from functools import partial
from itertools import islice
from typing import Any

import polars as pl
from sqlalchemy import delete

from counterpoise.notices import Notice
from counterpoise.tables import label_key
from counterpoise_service.database.engine import Database
from counterpoise_service.streams.chunks import EVENT, POSITION, TIME
from counterpoise_service.streams.events import id_texts, typed
from counterpoise_service.streams.orm import StreamRow
from counterpoise_service.streams.schemas import Erased, EraseQuery
from counterpoise_service.streams.store import OpenStream, StreamKey

LOG_WAIT_MILLISECONDS = 10_000
CHUNKS_AT_ONCE = 2


def delete_stream(database: Database, name: str) -> None:
    with database.write() as session:
        stream = OpenStream.named(session, name, locked=True)
        stream.ids.delete_all()
        session.execute(delete(StreamRow).filter_by(id=stream.key.id))
    _scrub(database)


def erase(database: Database, name: str, entity: EraseQuery) -> Erased:
    """Delete the events in which any of the entity's columns has its value, however spelt."""
    with database.write() as session:
        stream = OpenStream.named(session, name, locked=True)
        layout, erased = stream.layout, pl.Series(dtype=pl.Int64)
        wanted = [typed([entity.value], layout.column(c), layout.storage[c]) for c in entity.column]

        def is_erased(entries: pl.DataFrame) -> pl.Series:
            # An amendment always follows its event.
            for value in wanted:
                erased.append(entries[EVENT].filter(_equals(entries[value.name], value, layout.id)))
            return entries[EVENT].is_in(erased.implode())

        stream.counters.generation += 1
        n_events = _remove_entries(stream, stream.chunks.whole(), is_erased)
    warnings: list[str] = []
    if not _scrub(database):
        message = (
            "A long read, such as a backup, keeps copies in the database's log. Repeat this "
            "request once it has ended."
        )
        warnings.append(Notice("stream_log_not_cleared", message))
    return Erased(n_events=n_events, warnings=warnings)


def expire(database: Database, key: StreamKey) -> None:
    """Delete the events that are older than `keep_for`, a few chunks to a transaction."""
    while key.layout.keep_for is not None:
        with database.read() as session:
            stream = OpenStream(session, key)
        if stream.counters.oldest is None or stream.counters.oldest >= stream.kept_from:
            return
        with database.write() as session:
            stream = OpenStream(session, key, locked=True)
            last_expired = math.nextafter(stream.kept_from, -math.inf)
            found = stream.chunks.whole(until=last_expired, at_once=CHUNKS_AT_ONCE)
            _remove_entries(
                stream, islice(found, CHUNKS_AT_ONCE), partial(_is_before, last_expired)
            )


def _is_before(last: float, entries: pl.DataFrame) -> pl.Series:
    return entries[TIME] <= last


def _remove_entries(
    stream: OpenStream,
    chunks: Iterable[tuple[int, pl.DataFrame]],
    is_removed: Callable[[pl.DataFrame], pl.Series],
) -> int:
    """Rewrite these chunks of a locked stream, and return how many events went."""
    layout, counters, n_events = stream.layout, stream.counters, 0
    for last, entries in chunks:
        if not (mask := is_removed(entries)).any():
            continue
        stream.chunks.delete(last, last)
        stream.chunks.write(entries.filter(~mask))
        events = entries.filter(mask & (entries[POSITION] == entries[EVENT]))
        labels = events[layout.target].to_list()
        if layout.id is not None:
            ids = id_texts(events[layout.id])
            labels = [summary[2] for summary in stream.ids.find(ids).values()]
            stream.ids.delete(ids)
        n_events += len(events)
        counters.n_labelled -= len(labels) - labels.count(None)
    counters.n_events -= n_events
    counters.oldest, counters.newest = stream.chunks.extent()
    stream.save()
    return n_events


def _equals(cells: pl.Series, value: pl.Series, id_column: str | None) -> pl.Series:
    """As models tell entities apart: whatever their case, spaces and type."""
    if pl.String not in (cells.dtype, value.dtype):
        return (cells == value).fill_null(False)
    texts = cells.cast(pl.String)
    if cells.name == id_column:
        return pl.Series(id_texts(texts)) == id_texts(value)[0]
    key = label_key(value.cast(pl.String)[0])
    alike = [text for text in texts.unique().drop_nulls() if key and label_key(text) == key]
    return texts.is_in(alike).fill_null(False)


def _scrub(database: Database) -> bool:
    """Have the database give up what was deleted. False if SQLite's log still holds some."""
    connection = database.engine.raw_connection()
    # Neither statement runs in a transaction, so the connection does not go back to the pool.
    driver: Any = connection.driver_connection
    connection.detach()
    try:
        if database.engine.dialect.name == "postgresql":
            driver.rollback()
            driver.autocommit = True
            driver.execute("VACUUM stream_segments, stream_ids")
            return True
        driver.execute(f"PRAGMA busy_timeout = {LOG_WAIT_MILLISECONDS}")
        return not driver.execute("PRAGMA wal_checkpoint(TRUNCATE)").fetchone()[0]
    finally:
        connection.close()

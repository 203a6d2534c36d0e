"""A stream's entries in SQL. Each commit writes a chunk, and small ones are merged later.

An entry has the stream's columns and those below. An amendment repeats its event's time and its
present label, and has no other cells.
"""

import io
import math
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import suppress
from typing import Any

import polars as pl
from sqlalchemy import Connection, bindparam, delete, func, insert, select

from counterpoise_service.streams.layout import OWN_PREFIX
from counterpoise_service.streams.orm import EntryChunkRow

# The entry's number, and that of the entry which brought its event.
POSITION, EVENT, TIME = (OWN_PREFIX + name for name in ("position", "event", "time"))
CHUNK_ENTRIES, CHUNK_BYTES = 16_384, 4 << 20

_TABLE: Any = EntryChunkRow.__table__
_INSERT = insert(_TABLE)
_IS_OF_STREAM = _TABLE.c.stream_id == bindparam("stream")
_IN_SPAN = (_TABLE.c.newest >= bindparam("since"), _TABLE.c.oldest <= bindparam("until"))
_FOLLOWING = (
    select(_TABLE.c.last, _TABLE.c.content)
    .where(_IS_OF_STREAM, _TABLE.c.last > bindparam("after"), *_IN_SPAN)
    .order_by(_TABLE.c.last)
    .limit(bindparam("most"))
)


class EntryChunks:
    """Reads go by position, so a merge between two statements hides and repeats nothing."""

    def __init__(self, connection: Connection, stream_id: str, project: str) -> None:
        self._connection, self._stream_id, self._project = connection, stream_id, project

    def write(self, entries: pl.DataFrame) -> None:
        for chunk in encoded(entries):
            self.insert(chunk)

    def insert(self, chunk: dict[str, Any]) -> None:
        owner = {"stream_id": self._stream_id, "project": self._project}
        self._connection.execute(_INSERT, chunk | owner)

    def read(
        self,
        after: int = 0,
        head: float = math.inf,
        since: float = -math.inf,
        until: float = math.inf,
        columns: Collection[str] | None = None,
    ) -> Iterator[pl.DataFrame]:
        """The entries past `after` and up to `head`, whose times are from `since` to `until`."""
        for last, entries in self.whole(after, since, until):
            if columns is not None:
                kept = (name for name in entries.columns if name in columns)
                entries = entries.select(*dict.fromkeys([POSITION, EVENT, TIME, *kept]))
            positions, times = entries[POSITION].to_numpy(), entries[TIME].to_numpy()
            is_wanted = (
                (after < positions) & (positions <= head) & (since <= times) & (times <= until)
            )
            if is_wanted.any():
                yield entries if is_wanted.all() else entries.filter(is_wanted)
            if (after := last) >= head:
                return

    def whole(
        self, after: int = 0, since: float = -math.inf, until: float = math.inf, at_once: int = 16
    ) -> Iterator[tuple[int, pl.DataFrame]]:
        """Each chunk that may hold such entries, with its `last`."""
        asked = {"stream": self._stream_id, "since": since, "until": until, "most": at_once}
        while found := self._connection.execute(_FOLLOWING, asked | {"after": after}).all():
            for after, content in found:
                yield after, pl.read_ipc_stream(content)

    def at(self, positions: Iterable[int]) -> pl.DataFrame:
        """The entries at these positions."""
        pending, found = pl.Series(sorted(set(positions)), dtype=pl.Int64), []
        while len(pending) and (chunk := next(self.whole(pending[0] - 1, at_once=1), None)):
            last, entries = chunk
            n_within = pending.search_sorted(last, "right")
            found.append(entries.filter(entries[POSITION].is_in(pending[:n_within].implode())))
            pending = pending[n_within:]
        return joined(found)

    def count(self, since: float, until: float = math.inf) -> int:
        """At least as many as the entries in this span."""
        query = select(func.sum(_TABLE.c.n_entries)).where(_IS_OF_STREAM, *_IN_SPAN)
        asked = {"stream": self._stream_id, "since": since, "until": until}
        return int(self._connection.scalar(query, asked) or 0)

    def start_of_latest(self, n_entries: int, until: float) -> float:
        """A time from which there are about this many entries up to `until`."""
        query = select(_TABLE.c.newest, _TABLE.c.n_entries).where(_IS_OF_STREAM, *_IN_SPAN)
        asked = {"stream": self._stream_id, "since": -math.inf, "until": until}
        for newest, size in sorted(self._connection.execute(query, asked).all(), reverse=True):
            if n_entries <= 0:
                return float(newest)
            n_entries -= size if newest <= until else 0
        return -math.inf

    def sizes(self, after: int, head: int = 2**63 - 1) -> Sequence[Any]:
        """The `last`, entries and bytes of each chunk that ends past `after`, up to `head`."""
        query = select(_TABLE.c.last, _TABLE.c.n_entries, func.length(_TABLE.c.content))
        query = query.where(_IS_OF_STREAM, _TABLE.c.last.between(after + 1, head))
        query = query.order_by(_TABLE.c.last)
        return self._connection.execute(query, {"stream": self._stream_id}).all()

    def extent(self) -> tuple[float | None, float | None]:
        query = select(func.min(_TABLE.c.oldest), func.max(_TABLE.c.newest)).where(_IS_OF_STREAM)
        oldest, newest = self._connection.execute(query, {"stream": self._stream_id}).one()
        return oldest, newest

    def delete(self, first: int, last: int) -> None:
        """The chunks that end from `first` to `last`."""
        statement = delete(_TABLE).where(_IS_OF_STREAM, _TABLE.c.last.between(first, last))
        self._connection.execute(statement, {"stream": self._stream_id})


def encoded(entries: pl.DataFrame) -> Iterator[dict[str, Any]]:
    """Entries as rows of the table."""
    n_chunks = math.ceil(
        max(len(entries) / (2 * CHUNK_ENTRIES), entries.estimated_size() / (2 * CHUNK_BYTES))
    )
    for part in entries.iter_slices(math.ceil(len(entries) / n_chunks)) if len(entries) else ():
        content, times = io.BytesIO(), part[TIME].to_numpy()
        # The newer layout of text shares buffers, which would keep the text of erased rows.
        part.rechunk().write_ipc_stream(
            content, compression="lz4", compat_level=pl.CompatLevel.oldest()
        )
        yield {
            "last": part[POSITION][-1],
            "n_entries": len(part),
            "oldest": float(times.min()),
            "newest": float(times.max()),
            "content": content.getvalue(),
        }


def joined(parts: Iterable[pl.DataFrame]) -> pl.DataFrame:
    """Entries of several chunks, whose columns and types may differ."""
    frames = list(parts)
    if len(frames) < 2:
        return frames[0] if frames else pl.DataFrame()
    with suppress(pl.exceptions.ShapeError, pl.exceptions.SchemaError):
        return pl.concat(frames, rechunk=True)
    return pl.concat(frames, how="diagonal_relaxed", rechunk=True)

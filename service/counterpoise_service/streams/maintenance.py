"""Work beside the requests: merge small chunks, and delete what is older than `keep_for`.

Any process may do it for any stream. Each step is a short transaction under the stream's lock.
"""

from collections.abc import Iterator, Sequence
from contextlib import suppress
from itertools import islice, takewhile
from typing import Any

from sqlalchemy import delete, select

from counterpoise_service.api.idempotency import KEPT_FOR, ReceiptRow
from counterpoise_service.database.engine import Database
from counterpoise_service.database.rows import utc_now
from counterpoise_service.streams.chunks import (
    CHUNK_BYTES,
    CHUNK_ENTRIES,
    encoded,
    joined,
)
from counterpoise_service.streams.deleting import expire
from counterpoise_service.streams.orm import StreamRow
from counterpoise_service.streams.store import OpenStream, StreamGoneError, StreamKey

MAINTENANCE_SECONDS = 1.0
LEAST_MERGED, SMALL_ENTRIES = 16, 1000


class Maintenance:
    def __init__(self, database: Database) -> None:
        self._database = database
        # By stream: the head when it was last seen to, and the end of the chunks that are full.
        self._done: dict[str, tuple[int, int]] = {}

    def run(self) -> None:
        """See to the streams that have grown since the last run."""
        with self._database.read() as session:
            heads = session.execute(select(StreamRow.id, StreamRow.head)).all()
        self._done = {id: self._done.get(id, (-1, 0)) for id, _ in heads}
        for id, head in heads:
            seen, settled = self._done[id]
            if head != seen:
                with self._database.read() as session:
                    row = session.get(StreamRow, id)
                with suppress(StreamGoneError):
                    self._done[id] = head, self._maintain(StreamKey.of(row), settled) if row else 0

    def _maintain(self, key: StreamKey, settled: int) -> int:
        expire(self._database, key)
        with self._database.read() as session:
            sizes = OpenStream(session, key).chunks.sizes(settled)
        for run, is_full in _runs(sizes):
            if not is_full:
                self._merge_small(key, settled, run)
                break
            if len(run) > 1 and not self._merge(key, settled, run):
                break
            settled = run[-1][0]
        self._expire_receipts(key)
        return settled

    def _merge_small(self, key: StreamKey, after: int, run: Sequence[Any]) -> None:
        """Those at the end. Larger ones wait until there is a full chunk's worth."""
        n_small = len(list(takewhile(lambda size: size[1] < SMALL_ENTRIES, reversed(run))))
        if n_small >= LEAST_MERGED:
            self._merge(key, run[-n_small - 1][0] if n_small < len(run) else after, run[-n_small:])

    def _merge(self, key: StreamKey, after: int, run: Sequence[Any]) -> bool:
        """The work is done outside the lock, and thrown away if the chunks have changed."""
        with self._database.read() as session:
            found = islice(OpenStream(session, key).chunks.whole(after), len(run))
            merged = list(encoded(joined(entries for _, entries in found)))
        with self._database.write() as session:
            chunks = OpenStream(session, key, locked=True).chunks
            if is_unchanged := chunks.sizes(after, run[-1][0]) == run:
                chunks.delete(after + 1, run[-1][0])
                for chunk in merged:
                    chunks.insert(chunk)
        return is_unchanged

    def _expire_receipts(self, key: StreamKey) -> None:
        """Other writes do this as they go, which a commit of events has no time for."""
        expired = ReceiptRow.created_at < utc_now() - KEPT_FOR
        database = self._database.of(key.project)
        with database.read() as session:
            if session.scalar(select(ReceiptRow.key).where(expired).limit(1)) is None:
                return
        with database.write() as session:
            session.execute(
                delete(ReceiptRow).where(expired).execution_options(synchronize_session=False)
            )


def _runs(sizes: Sequence[Any]) -> Iterator[tuple[Sequence[Any], bool]]:
    """Consecutive chunks that together make one, and whether that one is full."""
    start = n_entries = n_bytes = 0
    for end, (_, entries, size) in enumerate(sizes, 1):
        n_entries, n_bytes = n_entries + entries, n_bytes + size
        if n_entries >= CHUNK_ENTRIES or n_bytes >= CHUNK_BYTES:
            yield sizes[start:end], True
            start, n_entries, n_bytes = end, 0, 0
    yield sizes[start:], False

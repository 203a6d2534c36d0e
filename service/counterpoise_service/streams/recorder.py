"""Group commit: requests that arrive while a stream is being written share its next commit."""

import asyncio
import logging
import time
from collections import deque
from collections.abc import Iterator
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from threading import Event, Thread

import polars as pl
from sqlalchemy import exc as sql
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from counterpoise.errors import CounterpoiseError
from counterpoise_service.database.engine import POOL_SIZE, Database
from counterpoise_service.streams.features import HistoryCache
from counterpoise_service.streams.maintenance import MAINTENANCE_SECONDS, Maintenance
from counterpoise_service.streams.orm import StreamRow
from counterpoise_service.streams.recording import Outcome, PendingWrite, record
from counterpoise_service.streams.store import StreamGoneError, StreamKey

log = logging.getLogger(__name__)

ROWS_A_COMMIT = 8192
# From a socket that is ready to a submission, a request takes this many turns of the event loop.
TURNS_TO_ARRIVE = 3
MOST_WAITING_SECONDS = 0.008


class StreamWriter:
    """Writes one stream for one server process, a commit at a time."""

    def __init__(self, database: Database, key: StreamKey, threads: ThreadPoolExecutor) -> None:
        self.key, self.features = key, HistoryCache()
        self._database, self._threads = database, threads
        self._waiting: deque[tuple[PendingWrite, asyncio.Future[Outcome]]] = deque()
        self._writer: asyncio.Task[None] | None = None

    def submit(self, submission: PendingWrite) -> asyncio.Future[Outcome]:
        """The outcome, once it is durable."""
        outcome: asyncio.Future[Outcome] = asyncio.get_running_loop().create_future()
        self._waiting.append((submission, outcome))
        if self._writer is None or self._writer.done():
            self._writer = asyncio.create_task(self._write())
        return outcome

    async def _write(self) -> None:
        loop = asyncio.get_running_loop()
        while self._waiting:
            await self._wait_for_arrivals()
            group = self._next_group()
            ends = await loop.run_in_executor(self._threads, self._record, list(group))
            for outcome, end in zip(group.values(), ends, strict=True):
                _settle(outcome, end)
            if isinstance(failure := ends[0], sql.OperationalError | sql.TimeoutError):
                # Each would wait as long again for a database that does not answer.
                while self._waiting:
                    _settle(self._waiting.popleft()[1], failure)

    async def _wait_for_arrivals(self) -> None:
        """Send the last replies, and take in the requests that have reached the server.

        A commit's cost is mostly fixed, and its thread would compete with the loop for the GIL.
        """
        n_waiting, deadline = -1, time.monotonic() + MOST_WAITING_SECONDS
        while n_waiting < len(self._waiting) and time.monotonic() < deadline:
            n_waiting = len(self._waiting)
            for _ in range(TURNS_TO_ARRIVE):
                await asyncio.sleep(0)

    def _next_group(self) -> dict[PendingWrite, asyncio.Future[Outcome]]:
        """The longest waiting, and those of its kind."""
        kind, group, n_rows = self._waiting[0][0].kind, {}, 0
        keys = set[str | None]()
        for _ in range(len(self._waiting)):
            submission, outcome = self._waiting.popleft()
            key = submission.idempotency_key
            if submission.kind == kind and n_rows < ROWS_A_COMMIT and not (key and key in keys):
                group[submission] = outcome
                n_rows += len(submission.rows)
                keys.add(key)
            else:
                self._waiting.append((submission, outcome))
        return group

    def _record(self, group: list[PendingWrite]) -> list[Outcome | Exception]:
        """A group with a bad request is halved until that fails alone, and by its own rows."""
        try:
            return list(record(self._database, self.key, self.features, group))
        except (Exception, pl.exceptions.PanicException) as error:
            # After a failure of the database it is not known whether the commit happened.
            is_shared = isinstance(error, StreamGoneError | sql.SQLAlchemyError | OSError)
            if len(group) == 1 or (is_shared and not isinstance(error, sql.IntegrityError)):
                return [error if isinstance(error, Exception) else RuntimeError(error)] * len(group)
        return self._record(group[: len(group) // 2]) + self._record(group[len(group) // 2 :])


class StreamWriters:
    """The streams that one server process writes, by name."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._by_name: dict[tuple[str, str], StreamWriter] = {}
        self._threads = ThreadPoolExecutor(POOL_SIZE, "recording")
        self._maintenance = Maintenance(database)

    async def get(self, project: str, name: str) -> StreamWriter:
        return self._by_name.get((project, name)) or await self.look_up(project, name)

    async def look_up(self, project: str, name: str) -> StreamWriter:
        database = self._database.of(project)
        key = await run_in_threadpool(_find, database, name)
        recorder = self._by_name.get((project, key.name))
        if recorder is None or recorder.key.id != key.id:
            recorder = self._by_name[project, key.name] = StreamWriter(database, key, self._threads)
        self._by_name[project, name] = recorder
        return recorder

    async def submit(self, project: str, name: str, submission: PendingWrite) -> Outcome:
        recorder = await self.get(project, name)
        try:
            return await recorder.submit(submission)
        except CounterpoiseError:
            # It may have been a deleted stream that refused the rows, whose name another now has.
            if (current := await self.look_up(project, name)) is recorder:
                raise
        return await current.submit(submission)

    def forget_erased(self) -> None:
        """Drop what this process holds of events that have been erased, by whichever process."""
        if not (held := dict(self._by_name)):
            return
        with self._database.read() as session:
            rows = session.execute(select(StreamRow.id, StreamRow.generation))
            generations = dict(rows.all())
        for name, recorder in held.items():
            recorder.features.keep_only(generations.get(recorder.key.id))
            if recorder.key.id not in generations and self._by_name.get(name) is recorder:
                self._by_name.pop(name, None)

    @contextmanager
    def maintained(self) -> Iterator[None]:
        stopping = Event()

        def maintain() -> None:
            while not stopping.wait(MAINTENANCE_SECONDS):
                self._maintain_once()
            # A command that writes a local store is gone before the first round.
            if self._by_name:
                self._maintain_once()

        (thread := Thread(target=maintain, name="stream-upkeep", daemon=True)).start()
        try:
            yield
        finally:
            stopping.set()
            thread.join(MAINTENANCE_SECONDS)

    def _maintain_once(self) -> None:
        try:
            self.forget_erased()
            self._maintenance.run()
        except (sql.OperationalError, sql.TimeoutError):
            pass
        except Exception:
            log.exception("The upkeep of streams failed, and will be tried again.")


def _find(database: Database, name: str) -> StreamKey:
    with database.read() as session:
        return StreamKey.of(StreamRow.named(session, name))


def _settle(outcome: asyncio.Future[Outcome], end: Outcome | Exception) -> None:
    if outcome.done():
        return
    if isinstance(end, Exception):
        outcome.set_exception(end)
    else:
        outcome.set_result(end)

"""Claims jobs, hands them to child processes and keeps their leases alive."""

import logging
import math
import socket
import time
from contextlib import suppress
from dataclasses import dataclass, field
from http import HTTPStatus
from multiprocessing.connection import wait
from threading import Event, Thread
from typing import Any, Self

from counterpoise_service.database.engine import Database
from counterpoise_service.jobs import queue
from counterpoise_service.jobs.memory import memory_cap, out_of_memory
from counterpoise_service.jobs.process import ChildProcess
from counterpoise_service.jobs.queue import Claim
from counterpoise_service.schemas import Problem
from counterpoise_service.settings import Settings

log = logging.getLogger(__name__)

POLL_SECONDS = 0.1
RENEW_SECONDS = 0.25
RECOVERY_SECONDS = 1.0
IDLE_BYTES = 1 << 30


@dataclass
class Attempt:
    """A job in a child, and what the child said that the database has yet to hear."""

    child: ChildProcess
    claim: Claim
    news: dict[str, Any] = field(default_factory=dict)
    renewed_at: float = field(default_factory=time.monotonic)


class Runner:
    """Runs jobs on a thread of its own while it is entered.

    A command brings its `own_child`, started early for the kind of job that it will queue. Its
    runner leaves the jobs of other processes alone.
    """

    def __init__(
        self, database: Database, settings: Settings, own_child: ChildProcess | None = None
    ) -> None:
        self._database = database
        self._settings = settings
        self._only_kind = own_child.only_kind if own_child else None
        self._memory_cap = memory_cap(settings)
        self._announced: list[str] | None = [] if own_child else None
        self._attempts: list[Attempt] = []
        # While at least this many jobs run, memory is too short for another.
        self._crowded_at = math.inf
        self._idle = [own_child] if own_child else []
        self._bell, self._ear = socket.socketpair()
        self._bell.setblocking(False)
        self._stopping = Event()
        self._thread = Thread(target=self._run, name="job-runner")

    def __enter__(self) -> Self:
        self._thread.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._stopping.set()
        self._wake()
        self._thread.join()
        self._bell.close()
        self._ear.close()

    def announce(self, job_id: str) -> None:
        """Say that a job was queued, so that it starts without waiting for the next poll."""
        if self._announced is not None:
            self._announced.append(job_id)
        self._wake()

    def _wake(self) -> None:
        with suppress(OSError):
            self._bell.send(b"!")

    def _run(self) -> None:
        while not self._stopping.is_set():
            try:
                self._step()
            except Exception:
                log.exception("The job runner will try again.")
                self._stopping.wait(RECOVERY_SECONDS)
        self._requeue()

    def _step(self) -> None:
        for attempt in list(self._attempts):
            self._poll_attempt(attempt)
        self._keep_within_memory()
        self._start_jobs()
        self._keep_one_warm()
        channels = [attempt.child.channel for attempt in self._attempts]
        if self._ear in wait([self._ear, *channels], POLL_SECONDS):
            self._ear.recv(4096)

    def _poll_attempt(self, attempt: Attempt) -> None:
        is_alive = attempt.child.is_alive
        for message in attempt.child.messages():
            attempt.news |= message
        if attempt.news.get("ended"):
            self._conclude(attempt)
        elif attempt.child.memory_bytes > self._memory_cap:
            attempt.child.kill()
            attempt.news |= {"ended": True, "problem": out_of_memory(self._memory_cap)}
            self._conclude(attempt)
        elif not is_alive:
            with self._database.write() as session:
                queue.release(session, attempt.claim, counts_as_attempt=True)
            self._abandon(attempt)
        elif time.monotonic() - attempt.renewed_at >= RENEW_SECONDS and not self._renew(attempt):
            self._stop_unless_succeeded(attempt)

    def _conclude(self, attempt: Attempt) -> None:
        if "problem" in attempt.news:
            cause = Problem.model_validate(attempt.news["problem"])
            with self._database.write() as session:
                if cause.status == HTTPStatus.SERVICE_UNAVAILABLE:
                    queue.release(session, attempt.claim, counts_as_attempt=True)
                else:
                    queue.fail(session, attempt.claim, cause)
        # Allocators keep much of what a large job freed, and it would count against the next one.
        if 0 < attempt.child.memory_bytes < min(IDLE_BYTES, self._memory_cap):
            self._attempts.remove(attempt)
            self._idle.append(attempt.child)
        else:
            self._abandon(attempt)

    def _renew(self, attempt: Attempt) -> bool:
        news, attempt.news = attempt.news, {}
        with self._database.write() as session:
            is_held = queue.renew(session, attempt.claim, self._settings.lease_seconds, **news)
        attempt.renewed_at = time.monotonic()
        return is_held

    def _stop_unless_succeeded(self, attempt: Attempt) -> None:
        """A child that has just committed no longer holds its job either, but is worth keeping."""
        with self._database.read() as session:
            has_succeeded = queue.has_succeeded(session, attempt.claim)
        if not has_succeeded:
            self._abandon(attempt)

    def _abandon(self, attempt: Attempt) -> None:
        self._attempts.remove(attempt)
        attempt.child.kill()

    def _keep_within_memory(self) -> None:
        """All children share one budget. The youngest job makes room, and starts again later."""
        if len(self._attempts) < self._crowded_at:
            self._crowded_at = math.inf
        children = self._children()
        if len(children) < 2 or sum(child.memory_bytes for child in children) <= self._memory_cap:
            return
        if self._idle:
            self._idle.pop().kill()
            return
        self._abandon(youngest := self._attempts[-1])
        self._crowded_at = len(self._attempts)
        with self._database.write() as session:
            queue.release(session, youngest.claim, counts_as_attempt=False)

    def _start_jobs(self) -> None:
        while len(claims := [attempt.claim for attempt in self._attempts]) < self._crowded_at:
            # While one project holds several slots, a project that has none may use a spare one.
            has_spare = len({claim.project for claim in claims}) < len(claims)
            if len(claims) >= self._settings.job_slots + has_spare:
                return
            claim = queue.claim_next(
                self._database,
                self._settings,
                [claim.job_id for claim in claims],
                self._announced,
                idle_projects_only=len(claims) >= self._settings.job_slots,
            )
            if claim is None:
                return
            child = self._take_child()
            child.begin(claim)
            self._attempts.append(Attempt(child, claim))

    def _take_child(self) -> ChildProcess:
        while self._idle:
            child = self._idle.pop()
            if child.is_alive:
                return child
            child.kill()
        return ChildProcess(self._settings, self._only_kind)

    def _keep_one_warm(self) -> None:
        if self._settings.job_slots and not self._children():
            self._idle.append(ChildProcess(self._settings, self._only_kind))

    def _children(self) -> list[ChildProcess]:
        return [*self._idle, *(attempt.child for attempt in self._attempts)]

    def _requeue(self) -> None:
        """On an orderly stop, unfinished jobs go back to the queue at no cost to them."""
        for child in self._children():
            child.kill()
        for attempt in self._attempts:
            with self._database.write() as session:
                queue.release(session, attempt.claim, counts_as_attempt=False)

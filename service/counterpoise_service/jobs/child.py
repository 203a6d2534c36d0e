"""The program of a child process: warm up, then run one job after another."""

import logging
import os
import sys
from collections.abc import Callable, Mapping
from contextlib import suppress
from functools import partial
from multiprocessing.connection import Connection
from pathlib import Path
from threading import Lock
from typing import Any, get_type_hints

from pydantic_core import to_json

from counterpoise_service.database.engine import Database
from counterpoise_service.errors.problems import problem_of
from counterpoise_service.garbage_collection import end_start
from counterpoise_service.jobs import queue
from counterpoise_service.jobs.kinds import KINDS, JobContext, import_kinds, module_of
from counterpoise_service.jobs.memory import raise_oom_score
from counterpoise_service.jobs.process import WorkerConfig
from counterpoise_service.jobs.queue import Claim
from counterpoise_service.jobs.warm_up import warm_up, warm_up_neighbors
from counterpoise_service.observability.logs import start_logging

log = logging.getLogger(__name__)

# Enough to leave the server its core. Much more, and other programs starve a job of its budget.
NICER_BY = 10


class JobWaiting(Exception):
    """Ends a warm-up at its next report of progress."""


class Child:
    def __init__(self, channel: Connection) -> None:
        self.channel = channel
        config = WorkerConfig.model_validate_json(channel.recv_bytes())
        self.settings, self.only_kind = config.settings, config.only_kind
        self.database = Database.connect(self.settings)
        self._sending = Lock()
        if self.only_kind is None:
            start_logging()
            _yield_to_requests()

    def serve(self) -> None:
        steps = self._warm_up_steps()
        while True:
            self._warm_up(steps)
            claim = Claim.model_validate_json(self.channel.recv_bytes())
            if self.only_kind:
                steps.clear()
            try:
                self._run(claim)
            except Exception as error:
                self._send({"ended": True, "problem": problem_of(error)})
            else:
                self._send({"ended": True})

    def _run(self, claim: Claim) -> None:
        database = self.database.of(claim.project)
        work = JobContext(claim.request, database, self.settings, self._progress)
        module = module_of(claim.kind)
        if self.only_kind:
            # A command leaves this to its child, which alone then imports the learners.
            request_type, *_ = list(get_type_hints(module.check).values())[1:]
            module.check(database, request_type.model_validate(claim.request, extra="ignore"))
        end_start()
        save = module.run(work)
        with database.write() as session:
            if not queue.succeed(session, claim, save(session)):
                session.rollback()

    def _progress(
        self, fraction: float, message: str, detail: Mapping[str, Any] | None = None
    ) -> None:
        update = {"progress": min(1.0, max(0.0, float(fraction))), "message": message}
        self._send(update if detail is None else {**update, "detail": dict(detail)})

    def _send(self, message: dict[str, Any]) -> None:
        with self._sending:
            self.channel.send_bytes(to_json(message, inf_nan_mode="null"))

    def _warm_up_steps(self) -> list[Callable[[], object]]:
        if self.only_kind:
            return [partial(warm_up, self.only_kind, self._give_way)]
        if not self.settings.warm_up:
            return []
        warm_ups = [partial(warm_up, kind, self._give_way) for kind in KINDS]
        return [import_kinds, *warm_ups, warm_up_neighbors]

    def _warm_up(self, steps: list[Callable[[], object]]) -> None:
        """Take steps until a job comes. One that it cuts short is taken again later."""
        while steps and not self.channel.poll():
            try:
                steps[0]()
            except JobWaiting:
                return
            except Exception:
                log.exception("Warming up failed, so the first jobs will be slower.")
            steps.pop(0)

    def _give_way(self, *_: Any, **__: Any) -> None:
        end_start()
        if self.channel.poll():
            raise JobWaiting


def _yield_to_requests() -> None:
    """On Linux a priority is one thread's, and imports have started some threads already."""
    threads, niceness = Path("/proc/self/task"), os.nice(0) + NICER_BY
    for id in [int(thread.name) for thread in threads.glob("*")] or [0]:
        with suppress(OSError):
            os.setpriority(os.PRIO_PROCESS, id, niceness)


def main() -> None:
    raise_oom_score()
    descriptor = int(sys.argv[1])
    os.set_inheritable(descriptor, False)
    Child(Connection(descriptor)).serve()

"""Where each step of a request runs, by how long it should take, and when it is dropped.

A brief step runs on the event loop, since a trip to a thread would cost as much. Long steps queue
apart from the others, so that they hold nobody up. Work stops once its caller has gone.
"""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from threading import Event
from typing import Self, TypeVar, TypeVarTuple

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request

from counterpoise_service.predictions.gil_yielding import abandoned, yield_gil

BRIEF_SECONDS, LONG_SECONDS = 0.002, 0.05
# Rough costs, which only have to pick the right queue.
SECONDS_PER_BYTE, SECONDS_PER_CELL = 4e-8, 1e-7
LONG_SLOTS = 2
PATIENT_SECONDS = 0.02

Result = TypeVar("Result")
Arguments = TypeVarTuple("Arguments")


class Queues:
    """The threads that one server process keeps for rows."""

    def __init__(self) -> None:
        self.usual = ThreadPoolExecutor(max(2, os.cpu_count() or 1), "scoring")
        self.long = ThreadPoolExecutor(LONG_SLOTS, "scoring-long")
        self.long_slots = asyncio.Semaphore(LONG_SLOTS)


class Workload:
    """Runs the steps of one request, whose body must have been read already.

    After its first long step a request keeps its slot until the block ends, which bounds how many
    large tables are in memory. A step that loops should call `yield_gil` between its pieces.

    Examples
    --------
    ::

        with Workload(request) as work:
            return await work.run(len(rows) * served.loaded.row_seconds, model.predict, rows)
    """

    __slots__ = ("_abandoned", "_has_slot", "_queues", "_request", "_watcher", "longest")

    def __init__(self, request: Request) -> None:
        self._request, self._has_slot = request, False
        # The seconds expected of the longest step so far.
        self.longest = 0.0
        self._queues: Queues = request.scope["caller"].services.queues
        self._watcher: asyncio.TimerHandle | asyncio.Task[None] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        if self._watcher is not None:
            self._watcher.cancel()
            self._abandoned.set()
        if self._has_slot:
            self._queues.long_slots.release()

    async def run(
        self, seconds: float, step: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """The result of a step that should take about this many `seconds`."""
        self.longest = max(self.longest, seconds)
        if seconds < BRIEF_SECONDS:
            return step(*arguments)
        self._start_watching(at_once=seconds > LONG_SECONDS)
        if seconds > LONG_SECONDS and not self._has_slot:
            self._has_slot = await self._queues.long_slots.acquire()
        threads = self._queues.long if self._has_slot else self._queues.usual
        context = copy_context()
        return await asyncio.wrap_future(threads.submit(context.run, self._take, step, *arguments))

    async def run_aside(
        self, step: Callable[[*Arguments], Result], *arguments: *Arguments
    ) -> Result:
        """For a step that waits for the disk or SQL, and so takes no thread of the queues."""
        self._start_watching(at_once=False)
        return await run_in_threadpool(self._take, step, *arguments)

    def _take(self, step: Callable[..., Result], *arguments: object) -> Result:
        abandoned.set(self._abandoned)
        yield_gil()
        return step(*arguments)

    def _start_watching(self, at_once: bool) -> None:
        if self._watcher is None:
            self._abandoned = Event()
            # Most steps end before it would pay to listen for the caller's leaving.
            self._watcher = asyncio.get_running_loop().call_later(PATIENT_SECONDS, self._listen)
        if at_once and isinstance(self._watcher, asyncio.TimerHandle):
            self._watcher.cancel()
            self._listen()

    def _listen(self) -> None:
        self._watcher = asyncio.create_task(self._watch())

    async def _watch(self) -> None:
        while (await self._request.receive())["type"] != "http.disconnect":
            pass
        self._abandoned.set()

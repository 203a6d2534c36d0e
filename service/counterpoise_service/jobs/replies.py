"""How a route queues a job and answers with it."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import Annotated, Any

from fastapi import Depends, Query, Request, Response
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from counterpoise.types import Spec
from counterpoise_service.api.caller import Caller, CurrentCaller
from counterpoise_service.api.idempotency import Idempotency, IdempotentWriter
from counterpoise_service.api.problems import problems
from counterpoise_service.database.rows import utc_now
from counterpoise_service.jobs.kinds import module_of
from counterpoise_service.jobs.limits import check_classes, check_queue
from counterpoise_service.jobs.orm import JobRow
from counterpoise_service.jobs.schemas import Job, Waiting

JOB_RESPONSES: dict[int | str, dict[str, Any]] = {
    200: {"model": Job, "description": "The job has ended."},
    202: {"model": Job, "description": "The job is queued or running."},
    **problems(404),
}
# A waiter looks again after a twentieth of the job's age, so it adds little to any job.
SHORTEST_PAUSE, PAUSE_SHARE, LONGEST_PAUSE = 0.005, 0.05, 0.1


@dataclass(frozen=True)
class JobReply:
    caller: Caller
    seconds: float
    request: Request
    response: Response

    async def follow(self, job_id: str) -> Job:
        start, job = time.monotonic(), await run_in_threadpool(self._read, job_id)
        age = max((utc_now() - job.created_at).total_seconds(), 0.0)
        while not job.has_ended and (waited := time.monotonic() - start) < self.seconds:
            pause = min(max(SHORTEST_PAUSE, (age + waited) * PAUSE_SHARE), LONGEST_PAUSE)
            await asyncio.sleep(min(pause, self.seconds - waited))
            if await self.request.is_disconnected():
                break
            job = await run_in_threadpool(self._read, job.id)
        if job.status == "succeeded":
            # Whoever hears of a new version must get that version when asking for it by name.
            await run_in_threadpool(self.caller.services.models.refresh)
        self.response.status_code = 200 if job.has_ended else 202
        return job

    def _read(self, job_id: str) -> Job:
        with self.caller.database.read() as session:
            return Job.model_validate(JobRow.find(session, job_id))


@dataclass(frozen=True)
class Submission:
    reply: JobReply
    idempotency: IdempotentWriter

    async def submit(self, kind: str, spec: Spec) -> Job:
        """Queue a job, unless its kind's `check` already knows the request to be wrong."""
        checked = partial(self._checked, kind, spec)
        job = await run_in_threadpool(self.idempotency.write, Job, checked, spec)
        self.reply.caller.services.on_queued(job.id)
        self.reply.response.headers["Location"] = f"/v1/jobs/{job.id}"
        return await self.reply.follow(job.id)

    def _checked(self, kind: str, spec: Spec) -> Callable[[Session], Job]:
        database, settings = self.reply.caller.database, self.reply.caller.services.settings
        if self.reply.caller.services.checks_jobs:
            module_of(kind).check(database, spec)
        check_classes(database, spec, settings.max_classes)

        def queue(session: Session) -> Job:
            check_queue(session, settings.max_queued_jobs)
            row = JobRow(kind=kind, request=spec.model_dump(mode="json", exclude_unset=True))
            session.add(row)
            session.flush()
            return Job.model_validate(row)

        return queue


async def _job_reply(
    caller: CurrentCaller, waiting: Annotated[Waiting, Query()], request: Request, reply: Response
) -> JobReply:
    return JobReply(caller, waiting.wait, request, reply)


JobWaiter = Annotated[JobReply, Depends(_job_reply)]


async def _submission(reply: JobWaiter, idempotency: Idempotency) -> Submission:
    return Submission(reply, idempotency)


Jobs = Annotated[Submission, Depends(_submission)]

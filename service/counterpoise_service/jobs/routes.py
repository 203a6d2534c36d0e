from typing import Annotated

from fastapi import APIRouter, Query

from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.paging import page
from counterpoise_service.api.problems import problems
from counterpoise_service.database.rows import newest_first
from counterpoise_service.jobs import queue
from counterpoise_service.jobs.orm import JobRow
from counterpoise_service.jobs.replies import JOB_RESPONSES, JobWaiter
from counterpoise_service.jobs.schemas import Job, JobFilter
from counterpoise_service.schemas import Page

router = APIRouter(prefix="/v1/jobs", tags=["jobs"])


@router.get("")
def list_jobs(caller: CurrentCaller, query: Annotated[JobFilter, Query()]) -> Page[Job]:
    """Jobs, newest first."""
    with caller.database.read() as session:
        rows = newest_first(JobRow, status=query.status, kind=query.kind)
        return page(session, rows, query, Job.model_validate)


@router.get("/{id}", responses=JOB_RESPONSES)
async def read_job(id: str, jobs: JobWaiter) -> Job:
    """A job's progress, and in the end its result or error."""
    return await jobs.follow(id)


@router.post("/{id}/cancel", responses=problems(404))
def cancel_job(id: str, caller: CurrentCaller) -> Job:
    """Stop the work and store nothing of it. A job that has ended stays as it is."""
    with caller.database.write() as session:
        row = JobRow.find(session, id)
        queue.cancel(session, row.id)
        session.refresh(row)
        return Job.model_validate(row)


@router.delete("/{id}", status_code=204, responses=problems(404))
def delete_job(id: str, caller: CurrentCaller) -> None:
    """Forget a job, stopping it if it runs. What it made is kept."""
    with caller.database.write() as session:
        session.delete(JobRow.find(session, id))

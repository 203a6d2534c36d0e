"""Every change of a job's state. Each is one conditional statement, so races have one winner."""

from collections import Counter
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from pydantic import BaseModel
from sqlalchemy import ColumnElement, and_, func, or_, select, update
from sqlalchemy.orm import Session

from counterpoise_service.database.clock import EpochSeconds
from counterpoise_service.database.engine import Database
from counterpoise_service.database.rows import new_id, utc_now
from counterpoise_service.errors.problems import problem
from counterpoise_service.jobs.orm import JobRow
from counterpoise_service.jobs.schemas import UNFINISHED
from counterpoise_service.schemas import Problem
from counterpoise_service.settings import Settings

NEVER = datetime.min.replace(tzinfo=UTC)


class Claim(BaseModel):
    """The right to run one attempt at a job."""

    job_id: str
    lease: str
    project: str
    kind: str
    request: dict[str, Any]


def claim_next(
    database: Database,
    settings: Settings,
    running: Collection[str],
    among: Collection[str] | None,
    idle_projects_only: bool = False,
) -> Claim | None:
    """Take a job that is queued or whose lease has run out, optionally `among` some.

    Projects take turns, and each one's oldest job goes first.
    """
    lapsed = and_(JobRow.status == "running", JobRow.lease_ends < EpochSeconds())
    waiting = and_(or_(JobRow.status == "queued", lapsed), JobRow.id.not_in(running))
    if among is not None:
        waiting &= JobRow.id.in_(among)
    # An idle runner only reads, and so never competes for SQLite's one write lock.
    with database.read() as session:
        projects = _in_turn(session, waiting, idle_projects_only)
    for project in projects:
        query = select(JobRow).where(waiting).filter_by(project=project).order_by(JobRow.created_at)
        with database.write() as session:
            while job := session.scalar(query.limit(1).with_for_update(skip_locked=True)):
                if job.attempts < settings.job_attempts:
                    return _start(session, job, settings.lease_seconds)
                _change(session, JobRow.id == job.id, **_failed(_gave_up(job.attempts)))
    return None


def renew(session: Session, claim: Claim, seconds: float, **progress: Any) -> bool:
    """Extend the lease. False means that the job was cancelled, deleted or given to another."""
    return _change(session, _held(claim), lease_ends=EpochSeconds() + seconds, **progress)


def succeed(session: Session, claim: Claim, result: str) -> bool:
    """Call it in the transaction that stores the result, and roll that back on False."""
    return _change(
        session, _held(claim), **_ended("succeeded"), progress=1.0, result=result, detail=None
    )


def has_succeeded(session: Session, claim: Claim) -> bool:
    query = select(JobRow.id).filter_by(id=claim.job_id, lease=claim.lease, status="succeeded")
    return session.scalar(query) is not None


def fail(session: Session, claim: Claim, cause: Problem) -> None:
    _change(session, _held(claim), **_failed(cause))


def release(session: Session, claim: Claim, *, counts_as_attempt: bool) -> None:
    """Put an interrupted job back in the queue."""
    attempts = JobRow.attempts - (0 if counts_as_attempt else 1)
    _change(session, _held(claim), status="queued", message="queued again", attempts=attempts)


def cancel(session: Session, job_id: str) -> None:
    unfinished = and_(JobRow.id == job_id, JobRow.status.in_(UNFINISHED))
    _change(session, unfinished, **_ended("cancelled"))


def _in_turn(session: Session, waiting: ColumnElement[bool], idle_only: bool) -> list[str]:
    """The projects with waiting jobs: fewest running first, and then longest without a start."""
    by_age = select(JobRow.project).where(waiting).group_by(JobRow.project)
    projects = list(session.scalars(by_age.order_by(func.min(JobRow.created_at))))
    if not projects or (len(projects) == 1 and not idle_only):
        return projects
    at_work = and_(JobRow.status == "running", JobRow.lease_ends >= EpochSeconds())
    n_running = Counter(session.scalars(select(JobRow.project).where(at_work)))
    projects = [project for project in projects if not (idle_only and n_running[project])]
    if len(projects) > 1:
        starts = select(JobRow.project, func.max(JobRow.started_at)).group_by(JobRow.project)
        last = dict(session.execute(starts.where(JobRow.project.in_(projects))).all())
        projects.sort(key=lambda project: (n_running[project], last.get(project) or NEVER))
    return projects


def _start(session: Session, job: JobRow, seconds: float) -> Claim:
    claim = Claim(
        job_id=job.id, lease=new_id(), project=job.project, kind=job.kind, request=job.request
    )
    _change(
        session,
        JobRow.id == job.id,
        status="running",
        message="starting",
        progress=0.0,
        detail=None,
        attempts=JobRow.attempts + 1,
        lease=claim.lease,
        lease_ends=EpochSeconds() + seconds,
        started_at=utc_now(),
    )
    return claim


def _held(claim: Claim) -> ColumnElement[bool]:
    return and_(JobRow.id == claim.job_id, JobRow.lease == claim.lease, JobRow.status == "running")


def _ended(status: str) -> dict[str, Any]:
    return {"status": status, "message": status, "ended_at": utc_now()}


def _failed(cause: Problem) -> dict[str, Any]:
    return {**_ended("failed"), "error": cause.model_dump()}


def _gave_up(attempts: int) -> Problem:
    detail = (
        f"The job lost its process or its database in each of {attempts} attempts. The usual cause "
        "is too little memory: use fewer rows or columns, or a larger machine."
    )
    return problem(500, "job-lost", "The job was interrupted too often", detail)


def _change(session: Session, condition: ColumnElement[bool], **values: Any) -> bool:
    statement = update(JobRow).where(condition).values(**values)
    result: Any = session.execute(statement, execution_options={"synchronize_session": False})
    return result.rowcount > 0

from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select, update

from counterpoise_service.database.startup import open_database
from counterpoise_service.jobs import queue
from counterpoise_service.jobs.orm import JobRow
from counterpoise_service.settings import Settings


class Jobs:
    """A queue that no runner attends."""

    def __init__(self, store):
        self.settings = Settings(**store, job_attempts=2, lease_seconds=600)
        self.database = open_database(self.settings)

    def add(self):
        with self.database.of("default").write() as session:
            session.add(row := JobRow(kind="profile", request={}))
        return row.id

    def claim(self, among=None):
        return queue.claim_next(self.database, self.settings, [], among)

    def change(self, change, *arguments, **options):
        with self.database.write() as session:
            return change(session, *arguments, **options)

    def let_leases_lapse(self):
        self.change(lambda session: session.execute(update(JobRow).values(lease_ends=0)))

    def only(self):
        with self.database.read() as session:
            return session.scalars(select(JobRow)).one()


@pytest.fixture
def jobs(new_store):
    jobs = Jobs(new_store())
    yield jobs
    jobs.database.engine.dispose()


def test_racing_runners_claim_each_job_once(jobs):
    added = [jobs.add() for _ in range(20)]

    with ThreadPoolExecutor(4) as pool:
        claimed = pool.map(lambda _: [claim.job_id for claim in iter(jobs.claim, None)], range(4))

    assert sorted(id for ids in claimed for id in ids) == sorted(added)


def test_stale_holder_can_neither_renew_nor_finish(jobs):
    jobs.add()
    stale = jobs.claim()
    assert jobs.claim() is None
    jobs.let_leases_lapse()
    fresh = jobs.claim()

    assert not jobs.change(queue.renew, stale, 600)
    assert not jobs.change(queue.succeed, stale, "/stale")
    assert jobs.change(queue.succeed, fresh, "/fresh")
    assert (jobs.only().result, jobs.only().attempts) == ("/fresh", 2)


def test_cancelled_job_cannot_succeed(jobs):
    id, claim = jobs.add(), jobs.claim()

    jobs.change(queue.cancel, id)

    assert not jobs.change(queue.succeed, claim, "/late")


def test_job_fails_after_its_attempts_but_orderly_stops_cost_none(jobs):
    jobs.add()
    for _ in range(3):
        jobs.change(queue.release, jobs.claim(), counts_as_attempt=False)
    for _ in range(2):
        assert jobs.claim()
        jobs.let_leases_lapse()

    assert jobs.claim() is None
    assert jobs.only().status == "failed"
    assert "2 attempts" in jobs.only().error["detail"]


def test_commands_runner_leaves_other_jobs_alone(jobs):
    _, own = jobs.add(), jobs.add()

    assert jobs.claim(among=[own]).job_id == own
    assert jobs.claim(among=[own]) is None

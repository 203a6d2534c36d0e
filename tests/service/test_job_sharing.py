"""Projects share the job slots, and jobs the memory. The queue is real and the children are not."""

import pytest

from counterpoise_service.database.startup import open_database
from counterpoise_service.jobs import queue, runner
from counterpoise_service.jobs.orm import JobRow
from counterpoise_service.settings import Settings


class Child:
    is_alive, memory_bytes, only_kind = True, 10, None

    def __init__(self, settings, only_kind):
        self.said = []

    def begin(self, claim):
        self.claim = claim

    def messages(self):
        said, self.said = self.said, []
        return said

    def kill(self):
        self.is_alive = False


class Site:
    def __init__(self, store, slots):
        settings = Settings(**store, job_slots=slots, lease_seconds=600, max_job_memory_bytes=100)
        self.database = open_database(settings)
        self.runner = runner.Runner(self.database, settings)

    def add(self, *projects):
        for project in projects:
            with self.database.of(project).write() as session:
                session.add(JobRow(kind="profile", request={}))

    def step(self):
        """The projects whose jobs run afterwards."""
        self.runner._step()
        self.children = [attempt.child for attempt in self.runner._attempts]
        return "".join(child.claim.project for child in self.children)

    def finish_oldest(self):
        with self.database.write() as session:
            assert queue.succeed(session, self.children[0].claim, "/done")
        self.children[0].said.append({"ended": True})
        return self.step()


@pytest.fixture
def site(new_store, monkeypatch, request):
    monkeypatch.setattr(runner, "ChildProcess", Child)
    monkeypatch.setattr(runner, "wait", lambda *_: [])
    monkeypatch.setattr(Child, "channel", None, raising=False)
    site = Site(new_store(), getattr(request, "param", 2))
    yield site
    site.runner._bell.close()
    site.runner._ear.close()
    site.database.engine.dispose()


@pytest.mark.parametrize("site", [1], indirect=True)
def test_projects_take_turns(site):
    site.add(*"aaabbc")

    assert site.step() + "".join(site.finish_oldest() for _ in range(5)) == "abcaba"


def test_a_project_that_holds_every_slot_keeps_no_other_waiting(site):
    site.add(*"aaa")
    assert site.step() == site.step() == "aa"

    site.add(*"bbc")

    assert site.step() == site.step() == "aab"
    assert site.finish_oldest() == "ab"
    assert site.finish_oldest() == "bc"


def test_jobs_that_do_not_fit_in_memory_together_run_one_after_the_other(site):
    site.add(*"ab")
    site.step()
    first, second = site.children
    first.memory_bytes = second.memory_bytes = 60

    assert site.step() == site.step() == "a"
    assert not second.is_alive
    assert site.finish_oldest() == "b"
    with site.database.read() as session:
        assert session.get(JobRow, second.claim.job_id).attempts == 1

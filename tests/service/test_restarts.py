"""Servers and children that are killed, and servers of several processes."""

import subprocess

import pytest
from sqlalchemy import update

from counterpoise_service.jobs.orm import JobRow
from tests.fixtures.server import COMMAND, environment, running_server
from tests.service.support import (
    ENDLESS,
    LINEAR,
    count,
    customers,
    descendants,
    eventually,
    freeze_job_children,
    is_alive,
    predict,
    upload,
)


def start(server, collection, **body):
    """Queue a job, and return its path once a child has it."""
    path = server.http.post(f"/v1/{collection}", json=body).headers["location"]
    eventually(lambda: server.http.get(path).json()["status"] == "running")
    return path


def test_killed_server_leaves_no_process_and_loses_no_model_or_job(new_store, new_rows):
    settings = {**new_store(), "lease_seconds": 1, "job_slots": 1}
    with running_server(**settings) as server:
        on_churn = {"dataset_id": upload(server, customers()), "target": "churn"}
        server.run("models", **on_churn, name="kept", ignore=["spend"], pipeline=LINEAR)
        server.http.put("/v1/models/kept/decision", json={"rule": "f_beta", "beta": 3})
        before = predict(server, "kept", new_rows.to_dicts())
        running = start(server, "models", **on_churn, **ENDLESS)
        queued = server.http.post("/v1/resamplings", json=on_churn).headers["location"]
        children = descendants(server.process)

        server.process.kill()

        eventually(lambda: children and not any(map(is_alive, children)))

    with running_server(**settings) as server:
        assert predict(server, "kept", new_rows.to_dicts()) == before
        eventually(lambda: server.http.get(running).json()["attempts"] == 2)
        server.http.post(f"{running}/cancel")
        assert server.http.get(queued, params={"wait": 600}).json()["status"] == "succeeded"
        assert count(server, "resamplings") == 1


@pytest.fixture
def frozen_job(server):
    """A resampling job whose child has been stopped before it could begin."""
    body = {"dataset_id": upload(server, customers()), "target": "churn"}
    server.run("resamplings", **body)
    children = freeze_job_children(server.process)
    yield start(server, "resamplings", **body), children, body["dataset_id"]
    for child in filter(is_alive, children):
        child.resume()


def test_job_of_a_killed_child_is_run_again(server, frozen_job):
    path, children, _ = frozen_job

    for child in children:
        child.kill()

    job = server.http.get(path, params={"wait": 600}).json()
    assert (job["status"], job["attempts"]) == ("succeeded", 2)


def test_failed_job_carries_the_cause_and_is_not_retried(server, frozen_job):
    path, children, dataset_id = frozen_job

    server.http.delete(f"/v1/datasets/{dataset_id}")
    for child in children:
        child.resume()

    job = server.http.get(path, params={"wait": 600}).json()
    assert (job["status"], job["attempts"], job["result"]) == ("failed", 1, None)
    assert (job["error"]["status"], dataset_id in job["error"]["detail"]) == (404, True)


def test_child_that_lost_its_lease_stores_nothing(server, database, frozen_job):
    path, children, _ = frozen_job
    before = count(server, "datasets"), count(server, "resamplings")

    with database.write() as session:
        session.execute(update(JobRow).filter_by(status="running").values(status="queued"))
    for child in children:
        child.resume()

    assert server.http.get(path, params={"wait": 600}).json()["attempts"] == 2
    assert (count(server, "datasets"), count(server, "resamplings")) == (
        before[0] + 1,
        before[1] + 1,
    )


def test_worker_runs_jobs_for_a_server_of_two_processes_and_hands_them_back(new_store):
    store = new_store()
    with running_server(**store, workers=2, job_slots=0) as server:
        worker = subprocess.Popen([*COMMAND, "worker"], env=environment(**store))
        try:
            body = {
                "dataset_id": upload(server, customers()),
                "target": "churn",
                "pipeline": LINEAR,
            }
            assert predict(server, server.run("models", **body)["id"], [])["labels"] == []
            endless = start(server, "models", **body | ENDLESS)
        finally:
            worker.terminate()
        assert worker.wait() == 0
        assert [server.http.get(endless).json()[field] for field in ("status", "attempts")] == [
            "queued",
            0,
        ]

        processes = descendants(server.process)
        server.process.kill()
        eventually(lambda: processes and not any(map(is_alive, processes)))


def test_decision_moved_by_another_process_reaches_a_loaded_model(server, store, train):
    id = train(name="moved-elsewhere")["id"]
    with running_server(**store, job_slots=0) as other:
        assert predict(other, id, [])["threshold"] != 0.75

        server.http.put(f"/v1/models/{id}/decision", json={"rule": "threshold", "value": 0.75})

        eventually(lambda: predict(other, id, [])["threshold"] == 0.75)

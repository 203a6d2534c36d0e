import os

import pytest

from tests.service.support import (
    ENDLESS,
    LINEAR,
    assert_problem,
    count,
    eventually,
    is_alive,
    job_children,
)


def test_job_answers_202_with_progress_until_cancelling_kills_its_process(
    server, dataset_id, train
):
    body = {"dataset_id": dataset_id, "target": "churn", "name": "cancelled", **ENDLESS}
    reply = server.http.post("/v1/models", json=body)
    path = reply.headers["location"]
    eventually(lambda: server.http.get(path).json()["message"] not in ("queued", "starting"))
    waited, children = server.http.get(path, params={"wait": 0.1}), job_children(server.process)

    cancelled = server.http.post(f"{path}/cancel").json()

    assert (reply.status_code, waited.status_code) == (202, 202)
    assert (waited.json()["kind"], waited.json()["status"]) == ("model", "running")
    assert (cancelled["status"], cancelled["result"]) == ("cancelled", None)
    eventually(lambda: not all(map(is_alive, children)))
    assert train(name="cancelled")["version"] == 1
    assert server.http.get(path).status_code == 200


def test_waiting_ends_with_200_and_a_later_cancel_or_delete_keeps_the_result(server, dataset_id):
    body = {"dataset_id": dataset_id, "target": "churn", "pipeline": LINEAR}

    reply = server.http.post("/v1/models?wait=600", json=body)

    job = reply.json()
    assert (reply.status_code, job["status"], job["progress"], job["error"]) == (
        200,
        "succeeded",
        1,
        None,
    )
    assert server.http.post(f"/v1/jobs/{job['id']}/cancel").json() == job
    assert server.http.delete(f"/v1/jobs/{job['id']}").status_code == 204
    assert server.http.get(job["result"]).status_code == 200


def test_jobs_yield_to_the_server_but_are_not_starved_by_other_programs(server, model):
    expected = [min(os.nice(0) + 10, 19)]

    eventually(lambda: [*{child.nice() for child in job_children(server.process)}] == expected)


def test_search_shows_its_leaderboard_while_it_runs(server, dataset_id):
    body = {"dataset_id": dataset_id, "target": "churn", "ignore": ["spend"], "n_folds": 20}
    path = server.http.post("/v1/models", json=body).headers["location"]

    detail = eventually(lambda: server.http.get(path).json()["detail"])

    server.http.post(f"{path}/cancel")
    assert detail["leaderboard"][0]["learner"]["name"]


def test_a_job_that_succeeded_keeps_no_stale_leaderboard(server, dataset_id):
    body = {"dataset_id": dataset_id, "target": "churn", "time_budget_s": 2}

    job = server.http.post("/v1/models?wait=120", json=body).json()

    assert (job["status"], job["detail"]) == ("succeeded", None)


@pytest.mark.parametrize(
    ("collection", "body", "status", "named"),
    [
        ("models", {"dataset_id": "gone"}, 404, "'gone'"),
        ("models", {"target": "chrun"}, 422, "'chrun'"),
        ("models", {"positive": "maybe"}, 422, "'maybe'"),
        ("models", {"ignore": ["age"]}, 422, "'age'"),
        ("models", {"name": "a:b"}, 422, "'name'"),
        ("models", {"budget": 5}, 422, "'budget'"),
        ("models", {"pipeline": {"learner": {"name": "magic"}}}, 422, "'magic'"),
        ("profiles", {"target": "age"}, 422, "'age'"),
        ("outliers", {"target": "age"}, 422, "'age'"),
        ("resamplings", {"resampler": {"name": "smote", "params": {"k": 0}}}, 422, "'k'"),
    ],
)
def test_request_known_to_be_wrong_gets_no_job(server, dataset_id, collection, body, status, named):
    before = count(server, "jobs")

    reply = server.http.post(
        f"/v1/{collection}", json={"dataset_id": dataset_id, "target": "churn", **body}
    )

    assert_problem(reply, status, named)
    assert count(server, "jobs") == before

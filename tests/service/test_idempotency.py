import uuid
from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import update

from counterpoise_service.api.idempotency import ReceiptRow
from counterpoise_service.database.rows import utc_now
from tests.service.support import assert_problem, count, customers


@pytest.fixture
def key():
    return {"Idempotency-Key": uuid.uuid4().hex}


def post_together(server, path, **request):
    """The one reply that several sendings of a request all get."""
    with ThreadPoolExecutor(4) as pool:
        replies = list(pool.map(lambda _: server.http.post(path, **request), range(4)))
    assert all(reply.is_success for reply in replies), [reply.text for reply in replies]
    assert len({reply.text for reply in replies}) == 1
    return replies[0].json()


def test_repeated_upload_stores_one_dataset(server, key):
    before, files = count(server, "datasets"), {"file": customers(50).write_csv().encode()}

    post_together(server, "/v1/datasets", files=files, headers=key)

    assert count(server, "datasets") == before + 1


def test_repeated_job_runs_once_and_answers_with_its_present_state(server, dataset_id, key):
    before, body = count(server, "resamplings"), {"dataset_id": dataset_id, "target": "churn"}
    first = server.http.post("/v1/resamplings", json=body, headers=key).json()

    job = post_together(server, "/v1/resamplings?wait=600", json=body, headers=key)

    assert (job["id"], job["status"]) == (first["id"], "succeeded")
    assert count(server, "resamplings") == before + 1


def test_repeated_import_labels_refit_and_rollback_each_act_once(server, model):
    def twice(route, **request):
        path, key = f"/v1/models/{route}", {"Idempotency-Key": uuid.uuid4().hex}
        first, second = (server.http.post(path, **request, headers=key) for _ in range(2))
        assert first.is_success and first.json() == second.json(), second.text
        return first.json()

    exported = server.http.get(f"/v1/models/{model['id']}/export").content
    assert [twice("import?name=once", content=exported)["version"] for _ in range(2)] == [1, 2]
    twice("once/labels", content=customers(seed=2).write_csv())
    assert count(server, "models/once/labels") == 1
    assert twice("once/refit", json={"what": "calibration"})["version"] == 3
    for version in (1, 2, 3):
        server.http.put("/v1/models/once/aliases/live", json={"version": version})
    twice("once/aliases/live/rollback")
    assert server.http.get("/v1/models/once:live").json()["version"] == 2


def test_key_of_another_request_is_refused(server, key):
    server.http.post("/v1/datasets", content="a,b\n1,2\n", headers=key)

    for other in ({"content": "a,b\n1,3\n"}, {"content": "a,b\n1,2\n", "params": {"name": "x"}}):
        assert_problem(server.http.post("/v1/datasets", **other, headers=key), 422, "Idempotency")


def test_refused_request_does_not_use_up_its_key(server, key):
    assert server.http.post("/v1/datasets", content="", headers=key).status_code == 422

    assert server.http.post("/v1/datasets", content="a,b\n1,2\n", headers=key).status_code == 201


def test_key_is_forgotten_after_a_day(server, database, key):
    def upload(headers):
        return server.http.post("/v1/datasets", content="a,b\n1,2\n", headers=headers).json()["id"]

    first = upload(key)
    with database.write() as session:
        session.execute(update(ReceiptRow).values(created_at=utc_now() - timedelta(hours=25)))
    upload({"Idempotency-Key": uuid.uuid4().hex})

    assert upload(key) != first

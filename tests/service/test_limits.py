"""Each limit lets through what is just within it, and names itself past it."""

import gzip
import json

import polars as pl
import pytest

from counterpoise_service.access import gate
from counterpoise_service.client import Client, ServerError
from tests.fixtures.server import running_server
from tests.service.support import assert_problem, count, customers, eventually, upload

LIMITS = {
    "max_table_bytes": 100_000,
    "max_options_bytes": 300_000,
    "max_columns": 8,
    "max_classes": 2,
    "max_json_depth": 4,
    "max_request_rows": 40,
    "max_queued_jobs": 2,
}


@pytest.fixture(scope="module")
def strict(new_store, server, model):
    with running_server(**new_store(), **LIMITS, job_slots=0) as strict:
        exported = server.http.get(f"/v1/models/{model['id']}/export").content
        assert strict.http.post("/v1/models/import?name=m", content=exported).is_success
        yield strict


def wide(n_columns):
    return pl.DataFrame({f"c{at}": [1, 2] for at in range(n_columns)}).write_csv()


def nested(depth):
    return '[{"a": ' + "[" * (depth - 2) + "1" + "]" * (depth - 2) + "}]"


@pytest.mark.parametrize(
    ("within", "past", "named"),
    [
        (*(gzip.compress(b"a,b\n" + b"1,2\n" * n) for n in (24_000, 26_000)), "100,000 bytes"),
        (wide(8), wide(9), "limit of 8"),
        (nested(3), nested(6), "4 levels"),
    ],
    ids=["decompressed", "columns", "depth"],
)
def test_upload_past_a_limit_stores_nothing(strict, within, past, named):
    assert strict.http.post("/v1/datasets", content=within).status_code == 201
    before = count(strict, "datasets")

    assert_problem(strict.http.post("/v1/datasets", content=past), 422, named)
    assert count(strict, "datasets") == before


@pytest.mark.parametrize("n_rows", [40, 41, 8000])
def test_rows_of_a_request_are_limited_in_every_protocol(strict, n_rows):
    frame = customers(n_rows).drop("churn", "spend", "usage").with_columns(usage=0.5)
    tensors = [
        {"name": c.name, "shape": [n_rows], "data": c.to_list()}
        | {"datatype": "BYTES" if c.name == "plan" else "FP64"}
        for c in frame
    ]
    for path, request in [
        ("/v1/models/m/predict", {"json": {"rows": frame.to_dicts()}}),
        ("/v1/models/m/predict", {"content": frame.write_csv()}),
        ("/v1/models/m/invocations", {"json": {"dataframe_records": frame.to_dicts()}}),
        ("/v2/models/m/infer", {"json": {"inputs": tensors}}),
    ]:
        reply = strict.http.post(path, **request)

        assert reply.is_success == (n_rows == 40), reply.text
        assert reply.is_success or "more than 40 rows" in reply.text


@pytest.mark.parametrize("path", ["/v1/models", "/v1/models/m/predict", "/v1/models/m/explain"])
def test_body_nested_without_end_is_refused(strict, path):
    headers = {"content-type": "application/json"}

    assert_problem(strict.http.post(path, content=nested(100_000), headers=headers), 422, "JSON")


def test_options_have_a_lower_limit_than_rows(strict):
    body = {"content": json.dumps({"rows": []}) + " " * 300_000}

    assert strict.http.post("/v1/models/m/predict", **body).status_code == 200
    assert_problem(strict.http.post("/v1/models", **body), 413, "MAX_OPTIONS_BYTES")


def test_too_many_classes_or_queued_jobs_get_no_job(strict):
    dataset_id = upload(strict, customers())

    def submit(target):
        return strict.http.post("/v1/models", json={"dataset_id": dataset_id, "target": target})

    assert_problem(submit("plan"), 422, "3 classes", "MAX_CLASSES")
    first, second, third = submit("churn"), submit("spend"), submit("churn")
    assert (first.status_code, second.status_code, count(strict, "jobs")) == (202, 202, 2)
    assert_problem(third, 429, "MAX_QUEUED_JOBS")
    strict.http.post(f"{first.headers['location']}/cancel")
    assert submit("churn").status_code == 202


def test_rate_allows_a_seconds_burst_to_each_caller_and_then_its_pace(monkeypatch):
    now = 100.0
    monkeypatch.setattr(gate, "monotonic", lambda: now)
    limit = gate.RateLimit(8)

    assert sum(limit.allows("a") for _ in range(20)) == 8
    assert limit.allows("b")
    now += 0.5
    assert sum(limit.allows("a") for _ in range(20)) == 4


def test_job_past_its_memory_fails_alone_and_hasty_callers_get_429(new_store, server, model):
    limits = {"max_job_memory_bytes": 20 << 20, "max_requests_per_second": 1}
    with running_server(**new_store(), **limits) as small:
        exported = server.http.get(f"/v1/models/{model['id']}/export").content
        with Client(small.url, progress=False, retries=100) as client:
            client.models.import_file(exported, "m")
            job = client.submit(
                "profiles", dataset_id=client.upload(customers()).id, target="churn"
            )

            with pytest.raises(ServerError, match="MAX_JOB_MEMORY_BYTES"):
                client.wait(job)

            assert client.predict("m", []).labels == []
        refusal = eventually(lambda: (r := small.http.get("/v1/me")).is_error and r)
        assert_problem(refusal, 429, "MAX_REQUESTS_PER_SECOND")
        assert refusal.headers["retry-after"] == "1"
        assert small.http.get("/health").status_code == 200

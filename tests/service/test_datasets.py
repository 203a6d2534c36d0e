import gzip
import io
import json

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal
from sqlalchemy import func, select

from counterpoise_service.datasets.orm import ChunkRow
from tests.service.support import assert_problem, count, customers, predict, upload

READERS = {
    "csv": pl.read_csv,
    "parquet": pl.read_parquet,
    "arrow": pl.read_ipc,
    "json": lambda content: pl.DataFrame(json.loads(content), infer_schema_length=None),
}


def n_chunks(database, dataset_id):
    with database.read() as session:
        return session.scalar(select(func.count()).where(ChunkRow.dataset_id == dataset_id))


def test_multipart_upload_answers_201_with_types_and_gaps(server):
    frame = customers()

    reply = server.http.post("/v1/datasets", files={"file": ("churn.csv", frame.write_csv())})

    dataset = reply.json()
    assert (reply.status_code, dataset["name"], dataset["n_rows"]) == (201, "churn.csv", 600)
    assert [(c["name"], c["type"], c["n_missing"]) for c in dataset["columns"]][1:4] == [
        ("calls", "integer", 0),
        ("usage", "number", frame["usage"].null_count()),
        ("plan", "category", 0),
    ]
    assert server.http.get(reply.headers["location"]).json() == dataset


@pytest.mark.parametrize("format", READERS)
def test_rows_come_back_as_they_were_sent(server, dataset_id, format):
    reply = server.http.get(f"/v1/datasets/{dataset_id}/rows", params={"format": format})

    assert_frame_equal(READERS[format](reply.content), customers())


def test_gzipped_body_labelled_as_a_form_is_read_as_a_file(server):
    as_curl_sends_it = {"content-type": "application/x-www-form-urlencoded"}
    content = gzip.compress(customers().write_csv().encode())

    reply = server.http.post("/v1/datasets", content=content, headers=as_curl_sends_it)

    assert reply.json()["n_rows"] == 600


@pytest.mark.parametrize("place", ["params", "data"])
def test_types_and_gaps_can_be_overridden_in_the_query_or_the_form(server, place):
    options = {"types": '{"zip": "category"}', "missing": ["-999", "-1"]}
    file = ("a.csv", "zip,age\n10115,30\n20095,-999\n10115,-1\n")

    reply = server.http.post("/v1/datasets", files={"file": file}, **{place: options})

    columns = [(c["type"], c["n_missing"]) for c in reply.json()["columns"]]
    assert columns == [("category", 0), ("integer", 2)]


@pytest.mark.parametrize(
    ("request_", "named"),
    [
        ({"content": b""}, "no rows"),
        ({"content": b"a,b\n1,2\nx,3\n", "params": {"types": '{"a": "number"}'}}, "'a'"),
        ({"content": b"a,b\n1,2\n", "params": {"types": '{"c": "number"}'}}, "'c'"),
        ({"content": b"a,b\n1,2\n", "params": {"types": "{"}}, "types"),
        ({"content": b"a,b\n1,2\n", "params": {"seperator": ";"}}, "seperator"),
        ({"files": {"data": ("a.csv", "a,b\n1,2\n")}}, "`file`"),
    ],
)
def test_broken_upload_names_the_cause_and_stores_nothing(server, store, request_, named):
    before = count(server, "datasets")

    assert_problem(server.http.post("/v1/datasets", **request_), 422, named)

    assert count(server, "datasets") == before
    assert not list((store["data_dir"] / "scratch").iterdir())


def test_table_of_several_chunks_keeps_its_order_and_frees_them_when_deleted(server, database):
    frame = pl.DataFrame(np.random.default_rng(0).normal(size=(300_000, 8)))
    frame.write_parquet(content := io.BytesIO())
    id = server.http.post("/v1/datasets", content=content.getvalue()).json()["id"]

    def rows(**params):
        reply = server.http.get(f"/v1/datasets/{id}/rows", params={"format": "arrow", **params})
        return pl.read_ipc(reply.content)

    assert n_chunks(database, id) > 1
    assert_frame_equal(rows(), frame)
    assert_frame_equal(rows(offset=1000, limit=298_000), frame[1000:299_000])
    assert_frame_equal(rows(offset=400_000), frame.clear())
    assert server.http.delete(f"/v1/datasets/{id}").status_code == 204
    assert n_chunks(database, id) == 0
    assert_problem(server.http.get(f"/v1/datasets/{id}/rows"), 404, id)


def test_model_outlives_its_dataset(server, train, new_rows):
    id = upload(server, customers(seed=2))
    model = train(dataset_id=id)

    server.http.delete(f"/v1/datasets/{id}")

    assert len(predict(server, model["id"], new_rows.to_dicts())["labels"]) == len(new_rows)


def test_pages_hold_each_dataset_once_with_the_newest_first(server):
    made = [upload(server, customers(5)) for _ in range(5)]
    listed, offset = [], 0

    while offset is not None:
        page = server.http.get("/v1/datasets", params={"limit": 2, "offset": offset}).json()
        listed, offset = listed + [item["id"] for item in page["items"]], page["next_offset"]

    assert listed[:5] == made[::-1]
    assert len(set(listed)) == len(listed) == page["total"]


def test_hostile_names_and_cells_stay_text(server):
    name, column, cell = 'x"; DROP TABLE datasets;--<b>', "=1+1'; --", "@SUM(A1)"
    frame = pl.DataFrame({column: [cell, "-", "plain"], "n": [-1.5, 2.0, 3.0]})
    path = f"/v1/datasets/{upload(server, frame, name=name)}"

    as_csv, as_json = (server.http.get(f"{path}/rows?format={f}") for f in ("csv", "json"))

    assert server.http.get(path).json()["name"] == name
    assert "DROP" not in str(as_csv.headers.raw)
    assert as_csv.text.splitlines()[:3] == [f"'{column},n", f"'{cell},-1.5", "-,2.0"]
    assert as_json.json() == frame.to_dicts()

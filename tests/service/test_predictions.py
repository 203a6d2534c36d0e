import asyncio
import gzip
import io
import json

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import roc_auc_score

from counterpoise.errors import TableError
from counterpoise.scoring import Model
from counterpoise_service.predictions.micro_batching import MicroBatcher
from tests.service.support import assert_problem, customers, predict, upload


def as_bytes(frame, writer):
    getattr(frame, writer)(content := io.BytesIO())
    return content.getvalue()


def test_reply_ranks_new_rows_and_labels_them_by_its_threshold(server, model):
    rows = customers(500, seed=3)

    reply = predict(server, "shared", rows.to_dicts())

    yes, no = np.array(reply["probabilities"]["yes"]), np.array(reply["probabilities"]["no"])
    assert list(reply)[:4] == ["model", "threshold", "labels", "probabilities"]
    assert list(reply)[4:] == ["warnings", "warning_details"]
    assert (reply["model"], reply["threshold"]) == (model["id"], model["decision"]["threshold"])
    assert reply["labels"] == np.where(yes >= reply["threshold"], "yes", "no").tolist()
    np.testing.assert_allclose(yes + no, 1)
    assert roc_auc_score(rows["churn"] == "yes", yes) > 0.9


def test_columns_match_by_name_and_a_missing_one_is_named(server, train):
    a, b = np.random.default_rng(0).integers(0, 10, (2, 200))
    id = upload(server, pl.DataFrame({"b": b, "a": a, "y": b > a + 4}))
    model = train(dataset_id=id, target="y", ignore=[])["id"]

    reply = predict(server, model, [{"a": 1, "b": 9}, {"b": 9, "a": 1, "extra": "x"}])

    first, second = reply["probabilities"]["true"]
    assert first == second > 0.5
    assert json.dumps(reply["labels"]) == "[true, true]"
    missing = server.http.post(f"/v1/models/{model}/predict", json={"rows": [{"a": 1}]})
    assert_problem(missing, 422, "'b'")


@pytest.mark.parametrize(
    ("writer", "media_type"),
    [
        ("write_csv", "text/csv"),
        ("write_csv", "application/x-www-form-urlencoded"),
        ("write_parquet", "application/vnd.apache.parquet"),
        ("write_ipc", "application/vnd.apache.arrow.file"),
        ("write_ipc_stream", "application/vnd.apache.arrow.stream"),
        ("write_json", "application/json"),
        ("write_ndjson", "application/jsonl"),
        ("write_ndjson", "application/x-www-form-urlencoded"),
    ],
)
def test_answer_depends_on_neither_format_nor_batch(server, model, new_rows, writer, media_type):
    # Alone in a CSV, the category 007 looks like the number 7.
    for rows in (new_rows, new_rows.filter(plan="007")[:2]):
        one_by_one = [predict(server, "shared", [row]) for row in rows.to_dicts()]

        reply = server.http.post(
            "/v1/models/shared/predict",
            content=as_bytes(rows, writer),
            headers={"content-type": media_type},
        ).json()

        assert reply["probabilities"]["yes"] == [r["probabilities"]["yes"][0] for r in one_by_one]
        assert reply["warnings"] == []


def test_file_can_be_sent_as_a_form(server, model, new_rows):
    reply = server.http.post(
        "/v1/models/shared/predict", files={"file": ("a", new_rows.write_csv())}
    )

    assert reply.json() == predict(server, "shared", new_rows.to_dicts())


def test_decision_is_never_ignored_however_it_is_sent(server, model):
    url, rows = "/v1/models/shared/predict", [{"months": 3, "calls": 4, "usage": 0, "plan": "plus"}]
    body = json.dumps({"rows": rows, "decision": {"rule": "threshold", "value": 0.01}})
    as_file = {"content": body, "headers": {"content-type": "application/octet-stream"}}

    for request in (as_file, {"files": {"file": body}}):
        assert server.http.post(url, **request).json()["threshold"] == 0.01
    in_form = server.http.post(url, files={"file": body}, data={"threshold": "0.2"})
    assert_problem(in_form, 422, "'threshold' in the query")
    in_query = server.http.post("/v2/models/shared/infer?threshold=0.2", json={"inputs": []})
    assert "not in the query" in in_query.json()["error"]


def test_json_file_that_wraps_its_rows_is_read_as_a_file(server, model):
    row = {"months": 3, "calls": 4, "plan": "plus"}
    body = json.dumps({"rows": [row | {"usage": -999}, row], "total": 2})

    reply = server.http.post("/v1/models/shared/predict?missing=-999", files={"file": body})

    assert reply.json() == predict(server, "shared", [row | {"usage": None}] * 2)


def test_body_that_unpacks_past_the_limit_is_refused(server, model):
    body = gzip.compress(b"months,calls,usage,plan\n" + b"3,4,0.5,plus\n" * 400_000)

    assert_problem(server.http.post("/v1/models/shared/predict", content=body), 422, "4,000,000")


def test_null_and_nan_are_gaps_and_an_unseen_category_is_reported(server, model):
    row = {"months": 3, "calls": 4, "plan": "new"}
    body = json.dumps({"rows": [{**row, "usage": None}, {**row, "usage": float("nan")}]})

    reply = server.http.post("/v1/models/shared/predict", content=body).json()

    assert reply["probabilities"]["yes"][0] == reply["probabilities"]["yes"][1]
    assert "'plan'" in reply["warnings"][0]


@pytest.mark.parametrize("odd", [{}, {"plan": "new"}, {"months": "many"}, {"months": "3"}])
def test_requests_gathered_together_hear_only_of_their_own_rows(server, model, new_rows, odd):
    loaded = Model.from_bytes(server.http.get("/v1/models/shared/export").content)
    rows, batcher = new_rows.to_dicts(), MicroBatcher(loaded)
    requests = [rows[:2], [rows[2], rows[3] | odd], [], rows[4:7]]

    async def together():
        batcher.score(rows[7:9]).cancel()
        return await asyncio.gather(*map(batcher.score, requests), return_exceptions=True)

    for request, outcome in zip(requests, asyncio.run(together()), strict=True):
        if any(row["months"] == "many" for row in request):
            assert isinstance(outcome, TableError) and "Row 2," in str(outcome)
        else:
            alone = loaded.encode(request)
            np.testing.assert_array_equal(outcome[0], loaded.score_matrix(alone.X))
            assert outcome[1] == alone.warnings


def test_no_rows_give_empty_lists(server, model):
    reply = predict(server, "shared", [])

    assert (reply["labels"], reply["probabilities"]) == ([], {"no": [], "yes": []})


def test_request_can_bring_its_own_decision(server, model, new_rows):
    rows = new_rows.to_dicts()
    usual = predict(server, "shared", rows)

    short = server.http.post("/v1/models/shared/predict?threshold=0.2", json={"rows": rows}).json()
    costly = predict(
        server, "shared", rows, decision={"rule": "cost", "false_positive": 1, "false_negative": 4}
    )

    assert short == predict(server, "shared", rows, decision={"rule": "threshold", "value": 0.2})
    assert short["threshold"] == 0.2 == pytest.approx(costly["threshold"])
    assert short["labels"] == ["yes" if p >= 0.2 else "no" for p in usual["probabilities"]["yes"]]
    assert short["probabilities"] == usual["probabilities"]
    assert predict(server, "shared", rows) == usual


@pytest.mark.parametrize(
    ("query", "body", "named"),
    [
        ("", {"rows": [{"months": "many", "calls": 1, "usage": 0, "plan": "plus"}]}, "'months'"),
        ("", {"rows": [[1, 2]]}, "Row 1"),
        ("", {"rows": {}}, "list of rows"),
        ("", {"rows": [], "threshold": 0.2}, "'threshold'"),
        ("", {"rows": [], "decision": 0.2}, "object"),
        ("", {"rows": [], "decision": {"rule": "threshold", "value": 2}}, "'value'"),
        ("?treshold=0.2", {"rows": []}, "'treshold'"),
        ("?missing=-999", {"rows": []}, "'missing' is for a file"),
        ("?threshold=nan", {"rows": []}, "'threshold'"),
        ("?threshold=0.2", {"rows": [], "decision": {"rule": "g_mean"}}, "one decision"),
    ],
)
def test_bad_request_names_its_fault(server, model, query, body, named):
    assert_problem(server.http.post(f"/v1/models/shared/predict{query}", json=body), 422, named)


def test_regression_gives_values_intervals_and_the_chance_of_a_level(server, regression_model):
    rows = customers(300, seed=4)

    def ask(**params):
        body = {"rows": rows.to_dicts()}
        return server.http.post("/v1/models/spend/predict", json=body, params=params).json()

    low, high = ask(level=2), ask(level=4)

    assert np.corrcoef(low["values"], rows["spend"])[0, 1] > 0.7
    assert (
        (rows["spend"] >= pl.Series(low["low"])) & (rows["spend"] <= pl.Series(low["high"]))
    ).mean() > 0.8
    assert (low["level"], low["side"], low["values"]) == (2, "above", high["values"])
    assert np.mean(low["probability"]) == pytest.approx((rows["spend"] >= 2).mean(), abs=0.07)
    assert np.mean(high["probability"]) < np.mean(low["probability"])
    assert low["alerts"] == [p >= low["threshold"] for p in low["probability"]]

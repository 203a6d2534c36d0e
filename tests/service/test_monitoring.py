import json
import logging

import httpx
import polars as pl
import pytest
from prometheus_client.parser import text_string_to_metric_families

from counterpoise_service.client import Client
from counterpoise_service.observability import logs, metrics
from tests.fixtures.server import running_server
from tests.service.support import assert_problem, customers, eventually, predict


@pytest.fixture
def models(server):
    with Client(server.url) as client:
        yield client.models


@pytest.fixture
def live(models, model):
    return models.import_file(models.export("shared"), "live")


def samples(http):
    families = text_string_to_metric_families(http.get("/metrics").text)
    return [sample for family in families for sample in family.samples]


def test_labels_give_live_precision_and_recall_and_count_once(server, models, live):
    rows = customers(500, seed=6).with_row_index("id")
    is_flagged = pl.Series(predict(server, live.id, rows.to_dicts())["labels"]) == "yes"
    hits = (is_flagged & (rows["churn"] == "yes")).sum()

    first = models.label(live, rows.filter(is_flagged).to_dicts(), id="id")
    of_flagged = models.performance(live).metrics
    second = models.label(live, rows.write_csv().encode(), id="id")
    found = models.performance(live)

    assert of_flagged["precision"].value == pytest.approx(hits / is_flagged.sum())
    assert of_flagged["recall"].value is None and "'no'" in of_flagged["recall"].reason
    assert (found.n_labelled, found.n_flagged, found.warnings) == (500, is_flagged.sum(), [])
    assert found.metrics["recall"].value == pytest.approx(hits / (rows["churn"] == "yes").sum())
    assert models.performance(live, since="2999-01-01").n_rows == 0
    server.http.delete(f"/v1/models/{live.id}/labels/{second.id}")
    assert [
        post["id"] for post in server.http.get(f"/v1/models/{live.id}/labels").json()["items"]
    ] == [first.id]


def test_refit_moves_the_threshold_or_makes_a_version(server, models, live):
    url = f"/v1/models/{live.id}/refit"
    assert_problem(server.http.post(url, json={"what": "threshold"}), 422, "30 labels")
    rows = customers(3000, seed=7)
    rarer = rows.filter((pl.col("churn") == "no") | (pl.int_range(3000) % 4 == 0))
    models.label(live, rarer)

    moved, again = models.refit(live, "threshold"), models.refit(live, "threshold")
    new = models.refit(live, "calibration")

    assert (moved.id, moved.decision) == (live.id, again.decision)
    assert moved.decision["threshold"] > live.decision["threshold"]
    assert (new.version, new.decision["rule"]) == (live.version + 1, "f_beta")
    assert models.lineage(new).refitted_from == live.id
    chances = pl.Series(predict(server, new.id, rarer.to_dicts())["probabilities"]["yes"])
    assert chances.mean() == pytest.approx((rarer["churn"] == "yes").mean(), rel=0.03)
    assert models.drift(live, rarer).rare_share.has_changed
    assert not models.drift(new, rarer).rare_share.has_changed


def test_unknown_label_names_its_row(server, live, new_rows):
    rows = [
        row | {"churn": label}
        for row, label in zip(new_rows.to_dicts(), ["YES", None, "maybe"], strict=False)
    ]

    reply = server.http.post(f"/v1/models/{live.id}/labels", json={"rows": rows})

    assert_problem(reply, 422, "Row 3", "'maybe'")


def test_log_has_request_ids_and_no_row_data(server, model):
    row = {"months": "a private value", "calls": 1, "usage": 0, "plan": "plus"}
    url = "/v1/models/shared/predict?missing=a private value too"

    refused = server.http.post(url, content=json.dumps([row]), headers={"X-Request-ID": "asked-1"})
    last = server.http.get("/health", headers={"X-Request-ID": 'no "id"'}).headers["x-request-id"]

    text = eventually(lambda: last in (text := server.log.read_text()) and text)
    [line] = [json.loads(line) for line in text.splitlines() if "asked-1" in line]
    assert refused.headers["x-request-id"] == "asked-1" and last.isalnum()
    assert (line["route"], line["status"]) == ("/v1/models/{model}/predict", 422)
    assert "private" in refused.text and "private" not in text


def test_logged_error_has_its_place_and_not_its_text():
    cell = "private"
    try:
        float(cell)
    except ValueError as error:
        record = logging.makeLogRecord({"levelname": "ERROR", "exc_info": (None, error, None)})

    line = logs._Formatter().format(record)

    assert json.loads(line)["error"] == "ValueError" and "test_monitoring.py" in line
    assert cell not in line


def test_metrics_have_bounded_labels(server, model, monkeypatch):
    for number in range(5):
        server.http.get(f"/v1/models/stray{number}"), server.http.get(f"/stray{number}")
    monkeypatch.setattr(metrics, "MAX_MODELS", 2)
    monkeypatch.setattr(metrics, "_by_model", {})
    for number in range(50):
        metrics.count_rows("default", f"m{number}", 1, 0)

    found = samples(server.http)

    assert {"/v1/models/{model}", "(none)"} <= {sample.labels.get("route") for sample in found}
    assert "stray" not in str(found) and len(metrics._by_model) == 3
    assert any(s.value for s in found if s.labels == {"status": "succeeded"})


def test_metrics_add_up_over_server_processes(store, model, new_rows):
    with running_server(**store, workers=2, job_slots=0) as server:
        url, body = f"{server.url}/v1/models/shared/predict", new_rows.write_csv()
        labels = [httpx.post(url, content=body, timeout=600).json()["labels"] for _ in range(8)]

        totals = {
            s.name: s.value for s in samples(server.http) if s.labels.get("model") == "shared"
        }

    assert totals["counterpoise_scored_rows_total"] == 8 * 40
    assert totals["counterpoise_flagged_rows_total"] == 8 * labels[0].count("yes")

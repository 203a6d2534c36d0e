"""Scoring a stored dataset as a job, and a file from the command line."""

import json

import polars as pl
import pytest
from typer.testing import CliRunner

from counterpoise_service.cli.app import build
from counterpoise_service.client import Client
from tests.service.support import assert_problem, count, customers, predict, upload


@pytest.fixture(scope="module")
def rows():
    """The third row is bad, and `calls` has drifted."""
    frame = customers(300, seed=5).drop("spend").rename({"churn": "label"})
    return frame.with_columns(
        pl.col("calls") + 3,
        months=frame["months"].cast(pl.String).scatter(2, "many"),
        id=pl.Series([f"{number:04}" for number in range(300)]),
    )


def test_job_and_command_give_the_online_answers(server, model, rows, tmp_path):
    rows.write_csv(file := tmp_path / "rows.csv")
    flags = ["--keep", "id", "--keep", "label", "--threshold", "0.2", "--url", server.url, "--json"]
    rule, output = {"rule": "threshold", "value": 0.2}, tmp_path / "scores.parquet"

    with Client(server.url) as client:
        batch = client.score("shared", client.upload(file), keep=["id", "label"], decision=rule)
        scores, dataset = client.rows(batch.dataset_id), client.datasets.get(batch.dataset_id)
    done = CliRunner().invoke(build(), ["predict", "shared", str(file), "-o", str(output), *flags])

    online = predict(
        server, "shared", rows.filter(pl.col("id") != "0002").to_dicts(), decision=rule
    )
    assert scores.columns == ["id", "label_input", "label", "probability_no", "probability_yes"]
    assert scores["id"].equals(rows["id"]) and scores.row(2)[2:] == (None, None, None)
    assert scores["probability_yes"].drop_nulls().to_list() == online["probabilities"]["yes"]
    assert scores["label"].drop_nulls().to_list() == online["labels"]
    assert [column.n_missing for column in dataset.columns] == [0, 0, 1, 1, 1]
    assert (batch.model, batch.n_flagged) == (model["id"], online["labels"].count("yes"))
    assert [bad.row for bad in batch.bad_rows] == [3] and "'months'" in batch.bad_rows[0].error
    assert [column.name for column in batch.drift.columns if column.has_drifted] == ["calls"]
    assert pl.read_parquet(output).equals(scores)
    assert json.loads(done.stdout)["bad_rows"] == [bad.model_dump() for bad in batch.bad_rows]


def test_regression_batch_has_values_intervals_and_alerts(server, regression_model, dataset_id):
    batch = server.run("batches", dataset_id=dataset_id, model="spend")

    scores = server.http.get(f"/v1/datasets/{batch['dataset_id']}/rows?format=json").json()

    online = predict(server, "spend", customers().to_dicts())
    assert list(scores[0]) == ["value", "low", "high", "probability", "alert", "extreme_value"]
    assert [row["high"] for row in scores] == online["high"]
    assert batch["drift"]["findings"] == []


def test_what_cannot_work_is_refused_before_queueing(server, model, dataset_id):
    narrow, n_jobs = upload(server, customers().drop("plan")), count(server, "jobs")

    def ask(**body):
        return server.http.post(
            "/v1/batches", json={"dataset_id": dataset_id, "model": "shared"} | body
        )

    assert_problem(ask(keep=["plann"]), 422, "Did you mean 'plan'")
    assert_problem(ask(dataset_id=narrow), 422, "'plan'")
    assert_problem(ask(model="shared:nowhere"), 404, "shared:nowhere")
    assert count(server, "jobs") == n_jobs

"""Reasons and capacity through HTTP, the client and the command line."""

import gzip

import polars as pl
import pytest
from typer.testing import CliRunner

from counterpoise.scoring import Model
from counterpoise_service.cli.app import build
from counterpoise_service.client import Client
from tests.fixtures.server import running_server
from tests.service.streams import HISTORY, Log, codes, ok, unlabelled
from tests.service.support import assert_problem, customers, predict
from tests.service.test_releases import expected_of
from tests.stored.make import FOLDER, KEY


def test_flagged_rows_get_the_reasons_of_their_explanation_in_any_format(server, model):
    rows = customers(2100, seed=2).drop("churn", "spend")

    reply = predict(server, "shared", rows.to_dicts(), reasons=2)

    assert [bool(own) for own in reply["reasons"]] == [label == "yes" for label in reply["labels"]]
    at = reply["labels"].index("yes")
    with Client(server.url) as client:
        explained = client.explain("shared", rows[at]).rows[0].contributions
        from_file = client.predict("shared", rows[:50], reasons=2)
    column = max(explained, key=explained.get)
    first = {"column": column, "value": rows[column][at], "contribution": explained[column]}
    assert reply["reasons"][at][0] == first
    assert from_file.model_dump()["reasons"] == reply["reasons"][:50]
    assert from_file.to_frame()["reason_1"][at] == column
    assert "reasons" not in predict(server, "shared", rows[:1].to_dicts())


@pytest.mark.parametrize("n", [-1, 101, "four", True])
def test_a_wrong_number_of_reasons_is_refused(server, model, new_rows, n):
    body = {"rows": new_rows.to_dicts(), "reasons": n}

    assert_problem(server.http.post("/v1/models/shared/predict", json=body), 422, "`reasons`")


def test_job_and_command_return_the_same_top_rows_with_reasons(server, model, tmp_path):
    rows, output = customers(300, seed=5), tmp_path / "top.parquet"
    rows.write_csv(file := tmp_path / "rows.csv")
    flags = ["--top", "3", "--per", "plan", "--amount", "spend", "--reasons", "2"]

    with Client(server.url) as client:
        dataset, top = client.upload(file), {"n": 3, "per": "plan", "amount": "spend"}
        batch = client.score("shared", dataset, top=top, reasons=2)
        found, risks = client.rows(batch.dataset_id), client.predict("shared", rows).to_frame()
        never = {"rule": "threshold", "value": 1}
        empty = client.score("shared", dataset, only_flagged=True, decision=never)
        assert client.rows(empty.dataset_id).shape == (0, 4)
    CliRunner().invoke(
        build(), ["predict", "shared", str(file), "-o", str(output), "--url", server.url, *flags]
    )

    losses = rows.with_columns(loss=risks["probability_yes"] * rows["spend"]).with_row_index("n", 1)
    expected = losses.sort("plan", -pl.col("loss")).group_by("plan", maintain_order=True).head(3)
    assert found["row"].to_list() == expected["n"].to_list()
    assert found["expected_loss"].to_list() == pytest.approx(expected["loss"].to_list())
    assert (batch.n_rows, batch.n_returned, found["reason_1"].null_count()) == (300, 9, 0)
    assert pl.read_parquet(output).equals(found)


def test_a_ranking_by_an_unknown_column_is_refused_before_queueing(server, model, dataset_id):
    body = {"dataset_id": dataset_id, "model": "shared", "top": {"n": 5, "per": "plann"}}

    assert_problem(server.http.post("/v1/batches", json=body), 422, "Did you mean 'plan'")


def test_the_models_of_the_first_release_get_shapley_values(new_store, tmp_path):
    path, expected = tmp_path / "stored.db", expected_of("release-0.1.0")
    path.write_bytes(gzip.decompress((FOLDER / "release-0.1.0.db.gz").read_bytes()))
    store = new_store("sqlite") | {"database_url": f"sqlite:///{path}"}

    with running_server(**store, job_slots=0) as server, Client(server.url, api_key=KEY) as client:
        for name in expected["replies"]:
            explanation = client.explain(name, expected["rows"][:2])
            assert [warning.code for warning in explanation.warnings] == ["background_rebuilt"]
            for row in explanation.rows:
                assert row.baseline + sum(row.contributions.values()) == pytest.approx(row.score)
        exported = Model.from_bytes(client.models.export("blend"))
        assert client.models.get("blend").importance == pytest.approx(exported.importance)


def test_an_event_gets_reasons_from_its_streams_past_and_keeps_its_constraint(server, payments_id):
    booster = {"learner": {"name": "gradient_boosting", "params": {"n_estimators": 30}}}
    settings = {"time": "at", "history": HISTORY, "pipeline": booster, "monotone": {"amount": 1}}
    model = server.run("models", dataset_id=payments_id, target="fraud", n_folds=2, **settings)
    log, (row,) = Log(server, payments_id), unlabelled(1)
    # Events of one moment do not see each other.
    rows = [row | {"ref": f"r{amount}", "amount": amount} for amount in range(1, 400, 20)]

    reply, again = (ok(log.score(model["id"], rows, reasons=3)) for _ in range(2))

    risks = reply["probabilities"]["yes"]
    assert risks == sorted(risks)
    assert reply["reasons"][0] == []
    assert "amount" in reply["reasons"][-1][0]["column"]
    assert "reasons_not_repeated" in codes(again)

"""Costs from a column, and extreme values, through each interface."""

import io
import json

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose
from typer.testing import CliRunner

from counterpoise_service.cli.app import build
from counterpoise_service.client import Client
from tests.service.support import LINEAR, assert_problem, customers, predict, upload

RULE = {"rule": "cost", "false_positive": 2, "false_negative": {"column": "spend", "times": 3}}


@pytest.fixture(scope="module")
def dataset_id(server):
    return upload(server, customers())


@pytest.fixture(scope="module")
def model(server, dataset_id):
    """`spend` is no feature."""
    asked = {"target": "churn", "ignore": ["spend"], "pipeline": LINEAR, "name": "priced"}
    return server.run("models", dataset_id=dataset_id, **asked)["id"]


def least_costs(frame, chances):
    if_flagged, if_not = 2 * (1 - np.array(chances)), 3 * frame["spend"].to_numpy() * chances
    return np.where(if_flagged <= if_not, "yes", "no").tolist(), np.minimum(if_flagged, if_not)


@pytest.mark.parametrize("n_rows", [3, 4000])
def test_a_request_brings_its_own_costs_from_any_column(server, model, n_rows):
    frame = customers(n_rows, seed=1)

    reply = predict(server, model, frame.to_dicts(), decision=RULE)

    labels, costs = least_costs(frame, reply["probabilities"]["yes"])
    assert (reply["labels"], reply["threshold"], list(reply["probabilities"])) == (
        labels,
        None,
        ["no", "yes"],
    )
    assert_allclose(reply["expected_costs"], costs)


def test_saved_costs_hold_in_every_interface(server, dataset_id, tmp_path):
    asked = {"target": "churn", "ignore": ["spend"], "pipeline": LINEAR, "name": "saved-costs"}
    id, frame = server.run("models", dataset_id=dataset_id, **asked)["id"], customers(60, seed=1)
    path, rows = f"/v1/models/{id}", frame.drop_nulls()
    rows.write_csv(file := tmp_path / "new.csv")

    def command(*arguments):
        arguments = [*map(str, arguments), "--url", server.url]
        return CliRunner().invoke(build(), arguments, catch_exceptions=False).stdout

    said = command(
        "models", "decide", id, "--decision", "cost:false_positive=2,false_negative=3*spend"
    )

    labels, costs = least_costs(rows, predict(server, id, rows.to_dicts())["probabilities"]["yes"])
    inputs = [
        {
            "name": c.name,
            "datatype": "BYTES" if c.name == "plan" else "FP64",
            "shape": [len(c)],
            "data": c.to_list(),
        }
        for c in rows.drop("churn")
    ]
    outputs = server.http.post(f"/v2/models/{id}/infer", json={"inputs": inputs}).json()["outputs"]
    invoked = server.http.post(f"{path}/invocations", json={"dataframe_records": rows.to_dicts()})
    batch = server.run("batches", dataset_id=upload(server, rows), model=id)
    with Client(server.url) as client:
        tables = [
            client.predict(id, rows).to_frame(),
            pl.read_csv(io.StringIO(command("predict", id, file))),
            pl.DataFrame(invoked.json()["predictions"]),
            pl.DataFrame({o["name"]: o["data"] for o in outputs if o["name"] != "probabilities"}),
            pl.read_csv(b"".join(client.download(batch["dataset_id"]))),
        ]
    assert "3*spend" in said
    for table in tables:
        assert table["label"].to_list() == labels
        assert_allclose(table["expected_cost"], costs)
    assert_problem(
        server.http.post(f"{path}/predict", json={"rows": rows.drop("spend").to_dicts()}),
        422,
        "'spend'",
    )


def test_a_misspelt_column_cannot_become_the_default(server, model):
    wrong = RULE | {"false_negative": {"column": "spent"}}

    assert_problem(
        server.http.put(f"/v1/models/{model}/decision", json=wrong), 422, "'spent'", "'spend'"
    )
    assert server.http.get(f"/v1/models/{model}/decision").json()["rule"] == "f_beta"


def test_training_and_evaluations_report_the_money_saved(server, dataset_id):
    asked = {"target": "churn", "ignore": ["spend"], "pipeline": LINEAR, "decision": RULE}
    trained, frame = (
        server.run("models", dataset_id=dataset_id, name="money", **asked),
        customers(seed=2),
    )

    found = server.run("evaluations", dataset_id=upload(server, frame), models=[trained["id"]])

    is_flagged = np.array(predict(server, trained["id"], frame.to_dicts())["labels"]) == "yes"
    saved = np.where(frame["churn"] == "yes", 3 * frame["spend"], -2) @ is_flagged
    assert found["models"][0]["metrics"]["money_saved"]["value"] == pytest.approx(saved)
    assert (
        trained["metrics"]["money_saved"]["low"] < saved < trained["metrics"]["money_saved"]["high"]
    )


def test_extreme_values_come_beside_the_expected_ones(server, dataset_id):
    asked = {"target": "spend", "ignore": ["churn"], "pipeline": LINEAR, "name": "spending"}
    id, frame = server.run("models", dataset_id=dataset_id, **asked)["id"], customers(seed=1)

    reply = predict(server, id, frame.to_dicts())
    invoked = server.http.post(
        f"/v1/models/{id}/invocations", content=json.dumps({"instances": frame.to_dicts()})
    )

    assert sum(reply["values"]) == pytest.approx(frame["spend"].sum(), rel=0.03)
    assert sum(reply["extreme_values"]) > 1.05 * sum(reply["values"])
    assert [row["extreme_value"] for row in invoked.json()["predictions"]] == reply[
        "extreme_values"
    ]

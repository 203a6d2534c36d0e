"""The Open Inference Protocol and MLflow's give the answers of our own route."""

import json
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from tests.service.support import assert_problem, customers, predict

CLIENTS = ("kserve==0.21.*", "mlflow-skinny==3.19.*", "tritonclient[http]==2.76.*", "scipy")
TENSOR = {"name": "months", "shape": [1], "datatype": "FP64", "data": [3]}


def tensors(rows):
    types = {"months": "INT64", "calls": "INT32", "usage": "FP64", "plan": "BYTES"}
    return [
        {"name": c.name, "shape": [len(c), 1], "datatype": types[c.name], "data": c.to_list()}
        for c in rows
    ]


def infer(server, model, **body):
    reply = server.http.post(f"/v2/models/{model}/infer", json=body)
    assert reply.status_code == 200, reply.text
    return {output["name"]: output for output in reply.json()["outputs"]}


@pytest.mark.skipif(not shutil.which("uv"), reason="The clients' environment is made with uv.")
def test_triton_kserve_and_mlflow_clients_work_unchanged(server, model):
    rows = customers(60, seed=2).drop("churn", "spend")
    packages = [f"--with={client}" for client in CLIENTS]
    script = Path(__file__).with_name("foreign_clients.py")

    done = subprocess.run(
        ["uv", "run", "--isolated", "--no-project", *packages, script, server.url, "shared"],
        input=rows.write_json(),
        env=os.environ | {"MLFLOW_DISABLE_TELEMETRY": "true", "NO_PROXY": "127.0.0.1"},
        capture_output=True,
        text=True,
    )

    assert done.returncode == 0, done.stderr
    own, found = predict(server, "shared", rows.to_dicts()), json.loads(done.stdout)
    assert rows["usage"].has_nulls() and len(found) == 5
    for answers in found.values():
        assert answers == {"labels": own["labels"], "yes": own["probabilities"]["yes"]}


@pytest.mark.parametrize("n_rows", [0, 1, 40])
def test_frame_request_gets_one_column_for_each_output(server, model, new_rows, n_rows):
    rows = new_rows.head(n_rows)

    outputs = infer(server, "shared", inputs=tensors(rows), parameters={"content_type": "pd"})

    assert list(outputs) == ["label", "probability_no", "probability_yes"]
    assert [output["shape"] for output in outputs.values()] == [[n_rows, 1]] * 3
    own = predict(server, "shared", rows.to_dicts())
    assert outputs["probability_yes"]["data"] == own["probabilities"]["yes"]


@pytest.mark.parametrize("n_rows", [1, 40, 300])
def test_bare_array_is_read_in_the_order_of_training(server, train, n_rows):
    name = train(name="numbers", ignore=["spend", "plan"])["name"]
    rows = customers(n_rows).select("months", "calls", "usage").fill_null(0)
    tensor = {"name": "X", "shape": rows.shape, "datatype": "FP64", "data": rows.rows()}

    outputs = infer(server, name, inputs=[tensor], outputs=[{"name": "predict_proba"}])

    own = predict(server, name, rows.to_dicts())["probabilities"]
    assert list(outputs) == ["predict_proba"]
    assert np.reshape(outputs["predict_proba"]["data"], (-1, 2)).T.tolist() == [*own.values()]


def test_regression_has_its_own_outputs(server, regression_model, new_rows):
    outputs = infer(server, "spend", inputs=tensors(new_rows), parameters={"level": 2})
    described = server.http.get("/v2/models/spend").json()["outputs"]

    own = server.http.post("/v1/models/spend/predict?level=2", content=new_rows.write_csv()).json()
    assert [outputs[name]["data"] for name in ("value", "alert")] == [own["values"], own["alerts"]]
    assert [(o["name"], o["datatype"]) for o in described] == [
        (name, output["datatype"]) for name, output in outputs.items()
    ]


@pytest.mark.parametrize(
    ("tensor", "named"),
    [
        (7, "`name`"),
        (TENSOR | {"shape": [-1]}, "`shape`"),
        (TENSOR | {"shape": {}}, "`shape`"),
        (TENSOR | {"shape": [2]}, "not the shape"),
        (TENSOR | {"datatype": ["FP64"]}, "datatype"),
        (TENSOR | {"parameters": {"binary_data_size": 8}}, "binary_data_size"),
        (TENSOR | {"name": "X"}, "[rows, 4]"),
        (TENSOR | {"shape": [4], "data": [1, 2, 3, 4]}, "'calls'"),
    ],
)
def test_bad_tensor_gets_the_protocols_error(server, model, tensor, named):
    reply = server.http.post("/v2/models/shared/infer", json={"inputs": [tensor]})

    assert (reply.status_code, reply.headers["content-type"]) == (400, "application/json")
    assert named in reply.json()["error"]


def test_every_mlflow_form_gives_the_same_answers(server, model, new_rows):
    url, own = "/v1/models/shared/invocations", predict(server, "shared", new_rows.to_dicts())
    bodies = [
        {"dataframe_split": {"columns": new_rows.columns[::-1], "data": new_rows[:, ::-1].rows()}},
        {"dataframe_split": {"data": new_rows.rows()}},
        {"dataframe_records": new_rows.to_dicts()},
        {"instances": new_rows.rows()},
        {"inputs": new_rows.to_dict(as_series=False)},
    ]

    replies = [server.http.post(url, json=body) for body in bodies]
    csv = server.http.post(url, content=new_rows.write_csv(), headers={"content-type": "text/csv"})

    for reply in [*replies, csv]:
        records = reply.json()["predictions"]
        assert [record["probability_yes"] for record in records] == own["probabilities"]["yes"]


def test_mlflow_errors_have_its_own_body(server, model):
    typo = {"dataframe_records": [], "params": {"treshold": 1}}
    replies = [server.http.post(f"/v1/models/{m}/invocations", json=typo) for m in ("shared", "no")]

    assert [(reply.status_code, reply.json()["error_code"]) for reply in replies] == [
        (400, "BAD_REQUEST"),
        (404, "RESOURCE_DOES_NOT_EXIST"),
    ]
    assert "'treshold'" in replies[0].json()["message"]


def test_requests_scored_together_each_get_their_own_answer(server, model, new_rows):
    rows = new_rows.to_dicts()
    expected = predict(server, "shared", rows)["probabilities"]["yes"]

    def ask(at):
        return predict(server, "shared", rows[at : at + 1 + at % 3])["probabilities"]["yes"]

    with ThreadPoolExecutor(16) as pool:
        found = list(pool.map(ask, range(40)))

    assert found == [expected[at : at + 1 + at % 3] for at in range(40)]


def test_long_body_keeps_its_order_and_row_numbers(server, model):
    rows = customers(12_000, seed=3).drop("churn", "spend")
    url, listed = "/v1/models/shared/predict", rows.to_dicts()
    expected = server.http.post(url, content=rows.write_csv()).json()

    assert predict(server, "shared", listed) == expected
    assert predict(server, "shared", [*listed[:-1], listed[-1] | {"extra": 1}]) == expected
    yes = expected["probabilities"]["yes"]
    assert infer(server, "shared", inputs=tensors(rows))["probability_yes"]["data"] == yes
    records = server.http.post("/v1/models/shared/invocations", json={"instances": listed}).json()
    assert [record["probability_yes"] for record in records["predictions"]] == yes
    listed[6000]["months"] = "many"
    assert_problem(server.http.post(url, json={"rows": listed}), 422, "Row 6001")

"""What a name or an alias answers changes only when someone means it to."""

import re
import subprocess
from dataclasses import replace

import lightgbm
import numpy as np
import polars as pl
import pytest

from counterpoise.scoring import Model, wrap_lightgbm
from counterpoise_service.client import Client
from tests.fixtures.server import COMMAND, environment, running_server
from tests.service.support import LINEAR, assert_problem, customers, predict, upload


@pytest.fixture(scope="module")
def client(server):
    with Client(server.url) as client:
        yield client


def codes(result):
    return [detail["code"] for detail in result["warning_details"]]


def test_a_decision_keeps_its_prevalence_through_every_change(server, client, train, new_rows):
    def chances():
        return predict(server, "kept-rare", new_rows.to_dicts())["probabilities"]["yes"]

    train(name="kept-rare", decision={"prevalence": 0.01})
    before = chances()

    client.set_decision("kept-rare", {"rule": "threshold", "value": 0.2})
    moved, retrained = chances(), train(name="kept-rare")
    kept = chances()
    other_rule = train(name="kept-rare", decision={"rule": "g_mean"})
    client.set_decision("kept-rare", {"rule": "threshold", "value": 0.2, "prevalence": None})

    assert moved == before == kept and np.median(chances()) > 5 * np.median(before)
    assert (retrained["decision"]["threshold"], codes(retrained)[-1]) == (0.2, "rule_carried_over")
    assert (other_rule["decision"]["rule"], other_rule["decision"]["prevalence"]) == (
        "g_mean",
        0.01,
    )


def test_a_name_keeps_its_target_task_and_positive_class(server, train):
    rows = customers()
    dataset_id = upload(server, rows, name="accounts.csv")
    flipped = upload(
        server, rows.filter((pl.col("churn") == "yes") | (pl.col("months") < 6))[:, ::-1]
    )
    first = train(dataset_id=dataset_id)

    other = train(dataset_id=dataset_id, target="plan")
    again = train(dataset_id=flipped, name="accounts")
    body = {"dataset_id": dataset_id, "target": "spend", "name": "accounts", "pipeline": LINEAR}

    assert (first["name"], other["name"], other["version"]) == ("accounts", "accounts-plan", 1)
    assert (again["version"], again["positive"]) == (2, "yes")
    inputs = [server.http.get(f"/v2/models/accounts/versions/{n}").json()["inputs"] for n in (1, 2)]
    assert inputs[0] == inputs[1]
    assert_problem(server.http.post("/v1/models", json=body), 409, "'churn'", "another `name`")


def test_a_version_that_cannot_meet_its_rule_does_not_go_live(server, client, train):
    live = train(name="strict", decision={"rule": "min_recall", "value": 0.9})
    few = upload(server, customers(100))

    inherited = train(name="strict", dataset_id=few)
    asked = train(
        name="strict", ignore=["spend", "calls"], decision={"rule": "min_precision", "value": 0.9}
    )

    assert inherited["is_held_back"] and asked["is_held_back"]
    assert codes(asked)[0] == "version_held_back"
    assert client.models.get("strict").id == live["id"]
    client.set_decision("strict:3", {"rule": "f_beta"})
    assert client.models.get("strict").id == asked["id"]


def test_an_import_keeps_its_name_and_takes_no_other(server, client, model, train):
    models = client.models
    file = models.export(models.import_file(models.export("shared"), "card-fraud"))
    models.delete("card-fraud")
    loaded = Model.from_bytes(file)
    nameless = replace(loaded, lineage={"dataset_name": "shared.csv"}).to_bytes()

    assert models.import_file(file).name == "card-fraud"
    assert models.import_file(nameless).name == "shared-2"
    assert models.get("shared").id == model["id"]


def test_a_rollback_says_what_it_leaves_and_does_not_act_twice(server, client, model):
    models, url = client.models, "/v1/models/rolled/aliases/production/rollback"
    for _ in range(3):
        models.promote(models.import_file(models.export("shared"), "rolled"), "production")

    first = models.roll_back("rolled", "production")

    assert (first.left, first.version) == (3, 2)
    assert_problem(server.http.post(url), 409, "rolled back already")
    assert_problem(server.http.post(url, params={"leaving": 3}), 409, "version 2 now")
    assert models.roll_back("rolled", "production", leaving=2).version == 1


def test_history_says_who_changed_what_and_outlives_the_versions(new_store, tmp_path):
    store = new_store()

    def command(*arguments):
        run = [*COMMAND, *arguments]
        return subprocess.run(run, env=environment(**store), capture_output=True, text=True)

    secret = command("keys", "create", "nightly", "--scope", "admin").stdout.strip()
    with running_server(**store) as server, Client(server.url, api_key=secret) as nightly:
        header = {"Authorization": f"Bearer {secret}"}
        key = server.http.post("/v1/keys", json={"name": "on call"}, headers=header).json()
        nightly.train(nightly.upload(customers()), "churn", name="audited", pipeline=LINEAR)
        with Client(server.url, api_key=key["secret"]) as on_call:
            on_call.set_decision("audited", {"rule": "threshold", "value": 0.25})
            on_call.models.promote("audited", "production")
            on_call.models.delete_alias("audited", "production")
        nightly.models.delete("audited")

        changes = nightly.models.history("audited")

    assert [(change.action, change.by) for change in reversed(changes)] == [
        ("trained", "nightly"),
        ("decided", "on call"),
        ("promoted", "on call"),
        ("unaliased", "on call"),
        ("deleted", "nightly"),
    ]
    assert re.search(
        r"on call +decided +audited:1 .*0\.25", command("models", "history", "audited").stdout
    )
    refused = command("models", "export", "audited", "-o", str(tmp_path / "audited.onnx"))
    assert "cannot be written as .onnx" in refused.stderr


def test_a_recalibration_is_shown_beside_its_parent_and_replaces_no_later_version(client, model):
    models, rows = client.models, customers(1500, seed=8)
    first, second = (models.import_file(models.export("shared"), "aging") for _ in range(2))
    models.label(first, rows)

    preview = models.refit(first, "threshold", decision={"rule": "f_beta", "beta": 3}, preview=True)
    new = models.refit(first, "calibration")

    assert preview.after.metrics["recall"].value > preview.before.metrics["recall"].value
    assert models.get(first).decision == first.decision
    assert new.parent.metrics["roc_auc"] == models.performance(first).metrics["roc_auc"]
    assert new.parent.metrics["roc_auc"].value == pytest.approx(
        new.metrics["roc_auc"].value, abs=0.005
    )
    assert new.is_held_back and models.get("aging").id == second.id


def test_a_refitted_threshold_passes_on_as_its_rule(client, train):
    first = train(name="aimed", decision={"rule": "alert_rate", "value": 0.3})
    client.models.label(first["id"], customers(500, seed=9))

    assert client.models.refit("aimed", "threshold").decision["rule"] == "threshold"
    assert train(name="aimed")["decision"]["rule"] == "alert_rate"


def test_a_model_stored_without_its_rows_learns_them_from_its_dataset(server, client, model):
    loaded = Model.from_bytes(client.models.export("shared"))
    client.models.import_file(replace(loaded, extras={}).to_bytes(), "forgetful")

    refused = server.http.post("/v1/models/forgetful/labels", content=customers().write_csv())

    assert_problem(refused, 422, "trained on 600 of these 600 rows")
    emptied = customers(300, seed=3).with_columns(plan=pl.lit("new"))
    assert client.models.drift("forgetful", emptied).columns[0].changes == ["unseen values"]


@pytest.mark.parametrize("positive", [None, "bad", "good"])
def test_a_wrapped_booster_decides_on_the_class_meant_and_as_lightgbm_does(
    server, client, positive
):
    X = np.random.default_rng(0).normal(size=(600, 2))
    X[:20, 0], X[20:40, 0] = np.inf, np.nan
    booster = lightgbm.LGBMClassifier(n_estimators=20, verbose=-1, n_jobs=1)
    booster.fit(X, np.where(X[:, 0] > 1.2, "bad", "good"))
    wrapped = wrap_lightgbm(booster, columns=["a", "b"], positive=positive)
    found = client.models.import_file(wrapped.to_bytes(), "boosted")

    cost = client.set_decision(found, {"rule": "cost", "false_positive": 1, "false_negative": 9})

    body = pl.DataFrame(X, schema=["a", "b"]).write_csv()
    reply = server.http.post(f"/v1/models/{found.id}/predict", content=body).json()
    expected = booster.predict_proba(X)[:, ["bad", "good"].index(positive or "bad")]
    assert (found.positive, cost.threshold) == (positive or "bad", 0.1)
    assert reply["probabilities"][found.positive] == pytest.approx(expected, abs=1e-6)
    assert [label == found.positive for label in reply["labels"]] == (expected >= 0.1).tolist()


def test_a_level_that_no_value_reaches_cannot_become_the_default(server, regression_model):
    for method, route in (("POST", "decision/preview"), ("PUT", "decision")):
        reply = server.http.request(method, f"/v1/models/spend/{route}", json={"level": 1e6})

        assert_problem(reply, 422, "held-out values run from")


def test_a_promotion_that_changes_the_rule_says_so(client, model):
    first, second = (
        client.models.import_file(client.models.export("shared"), "ruled") for _ in "ab"
    )
    client.set_decision(first, {"rule": "alert_rate", "value": 0.05})
    client.models.promote(first, "production")

    moved = client.models.promote(second, "production")

    assert [warning.code for warning in moved.warnings] == ["decision_differs"]

import io
import json
import zipfile

import numpy as np
import pytest
from sqlalchemy import select, update

from counterpoise_service.models.files import read_file
from counterpoise_service.models.orm import FilePartRow, MetricRow
from counterpoise_service.models.store import default_name
from counterpoise_service.predictions.cache import ModelCache
from counterpoise_service.settings import Settings
from tests.service.support import TREE, assert_problem, predict


def replace_file(database, model_id, content):
    with database.write() as session:
        session.execute(update(FilePartRow).filter_by(model_id=model_id).values(content=content))


def test_search_reports_the_contract_fields_and_keeps_metrics_in_sql(train, database):
    model = train(pipeline=None, time_budget_s=2)

    assert (model["name"], model["task"]) == ("customers", "classification")
    assert (model["classes"], model["positive"]) == (["no", "yes"], "yes")
    assert (model["decision"]["rule"], model["decision"]["beta"]) == ("f_beta", 1)
    assert sum(member["weight"] for member in model["pipeline"]["members"]) == pytest.approx(1)
    assert any(entry["resampler"]["name"] == "none" for entry in model["leaderboard"])
    with database.read() as session:
        rows = session.scalars(select(MetricRow).filter_by(model_id=model["id"]))
        stored = {row.name: (row.low, row.value, row.high) for row in rows}
    assert stored == {
        name: (m["low"], m["value"], m["high"]) for name, m in model["metrics"].items()
    }
    assert {"average_precision", "roc_auc", "f1", "mcc", "brier", "log_loss"} <= set(stored)


def test_name_means_its_latest_version_and_numbers_are_never_reused(server, train):
    def answering(reference):
        return predict(server, reference, [])["model"]

    first = train(name="versions")
    assert answering("versions") == first["id"]
    second = train(name="versions")
    assert [answering(r) for r in ("versions", "versions:2", "versions:1", first["id"])] == [
        *[second["id"]] * 2,
        *[first["id"]] * 2,
    ]

    assert server.http.delete("/v1/models/versions:2").status_code == 204

    assert answering("versions") == first["id"]
    assert_problem(server.http.post(f"/v1/models/{second['id']}/predict", json={"rows": []}), 404)
    assert train(name="versions")["version"] == 3
    listed = server.http.get("/v1/models", params={"name": "versions"}).json()["items"]
    assert [model["version"] for model in listed] == [3, 1]


@pytest.mark.parametrize(
    ("file", "name"),
    [
        ("churn.csv", "churn"),
        ("Sales 2024.csv.gz", "Sales-2024"),
        ("v1.2", "v1.2"),
        ("a:b/c.xlsx", "a-b-c"),
        ("???.csv", "model"),
        ("a" * 32, "model-" + "a" * 32),
    ],
)
def test_default_name_is_the_files_and_fits_in_a_path(file, name):
    assert default_name(file) == name


def test_moving_the_decision_moves_labels_and_metrics_and_keeps_history(server, train, new_rows):
    model = train(name="moved")
    before = predict(server, "moved", new_rows.to_dicts())

    reply = server.http.put("/v1/models/moved/decision", json={"rule": "threshold", "value": 0.01})

    after, now = (
        predict(server, "moved", new_rows.to_dicts()),
        server.http.get("/v1/models/moved").json(),
    )
    assert reply.json()["threshold"] == after["threshold"] == now["decision"]["threshold"] == 0.01
    assert after["probabilities"] == before["probabilities"]
    assert after["labels"].count("yes") > before["labels"].count("yes")
    assert now["metrics"]["recall"]["value"] > model["metrics"]["recall"]["value"]
    assert now["metrics"]["roc_auc"] == model["metrics"]["roc_auc"]
    history = server.http.get("/v1/models/moved/decisions").json()["items"]
    assert [past["decision"] for past in history] == [now["decision"], model["decision"]]


def test_requests_threshold_keeps_the_stored_prevalence(server, train, new_rows):
    rows = new_rows.to_dicts()
    as_uploaded = predict(server, train(name="rarer")["id"], rows)["probabilities"]
    server.http.put("/v1/models/rarer/decision", json={"rule": "f_beta", "prevalence": 0.01})

    rarer = predict(server, "rarer", rows)["probabilities"]

    def under(**decision):
        rule = {"rule": "threshold", "value": 0.5, **decision}
        return predict(server, "rarer", rows, decision=rule)["probabilities"]

    assert sum(rarer["yes"]) < sum(as_uploaded["yes"])
    assert (under(), under(prevalence=None)) == (rarer, as_uploaded)


def test_decision_that_the_data_cannot_support_changes_nothing(server, model):
    rule = {"rule": "min_recall", "value": 0.9999, "confidence": 0.999}

    assert_problem(server.http.put("/v1/models/shared/decision", json=rule), 422)

    assert server.http.get("/v1/models/shared").json() == model


def test_curve_counts_agree_with_its_rates(server, model):
    curve = {k: np.array(v) for k, v in server.http.get("/v1/models/shared/curve").json().items()}

    hits, misses = curve["true_positives"], curve["false_negatives"]
    assert (np.diff(curve["thresholds"]) > 0).all()
    np.testing.assert_allclose(curve["recall"], hits / (hits + misses))
    np.testing.assert_allclose(curve["alert_rate"], (hits + curve["false_positives"]) / 600)


def test_explanation_adds_up_to_the_served_probability(server, model, new_rows):
    rows = new_rows[:3].to_dicts()

    explained = server.http.post("/v1/models/shared/explain", json={"rows": rows}).json()["rows"]

    scores = np.array([row["baseline"] + sum(row["contributions"].values()) for row in explained])
    served = predict(server, "shared", rows)["probabilities"]["yes"]
    np.testing.assert_allclose(1 / (1 + np.exp(-scores)), served, atol=1e-6)
    importance = server.http.get("/v1/models/shared/importance").json()["importance"]
    assert set(importance) == set(new_rows.columns)


def test_tree_has_rules_and_a_linear_model_says_which_learners_do(server, train, model):
    rules = server.http.get(f"/v1/models/{train(pipeline=TREE)['id']}/rules").json()["items"]

    assert any("calls" in rule["text"] and rule["prediction"] == "yes" for rule in rules)
    assert_problem(server.http.get("/v1/models/shared/rules"), 422, "decision_tree")


def test_model_from_other_library_versions_scores_the_same(server, train, database, new_rows):
    forest = {"learner": {"name": "random_forest", "params": {"n_estimators": 10}}}
    original, altered = train(pipeline=forest)["id"], train(pipeline=forest)["id"]
    with database.read() as session:
        source = zipfile.ZipFile(io.BytesIO(read_file(session, original)))
    manifest = json.loads(source.read("manifest.json"))
    assert manifest["lineage"]["dataset_name"] == "customers.csv"
    manifest["lineage"]["versions"] = dict.fromkeys(manifest["lineage"]["versions"], "0.0.1")
    with zipfile.ZipFile(content := io.BytesIO(), "w") as copy:
        for name in source.namelist():
            copy.writestr(
                name, json.dumps(manifest) if name == "manifest.json" else source.read(name)
            )

    replace_file(database, altered, content.getvalue())

    answers = [
        predict(server, id, new_rows.to_dicts())["probabilities"] for id in (original, altered)
    ]
    assert answers[0] == answers[1]


def test_damaged_model_fails_alone_and_can_be_deleted(server, train, model, database, new_rows):
    replace_file(database, train(name="damaged")["id"], b"PK half a file")

    reply = server.http.post("/v1/models/damaged/predict", json={"rows": new_rows.to_dicts()})

    assert_problem(reply, 409, "damaged:1", "cannot be read")
    assert predict(server, "shared", new_rows.to_dicts())["model"] == model["id"]
    assert server.http.delete("/v1/models/damaged").status_code == 204


def test_full_cache_drops_the_model_used_longest_ago(database, train, model):
    first, second, third = model["id"], train()["id"], train()["id"]
    size = ModelCache(database, Settings()).get("default", first).loaded.n_bytes
    cache = ModelCache(database, Settings(model_cache_bytes=int(2.5 * size)))
    loaded = {id: cache.get("default", id).loaded for id in (first, second, first)}

    cache.get("default", third)

    assert cache.get("default", first).loaded is loaded[first]
    assert cache.get("default", second).loaded is not loaded[second]

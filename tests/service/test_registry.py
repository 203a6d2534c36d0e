import io
import pickle
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from threading import Event

import joblib
import lightgbm
import numpy as np
import pytest

from counterpoise.scoring import Model, wrap_lightgbm
from counterpoise_service.client import Client
from tests.service.support import assert_problem, count, eventually, predict


@pytest.fixture(scope="module")
def models(server):
    with Client(server.url) as client:
        yield client.models


@pytest.fixture(scope="module")
def file(models, model):
    return models.export("shared")


def test_promotion_and_rollback_fail_no_request(server, models, file, new_rows):
    first, second = (models.import_file(file, "staged") for _ in range(2))
    row, stop, seen = new_rows.head(1).to_dicts(), Event(), []
    models.promote(first, "production")

    def ask():
        while not stop.is_set():
            seen.append(predict(server, "staged:production", row)["model"])

    with ThreadPoolExecutor(4) as pool:
        askers = [pool.submit(ask) for _ in range(4)]
        try:
            for _ in range(3):
                assert models.promote(second, "production").earlier == [1]
                assert predict(server, "staged:production", row)["model"] == second.id
                eventually(lambda: seen[-1:] == [second.id] or any(a.done() for a in askers))
                assert models.roll_back("staged", "production").version == 1
                assert predict(server, "staged:production", row)["model"] == first.id
        finally:
            stop.set()

    assert [asker.result() for asker in askers] == [None] * 4
    assert [found.aliases for found in models.list(name="staged")] == [[], ["production"]]
    assert server.http.get("/v2/models/staged/versions/production/ready").is_success


def test_version_in_service_cannot_be_deleted_and_rollback_skips_a_deleted_one(
    server, models, file
):
    for _ in range(3):
        models.promote(models.import_file(file, "guarded"), "live")
    base = "/v1/models/guarded"

    assert_problem(server.http.delete(f"{base}:3"), 409, "guarded:live")
    models.delete("guarded:2")
    assert models.roll_back("guarded", "live").version == 1
    assert_problem(server.http.post(f"{base}/aliases/live/rollback"), 409, "no earlier")
    assert_problem(server.http.put(f"{base}/aliases/live", json={"version": 2}), 404, "guarded:2")
    assert_problem(server.http.put(f"{base}/aliases/7", json={"version": 1}), 422, "letter")
    models.delete_alias("guarded", "live")
    assert_problem(server.http.get(f"{base}:live"), 404)


def test_export_and_import_keep_answers_decision_report_and_lineage(
    server, models, model, file, new_rows
):
    moved = models.import_file(file, "moved")
    server.http.put("/v1/models/moved/decision", json={"rule": "f_beta", "beta": 2})

    copy = models.import_file(models.export(moved), "copy")

    original, copied = (predict(server, name, new_rows.to_dicts()) for name in ("moved", "copy"))
    assert copied == original | {"model": copy.id}
    assert (copy.decision["beta"], copy.metrics) == (2, models.get(moved).metrics)
    assert models.get(copy).leaderboard == models.get("shared").leaderboard
    lineage = models.lineage(copy)
    assert (lineage.dataset_id, lineage.settings["target"]) == (model["dataset_id"], "churn")
    assert lineage.seed is not None and lineage.versions["numpy"] == np.__version__


def test_joblib_download_is_an_estimator_with_the_same_answers(server, models, model, new_rows):
    estimator = joblib.load(io.BytesIO(models.export("shared", "joblib")))

    own = predict(server, "shared", new_rows.to_dicts())
    assert estimator.predict(new_rows.to_pandas()).tolist() == own["labels"]
    assert estimator.predict_proba(new_rows)[:, 1].tolist() == own["probabilities"]["yes"]


def test_import_refuses_pickles_and_damage(server, file, tmp_path):
    class Touches:
        def __reduce__(self):
            return (tmp_path / "ran").touch, ()

    with zipfile.ZipFile(zipped := io.BytesIO(), "w") as archive:
        archive.writestr("manifest.json", pickle.dumps(Touches()))
    beyond = {"feature": 99, "is_category": False, "points": [], "counts": [1, 1]}
    misfit = replace(Model.from_bytes(file), extras={"reference": {"bins": [beyond]}})
    n_models = count(server, "models")

    assert_problem(
        server.http.post("/v1/models/import", content=pickle.dumps(Touches())), 422, "pickle"
    )
    for content in (zipped.getvalue(), file[:-40], misfit.to_bytes()):
        assert_problem(server.http.post("/v1/models/import", content=content), 422, "damaged")
    assert count(server, "models") == n_models and not (tmp_path / "ran").exists()


@pytest.mark.parametrize(
    "options", [{"objective": "binary"}, {"objective": "multiclass", "num_class": 3}, {}]
)
def test_wrapped_lightgbm_is_imported_and_served(server, models, options):
    X = np.random.default_rng(0).normal(size=(200, 2))
    booster = lightgbm.train(
        options | {"verbose": -1, "num_threads": 1},
        lightgbm.Dataset(X, X[:, 0] > 1, feature_name=["a", "b"]),
        3,
    )
    rows = [{"a": a, "b": b} for a, b in X.tolist()]

    found = models.import_file(wrap_lightgbm(booster).to_bytes(), f"wrapped{len(options)}")

    reply, expected = predict(server, found.id, rows), booster.predict(X).reshape(200, -1)
    served = reply["values"] if not options else [*reply["probabilities"].values()][-1]
    assert served == pytest.approx(expected[:, -1], abs=1e-6)
    assert models.get(found).validation is None
    if options:
        everyone = predict(server, found.id, rows, decision={"rule": "threshold", "value": 0})
        assert len(set(everyone["labels"])) == 1

"""Jobs on a dataset that is past their budget of memory."""

import pickle

import numpy as np
import polars as pl
import pytest

from counterpoise_service.datasets import reading
from counterpoise_service.datasets.reading import StoredDataset
from counterpoise_service.datasets.schemas import TargetQuery
from counterpoise_service.datasets.targets import describe_target
from tests.service.support import LINEAR, TREE, customers, predict, upload

N_ROWS = 6_000
SMALL = {"target": "churn", "ignore": ["spend"], "memory_budget_mb": 1}


@pytest.fixture(scope="module")
def large_id(server):
    return upload(server, customers(N_ROWS), name="large")


def kept_rows(result):
    (found,) = (w["fields"] for w in result["warning_details"] if w["code"] == "table_sampled")
    assert found["n_rows"] < found["of"] / 4
    return found["n_rows"]


def test_model_is_trained_judged_and_retrained_on_samples(server, large_id):
    model = server.run("models", dataset_id=large_id, pipeline=LINEAR, name="large", **SMALL)
    # In this order the new sample holds old common rows that the first one did not.
    rows = customers(N_ROWS // 4, seed=1).vstack(customers(N_ROWS))
    longer = upload(server, rows)

    judged = server.run("evaluations", dataset_id=longer, models=["large"], memory_budget_mb=1)
    again = server.run("models/large/retrain", dataset_id=longer)

    assert kept_rows(model) and kept_rows(judged) and kept_rows(again)
    assert (model["n_rows"], judged["n_rows"]) == (N_ROWS, rows.height)
    assert judged["models"][0]["metrics"]["calibration_ratio"]["value"] == pytest.approx(1, abs=0.1)
    assert N_ROWS * 0.8 < again["n_rows"] < rows.height
    served = predict(server, again["id"], rows[::3].to_dicts())["probabilities"]
    share = (rows["churn"] == "yes").mean()
    assert np.mean(served["yes"]) == pytest.approx(share, rel=0.07)


def test_profile_outliers_and_comparison_read_samples(server, large_id):
    profile = server.run("profiles", dataset_id=large_id, **SMALL)
    outliers = server.run("outliers", dataset_id=large_id, **SMALL)
    compared = server.run("comparisons", dataset_ids=[large_id], pipelines=[LINEAR, TREE], **SMALL)

    assert kept_rows(profile) and kept_rows(outliers) and kept_rows(compared)
    assert profile["classes"] == dict(customers(N_ROWS)["churn"].value_counts().rows())


def test_classes_of_a_long_dataset_are_counted_exactly(database, large_id, monkeypatch):
    monkeypatch.setattr(reading, "CHECK_MEMORY_MB", 1)

    found = describe_target(StoredDataset(database, large_id), TargetQuery(name="churn"))

    counts = dict(customers(N_ROWS)["churn"].value_counts().rows())
    assert dict(zip(found.classes, found.counts, strict=True)) == counts
    assert (found.positive, found.warnings) == ("yes", [])


def test_partitions_can_be_read_by_a_worker_and_hold_no_address(
    store, database, large_id, monkeypatch
):
    stored = StoredDataset(database, large_id).lazy()
    sent = pickle.dumps(stored.partitions)
    monkeypatch.setenv("COUNTERPOISE_DATABASE_URL", store["database_url"])

    frames = [frame for part in pickle.loads(sent) for frame in part.read(["churn", "calls"])]

    assert pl.concat(frames).equals(customers(N_ROWS)["churn", "calls"])
    assert b"postgresql" not in sent.replace(str(store["data_dir"]).encode(), b"")

"""Evidence picks the remedy, nothing leaks, probabilities are true, and nothing is silent."""

import io
import pickle
import zipfile

import numpy as np
import pytest
from numpy.testing import assert_array_equal
from scipy.special import expit

from counterpoise.scoring import Model
from counterpoise.search import trials
from tests.fixtures.notices import codes, fields
from tests.search.cases import FOREST, LINEAR, auc, columns, trained


@pytest.fixture(scope="module")
def searched():
    return trained(columns(600, 60, gap=1.5))


def test_every_search_weighs_resampling_against_a_tuned_threshold_alone(searched):
    board = searched.report.leaderboard
    resampled = [entry for entry in board if entry.resampler.name != "none"]

    assert resampled
    for entry in resampled:
        [twin] = [e for e in board if e.learner == entry.learner and e.resampler.name == "none"]
        gain = entry.resampling_gain
        assert gain.value == pytest.approx(entry.score - twin.score)
        assert gain.low < gain.value < gain.high
    assert "a tuned threshold" in searched.report.findings[-1]


def test_a_search_goes_most_of_the_way_from_the_base_rate_to_the_true_probabilities(searched):
    new = columns(6_000, 600, gap=1.5, seed=1)
    truth = expit(1.5 * new["a"] - 1.5**2 / 2 + np.log(0.1))

    found = searched.model.predict_proba(new)[:, 1]

    assert np.abs(found - truth).mean() < np.abs(truth.mean() - truth).mean() / 3


def test_a_stored_model_is_data_and_scores_the_same(searched, monkeypatch):
    stored, new = searched.model.to_bytes(), columns(50, 5, seed=1)
    for name in ("load", "loads", "Unpickler"):
        monkeypatch.delattr(pickle, name)

    loaded = Model.from_bytes(stored)

    assert all(
        n.endswith((".json", ".npy")) for n in zipfile.ZipFile(io.BytesIO(stored)).namelist()
    )
    assert_array_equal(loaded.predict_proba(new), searched.model.predict_proba(new))
    assert loaded.lineage["seed"] == 0
    assert "lightgbm" in loaded.lineage["versions"]


def noise(seed, n_rows=300, n_columns=12):
    rng = np.random.default_rng(seed)
    cells = {f"x{at}": rng.normal(size=n_rows) for at in range(n_columns)}
    shops = [f"shop {code}" for code in rng.integers(60, size=n_rows)]
    return cells | {"shop": shops, "y": rng.permutation(n_rows) < n_rows // 10}


@pytest.mark.parametrize("blend", [True, False])
def test_a_search_on_noise_reads_as_chance(blend):
    learners = ["linear", "knn", "decision_tree"]
    results = [trained(noise(seed), learners=learners, blend=blend) for seed in range(8)]

    # The best entry chose itself on these rows, which is the flattery that the report avoids.
    best_entry = np.mean([result.report.leaderboard[0].score for result in results])
    reported = np.mean([result.report.metrics["average_precision"].value for result in results])
    assert reported < min(0.13, best_entry - 0.01)
    assert np.mean([auc(result) for result in results]) < 0.53
    assert sum("no_skill" in codes(result.report.warnings) for result in results) >= 7


@pytest.mark.parametrize("resampler", ["random_over", "smote"])
def test_oversampled_noise_reads_as_chance(resampler):
    pipeline = FOREST | {"resampler": {"name": resampler}}

    assert np.mean([auc(trained(noise(seed), pipeline=pipeline)) for seed in range(4)]) < 0.56


def test_each_row_is_tested_once_by_a_fit_that_never_saw_it(monkeypatch):
    cells, seen = columns(100, 100, 8), []
    fit_pipeline = trials.fit_pipeline

    def spy(pipeline, X, y, **context):
        seen.append(set(X[:, 0]))
        return fit_pipeline(pipeline, X, y, **context)

    monkeypatch.setattr(trials, "fit_pipeline", spy)
    result = trained(cells, pipeline=LINEAR | {"resampler": {"name": "smote"}})

    *folds, final = seen
    unseen = [value for rows in folds for value in set(cells["a"]) - rows]
    assert sorted(unseen) == sorted(cells["a"])
    assert final == set(cells["a"])
    assert np.bincount(result.model.held_out.y).tolist() == [100, 100, 8]


def test_copies_of_a_row_do_not_vouch_for_each_other():
    cells = noise(0)
    rows = np.concatenate([np.arange(300), np.flatnonzero(cells["y"]).repeat(4)])

    result = trained(
        {name: np.array(values)[rows] for name, values in cells.items()}, pipeline=FOREST
    )

    assert auc(result) < 0.65
    assert "copies_held_out" in codes(result.report.warnings)


@pytest.mark.parametrize(
    "pipeline",
    [
        LINEAR | {"resampler": {"name": "smote"}},
        LINEAR | {"resampler": {"name": "random_under"}},
        {"learner": {"name": "linear", "params": {"class_weight": "balanced"}}},
    ],
)
def test_probabilities_are_true_whatever_was_resampled_or_weighted(pipeline):
    model = trained(columns(3_800, 200), pipeline=pipeline).model
    new = columns(9_500, 500, seed=1)

    found = model.predict_proba(new)[:, 1]

    assert found.mean() == pytest.approx(0.05, rel=0.15)
    assert np.abs(found - expit(2 * new["a"] - 2 + np.log(1 / 19))).mean() < 0.01


def test_a_table_too_large_for_its_budget_is_sampled_aloud_and_stays_calibrated():
    result = trained(columns(198_000, 2_000), pipeline=LINEAR, time_budget_s=0.02)

    found = result.model.predict_proba(columns(19_800, 200, seed=1))[:, 1]

    assert found.mean() == pytest.approx(0.01, rel=0.25)
    assert "training_sampled" in codes(result.report.warnings)
    assert "held_out_sampled" in codes(result.report.warnings)


def test_fallbacks_and_ignored_columns_are_warnings():
    cells = columns(40, 6) | {"id": [f"row-{at:04}" for at in range(46)]}
    cells["y"][cells["y"].index("c0")] = None

    report = trained(cells, pipeline=LINEAR | {"resampler": {"name": "smote"}}).report

    assert {"label": "c1", "k": 3} in fields(report.warnings, "class_too_small_for_k")
    assert fields(report.warnings, "identifiers_left_out") == [{"columns": ["id"]}]
    assert fields(report.warnings, "rows_without_target") == [{"column": "y", "n_rows": 1}]


def test_a_column_that_gives_the_target_away_is_pointed_out():
    cells = columns(200, 30)
    cells["refund"] = [float(label == "c1") for label in cells["y"]]

    warnings = trained(cells, pipeline=LINEAR).report.warnings

    assert fields(warnings, "target_leak") == [{"column": "refund"}]

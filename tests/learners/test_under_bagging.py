import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.dummy import DummyClassifier

from benchmarks.reproductions.under_bagging import recall_and_specificity
from counterpoise import catalogue
from counterpoise.learners import LinearClassifier, UnderBaggingClassifier
from counterpoise.method import MethodSpec
from tests.fixtures.tables import rare_table
from tests.scoring.cases import CATEGORICAL, mixed_rows

NAMES = sorted({m.name for m in catalogue.methods() if m.kind == "learner"})


class Recorder(DummyClassifier):
    def fit(self, X, y):
        self.rows_ = X[:, 0].astype(int)
        return super().fit(X, y)


@pytest.mark.parametrize(
    ("sizes", "ratio", "drawn"),
    [([500, 20], 1, [20, 20]), ([500, 20, 60], 0.25, [80, 20, 60]), ([500, 2], 1, [10, 2])],
)
def test_each_member_sees_every_rare_row_and_its_own_sample_of_the_rest(sizes, ratio, drawn):
    y = np.repeat(np.arange(len(sizes)), sizes)
    bagging = UnderBaggingClassifier(learner=Recorder(), n_members=5, ratio=ratio, random_state=0)

    samples = [member.rows_ for member in bagging.fit(np.arange(len(y))[:, None], y).members_]

    assert len({tuple(rows) for rows in samples}) == 5
    for rows in samples:
        assert_array_equal(np.bincount(y[np.unique(rows)]), drawn)


def test_the_default_trees_grow_on_balanced_samples():
    y = np.repeat([0, 1], [2000, 20])

    bagging = UnderBaggingClassifier(random_state=0).fit(np.ones((len(y), 1)), y)

    assert_allclose(bagging.predict_proba([[1.0]]), [[0.5, 0.5]], atol=0.01)


@pytest.mark.parametrize("name", NAMES)
def test_any_learner_can_be_bagged_and_stored(name):
    X, y = mixed_rows()
    quick = {"xcs": {"steps": 500}, "ucs": {"steps": 500}}.get(name, {})
    params = {"n_members": 2, "learner": {"name": name, "params": quick}}
    spec = MethodSpec(name="under_bagging", params=params)

    bagging = catalogue.build("learner", spec, "classification", categorical=CATEGORICAL).fit(X, y)

    assert_allclose(bagging.export().predict(X), bagging.predict_proba(X), atol=1e-6)


@pytest.mark.parametrize("learner", [None, LinearClassifier()], ids=str)
def test_threads_change_nothing_and_a_deadline_leaves_one_member(learner):
    X, y = rare_table(500, 5, 0.1)

    one, two, hurried = (
        UnderBaggingClassifier(learner=learner, n_members=4, random_state=0, **how).fit(X, y)
        for how in ({}, {"n_jobs": 2}, {"max_seconds": 0})
    )

    assert_array_equal(one.predict_proba(X), two.predict_proba(X))
    assert hurried.warnings_[0].code == "fit_stopped"
    assert "1 of 4" in hurried.warnings_[0]


def test_in_many_dimensions_bagging_finds_the_rare_rows_that_smote_and_costs_miss():
    recalls = {
        name: np.mean([recall_and_specificity(name, 200, 0.05, seed)[0] for seed in range(5)])
        for name in ("Class costs", "SMOTE", "Under-bagging")
    }

    assert recalls["Under-bagging"] > 0.65
    assert max(recalls["Class costs"], recalls["SMOTE"]) < 0.25

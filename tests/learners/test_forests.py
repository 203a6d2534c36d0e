import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn import ensemble, tree
from sklearn.metrics import average_precision_score

from counterpoise import learners
from counterpoise.learners.forests import binning, growing
from counterpoise.learners.forests.building import ForestBuilder
from counterpoise.learners.forests.truncation import truncate_forest
from tests.fixtures.notices import fields
from tests.scoring.cases import TARGETS, mixed_rows

CRITERIA = {"gini": growing.GINI, "entropy": growing.ENTROPY}


@pytest.mark.parametrize("min_leaf", [1, 25])
@pytest.mark.parametrize("criterion", CRITERIA)
@pytest.mark.parametrize("target", TARGETS)
def test_a_tree_that_tries_every_feature_is_scikit_learns_tree(target, criterion, min_leaf):
    X, y = mixed_rows(target, 900)
    X, weights = X.astype(np.float32).astype(float), np.random.default_rng(0).uniform(0.5, 2, 900)
    shape = {"max_depth": 3, "min_samples_leaf": min_leaf}
    if target == "regression":
        oracle, code, n_amounts = tree.DecisionTreeRegressor(**shape), growing.SQUARED_ERROR, 1
    else:
        oracle = tree.DecisionTreeClassifier(criterion=criterion, **shape)
        code, n_amounts = CRITERIA[criterion], int(y.max())
    how = growing.Growth(growing.AMOUNTS + n_amounts, code, 6, min_leaf, 3, 99, random_cuts=False)
    builder = ForestBuilder(binning.Bins.of(X), y, weights, how)

    grown = builder.grow_on(weights, seed=0)

    values = builder.export([grown], prior_votes=0).predict(X)
    oracle.fit(X, y, weights)
    expected = oracle.predict(X)[:, None] if target == "regression" else oracle.predict_proba(X)
    assert_allclose(values, expected, rtol=0, atol=1e-9)


def test_binning_sends_every_value_to_the_side_that_its_cut_does():
    rng = np.random.default_rng(0)
    adjacent = 1 + rng.integers(4, size=5000) * np.finfo(float).eps
    X = np.column_stack([rng.lognormal(size=5000), rng.integers(3, size=5000), adjacent])

    bins = binning.Bins.of(X)

    for values, codes, cuts in zip(X.T, bins.codes, bins.cuts, strict=True):
        assert_array_equal(codes, 1 + np.searchsorted(cuts[1:], values))


@pytest.mark.parametrize("name", ["RandomForestClassifier", "ExtraTreesClassifier"])
def test_forests_rank_rare_rows_as_well_as_scikit_learns(name):
    X = np.random.default_rng(0).normal(size=(6000, 6))
    y = (X[:, 0] * X[:, 1] > 1.5) | (X[:, 2] > 2.3)

    ours, theirs = (
        getattr(library, name)(n_estimators=40, random_state=0).fit(X[:2000], y[:2000])
        for library in (learners, ensemble)
    )

    scores = [
        average_precision_score(y[2000:], m.predict_proba(X[2000:])[:, 1]) for m in (ours, theirs)
    ]
    assert scores[0] > scores[1] - 0.02


def test_threads_do_not_change_the_forest():
    X, y = mixed_rows()

    one, two = (learners.RandomForestClassifier(n_jobs=n, random_state=0).fit(X, y) for n in (1, 2))

    assert_array_equal(one.predict_proba(X), two.predict_proba(X))


def test_a_forest_out_of_time_keeps_what_it_has_and_says_so():
    forest = learners.ExtraTreesClassifier(max_seconds=0).fit(*mixed_rows())

    assert [each.code for each in forest.warnings_] == ["fit_stopped"]
    assert "1 of 100" in forest.warnings_[0]
    assert_allclose(forest.predict_proba(mixed_rows()[0]).sum(axis=1), 1)


def test_trees_stay_within_their_leaves_and_rule_no_class_out():
    X, y = mixed_rows()

    forest = learners.ExtraTreesClassifier(n_estimators=5, max_leaves=10).fit(X, y)

    assert_array_equal(forest.export().predictor.nodes.tree_size, 19)
    assert forest.predict_proba(X).min() > 0


def test_of_very_many_words_the_telling_ones_are_kept_and_that_is_said():
    X = sparse.random_array((500, 4000), density=0.01, rng=0, format="lil")
    y = np.arange(500) % 10 == 0
    X[:, 3999] = y

    forest = learners.RandomForestClassifier(n_estimators=5, random_state=0).fit(X, y)

    assert 3999 in forest.export().preparation.passed
    assert fields(forest.warnings_, "words_limited") == [{"n_words": 1000}]


@pytest.mark.parametrize("forest", [learners.RandomForestRegressor, learners.ExtraTreesRegressor])
def test_the_first_trees_of_a_forest_are_the_smaller_forest_of_that_seed(forest):
    X = np.random.default_rng(0).normal(size=(300, 4))
    large, small = (forest(n_estimators=n, random_state=0).fit(X, X[:, 0] ** 2) for n in (10, 4))

    assert_allclose(truncate_forest(large.export(), 0.4).predict(-X)[:, 0], small.predict(-X))

"""Ordered statistics leak nothing, and the search finds the columns that act together."""

from dataclasses import replace

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.metrics import r2_score, roc_auc_score

from counterpoise.errors import DamagedModelError
from counterpoise.learners import CategoryBoostingClassifier, CategoryBoostingRegressor
from counterpoise.learners.categories.statistics import Statistics, known_values, turns
from counterpoise.learners.preparing import fit_preparation
from counterpoise.scoring import Average
from counterpoise.scoring.predictors.combinations import with_looked_up
from counterpoise.types import UNSEEN_CODE
from counterpoise.validation.groups_and_times import GroupsAndTimes

N = 120
RNG = np.random.default_rng(0)
CODES = np.where(RNG.random((N, 2)) < 0.1, np.nan, RNG.integers(4, size=(N, 2)))
WEIGHTS = RNG.uniform(0.5, 2, N)
RELATIVES = {
    "none": GroupsAndTimes(),
    "subjects": GroupsAndTimes(group_ids=RNG.integers(30, size=N)),
    "time": GroupsAndTimes(times=RNG.permutation(N) // 3 * 1.0),
}
QUICK = {"n_estimators": 40, "learning_rate": 0.2, "random_state": 0}


def training_features(y, groups_and_times, n_classes=2):
    """Each row's frequency and mean targets for the pair of columns, with its turn's order."""
    draws = turns(groups_and_times, np.zeros(N, dtype=bool), np.random.default_rng(1))
    statistics = Statistics.of(CODES, y, WEIGHTS, n_classes, groups_and_times, smoothing=2.0)
    known, values, features = statistics.encode([(0, 1)], draws)
    rows = np.concatenate([own for _, own in draws])
    return features[np.argsort(rows), 2:], draws, (known, values)


def are_equal(row):
    return (np.nan_to_num(CODES, nan=-1) == np.nan_to_num(CODES[row], nan=-1)).all(axis=1)


@pytest.mark.parametrize("kind", ["none", "subjects"])
def test_a_row_gets_the_weighted_mean_of_the_strangers_before_it(kind):
    y, groups_and_times = (np.arange(N) % 5 == 0).astype(int), RELATIVES[kind]
    units = np.arange(N) if kind == "none" else groups_and_times.group_ids
    weights = WEIGHTS / WEIGHTS.mean()
    excess = weights * (y - np.average(y, weights=weights))

    features, draws, tables = training_features(y, groups_and_times)

    assert sorted(np.concatenate([own for _, own in draws])) == list(range(N))
    for order, own in draws:
        for row in own:
            others = are_equal(row) & (units != units[row])
            earlier = others & (np.argsort(order.rows) < np.argsort(order.rows)[row])
            mean = excess[earlier].sum() / (weights[earlier].sum() + 2)
            assert_allclose(features[row], [others.sum(), mean], atol=1e-6)
    served = with_looked_up(np.vstack([CODES[:1], [9, 9]]), *tables)[:, 2:]
    same = are_equal(0)
    assert_allclose(served[0], [same.sum(), excess[same].sum() / (weights[same].sum() + 2)], 1e-6)
    assert_array_equal(served[1], 0)


@pytest.mark.parametrize("n_classes", [0, 2, 3])
def test_no_target_reaches_the_rows_of_its_own_time_or_before(n_classes):
    groups_and_times, y = RELATIVES["time"], np.arange(N) % (n_classes or 7)
    is_late = groups_and_times.times >= 20
    changed = y.copy()
    changed[is_late] = y[is_late][::-1]

    before, after = (
        training_features(each, groups_and_times, n_classes)[0] for each in (y, changed)
    )

    assert_allclose(
        before[groups_and_times.times <= 20], after[groups_and_times.times <= 20], atol=1e-6
    )
    assert (before != after).any()


def test_only_the_commonest_values_are_kept_of_too_many():
    X = np.repeat([0.0, -0.0, 5, 6, 7], [2, 2, 3, 1, 1])[:, None]

    keys, slots = known_values(X, (0,), most=3)

    assert len(keys) == 2
    assert_array_equal(np.bincount(slots)[slots], [4] * 4 + [3] * 3 + [2] * 2)


def together(seed, n_rows=4_000):
    """Only the pair of features 1 and 3 tells the signal. Feature 4 is a number that adds to it."""
    rng = np.random.default_rng(seed)
    X = np.column_stack([rng.integers(16, size=(n_rows, 4)), rng.normal(size=n_rows)])
    effects = np.random.default_rng(9).normal(size=(16, 16))
    signal = effects[X[:, 1].astype(int), X[:, 3].astype(int)] + X[:, 4] / 4
    return X, signal + rng.normal(size=n_rows) / 4


@pytest.mark.parametrize("categorical", [range(4), ()], ids=["codes", "numbers"])
@pytest.mark.parametrize("cuts", [[1.0], [0.0, 1.0], None], ids=["binary", "three", "values"])
def test_columns_that_act_together_are_found(cuts, categorical):
    (X, signal), (new, truth) = together(0), together(1)
    kind = CategoryBoostingClassifier if cuts else CategoryBoostingRegressor
    y = np.digitize(signal, cuts) if cuts else signal

    both, singly = (
        kind(categorical=list(categorical), max_columns=most, **QUICK).fit(X, y).export()
        for most in (4, 1)
    )

    assert [1, 3, -1, -1] in both.combinations.features.tolist()
    if cuts:
        assert roc_auc_score(truth > 1, both.predict(new)[:, -1]) > 0.93
    else:
        assert r2_score(truth, both.predict(new)) > 0.85
    assert (singly.combinations.features[:, 1] == -1).all()
    mean = (both.predict(new) + singly.predict(new)) / 2
    assert_allclose(Average((both, singly)).predict(new), mean)


def test_a_constrained_number_whose_values_repeat_keeps_its_direction():
    X, signal = together(0)
    learner = CategoryBoostingRegressor(categorical=[0, 1], monotone=[0, 0, 0, 1], **QUICK)
    grid = X[:50].repeat(16, axis=0)
    grid[:, 3] = np.tile(np.arange(16), 50)

    steps = np.diff(learner.fit(X, signal + X[:, 3] / 8).predict(grid).reshape(50, 16))

    assert steps.min() >= 0 < steps.max()


def test_keys_out_of_order_are_refused():
    known = training_features(np.arange(N) % 2, GroupsAndTimes())[2][0]

    with pytest.raises(DamagedModelError, match="must rise"):
        replace(known, keys=known.keys[::-1].copy())


def test_other_learners_get_a_frequency_that_leaves_out_a_rows_own_subject():
    codes = np.concatenate([np.arange(200), [0, 0, 0, 1]])[:, None].astype(float)
    units = np.concatenate([np.arange(200), [0, 200, 201, 202]])

    preparation, rows = fit_preparation(
        codes,
        np.arange(204) % 2,
        categorical=[0],
        n_classes=2,
        groups_and_times=GroupsAndTimes(units),
    )

    known, unseen = preparation.transform(np.array([[0.0], [UNSEEN_CODE]]))[:, -1]
    counts = np.expm1(np.append(rows[[0, 1, 2, 201], -1], unseen) / known * np.log1p(4))
    assert_allclose(counts, [2, 1, 0, 3, 0], atol=1e-9)


def test_the_order_of_codes_does_not_tell_new_values_apart():
    rng = np.random.default_rng(0)
    codes = 2.0 * rng.integers(500, size=(1_500, 1))
    learner = CategoryBoostingRegressor(categorical=[0], random_state=0)
    learner.fit(codes, codes[:, 0] / 100 + rng.normal(size=1_500))

    found = learner.predict(np.array([[1.0], [997.0], [UNSEEN_CODE], [np.nan]]))

    assert_allclose(found, found[0])
    assert found[0] == pytest.approx(5, abs=1)

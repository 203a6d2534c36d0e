import numpy as np
import pytest
from numpy.testing import assert_allclose

from counterpoise.learners import GradientBoostingClassifier, GradientBoostingRegressor
from tests.scoring.cases import CATEGORICAL, mixed_rows


def test_boosting_stops_at_once_on_noise_even_when_rows_were_copied():
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(400, 5)), rng.integers(2, size=400)

    booster = GradientBoostingClassifier(random_state=0).fit(np.tile(X, (3, 1)), np.tile(y, 3))

    assert booster.n_estimators_ < 15


def test_the_callers_validation_rows_decide_when_to_stop():
    (X, y), (other, truth) = mixed_rows(), mixed_rows(seed=1)
    booster = GradientBoostingClassifier(random_state=0)

    assert booster.fit(X, y, validation=(other, truth, None)).n_estimators_ > 30
    assert booster.fit(X, y, validation=(other, 1 - truth, None)).n_estimators_ == 1
    assert len(booster.export().first_score) == 1


def test_without_patience_every_round_runs():
    booster = GradientBoostingClassifier(n_estimators=170, patience=None, num_leaves=3)

    assert booster.fit(*mixed_rows()).n_estimators_ == 170


def test_boosting_out_of_time_keeps_what_it_has_and_says_so():
    booster = GradientBoostingClassifier(max_seconds=0).fit(*mixed_rows())

    assert booster.n_estimators_ == 1
    assert booster.warnings_[0].code == "fit_stopped"


def test_targets_far_from_zero_lose_no_precision():
    X, y = mixed_rows("regression")
    booster = GradientBoostingRegressor(n_estimators=20, patience=None, random_state=0)

    near, far = (booster.fit(X, y + offset).export().predict(X) - offset for offset in (0, 1e9))

    assert_allclose(far, near, atol=1e-3)


@pytest.mark.parametrize("categories", ["native", "rates"])
def test_categories_are_learnt_whatever_the_order_of_their_codes(categories):
    X = mixed_rows(n_rows=2000)[0]
    y = X[:, 5] % 4 == 1
    booster = GradientBoostingClassifier(
        n_estimators=4, learning_rate=0.5, num_leaves=3, max_features=1.0, categories=categories
    )

    booster.set_params(categorical=CATEGORICAL, random_state=0).fit(X, y)

    assert np.mean(booster.export().predict(X).argmax(axis=1) == y) > 0.98


def test_boosting_stops_once_the_classes_are_told_apart():
    X = np.random.default_rng(0).normal(size=(900, 3))
    y = X[:, 0] > 0.8
    X[:, 0] += 5 * y

    booster = GradientBoostingClassifier(random_state=0).fit(X, y)

    assert booster.n_estimators_ < 200
    assert (booster.predict(X) == y).all()

"""Small classes, awkward counts and wrong input."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.spatial.distance import cdist
from sklearn.ensemble import RandomForestClassifier
from sklearn.model_selection import StratifiedKFold

from counterpoise import sampling as s
from counterpoise.errors import ClassTooSmallError, InputError, LimitError
from counterpoise.sampling.under.near_miss import STRIDE
from tests.fixtures.notices import codes


def uniform(*sizes):
    y = np.repeat(list("abcd")[: len(sizes)], sizes)
    return np.random.default_rng(0).random((len(y), 2)), y


def counts(sampler, X, y):
    return np.unique(sampler.fit_resample(X, y)[1], return_counts=True)[1].tolist()


def test_k_is_lowered_for_a_small_class_with_a_warning():
    sampler = s.SMOTE()
    assert counts(sampler, *uniform(40, 3)) == [40, 40]
    assert codes(sampler.warnings_) == ["class_too_small_for_k"]
    assert sampler.warnings_[0].fields == {"label": "b", "k": 2}


def test_k_is_lowered_where_only_the_folds_are_too_small():
    X, y = uniform(40, 6)
    assert s.SMOTE().fit(X, y).warnings_ == []
    for train, _ in StratifiedKFold(5).split(X, y):
        assert s.SMOTE().fit(X[train], y[train]).warnings_[0].code == "class_too_small_for_k"


def test_a_single_row_is_copied_with_a_warning():
    sampler = s.SMOTE().fit(*uniform(5, 1))
    assert sampler.origin_.tolist() == ["original"] * 6 + ["copy"] * 4
    assert sampler.warnings_[0].code == "lone_row_copied"


@pytest.mark.parametrize("sampler", [s.BorderlineSMOTE(), s.SafeLevelSMOTE(), s.MWMOTE()])
def test_rare_rows_that_are_all_noise_fall_back_to_smote(sampler):
    X = np.append(np.arange(200), np.arange(15.5, 166, 30))[:, None]
    assert counts(sampler, X, np.arange(206) >= 200) == [200, 200]
    assert sampler.warnings_[0].code == "plain_smote_used"
    assert "194" in sampler.warnings_[0]


def test_adasyn_falls_back_when_the_classes_are_apart():
    X, y = uniform(40, 10)
    sampler = s.ADASYN()
    assert counts(sampler, X + 9 * (y == "b")[:, None], y) == [40, 40]
    assert sampler.warnings_[0].code == "plain_smote_used"


@pytest.mark.parametrize(
    ("sampler", "before", "after"),
    [
        (s.ADASYN(), [100, 98], [100, 100]),
        (s.SMOTE(ratio=0.58), [50, 28], [50, 29]),
        (s.SMOTE(ratio=0.5), [100, 20, 10], [100, 50, 50]),
        (s.SMOTE(ratio={"c": 0.3}), [100, 20, 10], [100, 20, 30]),
        (s.SMOTE(ratio={"b": 0.1, "c": 1}), [100, 20, 10], [100, 20, 100]),
        (s.RandomUnder(ratio=0.25), [100, 20, 10], [40, 20, 10]),
        (s.RandomUnder(ratio={"c": 0.25}), [100, 20, 10], [40, 20, 10]),
        (s.RandomUnder(ratio={"a": 0.3, "b": 0.15}), [100, 20, 10], [30, 15, 10]),
        (s.RandomUnder(ratio={"a": 1e-9}), [100, 20, 10], [1, 20, 10]),
        (s.NearMiss(ratio=1e-320), [100, 20, 10], [100, 20, 10]),
    ],
)
def test_ratios_give_exact_counts(sampler, before, after):
    assert counts(sampler, *uniform(*before)) == after


def test_a_class_that_cleaning_would_empty_is_spared():
    sampler = s.ENN(clean="all")
    assert counts(sampler, *uniform(60, 2))[1] == 2
    assert sampler.warnings_[0].code == "class_spared"


def test_one_column_of_categories_gets_no_new_category():
    X, y = uniform(40, 10)
    assert set(s.SMOTE(categorical=[0]).fit_resample((X[:, :1] < 0.5) * 7.0, y)[0].flat) == {0, 7}


def test_inherited_weights_train_a_forest():
    X, y = uniform(40, 10)
    sampler, weights = s.SMOTE(random_state=0), np.where(y == "b", 0.0, 1.0)
    new_X, new_y = sampler.fit_resample(X, y)
    forest = RandomForestClassifier(5).fit(new_X, new_y, weights[sampler.parent_])
    assert set(forest.predict(X)) == {"a"}


def test_mwmote_says_when_a_sample_stands_in(monkeypatch):
    monkeypatch.setattr("counterpoise.sampling.over.mwmote.MAX_LINKED", 20)
    X, y = uniform(200, 60)
    X[200:230] += 50
    X[230:] -= 50
    sampler = s.MWMOTE(random_state=0, cluster_reach=30)
    assert np.abs(sampler.fit_resample(X, y)[0][200:]).min() > 48
    assert sampler.warnings_[0].code == "mwmote_sampled"


def test_growth_past_the_limit_is_refused_before_it_starts():
    y = np.append(np.zeros(100_000, dtype=int), np.arange(1, 1000))
    with pytest.raises(LimitError, match=r"99,899,001 rows"):
        s.SMOTEENN().fit_resample(np.zeros((len(y), 1)), y)


@pytest.mark.parametrize(
    ("sampler", "X", "y", "cause"),
    [
        (s.SMOTE(k=0), [[0], [1]], [0, 1], "'k'"),
        (s.SMOTE(ratio=float("nan")), [[0], [1]], [0, 1], "'ratio'"),
        (s.KINOS(oversampler=s.SMOTE(k=0)), [[0], [1]], [0, 1], "'k' of 'smote'"),
        (s.KINOS(oversampler=s.ENN()), [[0], [1]], [0, 1], "'oversampler'"),
        (s.SMOTE(categorical=[3]), [[0], [1]], [0, 1], "no column 3"),
        (s.SMOTE(), [[0], [np.inf]], [0, 1], r"X\[1, 0\] is infinite"),
        (s.SMOTE(), [["a"], ["b"]], [0, 1], "data frame"),
        (s.SMOTE(), [0, 1], [0, 1], "rows and columns"),
        (s.SMOTE(), [[0], [1]], [0, 1, 1], "each of the 2 rows"),
        (s.SMOTE(), [[0], [1]], [0, np.nan], r"y\[1\] is missing"),
        (s.SMOTE(), [[0], [1]], ["a", None], "missing value"),
        (s.SMOTE(), [[0], [1]], [0.5, 1.7], "regression"),
        (s.ROSE(), [[-1e200], [1]], [0, 1], r"X\[0, 0\] is infinite or beyond"),
        (s.CNN(), np.zeros((1001, 1)), range(1001), "1,001 classes"),
        (s.SMOTE(), pl.DataFrame({"tags": [[1], [2]]}), [0, 1], "'tags'"),
        (s.SMOTE(), pd.DataFrame({"tags": [[1], [2]]}), [0, 1], "'tags'"),
        (s.SMOTE(), np.empty((0, 2)), [], "no rows"),
    ],
)
def test_wrong_input_names_its_cause(sampler, X, y, cause):
    with pytest.raises(InputError, match=cause):
        sampler.fit_resample(X, y)


def test_one_class_is_refused():
    with pytest.raises(ClassTooSmallError):
        s.RandomOver().fit_resample([[0], [1]], [1, 1])


@pytest.mark.parametrize("metric", ["euclidean", "gower"])
@pytest.mark.parametrize("is_sample_misleading", [False, True])
def test_near_miss_is_exact_on_a_large_class(metric, is_sample_misleading):
    X, y = uniform(10_000, 40)
    X[:10_000] += 2 * is_sample_misleading * (np.arange(10_000) % STRIDE > 0)[:, None]
    scaled = X / np.ptp(X, axis=0) if metric == "gower" else X
    far = cdist(scaled[:10_000], scaled[10_000:], "cityblock" if metric == "gower" else metric)
    expected = np.argsort(np.sort(far, axis=1)[:, :3].sum(axis=1))[:40]
    assert s.NearMiss(metric=metric).fit(X, y).parent_[:40].tolist() == sorted(expected)


def test_cleaning_warns_when_it_makes_a_common_class_rare():
    X, y = uniform(60, 10)
    sampler = s.CNN()
    assert counts(sampler, X + 9 * (y == "b")[:, None], y) == [1, 10]
    assert codes(sampler.warnings_) == ["class_made_rare"]
    assert sampler.warnings_[0].fields == {"label": "a"}

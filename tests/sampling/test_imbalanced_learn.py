"""Beside imbalanced-learn, and inside its pipeline."""

import numpy as np
import pandas as pd
import pytest
from imblearn import over_sampling as over
from imblearn import under_sampling as under
from imblearn.pipeline import make_pipeline
from numpy.testing import assert_array_equal
from scipy.spatial.distance import cdist
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import GridSearchCV
from sklearn.preprocessing import StandardScaler, scale

from counterpoise import sampling as s


def overlapping(shares, n_rows=2500):
    rng = np.random.default_rng(len(shares))
    y = rng.choice(len(shares), n_rows, p=shares)
    return rng.normal(size=(n_rows, 5)) * [1, 2, 3, 1, 9] + 1.5 * y[:, None], y


PAIRS = [
    (s.TomekLinks(), under.TomekLinks()),
    (s.TomekLinks(clean="all"), under.TomekLinks(sampling_strategy="all")),
    (s.ENN(), under.EditedNearestNeighbours()),
    (s.ENN(clean="all"), under.EditedNearestNeighbours(sampling_strategy="all")),
    (s.ENN(vote="mode"), under.EditedNearestNeighbours(kind_sel="mode")),
    (s.ENN(vote="mode", k=4), under.EditedNearestNeighbours(kind_sel="mode", n_neighbors=4)),
    (s.NearMiss(), under.NearMiss()),
    (s.NearMiss(version=2), under.NearMiss(version=2)),
    (s.NearMiss(version=3, m=9), under.NearMiss(version=3, n_neighbors_ver3=9)),
    (s.OSS(random_state=4), under.OneSidedSelection(random_state=4)),
    (s.RandomUnder(random_state=4), under.RandomUnderSampler(random_state=4)),
    (s.RandomOver(random_state=4), over.RandomOverSampler(random_state=4)),
]


@pytest.mark.parametrize("shares", [(0.93, 0.07), (0.3, 0.1, 0.6)])
@pytest.mark.parametrize(("ours", "theirs"), PAIRS, ids=lambda sampler: type(sampler).__name__)
def test_the_same_rows_are_picked(ours, theirs, shares):
    X, y = overlapping(shares)
    theirs.fit_resample(scale(X), y)
    assert sorted(ours.fit(X, y).parent_) == sorted(theirs.sample_indices_)


def test_the_euclidean_metric_picks_the_same_rows_of_unscaled_data():
    X, y = overlapping((0.9, 0.1))
    theirs = under.EditedNearestNeighbours()
    theirs.fit_resample(X, y)
    assert_array_equal(s.ENN(metric="euclidean").fit(X, y).parent_, np.sort(theirs.sample_indices_))


def test_cnn_picks_the_same_rows():
    X, y = overlapping((0.9, 0.1), 700)
    # The library skips rows by mistake unless the common class comes first.
    X, y = X[np.argsort(y)], np.sort(y)
    theirs = under.CondensedNearestNeighbour(random_state=1)
    theirs.fit_resample(scale(X), y)
    assert_array_equal(s.CNN(random_state=1).fit(X, y).parent_, np.sort(theirs.sample_indices_))


def test_ncr_differs_only_in_that_no_row_votes_for_itself():
    X, y = overlapping((0.9, 0.1))
    theirs = under.NeighbourhoodCleaningRule()
    theirs.fit_resample(scale(X), y)
    near = np.argsort(cdist(scale(X)[y == 1], scale(X)), axis=1)[:, 1:4]
    outvoters = near[y[near].sum(axis=1) < 2]
    expected = np.setdiff1d(theirs.sample_indices_, outvoters[y[outvoters] == 0])
    assert_array_equal(s.NCR().fit(X, y).parent_, expected)


def test_a_nested_sampler_is_tuned_inside_the_pipeline():
    X, y = overlapping((0.9, 0.1), 400)
    sampler = s.SMOTETomek(oversampler=s.KINOS(oversampler=s.SMOTE()), random_state=0)
    pipeline = make_pipeline(StandardScaler(), sampler, LogisticRegression())
    ratio = "smotetomek__oversampler__oversampler__ratio"
    search = GridSearchCV(pipeline, {ratio: np.array([0.15, 1.0])}, scoring="recall", cv=2)
    search.fit(pd.DataFrame(X, columns=list("abcde")), pd.Series(y))
    assert search.best_params_ == {ratio: 1.0}
    assert search.best_estimator_[:-1].get_feature_names_out().tolist() == list("abcde")

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.sparse import random_array
from sklearn.neighbors import KNeighborsClassifier, KNeighborsRegressor
from sklearn.preprocessing import StandardScaler

from counterpoise.learners import KNNClassifier, KNNRegressor
from counterpoise.validation.subsampling import subsample


@pytest.mark.parametrize("weights", ["uniform", "distance"])
def test_votes_are_scikit_learns_with_the_class_shares_as_one_more(weights):
    rng = np.random.default_rng(0)
    X, new = rng.normal(size=(2, 700, 7)) * np.arange(1, 8)
    y, scaler = rng.choice(3, 700, p=[0.8, 0.15, 0.05]), StandardScaler().fit(X)

    ours = KNNClassifier(k=5, by_distance=weights == "distance").fit(X, y)

    oracle = KNeighborsClassifier(5, weights=weights).fit(scaler.transform(X), y)
    votes = 5 * oracle.predict_proba(scaler.transform(new))
    assert_allclose(ours.predict_proba(new), (votes + np.bincount(y) / 700) / 6)


def test_text_stays_sparse_and_is_compared_by_its_angle():
    X = random_array((400, 300), density=0.1, format="csr", rng=0)
    y = np.random.default_rng(0).random(300)

    ours = KNNRegressor(k=4).fit(X[:300], y)

    assert len(ours.export().predictor.examples.values) == X[:300].nnz
    assert_allclose(
        ours.predict(X[300:]),
        KNeighborsRegressor(4, metric="cosine").fit(X[:300], y).predict(X[300:]),
    )


def test_k_is_lowered_to_the_rows_with_a_warning():
    learner = KNNRegressor().fit([[0.0], [1.0], [2.0]], [0.0, 3.0, 9.0])

    assert_allclose(learner.predict([[7.0]]), 4)
    assert [(each.code, each.fields) for each in learner.warnings_] == [("k_lowered", {"k": 3})]


def test_thinning_keeps_small_classes_whole_and_weighs_up_the_others():
    y = np.repeat([0, 1, 2], [900, 20, 300])

    kept, sampling_weights = subsample(y, 220, np.random.default_rng(0))

    assert_array_equal(np.bincount(y[kept]), [100, 20, 100])
    assert_allclose(np.bincount(y[kept], sampling_weights), [900, 20, 300])


def test_a_large_table_is_thinned_to_its_extremes_and_says_so():
    y = np.append(np.random.default_rng(0).random(995), [50, 51, 52, 53, 54])

    learner = KNNRegressor(k=1, max_rows=100, random_state=0).fit(y[:, None], y)

    assert_allclose(learner.predict(y[-5:, None]), y[-5:])
    assert learner.warnings_[0].code == "learner_sampled"

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy import sparse
from sklearn.linear_model import LogisticRegression
from sklearn.metrics import recall_score, roc_auc_score
from sklearn.preprocessing import scale

from counterpoise import learners
from counterpoise.learners.preparing import fit_preparation
from counterpoise.validation.duplicates import fingerprints
from tests.scoring.cases import CATEGORICAL, mixed_rows


@pytest.mark.parametrize("copies", [1, 3])
def test_a_categorys_mean_target_does_not_give_a_training_rows_own_away(copies):
    rng = np.random.default_rng(0)
    X = np.column_stack([rng.integers(1000, size=2000), rng.normal(size=2000)])
    X, y = np.tile(X, (copies, 1)), np.tile(rng.integers(2, size=2000), copies)

    preparation, rows = fit_preparation(X, y, categorical=[0], scaling="none", n_classes=2)

    assert roc_auc_score(y, rows[:, 0]) == pytest.approx(0.5, abs=0.05)
    assert roc_auc_score(y, preparation.transform(X)[:, 0]) > 0.8


def test_quantile_scaling_makes_skewed_numbers_about_normal():
    X = np.random.default_rng(0).normal(size=(3000, 1))

    _, rows = fit_preparation(np.exp(3 * X), X[:, 0], scaling="quantile")

    assert np.corrcoef(rows[:, 0], X[:, 0])[0, 1] > 0.99


def test_words_stay_sparse_and_gaps_are_filled():
    _, rows = fit_preparation(*mixed_rows(words=True), categorical=CATEGORICAL, n_classes=2)

    assert sparse.issparse(rows)
    assert np.isfinite(rows.data).all()


def test_rows_that_are_equal_in_value_share_a_fingerprint():
    X = np.array([[0.0, np.nan, 1], [-0.0, -np.nan, 1], [np.nan, 0.0, 1], [0.0, np.nan, -1]])

    for rows in (X, sparse.csr_array(X)):
        first, same, *others = fingerprints(rows)

        assert first == same
        assert first not in others


def test_the_linear_learner_is_logistic_regression_on_standardized_numbers():
    X, y = mixed_rows()
    X = np.nan_to_num(X) * [1, 1e6, 1e-6, 1, 1, 1]

    probabilities = learners.LinearClassifier(C=0.3).fit(X, y).export().predict(X)

    oracle = LogisticRegression(C=0.3, tol=1e-10).fit(scale(X), y)
    assert_allclose(probabilities, oracle.predict_proba(scale(X)), atol=2e-3)


@pytest.mark.parametrize(
    "learner",
    [
        learners.GradientBoostingClassifier(n_estimators=20, patience=None),
        learners.RandomForestClassifier(n_estimators=20, min_samples_leaf=30),
        learners.ExtraTreesClassifier(n_estimators=20, min_samples_leaf=30),
        learners.DecisionTreeClassifier(max_depth=2),
        learners.LinearClassifier(),
    ],
    ids=lambda learner: type(learner).__name__,
)
def test_class_weights_raise_the_recall_of_the_rare_class(learner):
    rng = np.random.default_rng(0)
    y = np.arange(2000) % 20 == 0
    X = rng.normal(size=(2000, 2)) + y[:, None]

    plain, root, balanced = (
        recall_score(y, learner.set_params(class_weight=c, random_state=0).fit(X, y).predict(X))
        for c in (None, "sqrt", "balanced")
    )

    assert plain <= root <= balanced > plain + 0.3

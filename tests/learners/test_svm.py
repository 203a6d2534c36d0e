import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.special import logit
from sklearn.datasets import make_circles
from sklearn.metrics import r2_score
from sklearn.preprocessing import scale
from sklearn.svm import SVC, SVR, LinearSVC, LinearSVR

from counterpoise.errors import InputError
from counterpoise.learners import SVMClassifier, SVMRegressor
from counterpoise.learners.base import Deadline
from counterpoise.learners.svm import estimators
from counterpoise.learners.svm.primal import solve_primal
from tests.fixtures.notices import fields
from tests.fixtures.tables import rare_table


def margins(learner, X):
    return logit(learner.predict_proba(X)[:, 1]) / estimators.LOG_ODDS_PER_MARGIN


def words(n_rows):
    rng = np.random.default_rng(0)
    X = (rng.random((n_rows, 60)) < 0.2) * 0.3
    return csr_array(X), (X[:, :5].sum(axis=1) + rng.normal(0, 0.2, n_rows) > 0.6).astype(int)


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_on_few_rows_the_margins_are_libsvms_with_balanced_costs(kernel):
    X, y = rare_table(300, 5, 0.1)

    ours = SVMClassifier(kernel=kernel, gamma=0.3).fit(X, y)

    oracle = SVC(kernel=kernel, gamma=0.3, class_weight="balanced").fit(scale(X), y)
    assert_allclose(margins(ours, X), oracle.decision_function(scale(X)), atol=0.01)


def test_on_few_rows_regression_is_libsvms_in_the_targets_unit():
    X = np.random.default_rng(0).normal(size=(200, 3))
    y = 5000 + 300 * np.sin(X[:, 0])

    predicted = SVMRegressor(gamma=0.3).fit(X, y).predict(X)

    oracle = SVR(gamma=0.3).fit(scale(X), scale(y)).predict(scale(X))
    assert_allclose((predicted - y.mean()) / y.std(), oracle, atol=0.01)


@pytest.mark.parametrize("is_sparse", [False, True])
def test_on_many_rows_a_linear_machine_is_liblinears(is_sparse):
    X, y = words(2500)
    X = X if is_sparse else scale(X.toarray())

    ours = SVMClassifier(kernel="linear").fit(X, y)

    oracle = LinearSVC(C=0.5, class_weight="balanced", intercept_scaling=100, tol=1e-8).fit(X, y)
    assert_allclose(margins(ours, X), oracle.decision_function(X), atol=0.02)


def test_on_many_rows_linear_regression_is_liblinears():
    rng = np.random.default_rng(0)
    X = scale(rng.normal(size=(2500, 4)))
    y = scale(X[:, 0] + rng.exponential(size=2500))

    predicted = SVMRegressor(kernel="linear", epsilon=0.5).fit(X, y).predict(X)

    oracle = LinearSVR(C=0.5, epsilon=0.5, loss="squared_epsilon_insensitive", dual=False)
    assert_allclose(predicted, oracle.fit(X, y).predict(X), atol=0.01)


def test_many_rows_get_an_approximate_kernel_and_say_so(monkeypatch):
    monkeypatch.setattr(estimators, "MAX_CELLS", 400 * 2500)
    X, y = make_circles((3800, 200), noise=0.08, factor=0.4, random_state=0)

    learner = SVMClassifier(random_state=0).fit(X[:3000], y[:3000])
    regressor = SVMRegressor(landmarks=50, random_state=0).fit(
        X[:3000], (X[:3000] ** 2).sum(axis=1)
    )

    assert learner.score(X[3000:], y[3000:]) > 0.99
    assert learner.export().predictor.centres.n_examples == 400
    assert fields(learner.warnings_, "kernel_approximated") == [{"n_rows": 400}]
    assert fields(learner.warnings_, "learner_sampled") == [{"n_rows": 2500}]
    assert r2_score((X[3000:] ** 2).sum(axis=1), regressor.predict(X[3000:])) > 0.98


@pytest.mark.parametrize("kernel", ["rbf", "linear"])
def test_a_whole_cost_equals_copies_of_the_class(kernel):
    X, y = words(200)
    rows = np.repeat(np.arange(200), 1 + 2 * y)

    costed = SVMClassifier(kernel=kernel, costs=[1, 3]).fit(X, y)
    copied = SVMClassifier(kernel=kernel, class_weight=None).fit(X[rows], y[rows])

    assert_allclose(margins(costed, X), margins(copied, X), atol=0.01)


def test_costs_must_name_every_class():
    with pytest.raises(InputError, match="each of the 2 classes"):
        SVMClassifier(costs=[1, 2, 3]).fit(*words(50))


@pytest.mark.parametrize("rare", [0, 1])
def test_a_shift_moves_every_margin_towards_the_rare_class(rare):
    X, y = rare_table(200, 4, 0.1)
    y = y if rare else 1 - y

    plain, shifted = (margins(SVMClassifier(shift=shift).fit(X, y), X) for shift in (0, 0.5))

    assert_allclose(shifted - plain, 0.5 if rare else -0.5)


def test_the_primal_solver_ends_where_finite_differences_find_no_slope():
    rng = np.random.default_rng(0)
    rows, costs = rng.normal(size=(200, 5)), rng.random(200)
    low = rows[:, 0] + rng.normal(size=200)

    def objective(point):
        scores = rows @ point[1:] + point[0]
        return point[1:] @ point[1:] + costs @ (scores - scores.clip(low, low + 1)) ** 2

    w, b, converged = solve_primal(rows, low, low + 1, costs, Deadline(None))

    at_end, at_start = (approx_fprime(at, objective) for at in (np.append(b, w), np.zeros(6)))
    assert converged
    assert np.abs(at_end).max() < 1e-4 * np.abs(at_start).max()

"""The network's gradient and steps, against their definitions."""

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import approx_fprime
from scipy.sparse import csr_array
from scipy.special import expit, log_softmax

from counterpoise.learners import EmbeddingNetworkClassifier, NetworkClassifier
from counterpoise.learners.network import embedding
from counterpoise.learners.network.descent import GRADIENT, PENALTIES, SQUARE, VALUES, descend
from counterpoise.notices import code_of
from counterpoise.types import UNSEEN_CODE

N_ROWS = 16


def mean_loss(values, sizes, X, goals, is_odds):
    for depth, (n_in, n_out) in enumerate(pairwise(sizes)):
        own, values = np.split(values, [(n_in + 1) * n_out])
        X = (np.maximum(X, 0) if depth else X) @ own[n_out:].reshape(n_in, n_out) + own[:n_out]
    if not is_odds:
        return np.mean((X - goals) ** 2) / 2
    if X.shape[1] == 1:
        return np.mean(np.logaddexp(0, X) - goals * X)
    return -np.mean((goals * log_softmax(X, axis=1)).sum(axis=1))


def problem(sizes):
    rng = np.random.default_rng(0)
    state = np.zeros((SQUARE + 1, sum((a + 1) * b for a, b in pairwise(sizes))), np.float32)
    state[VALUES] = rng.normal(0, 0.5, state.shape[1])
    goals = np.eye(3, dtype=np.float32)[rng.integers(3, size=N_ROWS)][:, : sizes[-1]].copy()
    return state, rng.normal(size=(N_ROWS, sizes[0])).astype(np.float32), goals


@pytest.mark.parametrize(
    ("sizes", "is_odds"), [([4, 5, 1], False), ([4, 6, 5, 1], True), ([3, 5, 4, 4, 3], True)]
)
def test_the_gradient_is_that_of_finite_differences(sizes, is_odds):
    state, X, goals = problem(sizes)
    expected = approx_fprime(state[VALUES].astype(float), mean_loss, 1e-7, sizes, X, goals, is_odds)

    descend(state, np.array(sizes), X[None], goals[None], np.zeros(1), is_odds)

    assert np.abs(expected).max() > 0.01
    assert_allclose(state[GRADIENT], expected, atol=1e-5)


def test_descent_ends_where_the_penalized_loss_is_flat():
    sizes, n_steps = [4, 1], 2000
    state, X, goals = problem(sizes)
    state[PENALTIES] = 0.1
    batches = (np.tile(part, (n_steps, 1, 1)) for part in (X, goals))

    descend(state, np.array(sizes), *batches, np.linspace(0.02, 0, n_steps), True)

    values = state[VALUES].astype(float)
    slopes = approx_fprime(values, mean_loss, 1e-7, sizes, X, goals, True) + 0.1 * values
    assert_allclose(slopes, 0, atol=1e-4)


def test_whitening_finds_a_small_difference_between_two_similar_columns():
    rng = np.random.default_rng(0)
    size, difference = rng.normal(size=(2, 4000))
    # Few rows have a value, so its flag is far from centred.
    sparse = np.where(rng.random(4000) < 0.1, rng.normal(size=4000), np.nan)
    X, chances = np.c_[size, size + 0.01 * difference, sparse], expit(2 * difference - 3)
    y = rng.random(4000) < chances

    def error(whiten):
        learner = NetworkClassifier(whiten=whiten, l2=1.0, random_state=0).fit(X[:2000], y[:2000])
        return np.abs(learner.predict_proba(X[2000:])[:, 1] - chances[2000:]).mean()

    assert error(True) < error(False) / 2


@pytest.mark.parametrize(("n_out", "is_odds"), [(1, False), (1, True), (3, True)])
def test_a_step_on_a_sparse_row_follows_finite_differences(n_out, is_odds):
    sizes = [4, 6, n_out]
    state, X, goals = problem(sizes)
    X, goals, values = X[:1] * np.float32([1, 0, 1, 1]), goals[:1], state[VALUES]
    before = values.astype(float)
    first, last = values[:30].reshape(5, 6), values[30:].reshape(7, n_out)
    row, room = csr_array(np.insert(X, 0, 1, axis=1)), np.empty((2, 6), np.float32)

    embedding.adagrad(
        *(row.indptr, row.indices, row.data, goals, is_odds),
        *(first, np.ones_like(first), last, np.ones_like(last)),
        *(room[0], room[1:, :n_out].copy()),
    )

    slopes = approx_fprime(before, mean_loss, 1e-7, sizes, X, goals, is_odds)
    assert np.count_nonzero(slopes[:30]) > 0
    expected = before - embedding.LEARNING_RATE * slopes / np.sqrt(1 + slopes**2)
    assert_allclose(values, expected, atol=1e-5)


def shops():
    """Even shops are risky, as are rows without a shop. Shops from 100 on have few rows."""
    codes = np.concatenate([np.arange(100.0).repeat(20), np.arange(100, 140), [np.nan] * 100])
    return codes[:, None], ~(codes % 2 == 1)


def test_unseen_and_too_rare_values_count_as_no_value_and_a_missing_one_as_its_own(monkeypatch):
    monkeypatch.setattr(embedding, "MAX_VALUES", 110)
    learner = EmbeddingNetworkClassifier(categorical=[0], random_state=0).fit(*shops())

    asked = np.array([[2, np.nan, 3, UNSEEN_CODE, 500, 120]]).T
    risky, missing, safe, *unknown = learner.predict_proba(asked)[:, 1]

    assert min(risky, missing) > 0.9
    assert safe < 0.1
    assert len(set(unknown)) == 1
    assert 0.3 < unknown[0] < 0.7


def test_embeddings_stop_when_time_is_up_and_say_so():
    learner = EmbeddingNetworkClassifier(categorical=[0], max_seconds=0).fit(*shops())

    assert list(map(code_of, learner.warnings_)) == ["fit_stopped"]

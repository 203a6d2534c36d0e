import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from numpy.testing import assert_allclose
from scipy.special import expit, softmax

from counterpoise.decision import fit_calibration

GRID = np.linspace(-3, 3, 61)


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def chances(calibration, scores):
    return calibration.apply(scores[:, None])[:, 1]


def test_many_rows_recover_a_bent_curve(rng):
    def true(scores):
        return expit(-2.5 + 2 * np.maximum(scores, 0) + 0.3 * scores)

    scores = rng.normal(size=400_000)

    found = fit_calibration(scores, (rng.random(len(scores)) < true(scores)).astype(int))

    assert_allclose(chances(found, GRID), true(GRID), atol=0.015)


def test_ten_rare_rows_undo_a_balanced_training_set(rng):
    ratios = []
    for _ in range(30):
        y = np.repeat([0, 1], [990, 10])
        found = chances(fit_calibration(2 * rng.normal(2 * y) - 2, y), GRID)
        ratios.append(found / expit(GRID + np.log(1 / 99)))

    assert np.abs(np.log(np.mean(ratios, axis=0))).max() < 0.5


def test_separated_classes_do_not_become_certain(rng):
    y = np.repeat([0, 1], [200, 10])
    scores = rng.normal(6 * y - 3, 0.3)

    found = chances(fit_calibration(scores, y), scores)

    assert 0.6 < found[y == 1].mean() < 0.999


def test_useless_scores_shrink_to_the_prevalence(rng):
    y = (rng.random(20_000) < 0.05).astype(int)

    found = chances(fit_calibration(rng.normal(size=len(y)), y), GRID[10:-10])

    assert_allclose(found, 0.05, atol=0.012)


def test_weights_set_the_prevalence_whatever_their_unit(rng):
    y = np.repeat([0, 1], 2000)
    scores, weights = rng.normal(y), np.where(y, 1.0, 19.0)

    found, scaled = (chances(fit_calibration(scores, y, weights * u), scores) for u in (1, 1e-6))

    assert np.average(found, weights=weights) == pytest.approx(0.05, rel=0.01)
    assert_allclose(found, scaled, rtol=1e-3)


@pytest.mark.parametrize(("n_rows", "error"), [(2000, 0.02), (150_000, 0.004)])
def test_many_classes_lose_their_overconfidence_and_their_tilt(n_rows, error, rng):
    y = rng.choice(3, n_rows, p=[0.9, 0.07, 0.03])
    evidence = 1.5 * rng.normal(1.5 * np.eye(3)[y])
    scores = np.log(softmax(2 * evidence, axis=1))

    found = fit_calibration(scores, y).apply(scores)

    assert np.abs(found - softmax(evidence + np.log([0.9, 0.07, 0.03]), axis=1)).mean() < error


def test_a_class_without_rows_stays_possible_but_unlikely(rng):
    y = rng.integers(2, size=200)
    scores = np.log(softmax(rng.normal(np.eye(3)[y]), axis=1))

    assert 0 < fit_calibration(scores, y).apply(scores)[:, 2].mean() < 0.01


@given(st.lists(st.tuples(st.floats(-15, 15), st.integers(0, 1)), min_size=1, max_size=60))
def test_any_rows_give_a_map_that_keeps_the_order(rows):
    scores, y = map(np.array, zip(*rows, strict=True))

    assert (np.diff(fit_calibration(scores, y).map(5 * GRID[:, None])[:, 0]) > 0).all()

import numpy as np
import pytest
from numpy.testing import assert_allclose
from scipy.optimize import minimize
from scipy.special import log_softmax, softmax

from counterpoise.search.classification import stacking
from counterpoise.search.classification.stacking import stack_classes


def members_of(n_classes, n_rows=2_000):
    """A good member, a noisier one, and one that has it backwards."""
    rng = np.random.default_rng(0)
    scores = 1.5 * rng.normal(size=(n_rows, n_classes)) - np.arange(n_classes)
    y = (scores + rng.gumbel(size=scores.shape)).argmax(axis=1)
    views = [scores + rng.normal(0, spread, scores.shape) for spread in (0.5, 1.0)]
    return [softmax(view, axis=1) for view in (*views, -scores)], y


@pytest.mark.parametrize("n_classes", [2, 4])
def test_the_stack_is_the_optimum_that_a_general_solver_finds(n_classes):
    members, y = members_of(n_classes)
    logs = np.log(members)

    def loss(point):
        scores = log_softmax(np.tensordot(point[:3], logs, 1) + point[3:], axis=1)
        away = ((point[:3] - 1 / 3) ** 2).sum()
        return stacking.SHRINKAGE * away / 2 - scores[np.arange(len(y)), y].sum()

    bounds = [(0, None)] * 3 + [(None, None)] * n_classes
    expected = minimize(loss, np.zeros(3 + n_classes), bounds=bounds).x

    weights, bias = stack_classes(members, y, np.ones(len(y)))

    assert_allclose(weights, expected[:3], atol=0.01)
    assert_allclose(bias if n_classes == 2 else np.diff(bias), np.diff(expected[3:]), atol=0.02)
    assert weights[0] > weights[1] > weights[2] == 0


def test_the_unit_of_the_weights_does_not_matter():
    members, y = members_of(2, 200)
    weights = np.random.default_rng(0).random(200)

    assert_allclose(
        stack_classes(members, y, weights)[0], stack_classes(members, y, weights * 1e6)[0]
    )

from itertools import pairwise

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial.distance import cdist

from counterpoise.scoring import Average, Examples, Linear, Network, Radial

SIZES = [1, 47, 48, 49, 130]


def half_zeros(rng, n_rows, n_features=7):
    shape = n_rows, n_features
    return rng.normal(size=shape) * (rng.random(shape) < 0.5)


def assert_mean_in_any_batch(parts, X, expected):
    average = Average(tuple(parts))
    together = average.predict(X)

    assert_allclose(together, np.mean(expected, axis=0), rtol=0, atol=1e-9)
    assert_allclose(average.predict(sparse.csr_array(X)), together, rtol=0, atol=1e-9)
    assert_array_equal(np.vstack([average.predict(row[None]) for row in X]), together)


@pytest.mark.parametrize("n_features", [7, 70])
def test_networks_of_any_shapes_agree_with_numpy(n_features):
    rng = np.random.default_rng(0)
    X, parts, expected = half_zeros(rng, 41, n_features), [], []
    for hidden in ([], *([size] for size in SIZES), SIZES[::-1]):
        layers, units, sums = [], X, None
        for n_inputs, n_units in pairwise([n_features, *hidden, 3]):
            weights, intercepts = rng.normal(size=(n_inputs, n_units)) / 4, rng.random(n_units)
            layers.append(Linear(n_inputs, weights, intercepts, "identity"))
            units = np.maximum(sums := units @ weights + intercepts, 0)
        parts.append(Network(tuple(layers)))
        expected.append(sums)

    assert_mean_in_any_batch(parts, X, expected)


@pytest.mark.parametrize("shrinking", [0.0, 1e-18, 1e-12, 1e-6])
@pytest.mark.parametrize("n_shrunk", [5, 20])
def test_networks_with_shrunken_units_agree_with_numpy(shrinking, n_shrunk):
    """A unit whose inputs no longer matter still passes its intercept on."""
    rng = np.random.default_rng(0)
    X = units = half_zeros(rng, 41)
    layers, sums = [], None
    for n_inputs, n_units in pairwise([7, 20, 20, 3]):
        weights, intercepts = rng.normal(size=(n_inputs, n_units)), rng.normal(size=n_units)
        if n_units == 20:
            weights[:, rng.permutation(20)[:n_shrunk]] *= shrinking
        layers.append(Linear(n_inputs, weights, intercepts, "identity"))
        units = np.maximum(sums := units @ weights + intercepts, 0)

    assert_allclose(Network(tuple(layers)).predict(X), sums, rtol=0, atol=1e-12)


@pytest.mark.parametrize("n_features", [7, 70])
def test_kernel_machines_of_any_sizes_agree_with_numpy(n_features):
    rng = np.random.default_rng(0)
    X, parts, expected = half_zeros(rng, 41, n_features), [], []
    for size, gamma in zip(SIZES, [0.01, 0.1, 1.0, 3.0, 100.0], strict=True):
        centres, weights = half_zeros(rng, size, n_features), rng.normal(size=(size, 3))
        parts.append(Radial(Examples.of(centres), gamma, weights, np.ones(3), "identity"))
        expected.append(np.exp(-gamma * cdist(X, centres, "sqeuclidean")) @ weights + 1)

    assert_mean_in_any_batch(parts, X, expected)


@pytest.mark.parametrize("size", SIZES)
def test_distances_to_any_number_of_examples_agree_with_scipy(size):
    rng = np.random.default_rng(0)
    X, examples = half_zeros(rng, 5), half_zeros(rng, size)

    assert_allclose(Examples.of(examples).squared_distances(X), cdist(X, examples, "sqeuclidean"))

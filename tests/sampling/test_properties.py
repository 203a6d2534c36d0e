"""What every class resampler in the catalogue promises, on awkward generated tables."""

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from sklearn.base import clone

from counterpoise import catalogue
from counterpoise.method import MethodSpec

METHODS = [m for m in catalogue.methods() if m.kind == "resampler" and "classification" in m.tasks]
each_method = pytest.mark.parametrize("method", METHODS, ids=lambda method: method.name)
pytestmark = pytest.mark.filterwarnings("error::RuntimeWarning")

class_sizes = st.lists(st.integers(1, 40), min_size=2, max_size=4)
seeds = st.integers(0, 1000)
metrics = st.sampled_from(["scaled", "euclidean", "gower", "hvdm"])


def awkward(sizes, seed):
    """A number with gaps, a count, a category with gaps, a constant and an empty column."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    n = len(y)
    columns = [rng.normal(y).round(seed % 3), rng.integers(5, size=n), rng.integers(3, size=n)]
    X = np.column_stack([*columns, np.full(n, 0.1), np.full(n, np.nan)])
    X[rng.random(n) < 0.2, 0] = X[rng.random(n) < 0.2, 2] = np.nan
    return X, y


def build(method, seed=0, **params):
    taken = {name: value for name, value in params.items() if name in method.params.model_fields}
    spec = MethodSpec(name=method.name, params=taken)
    context = {"categorical": [2], "integers": [1], "random_state": seed}
    return catalogue.build("resampler", spec, "classification", **context)


def test_the_catalogue_has_all_twenty():
    assert len({method.name for method in METHODS}) == 20


@each_method
@given(sizes=class_sizes, seed=seeds, metric=metrics)
def test_rows_are_what_their_provenance_says(method, sizes, seed, metric):
    X, y = awkward(sizes, seed)
    sampler = build(method, seed, metric=metric)
    new_X, new_y = sampler.fit_resample(X, y)
    assert_array_equal(X, awkward(sizes, seed)[0])
    assert_array_equal(np.unique(new_y), np.unique(y))
    assert_array_equal(new_y, y[sampler.parent_])

    is_made, is_pair = sampler.origin_ == "synthetic", sampler.partner_ >= 0
    assert_array_equal(new_X[~is_made], X[sampler.parent_[~is_made]])
    assert (np.diff(sampler.parent_[sampler.origin_ == "original"]) > 0).all()
    assert is_made[is_pair].all()
    assert_array_equal(y[sampler.partner_[is_pair]], new_y[is_pair])

    new, a, b = new_X[is_pair], X[sampler.parent_[is_pair]], X[sampler.partner_[is_pair]]
    is_between = (np.fmin(a, b) <= new) & (new <= np.fmax(a, b))
    assert (is_between | (np.isnan(new) & np.isnan(a + b))).all()
    assert set(new_X[:, 1]) <= set(range(5))
    assert set(np.nan_to_num(new_X[:, 2], nan=-1)) <= set(np.nan_to_num(X[:, 2], nan=-1))
    assert (new_X[:, 3] == 0.1).all()
    if len(new_y) == len(y) and set(sampler.origin_) == {"original"} and method.name != "none":
        assert sampler.warnings_


@pytest.mark.parametrize(
    "method",
    [m for m in METHODS if m.family in ("oversampler", "undersampler")],
    ids=lambda method: method.name,
)
@given(sizes=class_sizes, seed=seeds, percent=st.integers(1, 100), version=st.integers(1, 3))
def test_counts_are_met_exactly(method, sizes, seed, percent, version):
    sampler = build(method, seed, ratio=percent / 100, version=version, k=3, tau=1)
    after = np.bincount(sampler.fit_resample(*awkward(sizes, seed))[1])
    if method.family == "undersampler":
        expected = np.minimum(sizes, (200 * min(sizes) + percent) // (2 * percent))
    else:
        largest = after.max() if method.name == "cluster_over" else max(sizes)
        expected = np.maximum(sizes, (percent * largest + 50) // 100)
        expected[np.argmax(sizes)] = largest
    assert_array_equal(after, expected)


@each_method
def test_a_seed_repeats_the_result_on_any_threads(method):
    X, y = awkward([700, 90, 30], 2)
    sampler = build(method, 7)
    again = clone(sampler).set_params(n_jobs=3)
    assert_array_equal(sampler.fit_resample(X, y)[0], again.fit_resample(X, y)[0])


@each_method
@settings(max_examples=3)
@given(seed=seeds)
def test_sparse_input_stays_sparse_and_agrees_with_dense(method, seed):
    rng = np.random.default_rng(seed)
    X, y = awkward([80, 20], seed)
    X[:, 0] = rng.normal(size=100)
    X = np.hstack([X, rng.random((100, 30)) * (rng.random((100, 30)) < 0.08)])
    dense, sampler = (build(method, seed, metric="euclidean") for _ in range(2))
    new_X, _ = sampler.fit_resample(sparse.csc_matrix(X), y)
    assert isinstance(new_X, sparse.csc_matrix)
    assert new_X[:, 5:].nnz < 0.25 * new_X.shape[0] * 30
    assert set(new_X.toarray()[:, 1]) <= set(range(5))
    if method.name not in ("rwo", "rose", "smote_tomek", "smote_enn"):
        expected = np.delete(dense.fit_resample(X, y)[0], [1, 2], axis=1)
        assert_allclose(np.delete(new_X.toarray(), [1, 2], axis=1), expected, atol=1e-12)


@each_method
def test_a_fold_may_lack_a_class(method):
    X, y = awkward([30, 8], 1)
    sampler = build(method, ratio={"absent": 0.5, "rare": 0.5})
    _, new_y = sampler.set_params(classes=["common", "absent", "rare"]).fit_resample(X, 2 * y)
    assert set(new_y) == {0, 2}

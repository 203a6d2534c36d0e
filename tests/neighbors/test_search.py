import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse
from scipy.spatial import KDTree
from scipy.spatial.distance import cdist

from counterpoise.errors import InputError
from counterpoise.neighbors import (
    Space,
    compile_search,
    contested,
    distance_blocks,
    distances,
    nearest,
)

CATEGORICAL = (3, 4)


@pytest.fixture(autouse=True, scope="module")
def compiled():
    compile_search()


def mixed(n, seed=0):
    rng = np.random.default_rng(seed)
    X = np.column_stack(
        [rng.normal(size=(n, 3)) * [1, 50, 1e-3], rng.integers(4, size=(n, 2)), np.full(n, 0.1)]
    )
    X[rng.random(n) < 0.1, 1] = np.nan
    X[rng.random(n) < 0.1, 4] = np.nan
    return X, rng.choice(3, size=n, p=[0.8, 0.15, 0.05])


def by_definition(A, X, y, metric):
    total = np.zeros((len(A), len(X)))
    for j in range(5):
        a, b = A[:, j, None], X[:, j]
        one_gap, size = np.isnan(a) != np.isnan(b), np.abs(a - b)
        if j in CATEGORICAL:
            a, b = np.nan_to_num(a, nan=4).astype(int), np.nan_to_num(b, nan=4).astype(int)
            term = (a != b) * 1.0
            if metric == "hvdm":
                counts = np.array([np.bincount(y[b == v], minlength=3) for v in range(b.max() + 1)])
                shares = counts / counts.sum(axis=1, keepdims=True)
                term = cdist(shares[a[:, 0]], shares[b])
        elif metric == "gower":
            term = np.minimum(np.nan_to_num(size / (np.nanmax(b) - np.nanmin(b))) + one_gap, 1)
        elif metric == "hvdm":
            term = np.nan_to_num(size / (4 * np.nanstd(b))) + one_gap
            term = np.minimum(term, 1) if np.isnan(b).any() else term
        else:
            size = np.nan_to_num(a, nan=np.nanmean(b)) - np.nan_to_num(b, nan=np.nanmean(b))
            term = size / (np.nanstd(b) if metric == "scaled" else 1)
        total += term if metric == "gower" else term**2
    return total / 5 if metric == "gower" else np.sqrt(total)


def ranked(matrix, k):
    np.fill_diagonal(matrix, np.inf)
    return np.argsort(matrix, axis=1, kind="stable")[:, :k]


@pytest.mark.parametrize("n", [60, 900])
@pytest.mark.parametrize("metric", ["scaled", "euclidean", "gower", "hvdm"])
def test_each_metric_matches_its_definition(metric, n):
    X, y = mixed(n)
    space = Space.fit(X, CATEGORICAL, metric, y)
    expected = by_definition(X, X, y, metric)
    assert_allclose(distances(space), expected, atol=1e-9)
    assert_array_equal(nearest(space, 5)[0], ranked(expected, 5))

    new, among = mixed(n, seed=1)[0], np.arange(0, n, 2)
    expected = by_definition(new, X, y, metric)[:, among]
    found, far = nearest(space, 3, space.place(new), among)
    assert_array_equal(found, among[np.argsort(expected, axis=1, kind="stable")[:, :3]])
    assert_allclose(far, np.sort(expected, axis=1)[:, :3], atol=1e-9)


AWKWARD = {
    "ties": lambda rng: rng.integers(3, size=(1100, 6)),
    "duplicates": lambda rng: rng.integers(2, size=(1100, 2)),
    "identical": lambda rng: np.ones((1100, 2)),
    "offset": lambda rng: rng.normal(size=(1100, 4)) + 1e12,
    "far clusters": lambda rng: rng.normal(size=(1100, 4)) + 1e8 * rng.integers(3, size=(1100, 1)),
    "below float32": lambda rng: rng.integers(2, size=(1100, 4)) + rng.random((1100, 4)) * 1e-9,
    "huge": lambda rng: rng.normal(size=(1100, 3)) * 1e60,
    "tiny": lambda rng: rng.normal(size=(1100, 3)) * 1e-60,
    "wide": lambda rng: rng.normal(size=(333, 300)),
}


@pytest.mark.parametrize("k", [1, 40])
@pytest.mark.parametrize("case", AWKWARD)
def test_search_is_exact_where_float32_is_not(case, k):
    X = AWKWARD[case](np.random.default_rng(0)).astype(float)
    found, _ = nearest(Space.fit(X, metric="euclidean"), k)
    assert_array_equal(found, ranked(cdist(X, X, "sqeuclidean"), k))


def test_threads_do_not_change_the_answer():
    X = np.random.default_rng(0).normal(size=(4000, 12))
    assert_array_equal(nearest(Space.fit(X, n_jobs=1), 3), nearest(Space.fit(X, n_jobs=3), 3))


def test_sparse_rows_are_as_far_as_their_dense_form():
    rng = np.random.default_rng(0)
    X = np.hstack([rng.normal(size=(300, 2)) + 1e9, rng.random((300, 50))])
    X[:, 2:] *= rng.random((300, 50)) < 0.1
    space = Space.fit(sparse.csr_array(X), metric="euclidean")
    assert_allclose(np.vstack([block for _, block in distance_blocks(space)]), cdist(X, X))
    assert_array_equal(nearest(space, 4)[0], ranked(cdist(X, X), 4))


def test_missing_neighbours_are_marked():
    found, far = nearest(Space.fit(np.array([[0.0], [3.0]]), metric="euclidean"), 2)
    assert found.tolist() == [[1, -1], [0, -1]]
    assert far.tolist() == [[3, np.inf], [3, np.inf]]


def test_hvdm_without_classes_is_refused():
    with pytest.raises(InputError, match="classes"):
        Space.fit(np.zeros((3, 1)), metric="hvdm")


@pytest.mark.parametrize("n_other_class", [1, 2])
@pytest.mark.parametrize("decimals", [0, 9])
def test_shortlist_misses_no_contested_row_and_clears_most(n_other_class, decimals):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(3000, 8)).round(decimals)
    y = (X[:, 0] + rng.normal(size=3000) > 2.5).astype(np.intp)
    other_class = (y[ranked(cdist(X, X, "sqeuclidean"), 3)] != y[:, None]).sum(axis=1)
    shortlist = contested(Space.fit(X, metric="euclidean"), y, np.arange(3000), 3, n_other_class)
    assert set(np.flatnonzero(other_class >= n_other_class)) <= set(shortlist)
    assert len(shortlist) < 1000


def test_a_tree_built_on_several_threads_is_exact():
    X = np.random.default_rng(0).normal(size=(40_000, 3))
    found, _ = nearest(Space.fit(X, metric="euclidean", n_jobs=3), 4)
    assert_array_equal(found, KDTree(X).query(X, 5)[1][:, 1:])

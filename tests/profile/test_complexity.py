import numpy as np
import problexity
import pytest
from pymfe.mfe import MFE
from scipy.sparse.csgraph import minimum_spanning_tree
from scipy.spatial.distance import cdist

from counterpoise.errors import ClassTooSmallError
from counterpoise.profile.measures.complexity import MEASURES, measure_complexity
from counterpoise.profile.measures.imbalance import imbalance_degree

TOY_X = np.array([0, 1.1, 2.3, 3.6, 5, 6.5, 8.1, 9.8, 11.6, 13.5, 2.9, 15, 17.1, 19.3, 21.6])[
    :, None
]
TOY_Y = np.repeat([0, 1], [10, 5])


def overlapping(n_rows, width=4, rare_share=0.2, seed=0):
    rng = np.random.default_rng(seed)
    y = (rng.random(n_rows) < rare_share).astype(np.intp)
    X = (rng.normal(size=(n_rows, width)) + y[:, None]) @ rng.normal(size=(width, width))
    return (X - X.mean(axis=0)) / X.std(axis=0), y


def test_measures_equal_the_values_worked_out_for_a_toy_table():
    expected = {
        "F1": 0.5952,
        "F1v": 0.2791,
        "F2": 0.4907,
        "F3": 8 / 15,
        "F4": 8 / 15,
        "N1": 5 / 15,
        "N2": 0.4317,
        "N3": 5 / 15,
        "T1": 5 / 15,
        "LSC": 0.8,
        "density": 0.8381,
        "clsCoef": 0.7222,
        "hubs": 0.6206,
        "T2": 1 / 15,
        "T3": 1 / 15,
        "T4": 1,
        "C1": 0.0817,
        "C2": 0.2,
    }

    overall = measure_complexity(TOY_X, TOY_Y).overall

    assert len(overall) == 22
    assert {name: overall[name] for name in expected} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize(
    ("code", "expected"),
    [
        (1, {"F2": 0.567, "F3": 0.2, "N2": 0.515, "N1": 0.4, "N3": 0.4, "T1": 0.4}),
        (0, {"F2": 0.785, "F3": 0.7, "N2": 0.351, "N1": 0.3, "N3": 0.3, "T1": 0.3}),
    ],
)
def test_class_measures_equal_the_values_worked_out_for_a_toy_table(code, expected):
    values = measure_complexity(TOY_X, TOY_Y).by_class[code]

    assert {name: values[name] for name in expected} == pytest.approx(expected, abs=1e-3)


def test_n2_compares_nearest_classmates_with_nearest_enemies():
    X, y = np.array([[0.0], [1], [2], [10], [11]]), np.array([0, 0, 0, 1, 1])

    assert measure_complexity(X, y).overall["N2"] == pytest.approx(5 / (5 + 44))


def test_distant_blobs_make_no_errors():
    X, y = overlapping(200)

    overall = measure_complexity(X + 50 * y[:, None], y).overall

    assert [overall[name] for name in ("L1", "L2", "L3", "N3", "N4", "F2", "F3")] == [0] * 7


@pytest.mark.parametrize("seed", range(3))
def test_measures_agree_with_problexity_where_definitions_match(seed):
    X, y = overlapping(300, seed=seed)
    names = ("F2", "F3", "L2", "T2", "T3", "T4", "C1", "C2")

    ours = measure_complexity(X, y).overall

    theirs = {name: getattr(problexity, name.lower())(X, y) for name in names}
    assert {name: ours[name] for name in names} == pytest.approx(theirs, abs=1e-5)
    # Equally good columns may be taken in another order.
    assert ours["F4"] == pytest.approx(problexity.f4(X, y), abs=0.01)
    # problexity doubles Fisher's ratio, and divides covariances by n rather than n - 1.
    assert 1 / ours["F1"] - 1 == pytest.approx((1 / problexity.f1(X, y) - 1) / 2, rel=1e-4)
    assert ours["F1v"] == pytest.approx(problexity.f1v(X, y), rel=0.02)


@pytest.mark.filterwarnings("ignore")
def test_measures_of_three_classes_agree_with_pymfe_where_definitions_match():
    X, y = overlapping(200, rare_share=0.4)
    y[(y == 1) & (X[:, 0] + np.arange(200) % 2 > 1)] = 2
    names = ["F1", "F2", "F3", "F4", "N1", "N3", "LSC", "T2", "T3", "T4", "C1", "C2"]
    extractor = MFE("complexity", [name.lower() for name in names], summary=["mean", "min"])
    found = dict(zip(*extractor.fit(X, y).extract(), strict=True))
    found |= {"f1": found["f1.min"], "c1": 1 - found["c1"]}
    theirs = {name: found.get(name.lower(), found.get(f"{name.lower()}.mean")) for name in names}

    ours = measure_complexity(X, y).overall

    assert {name: ours[name] for name in names} == pytest.approx(theirs, abs=1e-5)


def test_neighbour_measures_of_mixed_rows_match_scipy():
    X, _ = overlapping(250)
    rng = np.random.default_rng(1)
    y, X[:, 3] = np.digitize(X[:, 0] + rng.normal(size=250), [0.5, 1.8]), rng.integers(3, size=250)
    scaled = X[:, :2] / np.ptp(X[:, :2], axis=0)
    X[::9, 2] = np.nan
    gaps, span = np.isnan(X[:, 2]), np.nanmax(X[:, 2]) - np.nanmin(X[:, 2])
    gappy = np.where(
        gaps | gaps[:, None], gaps != gaps[:, None], abs(X[:, 2] - X[:, 2, None]) / span
    )
    gower = (cdist(scaled, scaled, "cityblock") + gappy + (X[:, 3] != X[:, 3, None])) / 4
    same, others = y == y[:, None], gower + np.diag(np.full(250, np.inf))
    ends = np.array(minimum_spanning_tree(gower).nonzero())
    to_enemy = np.where(same, np.inf, gower).min(axis=1)
    links = (same & (others < 0.15)).astype(float)
    degrees = links.sum(axis=1)
    hubs = np.abs(np.linalg.eigh(links)[1][:, -1])
    expected = {
        "N1": len(np.unique(ends[:, y[ends[0]] != y[ends[1]]])) / 250,
        "N3": np.mean(y[others.argmin(axis=1)] != y),
        "LSC": 1 - np.mean(gower < to_enemy[:, None]),
        "density": 1 - links.sum() / (250 * 249),
        "clsCoef": 1 - np.mean(np.diag(links @ links @ links) / (degrees**2 - degrees).clip(1)),
        "hubs": 1 - hubs.mean() / hubs.max(),
    }

    overall = measure_complexity(X, y, [3]).overall

    assert {name: overall[name] for name in expected} == pytest.approx(expected, abs=1e-4)


@pytest.mark.parametrize("seed", range(4))
def test_f4_of_columns_with_ties_equals_peeling_from_scratch(seed):
    rng = np.random.default_rng(seed)
    y = rng.integers(2, size=150)
    X = (rng.standard_t(2, size=(150, 20)) + y[:, None] / 2).round()
    left, classes, unused = X, y, list(range(20))
    while unused and len(set(classes)) == 2:
        sides = left[classes == 0], left[classes == 1]
        low, high = np.max([s.min(0) for s in sides], 0), np.min([s.max(0) for s in sides], 0)
        inside = (left >= low) & (left <= high)
        kept = inside[:, unused.pop(inside[:, unused].sum(0).argmin())]
        left, classes = left[kept], classes[kept]

    assert measure_complexity(X, y).overall["F4"] == len(left) / 150


def test_sampling_by_class_does_not_bias_a_measure():
    X, y = overlapping(3000, rare_share=0.05)
    whole = measure_complexity(X, y)

    sampled = [measure_complexity(X, y, sample_size=600, seed=seed) for seed in range(6)]

    means = {name: np.mean([run.overall[name] for run in sampled]) for name in MEASURES}
    assert means == pytest.approx(whole.overall, abs=0.04)
    assert sampled[0].sample.counts[1] == y.sum()
    assert sampled[0].by_class[1]["N3"] == whole.by_class[1]["N3"]
    error = sampled[0].spread["density"].sampling
    assert 0.3 * error < np.std([run.overall["density"] for run in sampled]) < 3 * error


def test_one_pair_of_classes_has_no_spread_and_says_why():
    spread = measure_complexity(TOY_X, TOY_Y).spread["F2"]

    assert spread.class_pairs is None
    assert "one pair" in spread.reason


def test_three_classes_average_their_pairs():
    X, y = overlapping(300, rare_share=0.5)
    y[:60] = 2
    pairs = [problexity.f3(X[y != out], (y[y != out] == (out + 1) % 3) * 1) for out in range(3)]

    result = measure_complexity(X, y)

    assert result.overall["F3"] == pytest.approx(np.mean(pairs))
    assert result.spread["F3"].class_pairs == pytest.approx(np.std(pairs, ddof=1))


def test_a_single_measurable_class_is_refused():
    with pytest.raises(ClassTooSmallError, match="two rows"):
        measure_complexity(TOY_X[:11], TOY_Y[:11])


def test_imbalance_degree_equals_the_published_values():
    assert imbalance_degree(np.array([2, 81, 61, 4])) == pytest.approx(1.73, abs=0.005)
    assert imbalance_degree(np.array([5, 5])) == 0

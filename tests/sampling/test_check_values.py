"""Results worked out by hand, mostly on one small set with a single feature and no ties."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.spatial.distance import cdist

from counterpoise import sampling as s
from counterpoise.sampling.over.kinos import influence
from counterpoise.sampling.rows import SamplerInput
from counterpoise.sampling.synthesis import interpolate

COMMON = [0, 1.1, 2.3, 3.6, 5, 6.5, 8.1, 9.8, 11.6, 13.5]
RARE = [2.9, 15, 17.1, 19.3, 21.6]
X, Y = np.array(COMMON + RARE)[:, None], np.repeat([0, 1], [10, 5])


def rows_of(X, y):
    none = np.arange(0)
    return SamplerInput(
        np.array(X, float), np.array(y), [0, 1], none, none, np.random.RandomState(0), 1, []
    )


def padded(n_common):
    """The set with far common rows added, which ask for more new rows and change nothing else."""
    far = -1000.0 - np.arange(n_common - 10)
    return np.vstack([X, far[:, None]]), np.append(Y, np.zeros(len(far), dtype=int))


def made(sampler, X, y):
    """The synthetic rare rows' values, their parents' and their partners'."""
    new_X, new_y = sampler.fit_resample(X, y)
    is_new = (sampler.origin_ == "synthetic") & (new_y == 1)
    return new_X[is_new, 0], X[sampler.parent_[is_new], 0], X[sampler.partner_[is_new], 0]


@pytest.mark.parametrize(
    ("sampler", "removed"),
    [
        (s.TomekLinks(), [2.3, 13.5]),
        (s.ENN(vote="mode"), [13.5]),
        (s.ENN(), [0, 1.1, 2.3, 3.6, 5, 11.6, 13.5]),
        (s.NCR(), [1.1, 2.3, 3.6, 11.6, 13.5]),
        (s.NearMiss(), [0, 1.1, 2.3, 3.6, 5]),
    ],
)
def test_cleaning_removes_the_expected_rows(sampler, removed):
    kept, _ = sampler.fit_resample(X, Y)
    assert np.setdiff1d(X, kept).tolist() == removed


@pytest.mark.parametrize("n_classes", [2, 4])
def test_cnn_classifies_every_dropped_row_correctly(n_classes):
    rng = np.random.default_rng(0)
    y = rng.choice(n_classes, 1500, p=[0.9, 0.1] if n_classes == 2 else [0.5, 0.3, 0.15, 0.05])
    X = rng.normal(size=(1500, 3)) + y[:, None]
    kept_X, kept_y = s.CNN(metric="euclidean", random_state=0).fit_resample(X, y)
    assert len(kept_y) < 1000
    assert_array_equal(kept_y[cdist(X, kept_X).argmin(axis=1)], y)


@pytest.mark.parametrize("seed", range(5))
def test_oss_loses_no_rare_row(seed):
    kept, y = s.OSS(random_state=seed).fit_resample(X, Y)
    assert kept[y == 1, 0].tolist() == RARE


def test_one_step_serves_all_features():
    new = interpolate(rows_of([[0, 0], [2, 4]], [1, 1]), *np.array([[0], [1]]), np.array([0.25]))
    assert new.X.tolist() == [[0.5, 1]]


def test_borderline_starts_only_from_rows_in_danger():
    assert set(made(s.BorderlineSMOTE(m=5, random_state=0), X, Y)[1]) == {15}


def test_borderline_2_stops_halfway_to_another_class():
    new, parent, partner = made(s.BorderlineSMOTE(m=5, variant=2, random_state=0), *padded(500))
    steps, to_common = (new - parent) / (partner - parent), np.isin(partner, COMMON)
    assert 0.45 < steps[to_common].max() < 0.5 < steps[~to_common].max()


def test_adasyn_shares_rows_by_rival_neighbours():
    _, parents, _ = made(s.ADASYN(k=3, random_state=0), *padded(11))
    assert [np.count_nonzero(parents == value) for value in RARE] == [3, 2, 1, 0, 0]


@pytest.mark.parametrize(
    ("combined", "cleaner"), [(s.SMOTETomek, s.TomekLinks), (s.SMOTEENN, s.ENN)]
)
@pytest.mark.parametrize("oversampler", [None, s.BorderlineSMOTE, s.RWO, s.KINOS])
def test_combined_methods_equal_their_stages_in_turn(combined, cleaner, oversampler):
    rng = np.random.default_rng(0)
    y = rng.choice(3, 600, p=[0.7, 0.2, 0.1])
    X = rng.normal(size=(600, 2)) + y[:, None]
    grown = (oversampler or s.SMOTE)(random_state=1).fit_resample(X, y)
    expected, _ = cleaner(clean="all").fit_resample(*grown)
    inner = oversampler and oversampler()
    assert len(expected) < len(grown[0])
    assert_array_equal(combined(oversampler=inner, random_state=1).fit_resample(X, y)[0], expected)
    if inner:
        assert_array_equal(
            cleaner(oversampler=inner, random_state=1).fit_resample(X, y)[0], expected
        )


@pytest.mark.parametrize("seed", range(5))
def test_cluster_oversampling_evens_clusters_and_then_classes(seed):
    cluster = np.repeat(np.arange(7), [10, 10, 10, 24, 2, 3, 2])
    X = 20.0 * cluster[:, None] + np.random.default_rng(0).normal(size=(61, 2))
    sampler = s.ClusterOver(random_state=seed).fit(X, cluster >= 4)
    assert np.bincount(cluster[sampler.parent_]).tolist() == [24] * 4 + [32] * 3


@pytest.mark.parametrize(("sampler", "deviation"), [(s.RWO, 3.261), (s.ROSE, 5.598)])
def test_noise_has_the_stated_deviation(sampler, deviation):
    new, parent, _ = made(sampler(random_state=0), *padded(200_000))
    assert_allclose([np.mean(new - parent), np.std(new - parent)], [0, deviation], atol=0.025)


def test_rwo_cycles_through_the_rare_rows():
    assert sorted(made(s.RWO(random_state=0), *padded(15))[1]) == sorted(RARE * 2)


def test_rose_rebuilds_both_classes():
    assert set(s.ROSE(random_state=0).fit(X, Y).origin_) == {"synthetic"}


def test_safe_level_keeps_new_rows_near_the_safer_parent():
    X, y = padded(3000)
    near = np.argsort(cdist(X[10:15], X), axis=1)[:, 1:6]
    level = dict(zip(RARE, y[near].sum(axis=1), strict=True))
    new, parent, partner = made(s.SafeLevelSMOTE(k=4, random_state=0), X, y)
    steps = (new - parent) / (partner - parent)
    assert (level[2.9], level[15], level[21.6]) == (0, 2, 3)
    assert 2.9 not in partner
    assert 0.64 < steps[(parent == 21.6) & (partner == 15)].max() <= 2 / 3
    assert 1 / 3 <= steps[(parent == 15) & (partner == 21.6)].min() < 0.36


def test_safe_levels_of_4_and_2_halve_the_step():
    X = np.array([0, -0.1, -0.2, -0.3, 1, 1.5, 1.6, 1.7, *range(100, 3000)], dtype=float)[:, None]
    y = (np.arange(len(X)) < 5).astype(int)
    new, parent, partner = made(s.SafeLevelSMOTE(k=4, random_state=0), X, y)
    assert 0.48 < new[(parent == 0) & (partner == 1)].max() <= 0.5


def test_mwmote_leaves_the_stray_row_out():
    new, _, _ = made(s.MWMOTE(random_state=0), *padded(500))
    assert len(new) == 495
    assert 15 <= new.min() < new.max() <= 21.6


def test_mwmote_weighs_rows_by_closeness_to_the_border():
    _, parents, _ = made(s.MWMOTE(metric="euclidean", random_state=0), *padded(1005))
    closeness = 1 / np.abs(np.array([[9.8], [11.6], [13.5]]) - [15, 17.1])
    weights = (closeness**2 / closeness.sum(axis=1, keepdims=True)).sum(axis=0)
    counts = [np.count_nonzero(parents == value) for value in (15, 17.1)]
    assert counts == (1000 * weights / weights.sum()).round().tolist()


def test_kinos_withholds_the_isolated_row_and_restores_it():
    rows = rows_of(X, Y)
    assert influence(rows, rows.space("scaled"), np.arange(10, 15), 3).tolist() == [0, 3, 3, 3, 3]
    sampler = s.KINOS(k=3, tau=3, random_state=0)
    new, _, _ = made(sampler, X, Y)
    assert X[sampler.withheld_, 0].tolist() == [2.9]
    assert len(new) == 6
    assert 15 <= new.min() < new.max() <= 21.6
    assert np.bincount(Y[sampler.parent_]).tolist() == [10, 11]


def test_kinos_with_its_own_ratio_counts_the_withheld_rows():
    _, y = s.KINOS(k=3, ratio=1.0, random_state=0).fit_resample(X, Y)
    assert np.bincount(y).tolist() == [10, 10]


@pytest.mark.parametrize(
    "oversampler",
    [
        s.RandomOver,
        s.SMOTE,
        s.BorderlineSMOTE,
        s.SafeLevelSMOTE,
        s.ADASYN,
        s.MWMOTE,
        s.RWO,
        s.ROSE,
        s.ClusterOver,
    ],
)
def test_kinos_without_a_bar_is_the_bare_oversampler(oversampler):
    wrapped = s.KINOS(oversampler=oversampler(random_state=3), tau=0)
    assert_array_equal(
        wrapped.fit_resample(X, Y)[0], oversampler(random_state=3).fit_resample(X, Y)[0]
    )


def test_kinos_says_so_when_too_few_rows_would_remain():
    sampler = s.KINOS(k=3, tau=4, random_state=0).fit(X, Y)
    assert len(sampler.withheld_) == 0
    assert sampler.warnings_[0].code == "none_withheld"

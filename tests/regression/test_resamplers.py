import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import sparse

from counterpoise import resampling
from counterpoise.decision import RelevanceSpec, fit_relevance
from counterpoise.sampling import (
    SMOGN,
    WERCS,
    GaussianNoise,
    RandomOverRegression,
    RandomUnderRegression,
    ResampleSpec,
    SmoteR,
    density_weights,
    relevance_weights,
)
from counterpoise.tables import as_table

SAMPLERS = [SMOGN, SmoteR, GaussianNoise, WERCS, RandomOverRegression, RandomUnderRegression]
# Values up to 1 have no relevance, and those from 10 on have all.
STEP = {"relevance": {"points": [[1, 0], [10, 1]]}, "random_state": 0}


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    return rng.normal(size=(100, 3)), np.append(rng.random(90), rng.uniform(10, 20, 10))


def sizes(y):
    return int((y < 5).sum()), int((y > 5).sum())


@pytest.mark.parametrize(
    ("sampler", "expected"),
    [
        (SMOGN(**STEP), (50, 50)),
        (SmoteR(strategy="extreme", **STEP), (10, 90)),
        (GaussianNoise(**STEP), (50, 50)),
        (RandomOverRegression(**STEP), (90, 90)),
        (RandomOverRegression(ratio=0.5, **STEP), (90, 45)),
        (RandomUnderRegression(**STEP), (10, 10)),
    ],
)
def test_bins_get_their_exact_sizes_and_no_rare_row_is_lost(sampler, expected, rows):
    _, y = sampler.fit_resample(*rows)

    assert sizes(y) == expected
    assert set(rows[1][90:]) <= set(y)


def test_each_tail_is_grown_from_its_own_rows():
    y = np.random.default_rng(0).standard_t(2, 600)
    sampler = SmoteR(random_state=0)

    _, grown = sampler.fit_resample(np.abs(y)[:, None], y)

    is_rare = fit_relevance(y).is_rare(grown)
    assert [np.sum(is_rare & (grown < 0)), np.sum(~is_rare), np.sum(is_rare & (grown > 0))] == [
        200
    ] * 3


def test_smoter_divides_the_targets_as_it_divides_the_features():
    X, y = np.append(np.arange(30) + 5, [0, 1.0])[:, None], np.append(np.zeros(30), [10, 20])

    X, y = SmoteR(k=1, **STEP).fit_resample(X, y)

    assert_allclose(y[y > 5], 10 + 10 * X[y > 5, 0])
    assert len(np.unique(y)) > 10


def test_smoter_counts_a_category_in_the_distances_to_the_parents():
    X = np.array([[5.0, 0]] * 30 + [[0, 0], [1, 1]])
    sampler = SmoteR(k=1, metric="euclidean", categorical=[1], **STEP)

    X, y = sampler.fit_resample(X, np.append(np.zeros(30), [10, 20]))

    first, second = (np.linalg.norm(X[y > 5] - parent, axis=1) for parent in (0, 1))
    assert_allclose(y[y > 5], (second * 10 + first * 20) / (first + second))


def test_noise_is_a_share_of_the_deviation_among_rare_rows(rows):
    X, y = np.repeat(rows[0], 50, axis=0), np.repeat(rows[1], 50)
    for perturbation in (0, 0.1):
        sampler = GaussianNoise(perturbation=perturbation, **STEP)

        noise = (sampler.fit_resample(X, y)[0] - X[sampler.parent_])[sampler.origin_ != "original"]

        assert_allclose(noise.std(axis=0), perturbation * X[y > 5].std(axis=0), rtol=0.06)


def test_smogn_interpolates_only_within_half_the_median_distance(rows):
    X, y = np.repeat(rows[0], [9] * 90 + [1] * 10, axis=0), np.repeat(rows[1], [9] * 90 + [1] * 10)
    apart = np.linalg.norm(X[:, None] - X[y > 5], axis=2)
    safe = np.median(np.sort(apart, axis=1)[:, 1:], axis=1) / 2
    sampler = SMOGN(metric="euclidean", **STEP)

    grown, _ = sampler.fit_resample(X, y)

    parent, partner = sampler.parent_, sampler.partner_
    is_pair, is_noise = partner >= 0, (partner < 0) & (sampler.origin_ == "synthetic")
    assert is_pair.any()
    assert (np.linalg.norm(X[parent] - X[partner], axis=1) < safe[parent])[is_pair].all()
    noise = (grown - X[parent])[is_noise].std(axis=0)
    assert_allclose(noise, 0.02 * X[y > 5].std(axis=0, ddof=1), rtol=0.15)


def test_wercs_never_copies_the_irrelevant_nor_drops_the_relevant(rows):
    sampler = WERCS(**STEP)

    _, y = sampler.fit_resample(*rows)

    assert sizes(y[sampler.origin_ == "copy"]) == (0, 50)
    assert sizes(y[sampler.origin_ == "original"])[1] == 10
    assert 40 < sizes(y)[0] < 65


def test_recency_draws_rows_in_proportion_to_their_rank_in_time():
    X, y, times = np.zeros((5, 1)), np.array([0, 0.1, 0.2, 0.3, 10]), [4, 1, 3, 2, 0]
    samplers = [
        RandomUnderRegression(recency="time", times=times, **STEP | {"random_state": seed})
        for seed in range(1000)
    ]

    kept = [sampler.fit(X, y).parent_[0] for sampler in samplers]

    assert_allclose(np.bincount(kept) / 1000, [0.4, 0.1, 0.3, 0.2], atol=0.04)


def test_smoter_with_recency_steps_towards_the_latest_neighbour(rows):
    sampler = SmoteR(k=9, recency="time_and_relevance", **STEP).fit(*rows)

    assert set(sampler.partner_) == {-1, 98, 99}
    assert sampler.warnings_[0].code == "row_order_as_time"


def test_a_table_is_resampled_by_its_time_column():
    y = np.tile([0.0] * 9 + [20.0], 100)
    table = as_table({"day": np.arange(1000.0)[::-1], "x": np.sin(np.arange(1000)), "y": y})
    method = {"name": "random_under", "params": {"recency": "time"}}

    found = resampling.resample(
        table, ResampleSpec(target="y", task="regression", time="day", resampler=method)
    )

    assert found.table.frame.filter(pl.col("y") == 0)["day"].mean() > 600
    assert found.report.before == {"ordinary": 900, "rare": 100}
    assert found.report.after == {"ordinary": 100, "rare": 100}


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_constant_and_duplicate_features_give_finite_rows_for_every_seed(sampler):
    for seed in range(50):
        rng = np.random.default_rng(seed)
        x = rng.integers(4, size=200).astype(float)

        X, y = sampler(random_state=seed).fit_resample(
            np.column_stack([x, x, np.ones(200)]), rng.lognormal(size=200)
        )

        assert np.isfinite(X).all()
        assert y.min() > 0


@pytest.mark.parametrize("sampler", SAMPLERS)
def test_frames_gaps_and_sparse_rows_keep_their_form(sampler, rows):
    X, y = rows
    frame = pl.DataFrame({"x": np.where(X[:, 0] > 1, np.nan, X[:, 0]), "kind": ["a", "b"] * 50})

    resampled, _ = sampler(**STEP).fit_resample(frame, y)
    once, again = (sampler(**STEP).fit_resample(sparse.csr_array(X), y)[0] for _ in range(2))

    assert resampled.schema == frame.schema
    assert_array_equal(once.toarray(), again.toarray())


def test_a_lone_rare_row_is_copied_with_a_warning(rows):
    sampler = SMOGN(**STEP)

    _, y = sampler.fit_resample(rows[0][:91], rows[1][:91])

    assert len(set(y[y > 5])) == 1
    assert sampler.warnings_[0].code == "lone_value_copied"


def test_relevance_weights_have_a_floor():
    spec = RelevanceSpec(points=[[0, 0], [2, 1]])

    assert_allclose(relevance_weights(np.array([0, 1, 2.0]), spec), [0.05, 0.5, 1])


def test_density_weights_even_out_an_unevenly_sampled_input():
    rng = np.random.default_rng(0)
    x = np.append(rng.uniform(0, 1, 4500), rng.uniform(1, 2, 1000))

    assert np.average(x > 1, weights=density_weights(x[:, None])) == pytest.approx(0.5, abs=0.03)

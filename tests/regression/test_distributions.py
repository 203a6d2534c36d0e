"""What a model of numbers answers, against targets whose true distribution is known."""

from dataclasses import replace

import numpy as np
import polars as pl
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import stats

from counterpoise.decision import FBeta, fit_relevance, policy_for, resolve_level, sera
from counterpoise.decision.regression.bounds import find_bounds
from counterpoise.decision.regression.distribution import fit_distribution
from counterpoise.errors import DamagedModelError
from counterpoise.scoring import HeldOutPredictions
from counterpoise.search import TrainSpec, train
from counterpoise.tables import as_table
from tests.fixtures.notices import codes
from tests.search.cases import LIMITS

LINEAR = {"learner": {"name": "linear"}}
BOOSTING = {"learner": {"name": "gradient_boosting", "params": {"num_leaves": 4}}}


def table(draw, n_rows, seed=0):
    rng = np.random.default_rng(seed)
    a, b = rng.uniform(size=(2, n_rows))
    return pl.DataFrame({"a": a, "b": b, "y": draw(rng, a, b) * 1.0})


def trained(frame, pipeline=LINEAR, **spec):
    spec = TrainSpec(target="y", task="regression", pipeline=pipeline, **spec)
    return train(as_table(frame), spec)


def claims(rng, a, b):
    """Four in five are 0."""
    return (rng.random(len(a)) < 0.02 + 0.7 * a**3) * rng.gamma(2, 300 + 400 * b)


def visits(rng, a, b):
    return rng.poisson(np.exp(2 * a + rng.normal(0, 0.7, len(a))))


def covered(answers, y):
    return ((answers["low"] <= y) & (y <= answers["high"])).to_numpy()


@pytest.fixture(scope="module")
def claims_model():
    return trained(table(claims, 6000)).model


@pytest.mark.parametrize("pipeline", [LINEAR, LINEAR | {"weighting": {"relevance": True}}])
def test_values_add_up_to_the_total_whatever_the_learner_was_weighted_by(pipeline):
    new = table(visits, 40_000, seed=1)

    values = trained(table(visits, 8000), pipeline).model.predict(new)

    assert values.sum() == pytest.approx(new["y"].sum(), rel=0.03)


def test_claims_are_never_below_zero_and_still_add_up(claims_model):
    seen, new = table(claims, 6000), table(claims, 20_000, seed=1)

    answers = claims_model.answer(new)

    assert answers.select(pl.min("value", "low", "extreme_value")).min_horizontal()[0] == 0
    assert claims_model.predict(seen).sum() == pytest.approx(seen["y"].sum(), rel=0.01)
    assert covered(answers, new["y"]).mean() > 0.9
    assert ((answers["low"] <= answers["value"]) & (answers["value"] <= answers["high"])).all()


@pytest.mark.parametrize("level", [0.01, 500, 2000])
def test_the_chance_of_a_claim_is_the_true_one(claims_model, level):
    new = table(claims, 3000, seed=1)
    a, b = new["a"].to_numpy(), new["b"].to_numpy()
    true = (0.02 + 0.7 * a**3) * stats.gamma.sf(level, 2, scale=300 + 400 * b)

    found = claims_model.answer(new, policy_for(claims_model, FBeta(level=level)))["probability"]

    assert np.abs(found - true).mean() < 0.3 * true.mean()


def test_a_level_beyond_a_bound_is_certain(claims_model):
    new = table(claims, 20)

    def chances(**event):
        return claims_model.answer(new, policy_for(claims_model, FBeta(**event)))["probability"]

    assert set(chances(level=0)) == {1.0}
    assert set(chances(level=-1, side="below")) == {0.0}
    assert_allclose(chances(level=0, side="below"), 1 - chances(level=1e-9), atol=0.02)


def test_rows_with_one_expected_value_get_each_their_own_spread():
    def draw(rng, a, b):
        return 3 * a + rng.normal(size=len(a)) * np.where(b > 0.5, 2.0, 0.5)

    model, sigmas = trained(table(draw, 6000), decision={"level": 3}).model, np.array([0.5, 2.0])

    answers = model.answer([{"a": 0.5, "b": 0.2}, {"a": 0.5, "b": 0.8}])

    assert_allclose(answers["value"], 1.5, atol=0.1)
    assert_allclose(answers["high"] - answers["low"], 2 * 1.645 * sigmas, rtol=0.15)
    assert_allclose(answers["probability"], stats.norm.sf(1.5 / sigmas), atol=0.04)


def test_errors_that_follow_no_column_cost_no_scoring_time():
    model = trained(table(lambda rng, a, b: a + rng.standard_t(5, len(a)), 1500)).model

    assert model.spread.predictor is None


def test_extreme_values_come_close_to_the_least_possible_sera():
    def draw(rng, a, b):
        return (1 + 2 * a) * rng.lognormal(0, 0.2 + 0.6 * b)

    frame, new = table(draw, 8000), table(draw, 4000, seed=1)
    relevance, y = fit_relevance(frame["y"].to_numpy()), new["y"].to_numpy()
    a, b = new["a"].to_numpy()[:, None], new["b"].to_numpy()[:, None]
    possible = (1 + 2 * a) * np.exp((0.2 + 0.6 * b) * stats.norm.ppf(np.arange(0.5, 500) / 500))
    weights = relevance(possible.ravel()).reshape(possible.shape) + 1e-9
    best = (weights * possible).sum(axis=1) / weights.sum(axis=1)

    answers = trained(frame).model.answer(new)

    assert sera(y, answers["extreme_value"].to_numpy(), relevance) < 1.05 * sera(y, best, relevance)
    assert sera(y, answers["value"].to_numpy(), relevance) > 1.3 * sera(y, best, relevance)


def test_sera_as_the_metric_makes_the_values_the_extreme_values():
    new = table(visits, 500, seed=1)

    answers = trained(table(visits, 1000), metric="sera").model.answer(new)

    assert_array_equal(answers["value"], answers["extreme_value"])
    assert answers["value"].sum() > 1.5 * new["y"].sum()


@pytest.mark.parametrize("search", [{}, {"pipeline": None, "learners": ["gradient_boosting"]}])
def test_mae_as_the_metric_gives_medians(search):
    def draw(rng, a, b):
        return (1 + 4 * a) * rng.lognormal(0, 1, len(a))

    new = table(draw, 2000, seed=1)

    model = trained(table(draw, 2000), metric="mae", **LIMITS, **search).model

    assert np.abs(model.predict(new) / (1 + 4 * new["a"].to_numpy()) - 1).mean() < 0.12


def test_medians_of_a_mostly_zero_target_are_zero_and_beat_a_constant():
    def draw(rng, a, b):
        return (rng.random(len(a)) < a**4) * rng.gamma(4, 100, len(a))

    new = table(draw, 20_000, seed=1)

    values = trained(table(draw, 4000), BOOSTING, metric="mae").model.predict(new)

    assert (values[new["a"] < 0.6] == 0).all()
    assert np.abs(values - new["y"].to_numpy()).mean() < 0.9 * new["y"].mean()


def test_counts_get_whole_intervals_and_the_chances_of_whole_levels():
    rng = np.random.default_rng(0)
    means = rng.uniform(0.1, 4, 10_000)
    scores = np.column_stack([means, np.zeros(len(means))])
    fitted = fit_distribution(rng.poisson(means) * 1.0, scores, np.ones(len(means)))

    for level in (1, 2, 2.5, 6):
        low, high, chances = fitted.summarize(scores, 0.9, level, "above")
        assert np.abs(chances - stats.poisson.sf(np.ceil(level) - 1, means)).mean() < 0.025

    assert np.abs(low - stats.poisson.ppf(0.05, means)).mean() < 0.3
    assert np.abs(high - stats.poisson.ppf(0.95, means)).mean() < 0.4
    assert ((high == np.rint(high)) | (high == means)).all()


@pytest.mark.parametrize("n_rows", [40, 2000])
def test_intervals_hold_their_share_and_a_higher_level_is_never_likelier(n_rows):
    rng, held = np.random.default_rng(0), []
    for _ in range(30):
        scores = np.column_stack([rng.lognormal(0, 0.6, n_rows + 500), np.zeros(n_rows + 500)])
        y = scores[:, 0] * rng.lognormal(0, 0.5, len(scores))
        fitted = fit_distribution(y[:n_rows], scores[:n_rows], np.ones(n_rows))
        low, high, _ = fitted.summarize(scores[n_rows:], 0.8, 1.0, "above")
        held += list((low <= y[n_rows:]) & (y[n_rows:] <= high))

    chances = [fitted.summarize(scores, 0.8, at, "above")[2] for at in np.geomspace(0.01, 500, 40)]

    assert np.mean(held) == pytest.approx(0.8, abs=0.03)
    assert (np.diff(chances, axis=0) < 0).all()


@pytest.mark.parametrize(
    ("y", "bounds"),
    [
        (np.arange(1.0, 90), (0, np.inf)),
        (-np.arange(1.0, 90), (-np.inf, 0)),
        (np.arange(-5.0, 90), (-np.inf, np.inf)),
        (np.arange(200.0).clip(20, 150), (20, 150)),
        (np.linspace(0.01, 0.9999, 500), (0, 1)),
        (np.linspace(1, 99.9, 500), (0, 100)),
    ],
)
def test_bounds_are_where_values_pile_up_or_stop(y, bounds):
    assert find_bounds(y) == bounds


def test_a_capped_target_is_never_answered_beyond_its_cap():
    frame = table(lambda rng, a, b: (80 * a + rng.normal(0, 5, len(a))).clip(10, 50), 1500)

    answers = trained(frame).model.answer([{"a": -3, "b": 0}, {"a": 3, "b": 0}])

    assert answers.select("value", "low", "high").rows() == [(10, 10, 10), (50, 50, 50)]


@pytest.mark.parametrize(
    "draw",
    [
        lambda rng, a, b: 1e90 * rng.lognormal(a),
        lambda rng, a, b: 1e-90 * rng.lognormal(a),
        lambda rng, a, b: 1e9 + rng.lognormal(a),
        lambda rng, a, b: (a > 0.9) * 2.5,
        lambda rng, a, b: 2 * a + b,
    ],
)
@pytest.mark.parametrize("n_rows", [12, 150])
def test_odd_targets_give_finite_answers(draw, n_rows):
    frame = table(draw, n_rows)

    answers = trained(frame).model.answer(frame)

    assert np.isfinite(answers.drop("alert").to_numpy()).all()


def test_a_distribution_that_falls_is_damage(claims_model):
    fitted = claims_model.spread.distribution

    with pytest.raises(DamagedModelError, match="must rise from 0 to 1"):
        replace(fitted, cumulative=fitted.cumulative[..., ::-1].copy())


def test_under_constraints_chances_keep_the_order_of_values_that_grow_surer():
    rng = np.random.default_rng(0)
    values = np.sort(rng.uniform(0, 4, 4000))
    y = values + rng.normal(size=4000) * 3 * np.exp(-values)
    scores = np.column_stack([values, 0 * values, values])
    rows = HeldOutPredictions(y, scores, np.ones(4000), np.arange(4000) % 5)

    free, ordered = (
        resolve_level(FBeta(level=4), rows, fit_relevance(y), is_monotone=is_so).assess(scores)
        for is_so in (False, True)
    )

    assert free["probability"][0] > 0.02 > free["probability"][2000]
    assert (np.diff(ordered["probability"]) >= 0).all()
    assert ordered["probability"][-1] > 0.3


@pytest.mark.parametrize("y", [[0, 1, 2] * 20, [5, 7] * 30])
def test_a_target_with_no_rare_values_trains_on_its_highest(y):
    report = trained(table(lambda rng, a, b: np.array(y), 60)).report

    assert "relevance_fallback" in codes(report.warnings)
    assert report.metrics["total_ratio"].value == pytest.approx(1, abs=0.05)


def test_weights_that_undo_oversampling_give_the_populations_rare_values_and_total():
    whole = table(lambda rng, a, b: rng.lognormal(a, 0.8), 40_000)
    is_large = pl.col("y") > 5
    sample = whole.filter(is_large | (pl.int_range(pl.len()) % 10 == 0))

    found = trained(sample.with_columns(w=10 - 9 * is_large), weight="w")

    level = fit_relevance(whole["y"].to_numpy()).onsets()["above"]
    assert found.report.decision["level"] == pytest.approx(level, rel=0.05)
    assert found.model.predict(whole).sum() == pytest.approx(whole["y"].sum(), rel=0.03)


def test_a_pile_on_the_floor_lends_no_chance_to_rows_far_above_it():
    rng = np.random.default_rng(0)
    means = np.where(rng.random(4000) < 0.04, 0, 100 - rng.gamma(3, 5, 4000)).clip(0)
    y = np.where(means > 0, means + rng.normal(0, 2.5, 4000), 0)
    scores = np.column_stack([(means + rng.normal(0, 0.7, 4000)).clip(0), 0 * means])

    fitted = fit_distribution(y, scores, np.ones(4000))

    on_floor, above = fitted.summarize(np.array([0.0, 50.0]), 0.9, 0, "below")[2]
    assert on_floor > 0.95
    assert above < 0.1

import numpy as np
import pytest
from scipy.stats import norm

from counterpoise.decision import (
    DEFAULT_RULE,
    FBeta,
    MinRecall,
    evaluate_values,
    fit_adjustment,
    fit_relevance,
    resolve_level,
    score_values,
    sera,
)
from counterpoise.decision.regression.metrics import sera_measure, utility_measures
from counterpoise.errors import InputError
from counterpoise.scoring import HeldOutPredictions
from counterpoise.scoring.clusters import INDEPENDENT

NOISE = 0.5


@pytest.fixture
def rng():
    return np.random.default_rng(0)


def draw(n_rows, rng):
    """The errors grow with the value, and the predictions are their medians."""
    predicted = rng.lognormal(0, 0.6, n_rows)
    return held(predicted * rng.lognormal(0, NOISE, n_rows), predicted)


def held(y, predicted):
    return HeldOutPredictions(y, predicted, np.ones(len(y)), np.arange(len(y)) % 5)


@pytest.mark.parametrize("coverage", [0.8, 0.95])
def test_intervals_hold_on_rare_and_on_ordinary_rows_as_reported(coverage, rng):
    rows, new, rule = draw(6000, rng), draw(50_000, rng), FBeta(coverage=coverage)
    relevance = fit_relevance(rows.y)

    found = resolve_level(rule, rows, relevance).assess(new.predictions)
    reported = evaluate_values(rows, rule, relevance)["rare_coverage"]

    is_held, is_rare = (found["low"] <= new.y) & (new.y <= found["high"]), relevance.is_rare(new.y)
    assert is_held[is_rare].mean() == pytest.approx(coverage, abs=0.03)
    assert is_held[~is_rare].mean() == pytest.approx(coverage, abs=0.03)
    assert reported.low < is_held[is_rare].mean() < reported.high
    assert found["low"].min() >= 0


@pytest.mark.parametrize(("level", "side"), [(1, "above"), (5, "above"), (0.4, "below")])
def test_the_chance_of_passing_a_level_is_the_true_one(level, side, rng):
    rows, new = draw(5000, rng), draw(5000, rng).predictions
    above = norm.sf(np.log(level / new) / NOISE)

    policy = resolve_level(FBeta(level=level, side=side), rows, fit_relevance(rows.y))

    true = above if side == "above" else 1 - above
    assert np.abs(policy.assess(new)["probability"] - true).mean() < 0.02


def test_chances_rise_with_the_value_and_fall_with_the_level(rng):
    rows, values = draw(150, rng), np.linspace(-5, 60, 300)
    relevance = fit_relevance(rows.y)

    chances = np.array(
        [
            resolve_level(FBeta(level=level), rows, relevance).assess(values)["probability"]
            for level in np.geomspace(0.01, 500, 40)
        ]
    )

    assert (np.diff(chances, axis=1) > 0).all()
    assert (np.diff(chances, axis=0) <= 1e-12).all()
    assert chances[-1].max() < 0.01 < 0.99 < chances[0, -1]


def test_a_count_that_equals_the_level_passes_it(rng):
    means = rng.uniform(0.1, 1.5, 8000)
    rows = held(rng.poisson(means).astype(float), means)

    found = resolve_level(FBeta(level=1), rows, fit_relevance(rows.y)).assess(means)

    assert np.abs(found["probability"] - (1 - np.exp(-means))).mean() < 0.025


def test_a_guarantee_applies_to_passing_the_level(rng):
    rows, new = draw(5000, rng), draw(50_000, rng)

    policy = resolve_level(MinRecall(value=0.9, level=3), rows, fit_relevance(rows.y))

    assert 0.9 <= policy.assess(new.predictions)["alert"][new.y >= 3].mean() < 0.95


def test_a_side_without_rare_values_needs_a_level(rng):
    rows = draw(300, rng)

    with pytest.raises(InputError, match="Give a `level`"):
        resolve_level(FBeta(side="below"), rows, fit_relevance(rows.y))


def test_a_model_that_never_predicts_a_rare_value_has_no_precision(rng):
    rows = held(draw(300, rng).y, np.ones(300))

    found = evaluate_values(rows, DEFAULT_RULE, fit_relevance(rows.y))

    assert (found["precision"].value, found["f1"].value) == (None, None)
    assert "predicted to be rare" in found["precision"].reason
    assert found["rmse"].value == pytest.approx(np.sqrt(np.mean((rows.y - 1) ** 2)))


def test_intervals_of_long_tailed_errors_cover_the_truth(rng):
    large, names = draw(300_000, rng), ("sera", "precision", "recall", "f1")
    relevance, covered = fit_relevance(large.y), []
    true = {name: score_values(name, large.y, large.predictions, relevance) for name in names}
    true["sera"] /= 1000
    for _ in range(500):
        rows = draw(300, rng)
        given = (rows.y, rows.predictions, relevance, rows.weights)
        measures = utility_measures(*given) | {"sera": sera_measure(*given)}
        found = {name: measures[name].estimate(INDEPENDENT, most=np.inf) for name in names}
        covered.append([found[name].low <= true[name] <= found[name].high for name in names])

    assert np.mean(covered, axis=0).min() >= 0.9


def test_the_adjustment_lowers_sera_on_new_rows_and_keeps_their_order(rng):
    rows, new = draw(2000, rng), draw(20_000, rng)
    relevance, order = fit_relevance(rows.y), np.argsort(new.predictions)

    adjustment = fit_adjustment(rows.predictions, rows.y, relevance(rows.y))

    adjusted = adjustment.apply(new.predictions[:, None])[:, 0]
    assert sera(new.y, adjusted, relevance) < 0.7 * sera(new.y, new.predictions, relevance)
    assert (np.diff(adjusted[order]) > 0).all()

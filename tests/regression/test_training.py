import datetime as dt

import numpy as np
import polars as pl
import pytest
from lightgbm import LGBMRegressor
from numpy.testing import assert_allclose, assert_array_equal
from pydantic import ValidationError

from counterpoise import sampling
from counterpoise.decision import FBeta, Threshold, curve_for, fit_relevance, policy_for, sera
from counterpoise.errors import InputError
from counterpoise.learners import GradientBoostingRegressor
from counterpoise.profile import ProfileSpec
from counterpoise.scoring import Model
from counterpoise.search import TrainSpec, characterize, train
from counterpoise.tables import as_table
from tests.fixtures.notices import fields

LINEAR = {"learner": {"name": "linear"}}


def claims(n_rows, seed=0, signal=1.0):
    rng = np.random.default_rng(seed)
    a, b, noise = rng.normal(size=(3, n_rows))
    return pl.DataFrame({"a": a, "b": b, "y": np.exp(signal * (0.5 * a + 0.3 * b) + 0.4 * noise)})


def trained(frame, **spec):
    return train(as_table(frame), TrainSpec(target="y", **spec))


@pytest.fixture(scope="module")
def searched():
    return trained(claims(600), learners=["linear", "svm", "gradient_boosting"])


def test_the_search_beats_plain_boosting_on_extremes_and_reports_it_honestly(searched):
    frame, new = claims(600), claims(6000, seed=1)
    y, relevance = new["y"].to_numpy(), fit_relevance(frame["y"].to_numpy())
    plain = LGBMRegressor(verbose=-1, n_jobs=1).fit(frame.drop("y").to_numpy(), frame["y"])

    found = sera(y, searched.model.answer(new)["extreme_value"].to_numpy(), relevance)

    assert found < 0.8 * sera(y, plain.predict(new.drop("y").to_numpy()), relevance)
    assert searched.report.metrics["sera"].low < found / 10 < searched.report.metrics["sera"].high
    assert any("of the true total" in finding for finding in searched.report.findings)
    assert any(finding.startswith("Resampling") for finding in searched.report.findings)


def test_the_metric_decides_between_rare_and_ordinary_rows():
    aimed, plain = (
        trained(claims(1500), pipeline=LINEAR, metric=m).report for m in ("sera", "rmse")
    )

    assert aimed.metrics["rare_rmse"].value < plain.metrics["rare_rmse"].value
    assert aimed.metrics["rmse"].value > plain.metrics["rmse"].value
    assert aimed.metrics["total_ratio"].low > 1.2
    assert plain.metrics["total_ratio"].low < 1 < plain.metrics["total_ratio"].high


def test_noise_reads_as_chance():
    metrics = trained(claims(1000, signal=0), learners=["linear", "knn"]).report.metrics
    y = claims(1000, signal=0)["y"].to_numpy()

    assert metrics["alert_average_precision"].low < fit_relevance(y).is_rare(y).mean()


def test_a_stored_model_gives_the_same_values_intervals_and_alerts(searched):
    model, new = Model.from_bytes(searched.model.to_bytes()), claims(50, seed=2)

    assert model.answer(new).equals(searched.model.answer(new))


def test_moving_the_threshold_keeps_the_models_own_level(searched):
    model = searched.model.with_policy(policy_for(searched.model, FBeta(level=1.5)))

    assert policy_for(model, Threshold(value=0.2)).describe()["level"] == 1.5
    assert curve_for(model).true_positives[0] == (claims(600)["y"] >= 1.5).sum()


def test_relevance_weights_come_from_the_training_rows_alone(monkeypatch):
    seen, weigh = [], sampling.relevance_weights
    monkeypatch.setattr(
        sampling, "relevance_weights", lambda y, *rest: seen.append(len(y)) or weigh(y, *rest)
    )

    trained(claims(200), pipeline=LINEAR | {"weighting": {"density": True}})

    assert sorted(seen) == [160] * 5 + [200]


def test_own_points_set_what_is_rare():
    report = trained(
        claims(400), pipeline=LINEAR, relevance={"points": [[0.3, 1], [0.7, 0]]}
    ).report

    assert (report.decision["side"], report.decision["level"]) == ("below", 0.5)


@pytest.mark.parametrize("y", [[0.0] * 95 + [1, 2, 3, 4, 5], range(1, 101)])
def test_a_target_without_a_boxplot_tail_trains_with_a_warning(y):
    frame = claims(100).with_columns(y=pl.Series(y))
    pipeline = LINEAR | {"resampler": {"name": "smogn"}}

    report = trained(frame, task="regression", pipeline=pipeline).report

    assert fields(report.warnings, "relevance_fallback") == [{"method": "density"}]
    assert np.isfinite(report.metrics["sera"].value)


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ({"metric": "roc_auc"}, "is for classes"),
        ({"relevance": {"points": [[100, 0], [200, 1]]}}, "No row is rare"),
        ({"decision": {"rule": "min_recall", "value": 0.99}}, "needs 299 positive rows"),
        ({"lags": 2}, "`lags` needs `time`"),
        ({"time": "a", "horizon": 2}, "need `lags`"),
        ({"time": "a", "lags": 1, "horizon": 99}, "leave out `time`|Shorten `horizon`"),
    ],
)
def test_a_request_that_cannot_work_names_its_cause(spec, message):
    with pytest.raises((InputError, ValidationError), match=message):
        trained(claims(200), pipeline=LINEAR, **spec)


def test_the_profile_shows_the_curve_and_tells_a_hard_tail_from_an_easy_one():
    easy, hard = (
        characterize(as_table(claims(500, signal=signal)), ProfileSpec(target="y"))
        for signal in (3, 0)
    )
    y = claims(500, signal=3)["y"].to_numpy()
    relevance = fit_relevance(y)

    assert easy.task == "regression"
    assert easy.rare_share == relevance.is_rare(y).mean() == easy.classes["high"] / 500
    assert_allclose(easy.relevance.relevance, relevance(easy.relevance.values))
    assert easy.rare_region.shortfall < 0.5 < 0.8 < hard.rare_region.shortfall
    # With no signal, the best that a pipeline can do is to fit none of the noise.
    assert hard.recommendations[0].trial_score < 1.01 * claims(500, signal=0)["y"].std()
    assert hard.recommendations[0].expected_gain > 0


def shops(n_hours):
    """Two shuffled hourly series, in which each value keeps most of the one before."""
    rng, parts = np.random.default_rng(0), []
    for shop in ("north", "south"):
        y = np.convolve(rng.standard_t(4, n_hours), 0.9 ** np.arange(60))[:n_hours]
        times = [dt.datetime(2024, 1, 1) + dt.timedelta(hours=hour) for hour in range(n_hours)]
        parts.append(pl.DataFrame({"at": times, "shop": shop, "y": y}))
    return pl.concat(parts).sort("at", "shop")


@pytest.fixture(scope="module")
def forecaster():
    spec = {"time": "at", "series": "shop", "lags": 2, "horizon": 3 / 24, "metric": "rmse"}
    found = trained(
        shops(500)[:800].sample(fraction=1, shuffle=True, seed=0), pipeline=LINEAR, **spec
    )
    return Model.from_bytes(found.model.to_bytes()).warm()


def test_lags_are_the_series_own_values_from_the_horizon_back(forecaster):
    frame = shops(500)
    expected = [frame.select(pl.col("y").shift(steps).over("shop"))["y"] for steps in (3, 4)]

    found = forecaster.history.with_lags(frame)

    assert_array_equal([found["y_lag_1"], found["y_lag_2"]], expected)
    assert next(iter(forecaster.importance)) == "y_lag_1"


def test_a_forecast_is_the_same_from_the_past_from_earlier_rows_and_from_given_lags(forecaster):
    later = shops(500)[800:]
    expected = forecaster.predict(later)

    given = forecaster.history.with_lags(later).drop("y").to_dicts()

    assert_array_equal(forecaster.predict(given), expected)
    assert forecaster.predict([{"at": "2024-01-17T18:00:00", "shop": "South"}])[0] == expected[5]


def test_a_forecast_never_sees_values_within_its_horizon(forecaster):
    later = shops(500)[800:]
    changed = later.with_columns(y=later["y"].scatter(range(100, 200), 99.0))

    is_same = forecaster.predict(later) == forecaster.predict(changed)

    assert is_same[:106].all()
    assert not is_same[106:].any()


def test_a_row_beyond_the_known_past_is_refused_rather_than_given_old_lags(forecaster):
    with pytest.raises(InputError, match=r"Row 7 lies further ahead.*'y_lag_1'"):
        forecaster.predict(shops(500)[800:].drop("y"))


def test_a_refitted_booster_runs_as_many_rounds_as_its_folds_did(monkeypatch):
    rounds, export = [], GradientBoostingRegressor.export
    monkeypatch.setattr(
        GradientBoostingRegressor,
        "export",
        lambda self: rounds.append(self.n_estimators_) or export(self),
    )

    trained(claims(300), pipeline={"learner": {"name": "gradient_boosting"}})

    assert rounds[5] == round(np.mean(rounds[:5]))

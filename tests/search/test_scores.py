"""Another system's scores get calibration, rules, evaluations and monitoring."""

import numpy as np
import polars as pl
import pytest
from pydantic import ValidationError
from sklearn import metrics

from counterpoise import train
from counterpoise.decision import MinRecall, policy_for
from counterpoise.errors import InputError
from counterpoise.evaluation import evaluate_models
from counterpoise.monitoring import Outcomes, check_drift, measure_performance
from counterpoise.scoring import Model

Z = pl.col("z")
SCALES = {
    "overconfident probability": 1 / (1 + (-3 * Z - 9).exp()),
    "the other class's percentage": 100 / (1 + Z.exp()),
    "points, fewer for more risk": (600 - 20 * Z).round().cast(pl.Int64),
    "long tail": (2 * Z).exp() * 1e9,
    "five grades": (Z / 2).round().clip(-4, 0).cast(pl.Int64),
}


def loans(n_rows, seed, scale="overconfident probability"):
    """`z` is the true log-odds of a default."""
    rng = np.random.default_rng(seed)
    z = rng.normal(-4, 2, n_rows)
    chance = 1 / (1 + np.exp(-z))
    columns = {
        "z": z,
        "chance": chance,
        "amount": rng.lognormal(7, 1, n_rows),
        "region": rng.choice(["north", "south"], n_rows),
        "outcome": np.where(rng.random(n_rows) < chance, "default", "repaid"),
    }
    return pl.DataFrame(columns).with_columns(score=SCALES[scale])


@pytest.fixture(scope="module")
def model():
    return Model.from_bytes(train(loans(6000, 0), "outcome", score="score").model.to_bytes())


@pytest.mark.parametrize("scale", SCALES)
def test_any_scale_keeps_its_order_and_gives_true_probabilities(scale):
    rows, later = loans(6000, 0, scale), loans(20_000, 1, scale)
    sign = -1 if scale.startswith(("the other", "points")) else 1

    trained = train(rows, "outcome", score="score")

    is_default, found = rows["outcome"] == "default", trained.report.metrics
    assert found["roc_auc"].value == pytest.approx(
        metrics.roc_auc_score(is_default, sign * rows["score"])
    )
    assert found["average_precision"].value == pytest.approx(
        metrics.average_precision_score(is_default, sign * rows["score"])
    )
    served = trained.model.predict_proba(later.select("score"))[:, trained.model.positive]
    truth = later.select(pl.col("chance").mean().over("score")).to_series().to_numpy()
    assert np.abs(served - truth).mean() < 0.008
    assert ("higher" if sign > 0 else "lower") in trained.report.findings[0]


def test_a_guarantee_holds_on_new_rows(model):
    later = loans(100_000, 1)

    labels = model.predict(later, policy_for(model, MinRecall(value=0.8)))

    assert 0.8 < metrics.recall_score(later["outcome"], labels, pos_label="default") < 0.88


def test_it_is_evaluated_and_monitored_like_any_model(model):
    later = loans(5000, 1)
    recall = metrics.recall_score(later["outcome"], model.predict(later), pos_label="default")

    [tested] = evaluate_models({"vendor": model}, later, by=["region"]).models
    live = measure_performance(Outcomes.of(model, later))

    assert tested.metrics["recall"].value == live.metrics["recall"].value == pytest.approx(recall)
    assert (len(tested.segments), live.findings, live.warnings) == (2, [], [])
    assert check_drift(model, later).findings == []
    assert (
        check_drift(model, later.with_columns(pl.col("score") / 10)).findings[0].code
        == "model_silent"
    )
    with pytest.raises(InputError, match="trained on"):
        Outcomes.of(model, loans(6000, 0))


def test_costs_can_come_from_another_column(model):
    rule = {"rule": "cost", "false_positive": 100, "false_negative": {"column": "amount"}}

    trained = train(loans(3000, 0), "outcome", score="score", decision=rule)

    rows = [{"score": 0.5, "amount": amount} for amount in (10, 1e6)]
    assert trained.model.predict(rows).tolist() == ["repaid", "default"]
    assert trained.report.metrics["money_saved"].value > 0


def test_rows_without_a_score_get_the_share_that_such_rows_had():
    is_blank = (Z > -1.5) & (pl.int_range(pl.len()) % 2 == 0)
    rows = loans(8000, 0).with_columns(score=pl.when(~is_blank).then("score"))

    trained = train(rows.select("score", "outcome"), "outcome", score="score")

    served = trained.model.predict_proba([{"score": None}])[0, trained.model.positive]
    assert served == pytest.approx(rows.filter(is_blank)["chance"].mean(), abs=0.05)
    assert [warning.code for warning in trained.report.warnings] == ["scores_missing"]


def test_dated_rows_and_subjects_widen_the_intervals():
    rows = loans(600, 0).with_row_index("customer")
    rows = pl.concat([rows] * 5).with_columns(day=pl.int_range(3000) // 10)

    alone, grouped, dated = (
        train(rows, "outcome", score="score", **settings)
        for settings in ({"validation": "shuffled"}, {"group": "customer"}, {"time": "day"})
    )

    widths = [
        t.report.metrics["roc_auc"].high - t.report.metrics["roc_auc"].low
        for t in (alone, grouped, dated)
    ]
    assert widths[0] < min(widths[1:]) / 1.3 and dated.report.validation.n_rows == 3000


def test_several_classes_take_a_column_each():
    rng = np.random.default_rng(0)
    logits = rng.normal([0, -1, -3], 1.5, (6000, 3))
    true, claimed = (np.exp(t * logits) / np.exp(t * logits).sum(axis=1)[:, None] for t in (1, 3))
    kinds = np.array(["a", "b", "c"])[(rng.random(6000)[:, None] > true.cumsum(axis=1)).sum(axis=1)]
    rows = pl.DataFrame(claimed, schema=["pa", "pb", "pc"]).with_columns(kind=kinds)

    model = train(rows, "kind", score={"c": "pc", "a": "pa", "b": "pb"}).model

    order = np.argsort(model.labels)
    assert np.abs(model.predict_proba(rows)[:, order] - true).mean() < 0.015
    with pytest.raises(InputError, match="a column for each"):
        train(rows, "kind", score="pa")


def test_a_biased_forecast_gets_true_totals_and_intervals():
    def days(seed):
        rng = np.random.default_rng(seed)
        mean = rng.lognormal(3, 0.7, 3000)
        return pl.DataFrame({"forecast": 0.6 * mean + 4, "sales": rng.gamma(8, mean / 8)})

    model, later = train(days(0), "sales", score="forecast").model, days(1)

    found = measure_performance(Outcomes.of(model, later)).metrics
    assert model.predict(later).sum() == pytest.approx(later["sales"].sum(), rel=0.03)
    assert found["coverage"].value == pytest.approx(0.9, abs=0.03)


@pytest.mark.parametrize(
    ("settings", "error", "words"),
    [
        ({"score": "scor"}, InputError, "Did you mean 'score'"),
        ({"score": "region"}, InputError, "Row 1, column 'region'"),
        ({"score": "same"}, InputError, "all the same"),
        ({"score": "outcome"}, ValidationError, "cannot be the target"),
        ({"score": "score", "learners": ["linear"]}, ValidationError, "nothing is trained"),
    ],
)
def test_what_cannot_work_is_refused(settings, error, words):
    with pytest.raises(error, match=words):
        train(loans(300, 0).with_columns(same=0.5), "outcome", **settings)

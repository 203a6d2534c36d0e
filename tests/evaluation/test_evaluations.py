from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from fairlearn import metrics as fairlearn
from pytest import approx
from sklearn import metrics as sklearn

from counterpoise import evaluate_models
from counterpoise.decision import FBeta, Threshold, policy_for
from counterpoise.errors import InputError
from counterpoise.evaluation.cutting import cut
from counterpoise.tables import as_table


def codes(found):
    return [detail.code for detail in found.warning_details]


def test_metrics_overall_and_by_segment_are_those_of_scikit_learn_and_fairlearn(model, draw):
    rows = draw(4000, 1).filter(pl.col("region") != "isles")
    weights = np.random.default_rng(0).uniform(0.5, 2, len(rows))
    y, flagged = (rows["default"] == "yes").to_numpy(), model.predict(rows) == "yes"
    chances, regions = model.predict_proba(rows)[:, 1], rows["region"].to_numpy()
    of_labels = {
        "alert_rate": fairlearn.selection_rate,
        "false_positive_rate": fairlearn.false_positive_rate,
        "false_negative_rate": fairlearn.false_negative_rate,
        "precision": sklearn.precision_score,
        "f1": sklearn.f1_score,
    }
    of_scores = {
        "average_precision": sklearn.average_precision_score,
        "roc_auc": sklearn.roc_auc_score,
        "brier": sklearn.brier_score_loss,
    }

    (found,) = evaluate_models(model, rows.with_columns(w=weights), by="region", weight="w").models

    for metrics, answers in ((of_labels, flagged), (of_scores, chances)):
        oracle = fairlearn.MetricFrame(
            metrics=metrics,
            y_true=y,
            y_pred=answers,
            sensitive_features=regions,
            sample_params={name: {"sample_weight": weights} for name in metrics},
        )
        for name in metrics:
            assert found.metrics[name].value == approx(oracle.overall[name])
            by_region = {s.value: s.metrics[name].value for s in found.segments}
            assert by_region == approx(oracle.by_group[name].to_dict())
    parity = fairlearn.demographic_parity_ratio(
        y, flagged, sensitive_features=regions, sample_weight=weights
    )
    assert {each.metric: each.ratio for each in found.disparities}["alert_rate"] == approx(parity)
    east, north, _ = found.segments
    ratio = east.ratios["alert_rate"]
    assert ratio.value == approx(
        east.metrics["alert_rate"].value / north.metrics["alert_rate"].value
    )
    assert ratio.low < 1 < ratio.high < 1.6


def test_a_segment_too_small_to_judge_is_null_with_a_reason(model, draw):
    (found,) = evaluate_models(model, draw(4000, 1), by=["region"]).models

    (isles,) = (segment for segment in found.segments if segment.value == "isles")

    assert isles.metrics.keys() == found.metrics.keys()
    assert all(at.value is None and "Too few" in at.reason for at in isles.metrics.values())


def test_the_broken_segment_is_named_and_sound_ones_rarely_are(model, draw):
    def spots(rows):
        many = rows.with_columns(branch=pl.int_range(len(rows)).cast(pl.String).str.slice(-1) + "x")
        return evaluate_models(model, many, by=["region", "branch", "age"]).models[0].weak_spots

    worst = spots(draw(4000, 1, broken="east"))[0]

    assert (worst.column, worst.value, worst.metric) == ("region", "east", "roc_auc")
    assert sum(bool(spots(draw(4000, seed))) for seed in range(2, 22)) <= 2


def test_differences_are_paired_and_cover_the_true_one(model, fit, draw):
    models = {"blind": fit(ignore=("loss", "region", "age")), "full": model}
    many = draw(200_000, 99)
    scores = [
        sklearn.roc_auc_score(many["default"], m.predict_proba(many)[:, 1]) for m in models.values()
    ]

    found = [evaluate_models(models, draw(1500, seed), by="region") for seed in range(1, 31)]

    gaps = [each.differences[0].metrics["roc_auc"] for each in found]
    assert sum(gap.low <= scores[1] - scores[0] <= gap.high for gap in gaps) >= 26
    blind, full = (each.metrics["roc_auc"] for each in found[0].models)
    assert gaps[0].value == approx(full.value - blind.value)
    assert gaps[0].high - gaps[0].low < (full.high - full.low) / 1.5


def test_a_numeric_target_is_judged_by_its_errors(fit, draw):
    model, rows = fit("loss", ignore=("default", "region")), draw(2000, 1)
    predicted, is_north = model.predict(rows), (rows["region"] == "north").to_numpy()

    found = evaluate_models({"a": model, "b": model}, rows, by="region")

    (north,) = (segment for segment in found.models[0].segments if segment.value == "north")
    truth = rows["loss"].to_numpy()[is_north]
    assert north.metrics["mae"].value == approx(
        sklearn.mean_absolute_error(truth, predicted[is_north])
    )
    assert north.metrics["bias"].value == approx((predicted[is_north] - truth).mean())
    assert 0.85 < found.models[0].metrics["coverage"].value < 0.95
    assert found.differences[0].metrics["rmse"].model_dump() == {"value": 0, "low": 0, "high": 0}


def test_training_rows_and_unlabelled_rows_are_pointed_out(model, draw):
    fresh = draw(1000, 1).with_columns(pl.when(pl.col("age") > 20).then("default"))

    clean, mixed = (
        evaluate_models(model, rows) for rows in (fresh, fresh.vstack(draw(3000, 0)[:400]))
    )

    assert codes(clean) == ["unlabelled_rows_left_out"]
    assert clean.n_rows == fresh["default"].count()
    assert "training_rows" in codes(mixed)
    assert (clean.models[0].n_training_rows, mixed.models[0].n_training_rows) == (
        0,
        approx(400, abs=5),
    )


def test_a_model_that_flags_nothing_has_a_recall_of_0(model, draw):
    silent = model.with_policy(policy_for(model, Threshold(value=1.0)))

    metrics = evaluate_models(silent, draw(1000, 1)).models[0].metrics

    assert (metrics["recall"].value, metrics["precision"].value) == (0, None)


def test_a_file_sampled_like_the_training_rows_is_weighted_to_the_prevalence(model, draw):
    rare = model.with_policy(policy_for(model, FBeta(prevalence=0.01)))
    sampled = draw(20_000, 1)
    traffic = sampled.filter((pl.col("default") == "no") | (pl.int_range(len(sampled)) % 10 == 0))

    weighted, plain = (evaluate_models(rare, rows) for rows in (sampled, traffic))

    assert (codes(weighted), codes(plain)) == (["weighted_to_prevalence"], [])
    assert weighted.models[0].metrics["positive_rate"].value == approx(0.01)
    assert weighted.models[0].metrics["calibration_ratio"].value == approx(1, abs=0.15)


@pytest.mark.parametrize(
    ("change", "settings", "message"),
    [
        (lambda rows: rows.drop("default"), {}, "no column 'default' with the true answers"),
        (lambda rows: rows.drop("debt"), {}, "cannot score this table.*debt"),
        (lambda rows: rows.with_columns(default=pl.lit("late")), {}, "Row 1, .*'late' is none"),
        (lambda rows: rows, {"by": "regoin"}, "Did you mean 'region'"),
    ],
)
def test_a_table_that_cannot_be_judged_is_refused_with_the_cause(
    model, draw, change, settings, message
):
    with pytest.raises(InputError, match=message):
        evaluate_models(model, change(draw(100, 1)), **settings)


@pytest.mark.parametrize(
    ("cells", "expected"),
    [
        (["North", "north ", "south", None], {"North": 2, "south": 1, None: 1}),
        (
            [float(n) for n in range(1, 101)],
            {"under 20": 19, "20 to under 40": 20, "40 to under 60": 20}
            | {"60 to under 80": 20, "80 and over": 21},
        ),
        (
            [0.0] * 400 + [float(n) for n in range(1, 42)],
            {"under 1": 400, "1 to under 11": 10, "11 to under 21": 10}
            | {"21 to under 31": 10, "31 and over": 11},
        ),
        (
            [date(2025, 1, 1) + timedelta(n * 70) for n in range(2)],
            {"2025-01-01": 1, "2025-03-12": 1},
        ),
        (
            [date(2025, 1, 1) + timedelta(n) for n in range(181)],
            {f"2025-0{at}": n for at, n in enumerate((31, 28, 31, 30, 31, 30), 1)},
        ),
    ],
)
def test_a_column_is_cut_into_categories_bands_or_periods(cells, expected):
    found = cut(as_table({"x": cells, "row": range(len(cells))}), "x")

    assert {
        value: len(rows) for value, rows in zip(found.values, found.rows, strict=True)
    } == expected


def test_precision_and_recall_at_n_count_the_top_rows_of_each_group(model, draw):
    rows = draw(2000, 1)
    ranked = rows.with_columns(risk=model.predict_proba(rows)[:, 1]).sort("risk", descending=True)
    n_hits = len((top := ranked.group_by("region").head(20)).filter(default="yes"))

    metrics = evaluate_models(model, rows, top={"n": 20, "per": "region"}).models[0].metrics

    assert metrics["precision_at_n"].value == approx(n_hits / len(top))
    assert metrics["recall_at_n"].value == approx(n_hits / len(rows.filter(default="yes")))


def test_a_file_is_priced_under_a_rule_that_is_not_the_models_own(model, draw):
    rows = draw(2000, 1)
    rule = {"rule": "cost", "false_positive": 0.3, "false_negative": {"column": "loss"}}
    chances, losses = model.predict_proba(rows)[:, 1], rows["loss"].to_numpy()
    is_flagged = chances * losses >= (1 - chances) * 0.3

    metrics = evaluate_models(model, rows, decision=rule).models[0].metrics

    gains = np.where(rows["default"] == "yes", losses, -0.3)
    assert metrics["money_saved"].value == approx(gains[is_flagged].sum())

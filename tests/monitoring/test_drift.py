from datetime import datetime, timedelta

import numpy as np
import polars as pl
import pytest

from counterpoise import train
from counterpoise.monitoring import Drift, check_drift
from tests.fixtures.notices import fields
from tests.monitoring.conftest import LINEAR, draw


@pytest.mark.parametrize("n_rows", [60, 300, 20_000])
def test_rows_like_the_training_rows_rarely_raise_a_finding(binary, n_rows):
    alarms = [bool(check_drift(binary, draw(n_rows, seed)).findings) for seed in range(1, 41)]

    assert sum(alarms) <= 2


@pytest.mark.parametrize(
    "change",
    [
        pl.col("b") + 0.5,
        pl.col("b") * 2,
        pl.when(pl.col("a") < 0.5).then("b"),
        pl.col("shop").replace("q", "unseen"),
        pl.col("shop").replace("p", "r"),
    ],
)
def test_only_the_changed_column_is_named(binary, change):
    drift = check_drift(binary, draw(1000, 1).with_columns(change))

    assert [c.name for c in drift.columns if c.has_drifted] == [change.meta.output_name()]


def test_index_is_the_textbook_one(binary):
    before, now = draw(6000, 0)["b"].to_numpy(), draw(9000, 1).with_columns(pl.col("b") + 0.5)
    edges = [-np.inf, *np.quantile(before, np.arange(1, 10) / 10), np.inf]
    q = np.histogram(now["b"], edges)[0] / 9000

    found = check_drift(binary, now).columns[0].psi

    assert found == pytest.approx(((q - 0.1) * np.log(q / 0.1)).sum(), rel=0.01)


@pytest.mark.parametrize("kept", [True, False])
def test_changed_rare_share_is_estimated_without_labels(binary, kept):
    rows = draw(60_000, 2).filter((pl.col("rare") == kept) | (pl.int_range(60_000) % 3 == 0))

    share = check_drift(binary, rows).rare_share

    assert share.has_changed
    assert share.estimate.low < rows["rare"].mean() < share.estimate.high


def test_few_rows_are_not_judged(binary):
    drift = check_drift(binary, draw(10, 1))

    assert (drift.columns, drift.rare_share) == ([], None)
    assert fields(drift.warnings, "drift_few_rows") == [{"least": 50}]


def orders(n_rows, seed, start=datetime(2024, 1, 1), n_days=180):
    """A column of each type. About one order in ten is late, mostly heavy ones."""
    rng = np.random.default_rng(seed)
    words = [f"{a}{b}" for a in ("pa", "ko", "mi", "zu", "te") for b in "bcdfghlmnprst"]
    hours = 24 * rng.integers(n_days, size=n_rows) + rng.normal(13, 3, n_rows).clip(0, 23)
    kilos = rng.normal(size=n_rows)
    return pl.DataFrame(
        {
            "kilos": kilos,
            "postcode": [f"P{code:03}" for code in rng.integers(120, size=n_rows)],
            "refund": rng.lognormal(3, 0.5, n_rows) * (rng.random(n_rows) < 0.06),
            "placed": [start + timedelta(hours=hour) for hour in hours],
            "is_gift": rng.random(n_rows) < 0.03,
            "note": [" ".join(rng.choice(words, rng.integers(5, 12))) for _ in range(n_rows)],
            "late": 2 * kilos + rng.normal(size=n_rows) > 2.9,
        }
    )


def later_orders(n_rows=1000, seed=1, n_days=30):
    return orders(n_rows, seed, datetime(2024, 9, 1), n_days)


@pytest.fixture(scope="module")
def of_orders():
    return train(orders(2000, 0), "late", pipeline=LINEAR, n_folds=2).model


@pytest.mark.parametrize("n_days", [1, 5, 30])
def test_later_dates_are_no_drift(of_orders, n_days):
    drift = check_drift(of_orders, later_orders(n_days=n_days))

    assert (drift.findings, drift.warnings) == ([], [])


@pytest.mark.parametrize(
    ("change", "expected"),
    [
        (pl.col("postcode") + "x", "unseen values"),
        (pl.when(False).then("postcode"), "missing values"),
        (pl.col("postcode").first(), "distribution"),
        (pl.when(False).then("placed"), "missing values"),
        (pl.col("placed") + timedelta(hours=6), "hours"),
        (pl.col("placed") - timedelta(days=19_000), "values far out of range"),
        (pl.col("refund") * 100, "distribution"),
        (pl.col("is_gift") & False, "distribution"),
        (pl.col("note").str.replace_all("[aeiou]", "y"), "words"),
        (pl.col("note").str.slice(0, 12), "length"),
        (pl.when(False).then("note"), "missing values"),
    ],
)
def test_a_change_in_any_type_of_column_is_named(of_orders, change, expected):
    drift = check_drift(of_orders, later_orders().with_columns(change))

    [column] = [column for column in drift.columns if column.has_drifted]
    assert column.name == change.meta.output_name() and expected in column.changes
    assert "prevalence" not in " ".join(drift.findings)


def test_a_silent_model_is_the_first_finding(binary):
    drift = check_drift(binary, draw(1000, 1).with_columns(pl.col("a") / 100))

    assert [finding.code for finding in drift.findings[:2]] == ["model_silent", "columns_drifted"]
    assert Drift.model_validate_json(drift.model_dump_json()).findings[0].code == "model_silent"


@pytest.mark.parametrize("way", ["weight", "prevalence"])
def test_traffic_is_compared_at_the_weights_and_prevalence_of_training(way):
    rows, traffic = draw(20_000, 0).select("a", "b", "rare"), draw(5000, 1)
    balanced = rows.filter(pl.col("rare") | (pl.int_range(20_000) % 12 == 0))
    settings = {"decision": {"prevalence": rows["rare"].mean()}}
    if way == "weight":
        balanced = balanced.with_columns(w=pl.when("rare").then(1).otherwise(12))
        settings = {"weight": "w"}
    model = train(balanced, "rare", positive=True, pipeline=LINEAR, **settings).model

    drift, of_upload = check_drift(model, traffic), check_drift(model, balanced)

    assert drift.findings == []
    assert drift.rare_share.training == pytest.approx(rows["rare"].mean(), rel=0.05)
    # With their weights the uploaded rows stand for the traffic, and without them they do not.
    assert of_upload.rare_share.has_changed == (way == "prevalence")


def test_new_subjects_with_many_rows_each_are_no_drift():
    def visits(n_patients, seed):
        rows = draw(n_patients, seed).select("a", "b", "rare").with_row_index("patient")
        return pl.concat([rows] * 20).with_columns(pl.col("a") + draw(20 * n_patients, 9)["b"])

    model = train(visits(200, 0), "rare", group="patient", pipeline=LINEAR, n_folds=2).model

    drifts = [check_drift(model, visits(30, seed)) for seed in range(1, 11)]

    assert not any(column.has_drifted for drift in drifts for column in drift.columns)

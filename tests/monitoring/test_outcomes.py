"""Live metrics and refits, however selectively the rows were labelled."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from counterpoise.decision import MinRecall, policy_for
from counterpoise.errors import InputError
from counterpoise.monitoring import (
    Outcomes,
    measure_performance,
    refit_calibration,
    refit_threshold,
)
from counterpoise.scoring import Model
from tests.monitoring.conftest import draw

EVERY_TENTH = pl.int_range(pl.len()) % 10 == 0
FLAGGED = pl.col("flagged")


def traffic(model, offset=0.0, seed=1):
    rows = draw(40_000, seed, offset)
    return rows.with_columns(flagged=model.predict(rows))


def labelled(rows, where):
    return rows.with_columns(pl.when(where).then("rare"))


def performance(model, rows, **options):
    return measure_performance(Outcomes.of(model, rows, **options)).metrics


def test_full_labels_give_scikit_learns_metrics(binary, multiclass):
    rows = traffic(binary)

    found, of_kinds = performance(binary, rows), performance(multiclass, rows)

    assert found["precision"].value == pytest.approx(
        metrics.precision_score(rows["rare"], rows["flagged"])
    )
    assert found["recall"].value == pytest.approx(
        metrics.recall_score(rows["rare"], rows["flagged"])
    )
    macro = metrics.f1_score(rows["kind"].to_list(), multiclass.predict(rows), average="macro")
    assert of_kinds["f1"].value == pytest.approx(macro)


def test_sample_of_the_unflagged_rows_stands_for_them_all(binary):
    rows = traffic(binary)

    recall = performance(binary, labelled(rows, FLAGGED | EVERY_TENTH))["recall"]

    assert recall.low < metrics.recall_score(rows["rare"], rows["flagged"]) < recall.high < 0.75


@pytest.mark.parametrize("is_checked", [FLAGGED, FLAGGED | (pl.col("rare") & EVERY_TENTH)])
@pytest.mark.parametrize("send", [labelled, pl.DataFrame.filter])
def test_flagged_rows_and_complaints_give_precision_but_no_recall(binary, send, is_checked):
    rows = traffic(binary)

    found = performance(binary, send(rows, is_checked))

    assert found["precision"].value == pytest.approx(rows.filter(FLAGGED)["rare"].mean())
    assert found["recall"].value is None and "no fair sample" in found["recall"].reason


def test_traffic_that_is_mostly_flagged_can_be_vouched_for(binary):
    rows = traffic(binary).filter(pl.col("a") > 1.3)

    recall = performance(binary, rows, is_complete=True)["recall"].value

    assert recall == pytest.approx(metrics.recall_score(rows["rare"], rows["flagged"]))


def test_latest_label_of_a_row_counts_and_an_empty_one_erases_nothing(binary):
    rows = draw(3, 1).with_columns(id=pl.Series(["a", "A", None]))
    posts = [rows.with_columns(rare=pl.lit(label)) for label in (False, True, None)]

    parts = [
        Outcomes.of(binary, post, id_column="id", is_complete=True).to_bytes() for post in posts
    ]
    joined = Outcomes.from_bytes(binary, parts)

    assert (len(joined.cells), joined.is_labelled.sum()) == (5, 4)
    assert [binary.classes[code] for code in joined.known()[0].y] == [False, True, True, True]


@pytest.mark.parametrize("is_checked", [pl.lit(True), FLAGGED | EVERY_TENTH])
def test_refitted_probabilities_are_true_again(binary, is_checked):
    outcomes = Outcomes.of(binary, labelled(traffic(binary, offset=-1.5), is_checked))
    later = draw(20_000, 2, offset=-1.5)

    refitted, warnings = refit_calibration(outcomes)

    stored = Model.from_bytes(refitted.to_bytes())
    before, after = (
        (m.predict_proba(later)[:, m.positive] - later["chance"].to_numpy())
        for m in (binary, stored)
    )
    assert np.abs(after).mean() < np.abs(before).mean() / 8 and warnings == []


def test_refitted_threshold_meets_its_rule_on_changed_traffic(binary):
    outcomes, later = Outcomes.of(binary, traffic(binary, offset=2)), draw(40_000, 2, offset=2)
    aim = MinRecall(value=0.8)

    rule, _ = refit_threshold(outcomes, aim)

    before, after = (
        metrics.recall_score(later["rare"], binary.predict(later, policy_for(binary, r)))
        for r in (aim, rule)
    )
    assert before < 0.75 and 0.79 < after < 0.84


@pytest.mark.parametrize("send", [labelled, pl.DataFrame.filter])
def test_labels_for_flagged_rows_alone_do_not_mislead_a_refit(binary, send):
    rows = traffic(binary)

    refitted, warnings = refit_calibration(
        Outcomes.of(binary, send(rows, FLAGGED)), MinRecall(value=0.9)
    )

    assert refitted.predict_proba(rows)[:, binary.positive].mean() == pytest.approx(
        rows["rare"].mean(), rel=0.1
    )
    assert metrics.recall_score(rows["rare"], refitted.predict(rows)) > 0.88
    assert "stand in" in warnings[0]


def test_several_classes_are_calibrated_to_their_new_shares(multiclass):
    rows = draw(20_000, 1, offset=1.5)
    outcomes = Outcomes.of(multiclass, rows)

    refitted, _ = refit_calibration(outcomes)

    shares = [(rows["kind"] == label).mean() for label in multiclass.classes]
    assert refitted.predict_proba(rows).mean(axis=0) == pytest.approx(shares, abs=0.002)
    with pytest.raises(InputError, match="calibration instead"):
        refit_threshold(outcomes)


def test_regression_intervals_are_measured_and_refitted(regression):
    rows, later = draw(5000, 1, offset=1), draw(5000, 2, offset=1)
    outcomes = Outcomes.of(regression, rows)

    found, (refitted, _) = measure_performance(outcomes).metrics, refit_calibration(outcomes)

    assert found["mae"].value == pytest.approx(
        metrics.mean_absolute_error(rows["amount"], regression.predict(rows))
    )
    assert found["coverage"].value < 0.8 < 0.87 < performance(refitted, later)["coverage"].value
    assert refit_threshold(outcomes)[0].value < regression.policy.threshold

"""Live metrics and refits, however selectively the rows were labelled."""

import numpy as np
import polars as pl
import pytest
from sklearn import metrics

from counterpoise import train
from counterpoise.decision import MinRecall, Threshold, policy_for
from counterpoise.errors import InputError
from counterpoise.monitoring import (
    Outcomes,
    check_drift,
    measure_performance,
    refit_calibration,
    refit_threshold,
)
from counterpoise.scoring import Model
from tests.fixtures.notices import codes
from tests.monitoring.conftest import LINEAR, draw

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

    assert (len(joined), joined.is_labelled.sum()) == (3, 3)
    assert [binary.classes[int(code)] for code in joined.truths] == [True, True, True]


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
    assert np.abs(after).mean() < np.abs(before).mean() / 8
    assert codes(warnings) == ([] if outcomes.is_labelled.all() else ["labels_partial"])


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
    assert warnings[0].code == "refit_stand_ins"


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


@pytest.mark.parametrize("n_rows", [1500, 20_000])
@pytest.mark.parametrize("every", [10**9, 5, 2])
@pytest.mark.parametrize("send", [labelled, pl.DataFrame.filter])
def test_labels_chosen_by_their_truth_give_no_figure_and_no_refit(binary, send, every, n_rows):
    is_reported = pl.col("rare") | (pl.int_range(pl.len()) % every == every - 1)
    outcomes = Outcomes.of(binary, send(traffic(binary).head(n_rows), is_reported))

    found = measure_performance(outcomes)

    assert {estimate.value for estimate in found.metrics.values()} == {None}
    for refit in (refit_threshold, refit_calibration):
        with pytest.raises(InputError, match="mislead"):
            refit(outcomes)


@pytest.mark.parametrize("every", [10**9, 5])
def test_unlabelled_rows_can_be_called_ordinary(binary, every):
    rows = traffic(binary)
    posted = labelled(rows, pl.col("rare") | (pl.int_range(pl.len()) % every == every - 1))

    at_once = performance(binary, posted, unlabelled="ordinary")
    later = measure_performance(Outcomes.of(binary, posted).taking("ordinary")).metrics

    assert at_once == later == performance(binary, rows)


@pytest.mark.parametrize("share", [1, 0.5, 0.1])
def test_fair_samples_are_rarely_withheld(binary, share):
    def is_withheld(seed):
        rows = draw(3000, seed)
        is_checked = pl.Series(np.random.default_rng(seed + 99).random(3000) < share)
        outcomes = Outcomes.of(binary, labelled(rows, is_checked))
        return measure_performance(outcomes, {}).metrics["recall"].value is None

    assert sum(map(is_withheld, range(1, 21))) <= 1


def test_a_model_that_flags_nothing_has_a_recall_of_0_and_says_so_first(binary):
    found = measure_performance(Outcomes.of(binary, draw(2000, 1).with_columns(a=0.0)))

    assert found.metrics["recall"].value == 0
    assert codes(found.findings)[0] == codes(found.warnings)[0] == "model_silent"


def test_a_later_post_can_vouch_for_the_same_rows(binary):
    rows = traffic(binary).filter(pl.col("a") > 1.3)
    posts = [Outcomes.of(binary, rows, is_complete=it_is).to_bytes() for it_is in (False, True)]

    found = measure_performance(Outcomes.from_bytes(binary, posts))

    assert found.metrics == performance(binary, rows, is_complete=True)


def test_training_rows_are_refused_or_left_out(binary):
    new = draw(3000, 1)
    with pytest.raises(InputError, match="trained on 6,000 of these 6,000 rows"):
        Outcomes.of(binary, draw(6000, 0))

    mixed = measure_performance(Outcomes.of(binary, pl.concat([draw(6000, 0), new])))

    assert mixed.metrics == performance(binary, new)
    assert codes(mixed.warnings) == ["training_rows_left_out"]


@pytest.mark.parametrize("n_values", [None, 30, 3])
def test_a_post_that_comes_again_counts_once_and_a_like_one_counts(n_values):
    def rows(n_rows, seed):
        drawn = draw(n_rows, seed).select("a", "b", "rare")
        return drawn.with_columns((pl.col("a", "b") * n_values / 6).round()) if n_values else drawn

    model = train(rows(2000, 0), "rare", pipeline=LINEAR, n_folds=2).model
    first, second = rows(1000, 1), rows(1000, 2)

    def count(*posts):
        return len(Outcomes.from_bytes(model, [Outcomes.of(model, p).to_bytes() for p in posts]))

    assert count(first, first) == 1000
    assert count(first, second) == count(first, second, first.reverse().to_dicts()) == 2000
    assert n_values or count(first, pl.concat([first, second]), first[:1]) == 2000


def test_copies_within_a_post_do_not_narrow_the_intervals(binary):
    rows = draw(2000, 1)

    once, thrice = (performance(binary, pl.concat([rows] * n))["recall"] for n in (1, 3))

    assert thrice.high - thrice.low == pytest.approx(once.high - once.low, rel=0.05)


def test_posts_of_the_first_release_are_read(binary):
    new = Outcomes.of(binary, draw(2000, 1))
    old = np.hstack([new.facts.to_numpy()[:, :4], new.scores]).astype("<f8").tobytes()

    found = measure_performance(Outcomes.from_bytes(binary, [old]))

    assert found.metrics == measure_performance(new).metrics


def test_each_figure_says_which_threshold_it_is_of(binary):
    rows, moved = traffic(binary), binary.with_policy(policy_for(binary, Threshold(value=0.05)))

    found = measure_performance(Outcomes.from_bytes(moved, [Outcomes.of(binary, rows).to_bytes()]))

    assert (found.thresholds, found.training.threshold) == ([binary.policy.threshold], 0.05)
    assert codes(found.warnings) == ["threshold_moved"] and found.findings == []
    assert found.metrics["recall"].value == metrics.recall_score(rows["rare"], rows["flagged"])
    assert found.present.metrics["recall"].value == pytest.approx(
        metrics.recall_score(rows["rare"], moved.predict(rows))
    )


def test_live_metrics_follow_the_weights_of_training():
    def weighted(n_rows, seed):
        return draw(n_rows, seed).select(
            "a", "rare", w=pl.col("b").exp() * (1 + 3 * (pl.col("a") < 1))
        )

    model, rows = (
        train(weighted(3000, 0), "rare", weight="w", pipeline=LINEAR).model,
        weighted(5000, 1),
    )

    found = performance(model, rows)["recall"].value

    expected = metrics.recall_score(rows["rare"], model.predict(rows), sample_weight=rows["w"])
    assert found == pytest.approx(expected)
    assert "weights_absent" in codes(
        measure_performance(Outcomes.of(model, rows.drop("w"))).warnings
    )


def test_a_worse_model_is_a_finding(binary):
    rows = draw(5000, 1).with_columns(pl.col("rare").shuffle(0))

    assert codes(measure_performance(Outcomes.of(binary, rows)).findings) == ["metrics_worse"]


def test_costs_from_a_column_are_counted_and_survive_a_recalibration():
    rule = {"rule": "cost", "false_positive": 1, "false_negative": {"column": "amount", "times": 3}}
    rows = draw(3000, 0).select("a", "amount", "rare")
    model, live = train(rows, "rare", pipeline=LINEAR, decision=rule).model, draw(4000, 1)
    outcomes = Outcomes.from_bytes(model, [Outcomes.of(model, live).to_bytes()])

    found, (refitted, _) = measure_performance(outcomes), refit_calibration(outcomes)

    errors = live.filter(pl.col("rare") != pl.Series(model.predict(live)))
    cost = errors.select(pl.when("rare").then(3 * pl.col("amount")).otherwise(1).sum()).item()
    assert found.metrics["cost"].value == pytest.approx(cost) and found.warnings == []
    assert refitted.policy.is_by_row and check_drift(refitted, draw(500, 2)).findings == []
    with pytest.raises(InputError, match="calibration instead"):
        refit_threshold(outcomes)


def test_a_refit_on_partly_labelled_alerts_needs_a_word_on_the_others(binary):
    outcomes = Outcomes.of(binary, labelled(traffic(binary), EVERY_TENTH))

    with pytest.raises(InputError, match="Set `unlabelled`"):
        refit_threshold(outcomes)
    rule, warnings = refit_threshold(outcomes.taking("random"))

    assert rule.value == pytest.approx(binary.policy.threshold, abs=0.05) and warnings == []


def test_alerts_with_a_thinned_rest_give_no_recall(binary):
    rows = traffic(binary).head(3000).filter(FLAGGED | (pl.int_range(3000) % 4 == 0))

    assert performance(binary, rows)["recall"].value is None

"""Tables past their budget of memory, against what is known of all their rows."""

import pickle
from dataclasses import replace

import numpy as np
import polars as pl
import pytest

from counterpoise import characterize, train
from counterpoise.decision import fit_relevance
from counterpoise.decision.models import policy_for
from counterpoise.decision.rules import AlertRate
from counterpoise.errors import InputError, LimitError
from counterpoise.evaluation import evaluate_models
from counterpoise.learners.quick import quick_model
from counterpoise.profile import OutlierSpec, find_outliers
from counterpoise.search import TrainSpec
from counterpoise.search.reading import read_for
from counterpoise.tables import as_table
from counterpoise.tables.lazy import LazyTable, PartitionError
from counterpoise.tables.reading import open_lazily
from counterpoise.validation import SplitPlan, find_structure
from counterpoise.validation.large_tables import draw_sample
from counterpoise.validation.sample_design import SampleSpec
from counterpoise.validation.target import encode_target

N_ROWS, SMALL = 60_000, {"memory_budget_mb": 4}
LINEAR = {"pipeline": {"learner": {"name": "linear"}}, "time_budget_s": 600}


def payments(seed=0, bias=-5.5):
    """With each row's true probability."""
    rng = np.random.default_rng(seed)
    a, b = rng.normal(size=(2, N_ROWS))
    chance = 1 / (1 + np.exp(-(bias + 1.5 * a - b)))
    return pl.DataFrame({"a": a, "b": b, "y": rng.random(N_ROWS) < chance}), chance


def sampled(frame, **settings):
    return read_for(LazyTable.of(as_table(frame)), TrainSpec(target="y", **SMALL | settings))


def fields(warnings, code):
    (found,) = (each.fields for each in warnings if getattr(each, "code", None) == code)
    return found


@pytest.fixture(scope="module")
def trained():
    return train(payments()[0], "y", **SMALL, **LINEAR)


def test_table_that_fits_is_whole():
    frame = payments()[0]

    table = sampled(frame, memory_budget_mb=100)

    assert table.sample is None
    assert table.frame.equals(frame)


def test_every_rare_row_is_kept_and_weights_add_up_to_each_class():
    frame = payments()[0]

    table = sampled(frame)

    assert table.frame.equals(frame[table.sample.rows])
    assert table.frame["y"].sum() == frame["y"].sum() < table.n_rows < N_ROWS / 10
    sizes = np.bincount(table.frame["y"], table.sample.weights)
    assert sizes == pytest.approx(np.bincount(frame["y"]))


def test_classes_that_do_not_fit_share_the_room_and_tiny_ones_stay_whole():
    sizes = [40_000, 15_000, 4_000, 300, 2]
    y = np.random.default_rng(0).permutation(np.repeat(list("abcde"), sizes))

    table = sampled({"x": np.arange(len(y)) / 7, "y": y})

    codes = np.unique(table.frame["y"], return_inverse=True)[1]
    kept = np.bincount(codes)
    assert kept[3:].tolist() == [300, 2]
    assert kept[:3] == pytest.approx(kept[:3].mean(), rel=0.1)
    assert np.bincount(codes, table.sample.weights) == pytest.approx(sizes)


def test_probabilities_and_report_hold_for_the_whole_table(trained):
    from sklearn.metrics import average_precision_score

    (later, chance), report = payments(seed=1), trained.report

    found = trained.model.predict_proba(later)[:, 1]

    assert found.mean() == pytest.approx(chance.mean(), rel=0.08)
    assert np.abs(np.log(found / chance)).mean() < 0.15
    truth, reported = (
        average_precision_score(later["y"], found),
        report.metrics["average_precision"],
    )
    assert reported.low < truth < reported.high
    assert report.n_rows == trained.model.lineage["n_rows"] == N_ROWS
    assert fields(report.warnings, "table_sampled")["of"] == N_ROWS


def test_alert_rate_and_money_hold_for_the_whole_table():
    def priced(seed):
        return payments(seed)[0].with_columns(amount=(3 + pl.col("b")).exp())

    later, miss = priced(1), {"column": "amount"}
    rule = {"rule": "cost", "false_positive": 2, "false_negative": miss}

    found = train(priced(0), "y", decision=rule, ignore=["amount"], **SMALL, **LINEAR)

    is_flagged, y = found.model.predict(later), later["y"].to_numpy()
    cost = np.sum(2 * (is_flagged & ~y) + later["amount"].to_numpy() * (y & ~is_flagged))
    reported = found.report.metrics["cost"]
    assert reported.low < cost < reported.high
    limited = policy_for(found.model, AlertRate(value=0.05))
    assert found.model.predict(later, limited).mean() == pytest.approx(0.05, rel=0.15)


def test_fresh_rows_have_not_drifted_from_a_sampled_table(trained):
    from counterpoise.monitoring.reference import Reference

    column = Reference.of(trained.model).columns[0]
    histogram = next(each for each in column.histograms if each.aspect == "values")

    shares = np.cumsum(np.sum(histogram.counts, axis=0))[:-1] / np.sum(histogram.counts)

    a = payments(seed=1)[0]["a"].to_numpy()
    assert shares == pytest.approx([(a <= cut).mean() for cut in histogram.cuts], abs=0.025)


def test_heavy_rows_are_kept_and_the_callers_weights_still_count():
    frame, chance = payments()
    weights = np.where(frame["y"], 1.0, 3.0)
    heavy = np.flatnonzero(~frame["y"].to_numpy())[::10_000]
    weights[heavy] = 1_000
    frame = frame.with_columns(w=weights)

    table, found = sampled(frame, weight="w"), train(frame, "y", weight="w", **SMALL, **LINEAR)

    assert set(heavy) <= set(table.sample.rows)
    served = found.model.predict_proba(frame)[:, 1]
    assert served.mean() == pytest.approx((chance / (3 - 2 * chance)).mean(), rel=0.12)
    assert found.report.n_rows == N_ROWS


def test_extreme_values_are_kept_and_totals_stay_true():
    rng = np.random.default_rng(0)
    x = rng.normal(size=N_ROWS)
    y = np.exp(x + rng.normal(size=N_ROWS) / 2)
    frame = pl.DataFrame({"x": x, "y": y})
    booster = {"learner": {"name": "gradient_boosting", "params": {"n_estimators": 60}}}

    table, found = sampled(frame), train(frame, "y", pipeline=booster, time_budget_s=600, **SMALL)

    assert set(np.argsort(y)[-80:]) <= set(table.sample.rows)
    assert table.frame["y"].to_numpy() @ table.sample.weights == pytest.approx(y.sum(), rel=0.03)
    assert found.model.predict(frame).sum() == pytest.approx(y.sum(), rel=0.04)
    curve = np.array(found.model.extras["relevance"]["points"])
    assert curve[:, 0] == pytest.approx(np.array(fit_relevance(y).points)[:, 0], rel=0.08)


def test_long_texts_leave_room_for_fewer_rows():
    frame = payments()[0][:20_000]
    words = pl.Series([f"parcel {n} was left at the door " * 10 for n in range(frame.height)])

    table = sampled(frame.with_columns(note=words), memory_budget_mb=16)

    assert sampled(frame, memory_budget_mb=16).sample is None
    assert table.frame["note"].str.len_bytes().sum() < 16e6 / 8


def test_rows_that_cannot_be_used_are_counted_in_the_whole_table():
    row = pl.int_range(N_ROWS)
    frame = payments()[0].with_columns(
        y=pl.when(row % 3 != 2).then("y"), w=pl.when(row % 3000 == 7).then(0).otherwise(1)
    )

    report = train(frame, "y", weight="w", **SMALL, **LINEAR).report

    assert fields(report.warnings, "rows_without_target")["n_rows"] == 20_000
    assert fields(report.warnings, "rows_unusable") == {"column": "w", "n_rows": 20, "first_row": 8}
    assert report.n_rows == 39_980


def test_few_labelled_rows_are_all_kept_beside_some_unlabelled_ones():
    table = sampled(payments()[0].with_columns(y=pl.when(pl.int_range(N_ROWS) % 60 == 0).then("y")))

    assert table.frame["y"].count() == 1_000 < table.frame["y"].null_count()


@pytest.mark.parametrize(
    ("column", "settings", "message"),
    [
        ({"w": np.where(np.arange(N_ROWS) == 54_320, -1, 1)}, {"weight": "w"}, "Row 54321 has"),
        ({"y": np.where(np.arange(N_ROWS) == 54_320, 1e200, 0.5)}, {"task": "regression"}, "54321"),
        ({"y": np.arange(N_ROWS)}, {"task": "classification"}, "over 5,000 classes"),
        ({"y": np.ones(N_ROWS)}, {}, "only the class"),
        ({}, {"weight": "nothing"}, "no column 'nothing'"),
        ({}, {"memory_budget_mb": 0.01}, "too few to learn from"),
    ],
)
def test_faults_are_named_with_their_row_in_the_whole_table(column, settings, message):
    table = as_table(payments()[0].with_columns(**column))
    lazy = replace(LazyTable.of(table), read=lambda names: table.frame[names].iter_slices(7_000))

    with pytest.raises(InputError, match=message):
        read_for(lazy, TrainSpec(target="y", **SMALL | settings))


def test_history_takes_all_rows_or_is_refused():
    lazy, spec = LazyTable.of(as_table(payments()[0])), TrainSpec(target="y", history={}, **SMALL)

    assert read_for(lazy, spec).n_rows == N_ROWS
    with pytest.raises(LimitError, match="`history` needs all 60,000 rows"):
        read_for(lazy, spec, memory_bytes=1_000_000)


def elsewhere(work, partitions):
    return [pickle.loads(pickle.dumps(work))(pickle.loads(pickle.dumps(p))) for p in partitions]


@pytest.mark.parametrize("target", ["y", "a"])
def test_seed_fixes_the_sample_wherever_its_partitions_are_read(tmp_path, target):
    frame, spec = payments()[0], SampleSpec(target=target, seed=3, **SMALL)
    for at, part in enumerate(frame.iter_slices(25_000)):
        part.write_csv(tmp_path / f"part-{at}.csv")
    lazy = LazyTable.of(as_table(frame))
    expected = draw_sample(lazy, spec)

    with open_lazily(tmp_path) as folder:
        found = [draw_sample(folder, spec), draw_sample(folder, spec, map_partitions=elsewhere)]
        frame[:10].write_csv(tmp_path / "part-1.csv")
        with pytest.raises(PartitionError):
            draw_sample(folder, spec, map_partitions=elsewhere)

    for table in found:
        assert table.frame.equals(expected.frame)
        assert table.sample.weights == pytest.approx(expected.sample.weights)
    assert not draw_sample(lazy, spec.model_copy(update={"seed": 4})).frame.equals(expected.frame)


def test_time_order_and_subjects_are_found_in_a_sample():
    rng, frame = np.random.default_rng(0), payments()[0]
    days = pl.Series(19_000 + np.arange(N_ROWS) // 100).cast(pl.Date)
    patients = rng.permutation(N_ROWS // 10).repeat(10)
    schemes = []

    for rows in (
        frame.with_columns(day=days),
        frame.with_columns(p=patients, y=patients % 50 == 7),
    ):
        table = sampled(rows)
        labels = encode_target(table, "y")[0]
        holdout = find_structure(table, TrainSpec(target="y"), labels, quick_model).holdout
        schemes.append((holdout.time, holdout.group))

    assert schemes == [(["day"], None), ([], "p")]


def test_periods_are_the_whole_tables_though_rare_rows_crowd_into_the_last():
    frame = payments()[0].with_columns(
        t=np.arange(N_ROWS), y=pl.col("y") | (pl.int_range(N_ROWS) > 59_000)
    )
    spec, starts = TrainSpec(target="y", time="t"), []

    for table in (as_table(frame), sampled(frame, time="t")):
        labels = encode_target(table, "y")[0]
        plan = SplitPlan.make(
            find_structure(table, spec, labels, None), labels, 5, np.random.default_rng(0)
        )
        starts.append([table.frame["t"][int(split.test[0])] for split in plan.splits])

    assert starts[1] == pytest.approx(starts[0], abs=1_500)


def test_evaluation_of_a_sample_agrees_with_that_of_all_rows(trained):
    later = payments(seed=1)[0].with_columns(side=pl.col("b") > 1)

    whole, part = (evaluate_models(trained.model, later, by=["side"], **b) for b in ({}, SMALL))

    assert part.n_rows == N_ROWS > fields(part.warnings, "table_sampled")["n_rows"]
    (whole,), (part,) = whole.models, part.models
    for name in ("average_precision", "precision", "log_loss"):
        assert part.metrics[name].low < whole.metrics[name].value < part.metrics[name].high
    for rows in ("segments", "calibration"):
        assert sum(each.n_rows for each in getattr(part, rows)) == pytest.approx(N_ROWS, abs=10)


def test_profile_gives_the_whole_tables_counts_and_row_numbers():
    frame = payments()[0]

    found = characterize(frame, "y", memory_budget_mb=1, sample_size=200)

    assert list(found.classes.values()) == np.bincount(frame["y"]).tolist()
    assert all(frame["y"][each.row - 1] == each.label for each in found.row_types)
    # With all rare rows beside few common ones, most would look safe.
    assert found.example_types["safe"] < 0.4


@pytest.mark.parametrize("target", ["y", None])
def test_most_outlying_row_is_not_lost_to_the_sample(target):
    frame = payments()[0].with_columns(
        pl.when(pl.int_range(N_ROWS) == 4_320).then(1e4).otherwise("b").alias("b")
    )
    spec = OutlierSpec(target=target, memory_budget_mb=1)

    found = find_outliers(read_for(LazyTable.of(as_table(frame)), spec), spec)

    assert (found.rows[0].row, found.n_rows) == (4_321, N_ROWS)
    assert fields(found.warnings, "table_sampled")["n_rows"] < 2_000

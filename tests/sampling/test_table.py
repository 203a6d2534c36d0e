"""Typed tables in and out, as the service and the command line use them."""

from datetime import date, timedelta

import numpy as np
import polars as pl
import pytest
from polars.testing import assert_frame_equal

from counterpoise import catalogue
from counterpoise.errors import InputError, LimitError
from counterpoise.profile import ProfileSpec, profile
from counterpoise.resampling import check, resample
from counterpoise.sampling import ResampleSpec
from counterpoise.search import TrainSpec
from counterpoise.search import check as check_training
from counterpoise.search.comparison import CompareSpec, check_comparison
from counterpoise.tables import PROVENANCE, as_table, read_table, write_batches
from tests.fixtures.notices import codes, fields

NAMES = [
    m.name for m in catalogue.methods() if m.kind == "resampler" and "classification" in m.tasks
]


def customers(n=120):
    rng = np.random.default_rng(0)
    words = ["late", "parcel", "thanks", "refund", "never", "arrived", "good", "service"]
    frame = pl.DataFrame(
        {
            "customer": [f"c{row}" for row in range(n)],
            "churn": [None if row == 2 else row % 6 == 0 for row in range(n)],
            "spend": pl.Series(rng.normal(size=n)).scatter([6, 7], None),
            "visits": rng.integers(20, size=n),
            "plan": pl.Series(rng.choice(["a", "b", "c"], n)).scatter([12], None),
            "member": rng.random(n) < 0.5,
            "joined": [date(2020, 1, 1) + timedelta(int(d)) for d in rng.integers(900, size=n)],
            "note": [" ".join(rng.choice(words, 6)) for _ in range(n)],
            "weight": rng.random(n) * 1e6,
        }
    )
    return as_table(frame, types={"customer": "id", "note": "text"})


def run(table, name, params=None, **fields):
    resampler = {"name": name, "params": params or {}}
    spec = ResampleSpec(**({"target": "churn", "resampler": resampler} | fields))
    check(table, spec)
    return resample(table, spec)


@pytest.mark.parametrize("name", NAMES)
def test_rows_keep_their_types_and_say_where_they_came_from(name):
    table = customers()
    result = run(table, name, weight="weight")
    frame = result.table.frame
    assert frame.columns == [*table.frame.columns, *PROVENANCE]
    assert frame.drop(PROVENANCE).schema == table.frame.schema
    assert [c.type for c in result.table.columns[:-3]] == [c.type for c in table.columns]

    parents, is_made = table.frame[frame["_parent"] - 1], frame["_origin"] == "synthetic"
    assert_frame_equal(frame.drop(PROVENANCE).filter(~is_made), parents.filter(~is_made))
    inherited = ["customer", "churn", "note", "weight"]
    assert_frame_equal(frame[inherited], parents[inherited])
    assert frame["_partner"].filter(~is_made).is_null().all()
    assert result.report.before == {"false": 99, "true": 20}
    assert result.report.after == {"false": (~frame["churn"]).sum(), "true": frame["churn"].sum()}
    assert "row 3" in result.report.warnings[0]


def test_weights_play_no_part_in_distances():
    table = customers()
    without = as_table(table.frame.drop("weight"), types={"customer": "id", "note": "text"})
    weighted = run(table, "smote", weight="weight").table.frame
    assert_frame_equal(weighted.drop("weight"), run(without, "smote").table.frame)


def test_free_text_decides_who_is_near():
    texts = ["win cash now", "win cash prize", "meeting at noon", "meeting at ten"]
    frame = pl.DataFrame({"note": texts + ["lunch today"] * 12, "churn": [1] * 4 + [0] * 12})
    result = run(as_table(frame, types={"note": "text"}), "smote", {"k": 1})
    pairs = result.table.frame.drop_nulls().select("_parent", "_partner").rows()
    assert set(pairs) == {(1, 2), (2, 1), (3, 4), (4, 3)}


def test_a_column_of_unique_text_is_flagged_and_carried():
    rows = "".join(f"{row % 97 / 7},r{row * 7919}x,{int(row < 4000)}\n" for row in range(24_000))
    result = run(read_table(f"amount,ref,churn\n{rows}".encode()), "smote")
    assert result.report.after == {"0": 20_000, "1": 20_000}
    assert fields(result.report.warnings, "identifiers_not_blended") == [{"columns": ["ref"]}]


def test_kinos_reports_source_row_numbers():
    x = [0.0, 1.1, 2.3, 3.6, 5, 6.5, 8.1, 9.8, 11.6, 13.5, 99, 2.9, 15, 17.1, 19.3, 21.6]
    table = as_table({"x": x, "churn": ["no"] * 10 + [None] + ["yes"] * 5})
    report = run(table, "kinos", {"k": 3, "oversampler": {"name": "rwo"}}).report
    assert (report.withheld, report.after) == ([12], {"no": 10, "yes": 11})


@pytest.mark.parametrize(
    ("common", "rare", "key"),
    [(False, True, "true"), (7, -1, "-1"), (0.0, 1.0, "1"), ("02", "01", "01")],
)
def test_ratios_by_class_take_json_keys(common, rare, key):
    table = as_table({"x": np.arange(50.0), "churn": [common] * 40 + [rare] * 10})
    assert run(table, "smote", {"ratio": {key: 0.5}}).table.frame["churn"].to_list() == (
        [common] * 40 + [rare] * 20
    )


def test_a_ratio_that_a_class_is_above_already_is_reported():
    table = as_table({"x": np.arange(70.0), "churn": ["a"] * 40 + ["b"] * 20 + ["c"] * 10})
    report = run(table, "smote", {"ratio": {"b": 0.1, "c": 1}}).report
    assert report.after == {"a": 40, "b": 20, "c": 40}
    assert codes(report.warnings) == ["class_above_ratio"]
    assert report.warnings[0].fields == {"label": "b"}


def test_text_that_is_carried_and_not_blended_is_reported():
    assert "'note'" in run(customers(), "smote").report.warnings[-1]
    assert "'note'" not in "".join(run(customers(), "tomek").report.warnings)


@pytest.mark.parametrize(("separator", "mark"), [(",", "."), (";", ",")])
@pytest.mark.parametrize("name", ["spend", "visits", "joined"])
def test_a_stray_word_among_values_resamples_as_a_gap(name, separator, mark):
    frame = customers(300).frame.select(pl.col("spend").round(3), "visits", "joined", "churn")
    text = frame.with_columns(pl.col("spend").cast(pl.String).str.replace(r"\.", mark))

    def resampled(cell):
        cells = text.with_columns(text[name].cast(pl.String).scatter(12, cell))
        return run(read_table(cells.write_csv(separator=separator).encode()), "smote").table.frame

    clean, strayed = resampled(None), resampled("pending")

    assert strayed[name][11] == "pending"
    values = strayed[name].replace("pending", None).str.replace(mark, ".", literal=True)
    assert values.equals(clean[name].cast(pl.String))


@pytest.mark.parametrize(
    ("name", "params", "fields", "cause"),
    [
        ("smote", {"ratio": 1e12}, {}, "'ratio'"),
        ("smote", {"ratio": {"true": 5}}, {}, "less than or equal to 1"),
        ("smote", {}, {"time": "joined"}, "`recency`"),
        ("enn", {}, {"ignore": customers().frame.columns[2:]}, "needs a column"),
        ("smote", {"ratio": {"maybe": 1}}, {}, "'maybe'"),
        ("near_miss", {"ratio": {"maybe": 1}}, {}, "'maybe'"),
        ("tomek", {"oversampler": {"name": "enn"}}, {}, "oversampler"),
        ("smote_enn", {"k": 2, "oversampler": {"name": "rwo"}}, {}, "'k'"),
        ("smote", {}, {"target": "spend"}, "taken as a quantity"),
        ("smote", {}, {"weight": "wieght"}, "no column 'wieght'"),
    ],
)
def test_a_wrong_request_is_refused_from_the_target_alone(name, params, fields, cause):
    table = customers()
    spec = ResampleSpec(
        resampler={"name": name, "params": params}, **({"target": "churn"} | fields)
    )
    with pytest.raises(InputError, match=cause):
        check(type(table)(table.frame.select(spec.named_columns), table.columns), spec)


@pytest.mark.parametrize(("target", "name"), [("churn", "smote"), ("spend", "smoter")])
def test_the_default_resampler_suits_the_target(target, name):
    assert resample(customers(), ResampleSpec(target=target)).resampler == name


def test_a_numeric_target_is_counted_in_the_same_bins_before_and_after():
    result = resample(customers(), ResampleSpec(target="spend"))

    found = result.report.histogram
    for counts, table in ((found.before, customers()), (found.after, result.table)):
        values = table.frame["spend"].drop_nulls()
        assert counts == np.histogram(values, found.bin_edges)[0].tolist()
        assert sum(counts) == len(values)


def test_a_resampled_table_is_not_resampled_again():
    with pytest.raises(InputError, match="resampled already"):
        run(run(customers(), "smote").table, "tomek")


def test_a_column_named_like_provenance_is_not_overwritten():
    with pytest.raises(InputError, match="adds a column '_parent'"):
        run(as_table(customers().frame.rename({"visits": "_parent"})), "smote")


@pytest.mark.parametrize("dropped", [[], ["_partner"]])
def test_a_resampled_file_read_again_is_never_evaluated_on(dropped):
    made = run(customers(), "random_over").table.frame.drop(dropped)
    table = read_table(b"".join(write_batches([made], "csv")))
    pipelines = [{"learner": {"name": name}} for name in ("linear", "knn")]

    with pytest.raises(InputError, match="was resampled"):
        check_training(table, TrainSpec(target="churn"))
    with pytest.raises(InputError, match="was resampled"):
        check_comparison({"made": table}, CompareSpec(target="churn", pipelines=pipelines))


def test_provenance_is_no_feature_of_a_profile():
    made = run(as_table(customers().frame["spend", "visits", "churn"]), "smote").table
    found = profile(made, ProfileSpec(target="churn"))
    assert found.n_features == 2
    assert "_origin" not in "".join(found.findings)
    assert "table_resampled" in [warning.code for warning in found.warning_details]


def test_progress_rises_while_the_searches_run(monkeypatch):
    monkeypatch.setattr("counterpoise.resampling.SECONDS_BETWEEN_REPORTS", 0)
    heard = []
    spec = ResampleSpec(target="churn", resampler={"name": "enn"})
    resample(customers(), spec, lambda fraction, *_: heard.append(fraction))
    assert heard == sorted(heard)
    assert heard[0] == 0 < heard[-2] < heard[-1] == 1


def test_work_stops_at_the_time_budget():
    with pytest.raises(LimitError, match="time budget"):
        run(customers(), "enn", time_budget_s=1e-9)

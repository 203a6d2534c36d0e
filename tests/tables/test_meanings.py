"""Times, limits, placeholders, lists and truths are read as their writers meant them."""

import json
from datetime import UTC, date, datetime, time, timedelta, timezone
from zoneinfo import ZoneInfo

import numpy as np
import pandas as pd
import polars as pl
import pytest
from numpy.testing import assert_array_equal

from counterpoise.errors import InputError, TableError
from counterpoise.tables import Encoder, ReadOptions, as_table, class_target, read_cells, read_table
from counterpoise.tables.formats import delimited

nan = np.nan


def column(cells, name="x", **options):
    text = f"{name};k\n" + "".join(f"{cell};k\n" for cell in cells)
    return read_table(text.encode(), ReadOptions(header=True, separator=";", **options))


def codes(result):
    return [warning.code for warning in result.warnings]


def scored(table, values, name="x"):
    """The features of values that are sent as JSON, which a frame must give too."""
    encoder = Encoder.fit(table, ["k"] if "k" in table.frame else [])
    X = encoder.transform_rows([{name: value} for value in values])
    assert_array_equal(encoder.transform(pl.DataFrame({name: values}, strict=False)), X)
    return X


def clock_parts(table, values):
    encoder = Encoder.fit(table, ["k"] if "k" in table.frame else [])
    field = encoder.plain_fields[0].model_copy(update={"parts": ["time", "weekday", "hour"]})
    parts = np.transpose(field.from_values(values).values)
    assert_array_equal(np.transpose(field.from_series(pl.Series("x", values)).values), parts)
    return parts


def test_hour_and_weekday_are_local_and_order_is_by_utc():
    zones = [timezone(timedelta(hours=hours)) for hours in (-8, 0, 1, 5.5, 9)]
    moments = [datetime(2024, 3, 4 + n, 23 - n, 30, tzinfo=zones[n % 5]) for n in range(15)]
    written = [moment.isoformat() for moment in moments]
    expected = [[m.timestamp() / 86_400, m.isoweekday(), m.hour + 0.5] for m in moments]

    for table in (column(written), as_table({"x": moments})):
        assert table.frame["x"].to_list() == written
        np.testing.assert_allclose(clock_parts(table, written), expected, rtol=1e-15)


@pytest.mark.parametrize("zone", [ZoneInfo("America/New_York"), timezone(timedelta(hours=5.5))])
def test_a_moment_in_utc_or_in_no_zone_is_on_the_clock_of_training(zone):
    moments = [datetime(2024, month, 1, 23, tzinfo=zone) for month in (1, 7)]
    table = as_table(pd.DataFrame({"x": moments}))

    for spelt in (
        [moment.astimezone(UTC).isoformat() for moment in moments],
        [f"{moment:%F %T}" for moment in moments],
        [int(moment.timestamp() * 1000) for moment in moments],
    ):
        parts = clock_parts(table, spelt)
        assert parts[:, 2].tolist() == [23, 23]
        assert parts[:, 0].tolist() == pytest.approx([m.timestamp() / 86_400 for m in moments])


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_counts_since_1970_are_dates_by_type_by_name_or_by_training(unit):
    moments = pd.to_datetime(["2001-02-03 04:05:06", "2024-02-29 00:00:00"]).as_unit(unit)
    counts, expected = moments.astype("int64").tolist(), moments.to_pydatetime().tolist()
    trained = as_table({"x": expected})

    assert column(counts, types={"x": "datetime"}).frame["x"].to_list() == expected
    assert column(counts, "created_at").frame["created_at"].to_list() == expected
    assert column(counts, "income").frame["income"].to_list() == counts
    assert_array_equal(clock_parts(trained, counts), clock_parts(trained, list(map(str, expected))))


def test_a_spreadsheets_serial_numbers_are_dates_by_type_by_name_or_by_training():
    serials, moments = [45321.0, 45322.75], [datetime(2024, 1, 30), datetime(2024, 1, 31, 18)]
    trained = as_table({"x": moments})

    assert column(serials, types={"x": "datetime"}).frame["x"].to_list() == moments
    assert column(serials, "due date").frame["due date"].to_list() == moments
    assert column(serials, "time").frame["time"].to_list() == serials
    assert_array_equal(clock_parts(trained, serials), clock_parts(trained, [*map(str, moments)]))


def test_milliseconds_near_1970_are_not_taken_for_seconds():
    days = ["1945-05-08", "1969-12-30", "1970-01-01", "1970-01-20", "1971-06-01", "1990-01-01"]
    counts = pd.to_datetime(days).as_unit("ms").astype("int64").tolist()

    typed = column(counts, types={"x": "datetime"})

    assert [f"{moment:%F}" for moment in typed.frame["x"]] == days
    assert_array_equal(clock_parts(column(days), counts), clock_parts(column(days), days))


THIS_YEAR = date.today().year


@pytest.mark.parametrize(
    "years",
    [
        range(1945, 2006),
        range(THIS_YEAR - 80, THIS_YEAR - 65),
        range(THIS_YEAR - 97, THIS_YEAR - 18),
        range(THIS_YEAR - 3, THIS_YEAR + 31),
    ],
)
def test_two_digit_years_get_the_century_that_the_column_supports(years):
    written = [f"24-03-{year % 100:02}" for year in years]

    table = column(written)

    assert table.frame["x"].dt.year().to_list() == list(years)
    assert_array_equal(clock_parts(table, written[:1]), clock_parts(table, [f"{years[0]}-03-24"]))
    assert codes(table) == ["century_assumed"]


@pytest.mark.parametrize(
    ("cells", "seconds"),
    [
        (["02:31:09", "23:59", "0:00:01.5"], [9069, 86_340, 1.5]),
        (["2:31 PM", "12:05 am"], [52_260, 300]),
        (["59:31", "1:02:10"], [3571, 3730]),
        (["1:23.4", "-0:00:30", "100:00:00"], [83.4, -30, 360_000]),
        (["1 days 00:00:01", "-1 days +23:00:00", "2 days, 0:00:00"], [86_401, -3600, 172_800]),
        (["PT1H30M", "P1DT0.5S", "1h 30m", "45m", "3 days"], [5400, 86_400.5, 5400, 2700, 259_200]),
    ],
)
def test_times_of_day_and_durations_are_seconds(cells, seconds):
    table = column(cells)

    assert (table.columns[0].type, table.frame["x"].to_list()) == ("number", seconds)
    assert scored(table, cells)[:, 0].tolist() == seconds
    assert column(cells, types={"x": "category"}).frame["x"].to_list() == cells


@pytest.mark.parametrize("cells", [["2D", "3D"], ["5m", "10m"], ["1:2", "3:1"]])
def test_codes_that_resemble_durations_stay_words(cells):
    assert column(cells).frame["x"].to_list() == cells


def test_typed_times_and_their_text_are_one_value():
    for data in (
        pd.DataFrame({"x": pd.to_timedelta([9069, 60], "s")}),
        pl.DataFrame({"x": [time(2, 31, 9), time(0, 1)]}),
        {"x": [timedelta(seconds=9069), timedelta(minutes=1)]},
    ):
        assert scored(as_table(data), ["02:31:09", "60"])[:, 0].tolist() == [9069, 60]


@pytest.mark.parametrize("n_limits", [7, 40])
def test_detection_limits_are_read_as_the_limits(n_limits):
    table = column([*range(100, 160), *["<20", "> 2420", "≤5"] * n_limits])

    assert table.frame["x"].to_list() == [*range(100, 160), *[20, 2420, 5] * n_limits]
    assert codes(table) == ["limits_as_values"]
    assert scored(table, ["<20", ">=1,5"])[:, 0].tolist() == [20, 1.5]


@pytest.mark.parametrize("cells", [["<30", ">30"], ["0", "1", "2", ">2"]])
def test_limits_that_name_classes_stay_classes(cells):
    assert column(cells * 10).frame["x"].to_list() == cells * 10


def test_a_model_that_took_limits_for_gaps_still_does():
    stored = {"name": "x", "type": "category", "mostly": "number"}
    fields = {"plain_fields": [{"kind": "number", "column": stored}], "text_fields": []}
    encoder = Encoder.from_json({**fields, "warnings": []})

    assert_array_equal(encoder.transform_rows([{"x": "<20"}, {"x": "true"}]), [[nan], [nan]])


NEAR_TWO = [round(2 + n / 50, 2) for n in range(50)]
DAYS = [str(date(2020, 1, 2) + timedelta(9 * n)) for n in range(50)]


@pytest.mark.parametrize(
    ("usual", "odd", "code"),
    [
        (NEAR_TWO, [-200] * 8, "placeholder_as_missing"),
        (NEAR_TWO, [-999.25, -9999], "placeholder_as_missing"),
        (NEAR_TWO, [9999] * 2, "placeholder_as_missing"),
        (range(0, 50_000, 1000), [-999] * 2, "placeholder_as_missing"),
        (DAYS, ["9999-12-31"], "placeholder_as_missing"),
        (DAYS, ["1900-01-01", "1970-01-01"] * 2, "placeholder_as_missing"),
        (range(50), [-1] * 8, "placeholder_likely"),
        (range(0, 40_000, 800), [99_999] * 3, "placeholder_likely"),
        ([1, 2, 3] * 9, [99] * 3, "placeholder_likely"),
        (NEAR_TWO, [-200], None),
        (NEAR_TWO, [500] * 8, None),
        ([1] * 50, [-1] * 8, None),
        (range(50), [-3, -2, -1] * 8, None),
        (range(-150, 150), [-99, 99] * 8, None),
        (DAYS, ["2020-01-01"] * 8, None),
    ],
)
def test_placeholders_are_gaps_where_certain_and_named_where_likely(usual, odd, code):
    table = column([*usual, *odd])
    n_gaps = len(odd) if code == "placeholder_as_missing" else 0

    assert set(codes(table)) == {code} - {None}
    assert table.frame["x"].null_count() == table.columns[0].n_missing == n_gaps
    assert np.isnan(scored(table, odd)[:, 0]).sum() == n_gaps
    assert not column([*usual, *odd], placeholders=False).frame["x"].has_nulls()


def test_a_placeholder_of_one_column_settles_another():
    wide = [*range(0, 2000, 40), *[-200] * 8]

    assert not as_table({"b": wide}).frame["b"].has_nulls()
    assert as_table({"a": [*NEAR_TWO, *[-200] * 8], "b": wide}).frame["b"].null_count() == 8


def test_a_list_of_numbers_is_as_many_columns():
    lists = [[1.5, 2.0, None], None, [0.0, -1.0, 3.0]]
    expected = [[1.5, 2, nan], [nan] * 3, [0, -1, 3]]

    for table in (as_table(pl.DataFrame({"x": lists})), column(map(json.dumps, lists))):
        assert table.frame.columns[:3] == ["x[0]", "x[1]", "x[2]"]
        assert_array_equal(scored(table, lists), expected)
        assert_array_equal(scored(table, ["[ 0. -1.  3.]"]), expected[2:])
        with pytest.raises(TableError, match=r"Row 2, .*not 3 numbers: \[1"):
            scored(table, [lists[0], [1.0, 2.0]])
    assert as_table({"x": [[1, 2], [3]]}).frame["x"].to_list() == ["[1, 2]", "[3]"]


def test_an_object_is_a_column_for_each_field():
    cells = [{"city": "Oslo", "at": {"lat": 59.9}, "v": [1.0, 2.0]}, None, {"city": "Rio"}]
    expected = [[0, 59.9, 1, 2], [nan] * 4, [1, nan, nan, nan]]
    lines = "\n".join(json.dumps({"x": cell}) for cell in cells).encode()

    for table in (as_table(pl.DataFrame({"x": cells})), read_table(lines)):
        assert table.frame.columns == ["x.city", "x.at.lat", "x.v[0]", "x.v[1]"]
        assert_array_equal(scored(table, cells), expected)
        with pytest.raises(InputError, match=r"no column 'x', but there are 'x\.city'"):
            table.column("x")
    assert read_table(lines, ReadOptions(types={"x": "id"})).frame.columns == ["x"]


@pytest.mark.parametrize(
    ("usual", "last"), [("[1, 2]", "[3]"), ("{}", "x"), ('{"a": 1}', '{"b": 2}')]
)
def test_a_nested_column_stays_whole_if_its_last_row_does_not_fit(usual, last, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 50)
    cells = [*[usual] * 20, last]

    assert (
        read_table(pl.DataFrame({"x": cells, "n": 1}).write_csv().encode()).frame["x"].to_list()
        == cells
    )


@pytest.mark.parametrize("trained", [(0, 1), (False, True), ("no", "yes"), ("0", "1")])
@pytest.mark.parametrize("sent", [("0", "1"), ("False", "TRUE"), ("no", "Yes"), ("0.0", "1.0")])
def test_a_truth_is_one_value_however_it_is_spelt(trained, sent):
    encoder = Encoder.fit(as_table({"x": trained}))
    content = "\n".join(["x", *sent]).encode()

    assert encoder.transform(read_cells(content, columns=encoder.columns)).tolist() == [[0], [1]]


def test_truths_in_two_spellings_are_one_class_and_a_doubtful_pair_is_asked_about():
    merged = class_target(column(["0", "0", "False", "1", "1", "true"]), "x")
    apart = class_target(column(["non-fraud", "non fraud", "fraud"]), "x")

    assert (merged.classes, merged.y.tolist()) == (["0", "1"], [0, 0, 0, 1, 1, 1])
    assert (len(apart.classes), codes(apart)) == (3, ["labels_alike"])
    assert codes(Encoder.fit(column(["Y", "N", "1"]), ["k"])) == ["labels_alike"]
    assert not codes(class_target(column(["A+", "A-", "1.5", "15", "-15"]), "x"))


@pytest.mark.parametrize(
    ("value", "is_far"), [(70, False), (140, False), (70_000, True), (0.07, True), (None, False)]
)
def test_a_value_far_outside_training_is_reported_by_column(value, is_far):
    encoder = Encoder.fit(as_table({"kilos": [50.5, 70, 110], "age": [20, 30, 80]}))

    encoded = encoder.encode([{"kilos": value, "age": 40}])

    found = [(warning.code, warning.fields["column"]) for warning in encoded.warnings]
    assert found == [("far_outside_training", "kilos")] * is_far

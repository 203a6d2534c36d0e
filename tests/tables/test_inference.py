from datetime import date, datetime

import numpy as np
import pandas as pd
import polars as pl
import pytest

from counterpoise.errors import InputError, TableError
from counterpoise.tables import Encoder, ReadOptions, as_table, open_table, read_table
from counterpoise.tables.formats import delimited
from tests.fixtures.notices import fields


def read_column(cells, name="x", **options):
    text = f"{name};k\n" + "".join(f"{cell};k\n" for cell in cells)
    return read_table(text.encode(), ReadOptions(header=True, separator=";", **options))


@pytest.mark.parametrize(
    ("cells", "column_type", "values"),
    [
        (["1", "-2", "+3", "?"], "integer", [1, -2, 3, None]),
        (["9007199254740993", "NA"], "integer", [9007199254740993, None]),
        (["1.5", "2", "1e3", "nan", "-"], "number", [1.5, 2, 1000, None, None]),
        (["1.234", "2.500"], "number", [1.234, 2.5]),
        (["1,5", "1,234"], "number", [1.5, 1.234]),
        (["1.234,5", "1.234"], "number", [1234.5, 1234]),
        (["1,234,567", "1,234", "12,34,567"], "integer", [1234567, 1234, 1234567]),
        (["1 234,5", "1'234,5"], "number", [1234.5, 1234.5]),
        (["1 234", "12"], "integer", [1234, 12]),
        (["$1,200.50", "(3.5)", "-$2", "\u22127 €"], "number", [1200.5, -3.5, -2, -7]),
        (["12.3%", "5%"], "number", [0.123, 0.05]),
        (["TRUE", "false", ""], "boolean", [True, False, None]),
        (["yes", "no", "no"], "category", ["yes", "no", "no"]),
        (["007", "12", "NA"], "category", ["007", "12", None]),
        (["12345678901234567890123", "1"], "category", ["12345678901234567890123", "1"]),
        (["1.2.3", "1.10.2"], "category", ["1.2.3", "1.10.2"]),
        (["EU", "NA", "?"], "category", ["EU", "NA", None]),
        (["red", "NA", "None"], "category", ["red", None, "None"]),
        (["YES", "NO", "NA"], "category", ["YES", "NO", None]),
        (["+", "-"], "category", ["+", "-"]),
        (["13/01/2024", "01/02/2024"], "datetime", [date(2024, 1, 13), date(2024, 2, 1)]),
        (["1/13/24", "1/2/99"], "datetime", [date(2024, 1, 13), date(1999, 1, 2)]),
        (["01.02.2024", "2024/3/4"], "datetime", [date(2024, 2, 1), date(2024, 3, 4)]),
        (["5-Mar-24", "March 5th, 2024", "Tue, 5 Mar 2024"], "datetime", [date(2024, 3, 5)] * 3),
        (
            ["2024-01-02T02:04:05.5+00:00", "1/13/2024 12:30 AM", "2024-01-02"],
            "datetime",
            [
                datetime(2024, 1, 2, 2, 4, 5, 500_000),
                datetime(2024, 1, 13, 0, 30),
                datetime(2024, 1, 2),
            ],
        ),
    ],
)
def test_cells_get_the_type_and_values_their_writer_meant(cells, column_type, values):
    table = read_column(cells)

    assert (table.columns[0].type, table.frame["x"].to_list()) == (column_type, values)
    assert table.columns[0].n_missing == values.count(None)


@pytest.mark.parametrize(
    ("cells", "option", "setting", "values"),
    [
        (["01/02/2024"], "day_first", True, [date(2024, 2, 1)]),
        (["01/02/2024"], "day_first", False, [date(2024, 1, 2)]),
        (["1,234", "5"], "decimal", ",", [1.234, 5]),
        (["1,234", "5"], "decimal", ".", [1234, 5]),
    ],
)
def test_an_ambiguous_column_names_the_option_that_settles_it(cells, option, setting, values):
    with pytest.raises(TableError, match=rf"'x', '{cells[0]}' \(row 1\).*`{option}`"):
        read_column(cells)

    assert read_column(cells, **{option: setting}).frame["x"].to_list() == values


def test_one_column_settles_the_spelling_of_another():
    table = read_table(b"a;b;c;d\n0,5;1.234;13/01/2024;01/02/2024\n")

    assert table.frame.row(0) == (0.5, 1234, date(2024, 1, 13), date(2024, 2, 1))
    assert table.warnings[0].code == "thousands_assumed"


def test_dates_in_both_orders_are_refused():
    with pytest.raises(TableError, match=r"'13/01/2024' \(row 1\).*'01/13/2024' \(row 2\)"):
        read_column(["13/01/2024", "01/13/2024"])


@pytest.mark.parametrize(
    ("head", "last", "column_type", "first"),
    [
        ("1", "1.5", "number", 1.0),
        ("1", "01", "category", "1"),
        ("1.50", "word", "category", "1.50"),
        ("1.5", "NA", "number", 1.5),
        ("1.234", "0,5", "number", 1234.0),
        ("", "7", "integer", None),
        ("01/02/2024", "13/02/2024", "datetime", date(2024, 2, 1)),
    ],
)
def test_the_last_row_counts_towards_the_type(monkeypatch, head, last, column_type, first):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 300)

    with open_table(("x;k\n" + f"{head};1\n" * 200 + f"{last};1\n").encode()) as stream:
        batches = list(stream.batches())

    assert len(batches) > 1
    assert (stream.columns[0].type, batches[0]["x"][0]) == (column_type, first)
    assert pl.concat(batches).height == stream.n_rows == 201


@pytest.mark.parametrize(
    ("name", "cells", "column_type"),
    [
        ("income", range(1000, 1100), "integer"),
        ("x", range(100), "integer"),
        ("paid", range(100), "integer"),
        ("store_id", [1, 2] * 50, "integer"),
        ("lipid_id", [n + 0.5 for n in range(100)], "number"),
        ("customerID", range(100), "id"),
        ("order_id", [f"{n}.0" for n in range(100)], "id"),
        ("invoice_no", [*range(100), "C100"], "id"),
        ("", range(100), "id"),
        ("code", [f"C-{n}" for n in range(20_000)], "id"),
        ("code", [f"C-{n // 2}" for n in range(20_000)], "category"),
        ("note", [f"please call number {n}" for n in range(100)], "text"),
        ("note", [f"请拨打电话{n}" for n in range(100)], "text"),
        ("status", ["married with children", "living all alone"] * 50, "category"),
    ],
)
def test_identifiers_and_prose_are_told_from_features(name, cells, column_type):
    assert read_column(cells, name).columns[0].type == column_type


def test_codes_of_which_a_few_have_letters_are_all_categories():
    codes = [*(f"{n}.1" for n in range(250, 400)), "V45", "V51", "V58", "E812", "E849"]
    table = read_column(codes * 3)

    X = Encoder.fit(table, ["k"]).transform(table.frame)

    assert (table.column("x").type, table.column("x").mostly) == ("category", None)
    assert len(set(X[:, 0].tolist())) == len(codes)


def test_words_among_numbered_ids_are_ids_too():
    table = read_column([*range(100, 140), "WEB", "APP"] * 3, "store_id")
    encoder = Encoder.fit(table, ["k"])

    X = encoder.transform(table.frame)

    assert len(set(X[:, 0].tolist())) == 42 and not np.isnan(X).any()
    assert encoder.transform(pl.DataFrame({"store_id": [101]}))[0, 0] == X[1, 0]


def test_a_stray_word_among_numbers_is_kept_reported_and_trained_as_a_gap():
    table = read_column([*(n / 2 for n in range(30)), "about 7"])
    X = Encoder.fit(table, ["k"]).transform(table.frame)

    assert table.frame["x"][-1] == "about 7"
    assert "'about 7' (row 31)" in table.warnings[0]
    assert X[:, 0].tolist() == pytest.approx(
        [*(n / 2 for n in range(30)), float("nan")], nan_ok=True
    )


@pytest.mark.parametrize(
    ("usual", "odd"),
    [
        ("number", ["02-Jan-24"]),
        ("number", ["TRUE"]),
        ("number", [f"{n} or so" for n in range(30)]),
        ("datetime", ["0"]),
        ("datetime", ["45321", "soon"]),
    ],
)
def test_a_few_cells_of_another_kind_do_not_cost_a_column(usual, odd):
    days = np.arange(1000)
    table = read_column([*(days if usual == "number" else days.astype("M8[D]")), *odd])

    X = Encoder.fit(table, ["k"]).transform(table.frame)

    np.testing.assert_array_equal(X[:, 0], [*days, *[np.nan] * len(odd)])
    assert [each["n_cells"] for each in fields(table.warnings, "stray_cells")] == [len(odd)]


@pytest.mark.parametrize(
    "codes", [[*range(400), *(f"V{n}" for n in range(50))], [0.0, 0.0, 0.0, 1.0, "pending"]]
)
def test_codes_and_labels_that_are_partly_words_are_not_taken_for_numbers(codes):
    assert read_column(codes * 2).columns[0].mostly is None


@pytest.mark.parametrize(
    ("cells", "column_type", "values"),
    [
        (["1", "2"], "category", [1, 2]),
        (["3.1", "3.10"], "category", ["3.1", "3.10"]),
        (["2024-03"], "datetime", [date(2024, 3, 1)]),
        (["1.234", "2.345"], "category", [1.234, 2.345]),
        (["007", "8"], "integer", [7, 8]),
        (["1", "2"], "text", ["1", "2"]),
        (["yes", "0"], "boolean", [True, False]),
        (["20240131"], "datetime", [date(2024, 1, 31)]),
    ],
)
def test_a_given_type_replaces_the_inferred_one(cells, column_type, values):
    table = read_column(cells, types={"x": column_type})

    assert (table.columns[0].type, table.frame["x"].to_list()) == (column_type, values)


@pytest.mark.parametrize(("cell", "column_type"), [("abc", "number"), ("1.5", "integer")])
def test_a_cell_that_does_not_fit_its_given_type_is_named(cell, column_type):
    with pytest.raises(TableError, match=f"Row 2, column 'x': '{cell}' is not"):
        read_column(["1", cell], types={"x": column_type})


def test_a_type_for_an_unknown_column_is_refused():
    with pytest.raises(InputError, match=r"no column 'amout'\. Did you mean 'amount'"):
        read_column(["1"], "amount", types={"amout": "number"})


@pytest.mark.parametrize("cells", [["5", "-999"], ["5.5", "-999.0"], ["red", "-999"]])
def test_listed_spellings_are_gaps(cells):
    table = read_column(cells, missing=["-999"])

    assert (table.frame["x"][1], table.columns[0].n_missing) == (None, 1)


def test_frames_dicts_and_rows_give_the_same_table():
    columns = {
        "count": [1, None, 3],
        "share": [0.5, float("nan"), 2.0],
        "label": ["1", "0", None],
        "flag": [True, None, False],
        "at": [datetime(2024, 1, 2, 3), None, datetime(2024, 1, 3)],
    }
    frame = pd.DataFrame(columns).astype({"count": "Int64", "label": "category", "flag": "boolean"})
    expected = pl.DataFrame(columns).fill_nan(None)

    for data in (columns, frame, pl.DataFrame(columns), expected.to_dicts()):
        table = as_table(data)
        assert table.frame.equals(expected) and table.frame.schema == expected.schema
        assert [c.type for c in table.columns] == [
            "integer",
            "number",
            "category",
            "boolean",
            "datetime",
        ]

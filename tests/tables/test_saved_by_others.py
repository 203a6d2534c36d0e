"""What pandas, Spark, Excel and Weka put in their files."""

import io
import zipfile
from datetime import UTC, date, datetime, time
from decimal import Decimal

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from counterpoise.errors import LimitError, TableError
from counterpoise.tables import Encoder, Limits, ReadOptions, as_table, read_table


def saved(write, **options):
    write(file := io.BytesIO(), **options)
    return file.getvalue()


def parquet(columns, **options):
    return saved(lambda file: pq.write_table(pa.table(columns), file, **options))


def codes(table):
    return [warning.code for warning in table.warnings]


SAVERS = {
    "csv": lambda frame: frame.to_csv().encode(),
    "csv saved twice": lambda frame: pd.read_csv(io.StringIO(frame.to_csv())).to_csv().encode(),
    "parquet": lambda frame: saved(frame.to_parquet),
    "arrow": lambda frame: saved(frame.to_feather),
    "xlsx": lambda frame: saved(frame.to_excel),
    "json": lambda frame: frame.to_json(orient="table").encode(),
}


@pytest.mark.parametrize(
    ("format", "index"),
    [
        *((format, [7, 3, 4, 9]) for format in SAVERS),
        *((format, [0, 1, 0, 1]) for format in ("csv", "parquet")),
        *((format, pd.Index([7, 3, 4, 9], name="seq")) for format in ("parquet", "arrow", "json")),
        ("csv", pd.MultiIndex.from_arrays([list("aabb"), [1, 2, 1, 2]])),
    ],
)
def test_a_saved_index_is_no_feature(format, index):
    frame = pd.DataFrame({"x": [0.5, 1.5, 2.5, 0.25], "y": [0, 1, 0, 0]}, index=index)

    table = read_table(SAVERS[format](frame))

    assert Encoder.fit(table).feature_names == ["x", "y"]
    assert codes(table) == ["saved_index"]


@pytest.mark.parametrize("frequency", ["Y", "Q", "M", "W", "D", "h"])
def test_periods_are_their_first_moments(frequency):
    frame = pd.DataFrame({"p": pd.period_range("1969-06-01", periods=40, freq=frequency)})

    for table in (read_table(saved(frame.to_parquet)), as_table(frame)):
        assert pd.to_datetime(table.frame["p"].to_list()).tolist() == list(frame.p.dt.start_time)


def test_other_extension_types_give_their_values():
    frame = pd.DataFrame({"band": pd.interval_range(0, 2)})
    table = pa.Table.from_pandas(frame).append_column(
        "flag", pa.array([1, 0], pa.int8()).cast(pa.bool8())
    )
    table = table.append_column("v", pa.FixedShapeTensorArray.from_numpy_ndarray(np.eye(2)))

    rows = read_table(parquet(table)).frame.rows()

    assert rows == [("(0, 1]", True, 1, 0), ("(1, 2]", False, 0, 1)]


def test_a_zone_that_is_only_an_offset_is_read():
    moments = pa.array([datetime(2024, 1, 1, 20, tzinfo=UTC)], pa.timestamp("ns", "+05:30"))

    assert read_table(parquet({"t": moments})).frame["t"][0] == "2024-01-02T01:30:00+05:30"


def test_int96_times_reach_the_year_9999():
    moments = [datetime(2020, 1, 2, 3), datetime(9999, 12, 31)]
    content = parquet({"t": moments}, use_deprecated_int96_timestamps=True, store_schema=False)

    assert read_table(content, ReadOptions(placeholders=False)).frame["t"].to_list() == moments


@pytest.mark.parametrize(
    ("cells", "message"),
    [
        (pa.array([2**31 - 1], pa.date32()), "outside the years 1 to 9999"),
        (pa.array([1], pa.timestamp("ms", "Mars/Olympus")), "time zone"),
    ],
)
def test_a_moment_that_cannot_be_is_refused(cells, message):
    with pytest.raises(TableError, match=message):
        read_table(parquet({"t": cells}))


def test_a_type_that_cannot_be_read_is_named_and_is_no_damage():
    def prices(precision):
        return parquet({"price": pa.array([Decimal("1.25")], pa.decimal256(precision, 2))})

    assert read_table(prices(30)).frame["price"][0] == 1.25
    with pytest.raises(TableError, match="'price' holds decimals of over 38 digits"):
        read_table(prices(50))


def workbook(fill, **options):
    with xlsxwriter.Workbook(file := io.BytesIO(), options) as book:
        sheet = book.add_worksheet()
        sheet.write_row(1, 1, ["a", "b"])
        sheet.write_column(2, 1, [1, 2, 3])
        fill(sheet, book.add_format)
    return file.getvalue()


def rewritten(content, old, new):
    with zipfile.ZipFile(io.BytesIO(content)) as source:
        parts = {name: source.read(name) for name in source.namelist()}
    assert any(old in part for part in parts.values())
    with zipfile.ZipFile(file := io.BytesIO(), "w") as copy:
        for name, part in parts.items():
            copy.writestr(name, part.replace(old, new))
    return file.getvalue()


def test_a_formatted_last_row_and_a_newer_error_cost_nothing():
    def fill(sheet, style):
        sheet.write_column(2, 2, [1.5, 2.5])
        sheet.write_formula(4, 2, "=B3:B5", value="#N/A")
        sheet.write_blank(1_048_575, 200, None, style({"bold": True}))

    content = rewritten(workbook(fill), b"#N/A", b"#SPILL!")

    assert read_table(content).frame.rows() == [(1, 1.5), (2, 2.5), (3, None)]


def test_cells_merged_down_a_column_all_hold_the_value():
    def fill(sheet, _):
        sheet.write(2, 2, "north")
        sheet.merge_range(3, 2, 4, 2, "south")

    assert read_table(workbook(fill)).frame["b"].to_list() == ["north", "south", "south"]


@pytest.mark.parametrize("value", ["", 0])
def test_formulas_that_were_never_worked_out_are_reported(value):
    def fill(sheet, _):
        for row in (2, 3, 4):
            sheet.write_formula(row, 2, f"=B{row + 1}*2", value=value)

    table = read_table(workbook(fill))

    assert (table.frame["b"].null_count(), codes(table)) == (3, ["formulas_without_values"])
    assert "C3" in table.warnings[0]


@pytest.mark.parametrize("options", [{}, {"date_1904": True}])
def test_a_workbooks_times_and_durations_are_seconds(options):
    def fill(sheet, style):
        sheet.write_datetime(2, 2, time(2, 31, 9), style({"num_format": "hh:mm:ss"}))
        sheet.write_column(3, 2, [1.5, 0], style({"num_format": "[h]:mm"}))

    assert read_table(workbook(fill, **options)).frame["b"].to_list() == [9069, 129_600, 0]


def arff(kind, *rows):
    return read_table(
        "\n".join(["@attribute n real % kg", f"@attribute x {kind}", "@data", *rows]).encode()
    )


@pytest.mark.parametrize(
    ("kind", "row", "value"),
    [
        ("{a,b}", "2,b % note", "b"),
        ("string", "2,'50% off' % it's a note", "50% off"),
        ("{a,NA}", "2,NA", "NA"),
        ("{a,b}", "2 b", "b"),
        ('date "yy-MM-dd"', "2,24-03-05", date(2024, 3, 5)),
        ("date yyyyMMdd", "2,20240305", date(2024, 3, 5)),
        ("date 'yyyy-MM'", "2,2024-03", date(2024, 3, 1)),
        ("date \"MM/dd/yyyy'T'hh a\"", "2,'03/05/2024T02 PM'", datetime(2024, 3, 5, 14)),
        ("date", "2,2024-03-05T01:02:03", datetime(2024, 3, 5, 1, 2, 3)),
    ],
)
def test_arff_is_read_as_weka_reads_it(kind, row, value):
    table = arff(kind, row)

    assert (table.frame.rows(), table.warnings) == ([(2, value)], [])


@pytest.mark.parametrize("first", ["1,b,{5}", "{0 1, 1 b}, {5}"])
def test_arff_weights_are_a_column_and_no_feature(first):
    table = arff("{a,b}", first, "2,a", "{0 3},{0.5}")

    assert table.frame.rows() == [(1, "b", 5), (2, "a", 1), (3, "a", 0.5)]
    assert Encoder.fit(table).feature_names == ["n", "x"]


@pytest.mark.parametrize("title", ["Relevé;Année 2024;", "Relevé;2024;Paris", "Banque:;BNP;Paris"])
def test_a_title_of_several_cells_is_no_header(title):
    rows = "6,5;77;ok\n7,5;30;non\n" * 4

    table = read_table(f"{title}\nMontant;Âge;État\n{rows}".encode())

    assert (table.frame.columns, table.n_rows) == (["Montant", "Âge", "État"], 8)


@pytest.mark.parametrize(
    ("encoding", "text"),
    [
        ("cp1250", "Miejscowość;Ilość\nGdańsk;1\nŁódź;2\nWrocław;3\n"),
        ("cp1250", "Město;Částka\nPlzeň;1\nTřebíč;2\nDěčín;3\n"),
        ("cp1254", "Şehir;Yaş\nİstanbul;1\nMuğla;2\nEskişehir;3\n"),
        ("cp1252", "País;Año\nEspaña;1\nMéxico;2\nPerú;3\n"),
        ("cp1252", "city;n\nZürich;1\nMálaga;2\nOslo;3\n"),
    ],
)
def test_a_guessed_encoding_is_right_or_shows_the_right_one(encoding, text):
    content, expected = text.encode(encoding), read_table(text.encode()).frame

    [warning] = read_table(content).warnings

    offered = (ReadOptions(encoding=name) for name in warning.fields["readings"])
    assert any(content.decode(options.encoding, "replace") == text for options in offered)
    assert any(
        word in text and repr(word) in warning for word in warning.fields["readings"].values()
    )
    assert read_table(content, ReadOptions(encoding=encoding)).frame.equals(expected)


def test_sparse_rows_give_the_dense_table_up_to_a_limit():
    lines = "".join(f'{{"k{n % 30}": {n}, "w{n % 7}": "x"}}\n' for n in range(60)).encode()
    expected = pd.read_json(io.BytesIO(lines), lines=True)

    assert read_table(lines).frame.rows() == as_table(expected).frame.rows()
    with pytest.raises(LimitError, match="sparse rows"):
        wide = "{" + ",".join(f'"{n}":1' for n in range(2000)) + "}" + "\n{}" * 20_000
        read_table(wide.encode(), limits=Limits(max_whole_bytes=10**6))

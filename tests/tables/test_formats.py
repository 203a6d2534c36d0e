import gzip
import io
import json
import zipfile
from datetime import date, datetime

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
import xlsxwriter

from counterpoise.errors import LimitError, TableError
from counterpoise.tables import Limits, ReadOptions, class_target, read_table
from counterpoise.tables.formats import arrow_headers, columnar, json_rows
from tests.fixtures.notices import fields

FRAME = pl.DataFrame(
    {
        "zip": ["00501", "90210", "00501"],
        "share": [0.123456789012345, None, 1e-12],
        "count": [3, 4, None],
        "flag": [True, False, True],
        "day": [date(2024, 1, 2), None, date(2024, 3, 4)],
        "at": [datetime(2024, 1, 2, 3, 4, 5), datetime(2024, 1, 3), None],
    }
)
RECORDS = json.loads(FRAME.write_json())
ARRAYS = [list(row.values()) for row in RECORDS]

REPEATED = pl.DataFrame({"a": [1] * 100_000})


def saved(write):
    file = io.BytesIO()
    write(file)
    return file.getvalue()


def workbook(**sheets):
    """Each sheet is a dict of first cell to rows."""
    file = io.BytesIO()
    with xlsxwriter.Workbook(file) as book:
        for name, areas in sheets.items():
            sheet = book.add_worksheet(name)
            for (row, column), rows in areas.items():
                for offset, cells in enumerate(rows):
                    sheet.write_row(row + offset, column, cells)
    return file.getvalue()


FILES = {
    "csv": saved(FRAME.write_csv),
    "parquet": saved(lambda file: pq.write_table(FRAME.to_arrow(), file)),
    "arrow file": saved(FRAME.write_ipc),
    "arrow stream": saved(FRAME.write_ipc_stream),
    "xlsx": saved(FRAME.write_excel),
    "json": json.dumps(RECORDS, indent=2).encode(),
    "json lines": saved(FRAME.write_ndjson),
    "json lines under a comment": b"// exported\n" + saved(FRAME.write_ndjson),
    "json in a fence": f"```json\n{json.dumps(RECORDS)}\n```\n".encode(),
    "wrapped json": json.dumps({"count": 3, "rows": RECORDS}).encode(),
    "json columns": json.dumps({k: [row[k] for row in RECORDS] for k in FRAME.columns}).encode(),
    "split json": json.dumps({"columns": FRAME.columns, "data": ARRAYS}).encode(),
    "json arrays": json.dumps([FRAME.columns, *ARRAYS]).encode(),
    "arff": b"""% a comment
@RELATION r
@attribute zip {00501, 90210}
@attribute 'share' numeric
@attribute count integer
@attribute flag string
@attribute day date "yyyy-MM-dd"
@attribute at date
@data
00501, 0.123456789012345, 3, true, 2024-01-02, '2024-01-02 03:04:05'
% another
90210,?,4,false,?,"2024-01-03 00:00:00"
{1 1e-12, 2 ?, 3 true, 4 '2024-03-04', 5 ?}
""",
}


@pytest.mark.parametrize("pack", [bytes, gzip.compress], ids=["plain", "gzip"])
@pytest.mark.parametrize("name", FILES)
def test_every_format_gives_the_same_table_whatever_the_file_is_called(name, pack, tmp_path):
    path = tmp_path / "upload [1]*.txt"
    path.write_bytes(pack(FILES[name]))

    frame = read_table(path).frame

    assert (frame.schema, frame.rows()) == (FRAME.schema, FRAME.rows())


@pytest.mark.parametrize("write", ["write_parquet", "write_ipc", "write_ipc_stream"])
@pytest.mark.parametrize("n_rows", [300, 3_000, 30_000])
def test_a_file_larger_than_a_read_buffer_is_read_from_its_path(write, n_rows, tmp_path):
    frame = pl.DataFrame({"x": [n**0.5 for n in range(n_rows)]})
    getattr(frame, write)(tmp_path / "table")

    assert read_table(tmp_path / "table").frame.equals(frame)


@pytest.mark.parametrize("name", ["parquet", "arrow file", "json", "json lines", "wrapped json"])
def test_small_batches_give_the_same_table(name, monkeypatch):
    monkeypatch.setattr(columnar, "BATCH_CELLS", 1)
    monkeypatch.setattr(json_rows, "BATCH_CELLS", 1)
    monkeypatch.setattr(json_rows, "CHUNK_BYTES", 7)

    assert read_table(FILES[name]).frame.rows() == FRAME.rows()


def test_json_rows_may_differ_in_keys_and_types(monkeypatch):
    monkeypatch.setattr(json_rows, "BATCH_CELLS", 1)

    table = read_table(b'{"a": 1}\n{"a": 2.5, "b": {"c": [1]}}\n{"a": "n/a"}')

    assert table.frame.rows() == [(1.0, None), (2.5, '{"c": [1]}'), (None, None)]


@pytest.mark.parametrize("name", ["parquet", "arrow file", "arrow stream", "xlsx", "json"])
def test_a_file_cut_short_is_refused(name):
    with pytest.raises(TableError, match=r"damaged|broken"):
        read_table(FILES[name][: len(FILES[name]) * 3 // 4])


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b'{"a": 1}\n{"a": 2}\n{"a": oops}\n', r"row 3 \(line 3\)"),
        (b'[{"a": 1}, 5]', "Row 2 is not a JSON object"),
        (b'{"a": [1, 2], "b": [1]}', "Column 'b' has 1 values"),
        (b'[{"a": "\\ud800"}]', "not valid Unicode"),
        (b"@relation r\n@attribute a real\n@attribute b real\n@data\n1,2\n3\n", "Row 2 has 1"),
        (b"@relation r\n@attribute a real\n@data\n{4 1}\n", "Row 1: '4 1'"),
    ],
)
def test_a_broken_file_names_the_row_or_column(data, message):
    with pytest.raises(TableError, match=message):
        read_table(data)


def test_arrow_types_beyond_the_plain_ones_keep_their_values():
    table = pa.table(
        {
            "big": pa.array([2**64 - 1, 1], pa.uint64()),
            "price": pa.array(["1.10", "2.25"]).cast(pa.decimal128(5, 2)),
            "kind": pa.array([" a", "NA"]).dictionary_encode(),
            "tags": [["a", "b"], None],
            "wait": pa.array([1500, None], pa.duration("ms")),
        }
    )

    assert read_table(saved(lambda file: pq.write_table(table, file))).frame.rows() == [
        ("18446744073709551615", 1.1, " a", '["a", "b"]', 1.5),
        ("1", 2.25, "NA", None, None),
    ]


def test_the_table_is_found_in_a_workbook_with_a_cover_title_and_margin():
    rows = [["x", "y"], [1, "a"], [2, "b"], [3, "a"]]
    data = workbook(Cover={(0, 0): [["Report"]]}, Data={(1, 1): [["Sales"]], (3, 1): rows})

    table = read_table(data)

    assert table.frame.rows() == [(1, "a"), (2, "b"), (3, "a")]
    assert fields(table.warnings, "sheet_chosen") == [{"sheet": "Data", "others": ["Cover"]}]
    assert read_table(data, ReadOptions(sheet="Cover", header=False)).frame.rows() == [("Report",)]
    with pytest.raises(TableError, match="no sheet 'Other'"):
        read_table(data, ReadOptions(sheet="Other"))


@pytest.mark.parametrize("compression", [None, "lz4", "zstd"])
def test_the_size_of_arrow_data_is_known_before_it_is_decompressed(compression):
    table = pa.table(
        {
            "a": [1] * 50_000,
            "b": pa.array(["x" * 90_000] * 50).dictionary_encode().take([0] * 50_000),
        }
    )
    options = pa.ipc.IpcWriteOptions(compression=compression)

    for writer, sizes in (
        (pa.ipc.new_file, arrow_headers.batch_sizes_of_file),
        (pa.ipc.new_stream, arrow_headers.batch_sizes_of_stream),
    ):
        file = io.BytesIO()
        with writer(file, table.schema, options=options) as batches:
            batches.write_table(table, max_chunksize=20_000)
        assert sum(sizes(file)) == pytest.approx(table.nbytes, rel=0.02)


def deflated(name, data):
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr(name, data)
    return file.getvalue()


@pytest.mark.parametrize(
    "make",
    [
        lambda: b"a\n" + b"1\n" * 100_000,
        lambda: gzip.compress(b"a\n" + b"1\n" * 100_000),
        lambda: deflated("a.csv", b"a\n" + b"1\n" * 100_000),
        lambda: deflated("xl/workbook.xml", b" " * 200_000),
        lambda: workbook(Data={(0, 0): [["a"]], (1_000_000, 16_000): [[1]]}),
        lambda: saved(REPEATED.write_parquet),
        lambda: saved(pl.DataFrame({"a": ["x" * 10_000] * 100}).write_parquet),
        lambda: saved(lambda f: REPEATED.write_ipc(f, compression="zstd")),
        lambda: saved(lambda f: REPEATED.write_ipc_stream(f, compression="zstd")),
        lambda: b"," * 200 + b"\n",
        lambda: json.dumps([{str(key): 1} for key in range(200)]).encode(),
        lambda: saved(pl.DataFrame({str(key): [1] for key in range(200)}).write_parquet),
        lambda: b'[{"a": ' + b"[" * 40 + b"]" * 40 + b"}]",
        lambda: b"[" * 90_000,
    ],
)
def test_input_past_a_limit_is_refused(make):
    with pytest.raises(LimitError, match="past the limit"):
        read_table(make(), limits=Limits(max_bytes=100_000, max_columns=100))


@pytest.mark.parametrize(
    ("name", "shape", "n_rare"),
    [
        ("churn.csv", (5000, 20), 707),
        ("mammography.csv", (11_183, 7), 260),
        ("adult-test.csv", (3000, 15), 725),
        ("horse-colic.csv", (300, 28), 99),
        ("german.csv", (1000, 21), 300),
        ("yeast4.dat", (1484, 9), 51),
    ],
)
def test_published_files_read_as_documented(public_data, name, shape, n_rare):
    path = public_data / "raw" / name

    table = read_table(path)
    target = class_target(table, table.columns[-1].name)

    assert (table.frame.shape, target.counts[target.positive]) == (shape, n_rare)
    assert sum(column.n_missing for column in table.columns) == path.read_text().count("?")


def test_digits_as_text_are_labels_unless_every_number_is_text():
    mixed = [{"grade": str(n % 3), "share": n / 4} for n in range(6)]
    all_text = [{name: str(value) for name, value in row.items()} for row in mixed]

    assert read_table(json.dumps(mixed).encode()).frame.row(1) == ("1", 0.25)
    assert read_table(json.dumps(all_text).encode()).frame.row(1) == (1, 0.25)


def test_a_gzip_bomb_is_refused_long_before_the_size_limit():
    limits = Limits(max_whole_bytes=100_000)
    ordinary = gzip.compress(b"a\n" + b"".join(b"%d\n" % n for n in range(50_000)))

    assert read_table(ordinary, limits=limits).n_rows == 50_000
    with pytest.raises(LimitError, match="300 times its size"):
        read_table(gzip.compress(b"a\n" + b"1\n" * 5_000_000), limits=limits)


def test_a_gzip_file_is_held_to_its_true_size_though_its_start_shrinks_most():
    numbers = [*range(990)] * 2_000 + [n**5 % 10**15 for n in range(50_000)]
    text = pl.DataFrame({"n": numbers}).write_csv().encode()
    packed = gzip.compress(text)

    table = read_table(packed, limits=Limits(max_whole_bytes=10**5, max_bytes=len(text)))

    assert table.frame["n"].to_list() == numbers
    with pytest.raises(LimitError, match="Once decompressed"):
        read_table(packed, limits=Limits(max_whole_bytes=10**5, max_bytes=len(text) - 1))

import csv
import io
import json
from datetime import date

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from counterpoise.tables import read_cells, read_table, write_batches

FRAME = pl.DataFrame(
    {"=name": ["=1+1", None, " a\n"], "x": [-0.1, 1e-300, None], "n": [2**62 + 1, -1, 0]}
)
READERS = {
    "parquet": lambda data: pq.read_table(pa.BufferReader(data)).to_pylist(),
    "arrow": lambda data: pa.ipc.open_file(data).read_all().to_pylist(),
    "json": json.loads,
}


def csv_rows(*frames):
    text = b"".join(write_batches(frames, "csv")).decode()
    return list(csv.reader(io.StringIO(text, newline="")))


@pytest.mark.parametrize("format", READERS)
@pytest.mark.parametrize("sizes", [[3], [0, 2, 0, 3], [0]])
def test_typed_formats_are_exact(format, sizes):
    frames = [FRAME.head(size) for size in sizes]

    data = b"".join(write_batches(frames, format))

    assert READERS[format](data) == pl.concat(frames).to_dicts()


@pytest.mark.parametrize(
    "text", ["=1+1", "+cmd", "-2+3", "@SUM(A1)", "\tx", "\r=1", " =1", "\uff1d1"]
)
def test_a_formula_in_a_csv_cell_or_header_stays_text(text):
    assert csv_rows(pl.DataFrame({text: [text]})) == [["'" + text]] * 2


@pytest.mark.parametrize("text", ["-", "+", "-1.5", "+3", "-1e-5", "a=b", 'say "hi", ok'])
def test_numbers_lone_signs_and_other_text_are_untouched(text):
    assert csv_rows(pl.DataFrame({"a": [text]})) == [["a"], [text]]


@pytest.mark.parametrize("read", [lambda data: read_table(data).frame, read_cells])
def test_an_exported_csv_reads_back_as_it_was(read):
    labels = ["=1+1", "-ve", "+ve", "@home", "'=guarded", "''-x", "'tis", "'-1'", "-1", "'-1"]
    frame = pl.DataFrame({"+/-": labels, "'@n": labels[::-1], "x": ["a", "b"] * 5})

    assert read(b"".join(write_batches([frame], "csv"))).to_dicts() == frame.to_dicts()


def test_csv_has_one_header_and_every_row():
    frame = pl.DataFrame({"x": [-0.1, None], "day": [date(2024, 1, 2), None]})

    assert csv_rows(frame, frame) == [["x", "day"], *[["-0.1", "2024-01-02"], ["", ""]] * 2]

import csv
import gzip
import io
import zipfile
from datetime import date

import pytest
from hypothesis import given
from hypothesis import strategies as st

from counterpoise.errors import TableError
from counterpoise.tables import ReadOptions, read_table
from counterpoise.tables.formats import delimited, unpacking

CLEAN = (
    "city,joined,amount,visits,churn\n"
    "Zürich,2024-01-15,1234.5,3,no\n"
    "Oslo,2024-02-03,-0.25,1200,yes\n"
    "Oslo,2024-03-20,,7,no\n"
    "Málaga,2024-04-01,19.75,0,no\n"
    "Oslo,2024-05-09,8.5,2,yes\n"
    "Zürich,2024-06-30,0.125,41,no\n"
)
HEADER, BODY = CLEAN.split("\n", 1)
ROWS = [
    ("Zürich", date(2024, 1, 15), 1234.5, 3, "no"),
    ("Oslo", date(2024, 2, 3), -0.25, 1200, "yes"),
    ("Oslo", date(2024, 3, 20), None, 7, "no"),
    ("Málaga", date(2024, 4, 1), 19.75, 0, "no"),
    ("Oslo", date(2024, 5, 9), 8.5, 2, "yes"),
    ("Zürich", date(2024, 6, 30), 0.125, 41, "no"),
]


def zipped(data):
    archive = io.BytesIO()
    with zipfile.ZipFile(archive, "w") as members:
        members.writestr("table.csv", data)
    return archive.getvalue()


def each_cell(spell, separator=","):
    return "\n".join(separator.join(map(spell, line.split(","))) for line in CLEAN.splitlines())


FULL_WIDTH = {ord(digit): ord(digit) + 0xFEE0 for digit in "0123456789."}
SAVED_AS = {
    "clean": CLEAN,
    "tabs": CLEAN.replace(",", "\t"),
    "pipes": CLEAN.replace(",", "|"),
    "semicolons and decimal commas": CLEAN.replace(",", ";").replace(".", ","),
    "a stated separator": "sep=;\n" + CLEAN.replace(",", ";"),
    "Windows line ends": CLEAN.replace("\n", "\r\n"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "a byte order mark": CLEAN.encode("utf-8-sig"),
    "UTF-16": CLEAN.encode("utf-16"),
    "gzip": gzip.compress(CLEAN.encode()),
    "zip": zipped(CLEAN),
    "double quotes": each_cell(lambda cell: f'"{cell}"'),
    "single quotes": each_cell(lambda cell: f"'{cell}'"),
    "spaces before quotes": each_cell(lambda cell: f'"{cell}"', ", "),
    "full-width digits": each_cell(
        lambda cell: cell if cell.count("-") == 2 else cell.translate(FULL_WIDTH)
    ),
    "padded cells": each_cell(lambda cell: f" {cell} "),
    "a title": "Customers, by city\n\n" + CLEAN,
    "a padded title": "Customers,,,,\nAs of,2024-07-01,,,\n,,,,\n" + CLEAN,
    "comments": "# exported\n" + CLEAN + "# end\n",
    "empty rows": CLEAN.replace("yes\n", "yes\n\n,,,,\n"),
    "closing separators": CLEAN.replace("\n", ",\n"),
    "closing separators under the header": HEADER + "\n" + BODY.replace("\n", ",\n"),
    "an empty first column": "," + CLEAN.replace("\n", "\n,")[:-1],
    "units": HEADER + "\n,,EUR,a year,\n" + BODY,
    "units and dashes": HEADER + "\n,-,$,-,\n" + BODY,
    "a repeated header": CLEAN.replace("Málaga", HEADER + "\nMálaga"),
    "totals": CLEAN + "Total,,1262.625,1253,\n",
    "a note below": CLEAN + "\nSource: the billing system\n",
    "a padded note below": CLEAN + ",,,,\nSource: the billing system,,,,\n",
    "thousands": CLEAN.replace("1234.5", '"1,234.5"').replace("1200", '"1,200"'),
    "a gap in words": CLEAN.replace(",,7", ",N/A,7"),
}


@pytest.fixture(params=[1 << 20, 20], ids=["one block", "many blocks"])
def block_bytes(request, monkeypatch):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", request.param)


@pytest.mark.parametrize("how", SAVED_AS)
def test_a_file_reads_the_same_however_it_was_saved(how, block_bytes):
    data = SAVED_AS[how]

    table = read_table(data if isinstance(data, bytes) else data.encode())

    assert table.frame.columns == HEADER.split(",")
    assert table.frame.rows() == ROWS
    assert [column.n_missing for column in table.columns] == [0, 0, 1, 0, 0]


@pytest.mark.parametrize(
    ("row", "message"),
    [
        ("Rio de Janeiro,2024-02-03", r"Row 7 \(line 8\) has 2 cell"),
        ("Oslo,2024-02-03,1", r"Row 7 \(line 8\) has 3 cell"),
        ("Oslo,2024-02-03,1,2,no,extra", r"Row 7 \(line 8\) has 6 cell"),
        ('"Oslo,2024-02-03,1,2,no', r"Row 7 \(line 8\) opens a quote"),
    ],
)
@pytest.mark.parametrize("rest", ["", BODY], ids=["last", "inside"])
def test_a_broken_row_is_named(row, message, rest, block_bytes):
    with pytest.raises(TableError, match=message):
        read_table(f"{CLEAN}{row}\n{rest}".encode())


@pytest.mark.parametrize(
    ("text", "cells"),
    [
        ('a,b\n1,5" nail\n2,plain\n3,6" nail\n', ['5" nail', "plain", '6" nail']),
        ('a\tb\n1\t"Hi, he said\n2\t"Bye" she said\n', ['"Hi, he said', '"Bye" she said']),
        ('a,b\n1,"say \\"hi\\", then"\n2,x\n', ['say "hi", then', "x"]),
        ("a,b\n1,'tis\n2,it's\n3,x^2\n", ["'tis", "it's", "x^2"]),
    ],
)
def test_stray_quotes_stay_in_their_cells(text, cells, block_bytes):
    assert read_table(text.encode()).frame["b"].to_list() == cells


@given(
    st.lists(st.text('ab,;"\n \t|é', max_size=8), min_size=2, max_size=8),
    st.sampled_from(",;\t|"),
    st.sampled_from([10, 1 << 20]),
)
def test_whatever_the_csv_module_writes_is_read_back(words, separator, block):
    rows = [(number, f"x{word}x", number / 4) for number, word in enumerate(words)]
    text = io.StringIO()
    csv.writer(text, delimiter=separator).writerows([("n", "word", "share"), *rows])

    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(delimited, "BLOCK_BYTES", block)
        assert read_table(text.getvalue().encode()).frame.rows() == rows


@pytest.mark.parametrize(
    ("text", "names", "n_rows"),
    [
        ("1,2.5,a\n2,3.5,b\n", ["column_1", "column_2", "column_3"], 2),
        ("?,2.5,a\n2,3.5,b\n", ["column_1", "column_2", "column_3"], 2),
        ("low,red\nlow,blue\nhigh,red\n", ["column_1", "column_2"], 3),
        ("size,colour\nlow,blue\nhigh,red\n", ["size", "colour"], 2),
        ("text,spam\nhello,ham\nwin,spam\n", ["text", "spam"], 2),
        ("ham,m1,Hi\nspam,m2,Win\nham,m3,Ok\n", ["column_1", "column_2", "column_3"], 3),
        ("n5,1,0.5\n6,0,1.5\n7,1,2.5\n8,0,3\n", ["column_1", "column_2", "column_3"], 4),
        ("0,1,2,target\n5,6,7,1\n8,9,1,0\n", ["0", "1", "2", "target"], 2),
        ("place,2021,2022,2023\nx,1,2,3\ny,4,5,6\n", ["place", "2021", "2022", "2023"], 2),
        ("a,a,,a_2\n1,2,3,4\n", ["a", "a_3", "column_3", "a_2"], 1),
        (",y\n7,1\n3,0\n", ["column_1", "y"], 2),
        ('"a"\t"b"\n"r1"\t1\t2\n"r2"\t3\t4\n', ["column_1", "a", "b"], 2),
        ("note\nhello there\n", ["note"], 1),
        ("x y\n1 2\n3   4\n", ["x", "y"], 2),
        ("PAR1,b\n1,2\n", ["PAR1", "b"], 1),
        ("[a],[b]\n1,2\n", ["[a]", "[b]"], 1),
        ("400,410,420,y\n" + "0.1,0.2,0.3,a\n0.2,0.1,0.5,b\n" * 4, ["400", "410", "420", "y"], 8),
        ("y,7.5,8.5,9.5\n" + "1,0.1,0.2,0.3\n0,0.2,0.1,0.5\n" * 4, ["y", "7.5", "8.5", "9.5"], 8),
        ("1,2,3,rare\n" + "2,3,4,a\n4,5,9,a\n" * 4, [f"column_{n}" for n in (1, 2, 3, 4)], 9),
        ("2024-01-31,y\n" + "1,no\n3,yes\n" * 4, ["2024-01-31", "y"], 8),
        ("q1,q2,y\n" + "a1,b2,no\na2,b1,yes\n" * 4, ["q1", "q2", "y"], 8),
        ("Do you like the new one?\nyes\nno\n", ["Do you like the new one?"], 2),
        ("start time\n2024-01-01 10:00\n", ["start time"], 1),
    ],
)
def test_the_header_is_found_or_made(text, names, n_rows):
    table = read_table(text.encode())

    assert (table.frame.columns, table.n_rows) == (names, n_rows)


def test_one_column_with_decimal_commas_stays_one_column():
    table = read_table(b"amount\n1,5\n2\nNA\n1.200,25\n")

    assert table.frame.to_dict(as_series=False) == {"amount": [1.5, 2, None, 1200.25]}


@pytest.mark.parametrize(
    "footer", ["Total,,1262.625,1253,\n\nMade on 1 July,,,,\n", ",Total,1262.625,1253,\n"]
)
def test_totals_are_found_above_a_note_and_in_any_column(footer):
    table = read_table((CLEAN + footer).encode())

    assert table.frame.rows() == ROWS
    assert "'Total'" in table.warnings[0]


@pytest.mark.parametrize(
    "text",
    [
        "name,age,pay,y\nAl,unknown,unknown,rare\n" + "Bo,1,2,a\nCy,3,4,b\n" * 4,
        "name,age,note\nAl,unknown,\n" + "Bo,1,a\nCy,3,b\n" * 4,
        "review,y\n" + "what a fine day,1\n" * 4 + "not labelled as yet,\n",
        "review,y\n" + "not labelled as yet,\n" * 4,
        "review,y\n" + "fine,\n" * 4 + "not labelled as yet,\n",
        "loss,paid,y\nTotal,5,1\nPartial,2,0\nTotal,7,\n",
    ],
)
def test_data_that_resembles_units_notes_or_totals_is_kept(text):
    assert read_table(text.encode()).n_rows == text.count("\n") - 1


def test_a_header_shorter_than_its_rows_is_refused():
    with pytest.raises(TableError, match=r"Row 1 \(line 2\) has 3 cell"):
        read_table(b"a,b\n1,2,3\n4,5,6\n")


def test_options_settle_what_detection_would_get_otherwise():
    data = "skip me\n1:2\n3:Иван\n".encode("koi8-r")
    options = ReadOptions(separator=":", header=True, skip_rows=1, encoding="koi8-r")

    assert read_table(data, options).frame.to_dicts() == [{"1": 3, "2": "Иван"}]


def test_a_legacy_encoding_is_found_far_down_the_file():
    table = read_table(("n,city\n" + "1,Oslo\n" * 200_000 + "2,Málaga\n").encode("cp1252"))

    assert table.frame["city"][-1] == "Málaga"
    assert table.warnings[0].code == "encoding_guessed"


@pytest.mark.parametrize(
    ("data", "message"),
    [
        (b"", "no rows"),
        (b"a,b\n", "no rows"),
        (b"\x89PNG\r\n\x1a\n\0\0\0\rIHDR" + bytes(range(256)), "not a table"),
        (b"<!DOCTYPE html><p>Not found", "not a table"),
        (gzip.compress(CLEAN.encode())[:-12], "gzip file is damaged"),
    ],
)
def test_a_file_that_holds_no_table_says_why(data, message):
    with pytest.raises(TableError, match=message):
        read_table(data)


@pytest.mark.parametrize("padding", range(3))
def test_utf8_is_recognized_wherever_a_chunk_cuts_a_character(padding, monkeypatch):
    monkeypatch.setattr(unpacking, "ENCODING_SAMPLE_BYTES", 100_000)
    text = "n,city" + "x" * padding + "\n" + "1,東京都千代田区\n" * 10_000

    assert read_table(text.encode()).frame[:, 1].unique().to_list() == ["東京都千代田区"]


@pytest.mark.parametrize(
    ("head", "row"),
    [
        ("n,city\n", "1,{}\n"),
        ("n,city\r", "1,{}\n\r\r"),
        ("\n", '{{"city": "{}"}}\n'),
        ("@attribute city string\n@data\r", "\n{}"),
    ],
    ids=["csv", "carriage returns", "json", "arff"],
)
def test_another_encoding_past_the_sample_is_refused_with_its_line(head, row, monkeypatch):
    monkeypatch.setattr(unpacking, "ENCODING_SAMPLE_BYTES", 1_000)
    text = head + row.format("Oslo") * 20_000 + row.format("Málaga")
    line = text[: text.index("á")].count("\n") + 1

    with pytest.raises(TableError, match=f"Line {line} .* Set `encoding`"):
        read_table(text.encode("cp1252"))
    assert (
        read_table(text.encode("cp1252"), ReadOptions(encoding="cp1252")).frame[-1, -1] == "Málaga"
    )


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le"])
def test_only_the_opening_byte_order_mark_is_dropped(encoding):
    text = "\ufeffn,word\n" + "1,a\ufeff\ufeff\ufeff\ufeff\ufeff\ufeffb\n" * 30_000

    frame = read_table(text.encode(encoding), ReadOptions(encoding=encoding)).frame

    assert frame.unique().to_dicts() == [{"n": 1, "word": "a" + "\ufeff" * 6 + "b"}]


@pytest.mark.parametrize("n_rows", [3, 300])
def test_a_name_that_resembles_a_gap_is_kept_in_a_file_of_any_size(n_rows):
    text = "n,who\n0,N\u0130L\n" + "".join(f"{n},{n}\n" for n in range(n_rows))

    assert read_table(text.encode()).frame["who"][0] == "N\u0130L"

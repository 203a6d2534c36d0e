import gzip
import io
import os
import sqlite3
import threading
import zipfile
from contextlib import closing

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from counterpoise import train
from counterpoise.errors import LimitError, TableError
from counterpoise.tables import Limits, Query, as_table, read_cells, read_table
from counterpoise.tables.locations import as_one_file, name_of

ROWS = pl.DataFrame({"n": range(12), "amount": [n / 4 for n in range(12)], "kind": ["a", "b"] * 6})


def zipped(files):
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    return content.getvalue()


def saved(folder, files):
    for name, content in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode())
    return folder


def read_both_ways(location):
    """As the library reads it, which must be as the server reads what a client sends."""
    table = read_table(location)
    with as_one_file(location) as file:
        sent = read_table(file.read_bytes())
    assert_frame_equal(sent.frame, table.frame)
    assert (sent.columns, sent.warnings) == (table.columns, table.warnings)
    return table


@pytest.mark.parametrize("pattern", ["", "part-*", "**"])
def test_files_are_one_table_in_the_order_of_their_numbers(tmp_path, pattern):
    files = {
        "part-1.csv": ROWS[:3].write_csv() + "\n",
        "part-2.csv.gz": gzip.compress(ROWS[3:6].write_csv().encode()),
        "part-3.csv": ROWS[:0].write_csv(),
        "part-4.csv": "",
        "part-9.zip": zipped({"rows.csv": ROWS[6:9].write_csv()}),
        "part-10.csv": ROWS[9:].select("kind", "n", "amount").write_csv(separator=";"),
        "_SUCCESS": "done",
        ".part-1.csv.crc": b"\0\1",
        "_temporary/part-0.csv": ROWS.write_csv(),
    }

    table = read_both_ways(f"{saved(tmp_path, files)}/{pattern}")

    assert_frame_equal(table.frame, ROWS)
    assert [(w.code, w.fields) for w in table.warnings] == [("files_joined", {"n_files": 5})]
    assert read_cells(f"{tmp_path}/{pattern}").height == 12


def test_every_file_has_a_say_in_how_a_column_is_read(tmp_path):
    files = {
        "a.csv": "day;zip;amount\n01/02/2024;10115;1.234\n",
        "b.csv": "day;zip;amount\n13/02/2024;01067;2,5\n",
    }

    frame = read_both_ways(saved(tmp_path, files)).frame

    assert frame.cast(pl.String).rows() == [
        ("2024-02-01", "10115", "1234.0"),
        ("2024-02-13", "01067", "2.5"),
    ]


@pytest.mark.parametrize("pattern", ["", "year=*", "**/*.parquet"])
def test_partitions_come_back_as_pyarrow_wrote_them(tmp_path, pattern):
    rows = ROWS.with_columns(year=2023 + pl.col("n") // 6, city=pl.Series(["São Paulo", None] * 6))
    rows.to_pandas().to_parquet(tmp_path, partition_cols=["year", "city"])

    assert_frame_equal(read_both_ways(tmp_path / pattern).frame.sort("n"), rows)


def test_files_may_differ_in_dtype(tmp_path):
    pl.DataFrame({"a": [1, 2], "b": [None, None]}).write_parquet(tmp_path / "0.parquet")
    pl.DataFrame({"a": [2.5], "b": ["x"]}).write_parquet(tmp_path / "1.parquet")

    assert read_both_ways(tmp_path).frame.rows() == [(1.0, None), (2.0, None), (2.5, "x")]


@pytest.mark.parametrize(
    ("other", "message"),
    [
        ({"b.csv": "x,z\n1,2\n"}, "In 'b.csv': It lacks 'y', which 'a.csv' has"),
        ({"b.csv": "x,y,z\n1,2,3\n"}, "In 'b.csv': It has 'z', which 'a.csv' lacks"),
        ({"b.csv": "x,y\n1,2\n3,4,5\n6,7\n"}, "In 'b.csv': Row 2"),
        ({"b.json": '[{"x": 1, "y": 2}]'}, "not in the format of 'a.csv'"),
        ({"_delta_log/0.json": "{}"}, "Delta table"),
    ],
)
def test_files_that_are_not_one_table_are_refused(tmp_path, other, message):
    with pytest.raises(TableError, match=message):
        read_table(saved(tmp_path, {"a.csv": "x,y\n1,2\n", **other}))


@pytest.mark.parametrize("name", ["", "*.csv", "absent.csv"])
def test_a_place_with_no_file_is_named(tmp_path, name):
    with pytest.raises(TableError, match=tmp_path.name):
        read_table(tmp_path / name)


def test_a_name_with_brackets_is_no_pattern(tmp_path):
    saved(tmp_path, {"a[1].csv": "x,y\n1,2\n", "a1.csv": "x,y\n3,4\n"})

    assert read_table(str(tmp_path / "a[1].csv")).frame.rows() == [(1, 2)]


def test_a_pipe_is_read(tmp_path):
    os.mkfifo(pipe := tmp_path / "pipe")
    threading.Thread(target=pipe.write_text, args=[ROWS.write_csv()], daemon=True).start()

    assert_frame_equal(read_table(pipe).frame, ROWS)


def test_packed_files_in_an_archive_share_one_limit():
    packed = gzip.compress(b'[{"a": 1}' + b" " * 900_000 + b"]")
    content = zipped({f"{n}.json.gz": packed for n in range(5)})

    with pytest.raises(LimitError, match="grows past"):
        read_table(content, limits=Limits(max_whole_bytes=1_000_000))


def test_archives_do_not_nest_without_end():
    with pytest.raises(TableError, match="further archives"):
        read_table(zipped({"a": zipped({"b": zipped({"c.csv": "x,y\n1,2\n"})})}))


def test_a_query_takes_a_url_or_a_connection(tmp_path):
    sql = "select * from rows where kind not like '%:c' order by n"
    with closing(sqlite3.connect(path := tmp_path / "rows.db")) as connection:
        ROWS.to_pandas().to_sql("rows", connection, index=False)

        assert_frame_equal(as_table(Query(sql, connection)).frame, ROWS)
    assert_frame_equal(read_both_ways(Query(sql, f"sqlite:///{path}")).frame, ROWS)


def test_a_misspelt_sqlite_path_makes_no_database(tmp_path):
    with pytest.raises(TableError, match="no database"):
        read_table(Query("select 1", f"sqlite:///{tmp_path}/absent.db"))
    assert not any(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("location", "name"),
    [
        ("data/churn.csv", "churn.csv"),
        ("data/logs/", "logs"),
        ("logs/2024-*/*.csv", "logs"),
        ("s3://bucket/logs/*.parquet", "logs"),
        ("s3://bucket", "bucket"),
        ("https://me:secret@example.org/rows.csv?signature=secret", "rows.csv"),
    ],
)
def test_a_table_is_named_after_its_place(location, name):
    assert name_of(location) == name


def test_two_queries_have_two_names():
    one, same, other = (
        name_of(Query(sql, "sqlite://")) for sql in ("table a", "table  a", "table b")
    )

    assert one == same != other


@pytest.mark.filterwarnings("ignore:Read 2 files as one table")
def test_a_model_scores_a_location_as_it_does_the_same_rows(tmp_path):
    rows = pl.DataFrame({"amount": [n / 4 for n in range(200)], "shop": ["007", "b"] * 100})
    labelled = rows.with_columns(fraud=(pl.col("amount") > 30) & (pl.col("shop") == "007"))
    model = train(labelled, "fraud", pipeline={"learner": {"name": "linear"}}).model
    saved(tmp_path, {"days/1.csv": rows[:90].write_csv(), "days/2.csv": rows[90:].write_csv()})
    export = "Sales of May\n\n" + rows.write_csv(separator=";", decimal_comma=True)
    with closing(sqlite3.connect(":memory:")) as database:
        database.execute("create table sales (amount real, shop text)")
        database.executemany("insert into sales values (?, ?)", rows.rows())
        queried = model.predict_proba(Query("select * from sales", database))

    assert (queried == model.predict_proba(rows)).all()
    assert_frame_equal(model.answer(tmp_path / "days"), model.answer(rows))
    assert model.reasons(f"{tmp_path}/days/*.csv") == model.reasons(rows)
    with pytest.warns(UserWarning, match="Skipped 1 title row"):
        labels = model.predict(saved(tmp_path, {"export.csv": export}) / "export.csv")
    assert labels.tolist() == model.predict(rows).tolist()
    assert set(labels) == {False, True}


def test_a_database_is_neither_a_file_of_rows_nor_a_url(tmp_path):
    with closing(sqlite3.connect(path := tmp_path / "sales.db")) as connection:
        connection.execute("create table sales (n)")

    with pytest.raises(TableError, match="SQLite database"):
        read_table(path)
    with pytest.raises(TableError, match="no URL"):
        read_table(Query("select * from sales", str(path)))

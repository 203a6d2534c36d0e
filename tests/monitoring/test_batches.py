"""A table scored in partitions is the table scored whole."""

import json
import subprocess
import sys

import numpy as np
import polars as pl
import pytest

from counterpoise import train
from counterpoise.batches import Batch
from counterpoise.errors import TableError
from counterpoise.monitoring import check_drift
from counterpoise.tables import open_cells, write_batches
from counterpoise.tables.formats import delimited, json_rows
from tests.monitoring.conftest import draw


def scored(model, rows, size, **options):
    batch = Batch(model, rows.columns)
    return pl.concat(batch.score(lambda: rows.iter_slices(size), **options)), batch.report


def test_partitions_change_neither_answers_nor_drift(multiclass):
    rows = draw(3000, 1).with_columns(pl.col("b") + 1)

    answers, report = scored(multiclass, rows, 130)

    assert answers.drop("label").to_numpy().tolist() == multiclass.predict_proba(rows).tolist()
    assert answers["label"].to_list() == multiclass.predict(rows).tolist()
    assert report.drift.columns == check_drift(multiclass, rows).columns


def test_dask_gives_the_same_answers(binary):
    from distributed import LocalCluster

    rows = draw(500, 1)
    with LocalCluster(
        n_workers=1, processes=False, dashboard_address=None, host="127.0.0.1", protocol="tcp"
    ) as cluster:
        answers, _ = scored(binary, rows, 100, scheduler=cluster.scheduler_address)

    assert answers.equals(scored(binary, rows, 500)[0])


@pytest.mark.parametrize(
    "write",
    [
        pl.DataFrame.write_csv,
        lambda rows: json.dumps(
            [row | {"a": float(row["a"])} if row["a"] != "x" else row for row in rows.to_dicts()]
        ),
    ],
)
def test_bad_rows_keep_their_places_and_kept_columns_their_type(binary, monkeypatch, write):
    monkeypatch.setattr(delimited, "BLOCK_BYTES", 4000)
    monkeypatch.setattr(json_rows, "BATCH_CELLS", 2000)
    rows = draw(400, 1)
    spoilt = rows.with_columns(rows["a"].cast(pl.String).scatter([200, 399], "x"))

    with open_cells(write(spoilt).encode(), columns=binary.columns) as cells:
        batch = Batch(binary, cells.names, keep=["A"])
        frames = list(batch.score(lambda: cells.batches(as_written=batch.kept)))
    answers = pl.read_parquet(b"".join(write_batches(frames, "parquet")))

    assert len(frames) > 3 and answers["a"].equals(spoilt["a"])
    assert [bad.row for bad in batch.report.bad_rows] == [201, 400]
    expected = pl.Series(binary.predict(rows)).scatter([200, 399], None)
    assert answers["label"].to_list() == expected.to_list()


def test_table_of_bad_rows_is_an_error(binary):
    with pytest.raises(TableError, match="No row could be scored. Row 1, column 'a'"):  # noqa: RUF043
        scored(binary, draw(5, 1).with_columns(a=pl.lit("x")), 2)


def test_forecast_does_not_depend_on_the_partition():
    rng = np.random.default_rng(0)
    days = pl.DataFrame(
        {"day": range(400), "load": np.exp(np.sin(np.arange(400) / 5) + rng.normal(size=400) / 3)}
    )
    model = train(
        days[:300], "load", time="day", lags=2, pipeline={"learner": {"name": "linear"}}
    ).model

    answers, _ = scored(model, days[300:], 7)

    assert answers["value"].to_list() == model.predict(days[300:]).tolist()


def test_scoring_a_table_loads_no_fitting_library(binary, tmp_path):
    (path := tmp_path / "model").write_bytes(binary.to_bytes())
    program = f"""
import sys, polars, counterpoise.batches
rows = polars.DataFrame({{"a": [1], "b": [2], "shop": ["p"]}})
model = counterpoise.load_model({str(path)!r})
list(counterpoise.batches.Batch(model, rows.columns).score(lambda: [rows]))
assert not {{"sklearn", "lightgbm"}} & set(sys.modules)
"""

    assert subprocess.run([sys.executable, "-c", program]).returncode == 0

import polars as pl
import pytest
from typer.testing import CliRunner

from counterpoise.errors import InputError
from counterpoise_service.cli.app import build
from tests.labelling.test_rounds import payments
from tests.service.support import assert_problem, upload

FRAME, TRUTH = payments(300)


def command(server, *arguments):
    arguments = [*map(str, arguments), "--url", server.url]
    return CliRunner().invoke(build(), arguments, catch_exceptions=False).stdout


def test_sheets_go_round_and_end_as_a_table_to_train_on(server, tmp_path):
    FRAME.write_csv(file := tmp_path / "payments.csv")
    (sheets := tmp_path / "sheets").mkdir()
    for name in ("1.csv", "2.csv"):
        report = command(server, "label", file, "--labels", sheets, "-o", sheets / name)
        sheet = pl.read_csv(sheets / name)
        assert f"Row {sheet['_row'][0]} ({sheet['ref'][0]})" in report
        sheet.with_columns(label=TRUTH[sheet["_row"] - 1]).write_csv(sheets / name)
    n_datasets = len(server.http.get("/v1/datasets").json()["items"])

    with pytest.raises(InputError, match="may hold labels"):
        command(server, "label", file, "-o", sheets / "1.csv")
    command(server, "label", file, "--labels", sheets, "--labelled", tmp_path / "whole.csv")

    whole = pl.read_csv(tmp_path / "whole.csv", infer_schema_length=None)
    assert whole.drop("label").equals(FRAME)
    assert (whole["label"] == pl.Series(TRUTH)).sum() == whole["label"].count() == 40
    assert len(server.http.get("/v1/datasets").json()["items"]) == n_datasets


def test_an_answer_for_another_row_is_refused_before_it_is_queued(server):
    labels = [{"row": 2, "label": "fraud", "id": "P000007"}]
    body = {"dataset_id": upload(server, FRAME), "labels": labels}

    assert_problem(server.http.post("/v1/labellings", json=body), 422)


def test_outliers_need_no_target(server, tmp_path):
    FRAME.with_columns(FRAME["age"].scatter(41, 16_000)).write_csv(file := tmp_path / "odd.csv")

    first = " ".join(command(server, "outliers", file).split("\n 2. ")[0].split())

    assert "1. Row 42 (P000041)" in first
    assert "age=16000" in first

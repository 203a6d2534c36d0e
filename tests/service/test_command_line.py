import json
import socket
import subprocess
import sys
from importlib.metadata import version

import polars as pl
import pytest
import typer
from typer.testing import CliRunner

from counterpoise.errors import InputError
from counterpoise.profile import MEASURES
from counterpoise_service.cli import options, printing, reports
from counterpoise_service.cli.app import build
from counterpoise_service.client import ServerError
from counterpoise_service.garbage_collection import WHILE_WORKING
from tests.fixtures.server import COMMAND, environment
from tests.service.support import count, customers


def run(*arguments, **settings):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(**settings), capture_output=True, text=True, timeout=600
    )


@pytest.fixture
def remote(server):
    """Runs a command in this process, against the shared server."""

    def invoke(*arguments):
        arguments = [*map(str, arguments), "--url", server.url]
        return CliRunner().invoke(build(), arguments, catch_exceptions=False).stdout

    return invoke


@pytest.fixture
def file(tmp_path):
    customers().write_csv(path := tmp_path / "my customers.csv")
    return path


def test_local_store_and_server_give_the_same_predictions(new_store, remote, file, tmp_path):
    store, training = new_store(), ["train", file, "--target", "churn", "--learner", "linear"]

    trained = run(*training, "--no-profile", **store)
    local = run("predict", "my-customers", file, **store, threshold=0.2)
    name = remote(*training).splitlines()[-1]
    remote("predict", name, file, "--threshold", 0.2, "-o", tmp_path / "scores.parquet")

    assert (trained.stdout.splitlines()[-1], trained.stderr) == ("my-customers:1", "")
    assert "average_precision" in trained.stdout
    scores = pl.read_parquet(tmp_path / "scores.parquet")
    assert scores.columns == ["label", "probability_no", "probability_yes"]
    assert ((scores["probability_yes"] >= 0.2) == (scores["label"] == "yes")).all()
    assert pl.read_csv(local.stdout.encode()).equals(scores)


def test_json_is_the_apis_own_reply(server, remote, model):
    assert json.loads(remote("models", "show", "shared", "--json")) == model
    listed = server.http.get("/v1/models", params={"name": "shared"}).json()["items"]
    assert json.loads(remote("models", "--name", "shared", "--json")) == listed


def test_users_text_is_shown_as_text(remote, tmp_path):
    label, column = "[bold]yes:smile:[/nope]", "us\x1b[2Jage"
    frame = customers().with_columns(pl.col("churn").replace("yes", label))
    frame.rename({"usage": column}).write_parquet(path := tmp_path / "[red].parquet")

    report = remote("train", path, "--target", "churn", "--learner", "linear")

    assert all(text in report for text in (label, "[red].parquet", r"us\x1b[2Jage"))
    assert "\x1b" not in report


def test_reports_fit_a_page_and_have_no_padding(remote, file):
    for command in ("profile", "outliers", "resample"):
        lines = remote(command, file, "--target", "churn").splitlines()

        assert lines[0]
        assert [line for line in lines if len(line) > 100 or line != line.rstrip()] == []


def test_table_keeps_each_row_on_one_line_and_its_figures_short(capsys):
    rows = [("北京", "", 3.2502e14), ("long name " * 20, "", 1454287.9), ("a", "", 0.00123)]

    printing.table("Title", ["name", "unused", "value"], rows)

    header, _, *lines = capsys.readouterr().out.splitlines()[2:]
    assert header.split() == ["name", "value"]
    assert [line.split()[-1] for line in lines] == ["3.25e+14", "1,454,288", "0.00123"]
    assert [len(line) for line in lines] == [len(header) - 2, len(header), len(header)]


def test_deciding_says_what_the_threshold_catches(remote, file):
    name = remote("train", file, "-t", "churn", "--learner", "linear", "--no-profile").split()[-1]

    report = remote("models", "decide", name, "--threshold", 0)

    share = (customers()["churn"] == "yes").mean()
    assert [line.split()[:2] for line in report.splitlines()[-2:]] == [
        ["precision", f"{share:.3f}"],
        ["recall", "1.000"],
    ]


def test_report_of_several_classes_lists_the_rarest_first(remote, file):
    report = remote("train", file, "-t", "plan", "--learner", "linear", "--no-profile")

    lines = report.partition("Classes, the rarest first\n")[2].partition("\n\n")[0].splitlines()
    counts = customers()["plan"].value_counts().sort("count").rows()
    assert [line.split()[:2] for line in lines[2:]] == [[label, str(n)] for label, n in counts]


def test_report_of_a_profile_has_every_measure():
    assert [name for names in reports.COMPLEXITY.values() for name in names] == list(MEASURES)


def test_resampled_file_has_the_reported_rows_and_cannot_be_trained_on(remote, file, tmp_path):
    flags = ["--target", "churn", "--weight", "spend", "-o", made := tmp_path / "made.csv"]

    report = remote("resample", file, *flags, "--resampler", "smote:ratio=0.5")

    rows, source = pl.read_csv(made), customers()
    assert f"Wrote {rows.height:,} rows to {made}" in report
    assert (rows["churn"] == "yes").sum() == ((source["churn"] == "no").sum() + 1) // 2
    assert rows["spend"].equals(source["spend"][rows["_parent"] - 1])
    with pytest.raises(ServerError, match="was resampled"):
        remote("train", made, "--target", "churn")


def test_what_reading_the_file_warned_of_is_shown(server, file):
    file.write_text("Customers in May\n\n" + file.read_text())
    arguments = ["resample", str(file), "--target", "churn", "--json", "--url", server.url]

    done = CliRunner().invoke(build(), arguments)

    source = server.http.get(f"/v1/datasets/{json.loads(done.stdout)['source_id']}").json()
    assert done.stderr == f"Warning: {file.name}: {source['warnings'][0]}\n"


def test_predicting_into_a_file_says_what_it_wrote(server, model, file, tmp_path):
    arguments = ["predict", "shared", file, "-o", path := tmp_path / "scores.csv"]

    done = CliRunner().invoke(build(), [*map(str, arguments), "--url", server.url])

    flagged = (pl.read_csv(path)["label"] == "yes").sum()
    assert f"Wrote 600 rows to {path}; {flagged} flagged" in done.stderr


def test_mistake_gives_one_line_and_leaves_no_dataset(server, file):
    before = count(server, "datasets")

    done = run("train", file, "--target", "chrun", url=server.url)

    assert (done.returncode, done.stdout) == (1, "")
    assert done.stderr == "Error: There is no column 'chrun'. Did you mean 'churn'?\n"
    assert count(server, "datasets") == before


def test_output_never_replaces_the_input(remote, model, file):
    with pytest.raises(InputError, match="overwrite the input"):
        remote("predict", "shared", file, "-o", file)


def test_port_in_use_is_named(new_store):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        done = run("serve", port=taken.getsockname()[1], **new_store())

    assert done.stderr.startswith("Error: Cannot listen on 127.0.0.1:")


def test_version_is_the_distributions():
    printed = CliRunner().invoke(build(), ["--version"]).stdout

    assert printed == f"counterpoise {version('counterpoise')}\n"


def test_every_flag_has_a_variable():
    def flags(command):
        yield from (param for param in command.params if param.opts[0].startswith("--"))
        for inner in getattr(command, "commands", {}).values():
            yield from flags(inner)

    named = {flag.opts[0]: flag.envvar for flag in flags(typer.main.get_command(build()))}
    del named["--version"]

    assert named["--time-budget"] == "COUNTERPOISE_TIME_BUDGET"
    assert all(str(variable).startswith("COUNTERPOISE_") for variable in named.values())


@pytest.mark.parametrize(
    ("module", "heavy"),
    [
        ("cli", {"fastapi", "numpy", "polars", "pydantic", "sqlalchemy"}),
        ("client", {"fastapi", "numba", "scipy", "sklearn", "sqlalchemy"}),
        ("app", {"alembic", "lightgbm", "numba", "scipy", "sklearn"}),
        ("jobs.child", {"fastapi", "numba", "scipy", "sklearn"}),
        ("profiles.work", {"fastapi"}),
    ],
)
def test_starting_imports_nothing_heavy(module, heavy):
    code = f"import sys, counterpoise_service.{module}; print(*sys.modules)"

    assert not heavy & set(subprocess.check_output([sys.executable, "-c", code], text=True).split())


def test_a_command_collects_garbage_once_it_has_started(tmp_path):
    code = (
        "import atexit, gc; from counterpoise_service.cli import main; "
        "atexit.register(lambda: print(gc.get_threshold()[0])); main()"
    )

    printed = subprocess.check_output(
        [sys.executable, "-c", code, "models", "--data-dir", tmp_path]
    )

    assert int(printed.split()[-1]) == WHILE_WORKING


def test_short_forms_become_the_apis_objects():
    assert options.pipeline("smote:k=3,ratio=1e+0+linear") == {
        "resampler": {"name": "smote", "params": {"k": 3, "ratio": 1.0}},
        "learner": {"name": "linear", "params": {}},
    }
    assert options.method('kinos:{"oversampler": {"name": "rwo"}}')["params"] == {
        "oversampler": {"name": "rwo"}
    }
    assert options.method('kinos:oversampler=rwo,ratio={"a": 0.5, "b": 1}')["params"] == {
        "oversampler": {"name": "rwo", "params": {}},
        "ratio": {"a": 0.5, "b": 1},
    }
    assert options.ReadFlags(separator=r"\t").options() == {"separator": "\t"}
    assert options.rule("min_recall:value=0.9") == {"rule": "min_recall", "value": 0.9}

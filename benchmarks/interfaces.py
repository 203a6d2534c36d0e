"""The time of each feature around training, through the library, HTTP and the command line.

uv run python -m benchmarks.interfaces [--rows SMALL LARGE] [WORD ...]

With words, only the features whose names hold one of them are timed.
"""

import argparse
import itertools
import logging
import os
import tempfile
from contextlib import ExitStack, contextmanager
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

import counterpoise
from benchmarks.harness import print_row, timed
from benchmarks.service import command, wait_until_warm
from counterpoise_service.client import Client
from tests.fixtures.postgresql import running_postgresql
from tests.fixtures.server import running_server

LINEAR = {"learner": {"name": "linear"}}
COST = {"rule": "cost", "false_positive": 8, "false_negative": {"column": "amount"}}
N_PARTS, N_LABELS = 20, 200


def payments(n_rows):
    """A log with an identifier, cards that come back, and 3% fraud."""
    rng = np.random.default_rng(0)
    x = rng.normal(size=(8, n_rows)).round(3)
    risk = x[0] + x[1] + rng.normal(size=n_rows)
    seconds = np.sort(rng.integers(90 * 86_400, size=n_rows))
    columns = {
        "ref": [f"P{n:07}" for n in range(n_rows)],
        "at": (np.datetime64("2024-01-01", "s") + seconds).astype("datetime64[ms]"),
        "card": [f"c{n}" for n in rng.integers(n_rows // 40, size=n_rows)],
        "shop": rng.choice(["north", "south", "east", "web"], n_rows),
        "amount": rng.lognormal(3.5, 1, n_rows).round(2),
        **{f"x{at}": values for at, values in enumerate(x)},
        "fraud": (risk > np.quantile(risk, 0.97)).astype(int),
    }
    return pl.DataFrame(columns)


@contextmanager
def object_store():
    """An S3 server on loopback, and an environment that leads every client only there."""
    import boto3
    from moto.server import ThreadedMotoServer

    logging.getLogger("werkzeug").setLevel(logging.ERROR)
    (server := ThreadedMotoServer("127.0.0.1", 0, verbose=False)).start()
    for name in [name for name in os.environ if name.startswith("AWS_")]:
        del os.environ[name]
    os.environ.update(
        AWS_ENDPOINT_URL="http://{}:{}".format(*server.get_host_and_port()),
        AWS_ACCESS_KEY_ID="made-up",
        AWS_SECRET_ACCESS_KEY="made-up",
        AWS_REGION="us-east-1",
        AWS_DEFAULT_REGION="us-east-1",
        AWS_EC2_METADATA_DISABLED="true",
        AWS_CONFIG_FILE=os.devnull,
        AWS_SHARED_CREDENTIALS_FILE=os.devnull,
    )
    (s3 := boto3.client("s3", endpoint_url=os.environ["AWS_ENDPOINT_URL"])).create_bucket(
        Bucket="tables"
    )
    try:
        yield s3
    finally:
        server.stop()


def locations(frame, folder, s3, postgresql):
    """The table in each kind of place: a name, what Python takes, and what a command takes."""
    import psycopg

    (parts := folder / "parts").mkdir()
    for at, part in enumerate(frame.iter_slices(frame.height // N_PARTS)):
        part.write_csv(path := parts / f"{at:02}.csv")
        s3.upload_file(str(path), "tables", f"{folder.name}/{path.name}")
    url, kinds = (
        postgresql.new_database(),
        {pl.String: "text", pl.Float64: "float8", pl.Int64: "int"},
    )
    types = ", ".join(
        f"{name} {kinds.get(kind, 'timestamp')}" for name, kind in frame.schema.items()
    )
    with psycopg.connect(url) as connection:
        connection.execute(f"create table payments ({types})")
        with connection.cursor().copy("copy payments from stdin csv") as copy:
            copy.write(frame.write_csv(include_header=False))
    sql, address = "select * from payments order by ref", f"s3://tables/{folder.name}/"
    yield "a folder", parts, [parts]
    yield "a pattern", f"{parts}/*.csv", [f"{parts}/*.csv"]
    yield "S3", address, [address]
    yield "PostgreSQL", counterpoise.Query(sql, url), [url, "--query", sql]


def features(frame, folder, client, places):
    """Each feature's name, library call, request and command. None where there is no such way."""
    from counterpoise.batches import Batch
    from counterpoise.mlflow_model import to_mlflow
    from counterpoise.profile import OutlierSpec, find_outliers
    from counterpoise.scoring import Selection

    frame.write_csv(file := folder / "payments.csv")
    table, dataset = counterpoise.read_table(file), client.upload(file)
    plain = {"pipeline": LINEAR, "ignore": ["card", "at"]}
    train = ["train", file, "-t", "fraud", "--no-profile"]
    linear = [*train, "--learner", "linear", "--ignore", "card", "--ignore", "at"]
    trained = counterpoise.train(table, "fraud", **plain)
    model, stored = trained.model, client.train(dataset, "fraud", name="plain", **plain)
    exported = folder / "plain.model"
    exported.write_bytes(client.models.export("plain"))
    command(folder, "models", "import", exported, "--name", "plain")

    def trainings(**settings):
        return [
            partial(way, data, "fraud", **settings)
            for way, data in ((counterpoise.train, table), (client.train, dataset))
        ]

    def batch(**fields):
        def locally():
            scoring = Batch(model, frame.columns, selection=Selection(**fields))
            return pl.concat(scoring.score(lambda: [table.frame]))

        return locally, partial(client.score, "plain", dataset, **fields)

    score = ["predict", "plain", "-o", folder / "scored.csv"]
    yield (
        "Read a file",
        partial(counterpoise.read_table, file),
        partial(client.upload, file),
        [*score, file],
    )
    client.upload(file, reuse=True)
    yield (
        "The same file again",
        None,
        partial(client.upload, file, reuse=True),
        None,
    )
    for name, place, typed in places:
        read, upload = partial(counterpoise.read_table, place), partial(client.upload, place)
        yield f"Read {name}", read, upload, [*score, *typed]
    yield "Train a linear model", *trainings(**plain), linear
    estimator = counterpoise.CounterpoiseClassifier(
        pipeline=LINEAR, settings={"ignore": ["card", "at"]}
    )
    rows = frame.drop("fraud").to_pandas()
    yield (
        "The same as an estimator",
        partial(estimator.fit, rows, frame["fraud"].to_numpy()),
        None,
        None,
    )
    yield (
        "Show its report",
        trained.report._repr_html_,
        lambda: client.models.get(stored)._repr_html_(),
        ["models", "show", "plain"],
    )
    yield (
        "Train with costs in money",
        *trainings(**plain, decision=COST),
        [*linear, "--decision", "cost:false_positive=8,false_negative=amount"],
    )
    yield "Calibrate other scores", *trainings(score="x0"), [*train, "--score", "x0"]
    history = {"time": "at", "pipeline": LINEAR, "history": {"entities": ["card"]}}
    yield (
        "Train with history",
        *trainings(**history),
        [*train, "--learner", "linear", "--time", "at", "--entity", "card"],
    )
    yield "Score with reasons", *batch(reasons=3), [*score, file, "--reasons", "3"]
    yield (
        "Top 20 of each day",
        *batch(top={"n": 20, "per": "at"}),
        [*score, file, "--top", "20", "--per", "at"],
    )
    yield (
        "Evaluate by segment",
        partial(counterpoise.evaluate_models, {"plain": model}, table, by=["shop"]),
        partial(client.evaluate, "plain", dataset, by=["shop"]),
        ["evaluate", "plain", file, "--by", "shop"],
    )
    yield (
        "Validation document",
        None,
        partial(client.document, "plain"),
        ["models", "document", "plain", "-o", folder / "plain.html"],
    )
    yield (
        "Export for MLflow",
        partial(to_mlflow, model),
        partial(client.models.export, "plain", "mlflow"),
        ["models", "export", "plain", "--format", "mlflow", "-o", folder / "plain.zip"],
    )
    names = (f"stream-{frame.height}-{n}" for n in itertools.count())
    yield (
        "Start a stream",
        None,
        lambda: client.streams.create(next(names), dataset, "at", "fraud", id="ref"),
        ["streams", "create", "payments", file, "--time", "at", "-t", "fraud", "--id", "ref"],
    )
    yield (
        "Outliers, no target",
        partial(find_outliers, table, OutlierSpec()),
        partial(client.find_outliers, dataset),
        ["outliers", file],
    )
    known = frame.with_row_index("_row", 1).sample(N_LABELS, seed=0).select("_row", label="fraud")
    known.write_csv(sheet := folder / "sheet.csv")
    asked = {"labels": sheet, "ignore": ["fraud"]}
    yield (
        "A round of labelling",
        partial(counterpoise.rows_to_label, table, **asked),
        partial(client.rows_to_label, dataset, **asked),
        ["label", file, "--labels", sheet, "--ignore", "fraud"],
    )


def main(sizes, words):
    times = {}
    with ExitStack() as stack:
        root = Path(stack.enter_context(tempfile.TemporaryDirectory()))
        s3, postgresql = map(stack.enter_context, (object_store(), running_postgresql()))
        wait_until_warm(server := stack.enter_context(running_server()))
        client = stack.enter_context(Client(server.url, progress=False))
        for n_rows in sizes:
            (folder := root / f"rows-{n_rows}").mkdir()
            places = locations(frame := payments(n_rows), folder, s3, postgresql)
            for name, call, request, typed in features(frame, folder, client, places):
                if words and not any(word in name for word in words):
                    continue
                ways = (call, request, typed and partial(command, folder, *typed))
                n_calls = (2, 2, 1) if name not in times else (1, 1, 1)
                for own, way, n in zip(
                    times.setdefault(name, ([], [], [])), ways, n_calls, strict=True
                ):
                    own += [f"{timed(way)[0]:.2f}" if way else "" for _ in range(n)]
                if n_rows == sizes[-1]:
                    print_row(name, *itertools.chain(*times[name]))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("words", nargs="*")
    parser.add_argument("--rows", type=int, nargs=2, default=[1_000, 100_000])
    given = parser.parse_args()
    small, large = (f"{n_rows:,}" for n_rows in given.rows)
    print_row(
        "Work",
        "Library, first",
        small,
        large,
        "HTTP, first",
        small,
        large,
        f"Command, {small}",
        large,
    )
    main(given.rows, given.words)

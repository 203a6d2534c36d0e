"""Every feature through the library, HTTP and the command line, and the time to start.

uv run python -m benchmarks.service [pip|uv|bytecode|starts|features]
"""

import subprocess
import sys
import tempfile
import time
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl
import psutil

import counterpoise
from benchmarks.harness import print_row, timed
from counterpoise import profile, resampling
from counterpoise.sampling import ResampleSpec
from counterpoise.search import comparison
from counterpoise_service.client import Client
from tests.fixtures.server import COMMAND, environment, running_server

SIZES = (1_000, 100_000)
LEARNERS = ("linear", "decision_tree")


def write_claims(path, n_rows):
    """Twelve numbers with gaps, six categories and a date. One claim in twenty is false."""
    rng = np.random.default_rng(n_rows)
    x, codes = rng.normal(size=(12, n_rows)), rng.zipf(1.7, size=(6, n_rows)) % 25
    risk = x[0] + x[1] * x[2] + (codes[0] == 2) + 0.7 * rng.normal(size=n_rows)
    x[rng.random(x.shape) < 0.02] = np.nan
    columns = {f"amount_{at}": np.exp(values).round(3) for at, values in enumerate(x)}
    columns |= {f"kind_{at}": [f"k{code}" for code in own] for at, own in enumerate(codes)}
    columns["day"] = np.datetime64("2024-01-01") + rng.integers(700, size=n_rows)
    columns["target"] = np.where(risk > np.quantile(risk, 0.95), "false", "honest")
    pl.DataFrame(columns).fill_nan(None).write_csv(path)
    return path


def command(folder, *arguments, **variables):
    settings = environment(data_dir=folder / "store") | variables
    subprocess.run([*COMMAND, *arguments], env=settings, check=True, capture_output=True)


def wait_until_warm(server):
    """Until the server and its child have stopped using the processor."""
    family = [parent := psutil.Process(server.process.pid), *parent.children(recursive=True)]
    before = -1.0
    while (used := sum(process.cpu_times().user for process in family)) - before > 0.05:
        before = used
        time.sleep(1)


def starts(folder):
    """Commands with next to no work, so that their time is that of starting."""
    file = write_claims(folder / "claims.csv", SIZES[0])
    on = [file, "-t", "target"]
    for arguments in (
        ["--help"],
        ["train", *on, "--learner", "linear", "--no-profile"],
        ["predict", file.stem, file],
        ["models"],
        ["profile", *on],
    ):
        print_row(f"`{arguments[0]}`", timed(partial(command, folder, *arguments), 3)[0])
    start = time.perf_counter()
    with running_server():
        print_row("A ready server, on a new database", time.perf_counter() - start)


def installed(installer, folder):
    """Install the last commit and train twice, with no kernels in the user's cache."""
    file = write_claims(folder / "claims.csv", SIZES[0])
    variables = environment(data_dir=folder / "store") | {"XDG_CACHE_HOME": str(folder / "cache")}
    for name in ("NUMBA_CACHE_DIR", "PYTHONDONTWRITEBYTECODE", "VIRTUAL_ENV"):
        variables.pop(name, None)
    run = partial(subprocess.run, cwd=folder / "clone", check=True, stdout=subprocess.DEVNULL)
    run(["git", "clone", "--quiet", Path(__file__).parents[1], "clone"], cwd=folder)
    if installer[0].endswith("pip"):
        run([sys.executable, "-m", "venv", ".venv"])
    print_row(" ".join(installer), timed(partial(run, installer))[0])
    train = [".venv/bin/counterpoise", "train", file, "-t", "target"]
    for name in ("The first `train`", "The second"):
        print_row(name, timed(partial(run, train, env=variables))[0])


def ways(file, client):
    """Each feature's name, library call, request and command, if it has one."""
    table, dataset = counterpoise.read_table(file), client.upload(file)
    on, pipelines = [file, "-t", "target"], [{"learner": {"name": name}} for name in LEARNERS]
    models, rows = [], table.frame.drop("target").head(10).with_columns(pl.col("day").cast(str))
    yield "Read", partial(counterpoise.read_table, file), partial(client.upload, file), None
    yield (
        "Profile",
        partial(counterpoise.characterize, table, "target"),
        partial(client.profile, dataset, "target"),
        ["profile", *on],
    )
    yield (
        "SMOTE",
        partial(resampling.resample, table, ResampleSpec(target="target")),
        partial(client.resample, dataset, "target"),
        ["resample", *on],
    )
    yield (
        "Outliers",
        partial(profile.find_outliers, table, profile.OutlierSpec(target="target")),
        partial(client.find_outliers, dataset, "target"),
        ["outliers", *on],
    )
    benchmark = comparison.CompareSpec(target="target", pipelines=pipelines)
    yield (
        "Compare two pipelines",
        partial(comparison.compare, {"claims": table}, benchmark),
        partial(client.compare, [dataset], "target", pipelines=pipelines),
        ["compare", *on, *(f"--pipeline={name}" for name in LEARNERS)],
    )
    yield (
        "Train by default",
        lambda: models.append(counterpoise.train(table, "target").model),
        partial(client.train, dataset, "target"),
        ["train", *on],
    )
    yield (
        "Score the file",
        lambda: models[0].predict_proba(counterpoise.read_table(file).frame),
        partial(client.predict, file.stem, file),
        ["predict", file.stem, file],
    )
    yield (
        "Explain ten rows",
        lambda: models[0].explain(rows),
        partial(client.explain, file.stem, rows.to_dicts()),
        None,
    )


def features(folder):
    print_row("Work", "Rows", "Library", "HTTP", "Command line")
    with running_server() as server, Client(server.url, progress=False) as client:
        wait_until_warm(server)
        for n_rows in SIZES:
            file = write_claims(folder / f"claims-{n_rows}.csv", n_rows)
            for name, call, request, arguments in ways(file, client):
                typed = timed(partial(command, folder, *arguments))[0] if arguments else ""
                print_row(name, f"{n_rows:,}", timed(call)[0], timed(request)[0], typed)


PARTS = {
    "pip": partial(installed, [".venv/bin/pip", "install", "."]),
    "uv": partial(installed, ["uv", "sync", "--quiet"]),
    "bytecode": partial(installed, ["uv", "sync", "--quiet", "--no-dev", "--compile-bytecode"]),
    "starts": starts,
    "features": features,
}

if __name__ == "__main__":
    for part in sys.argv[1:] or PARTS:
        with tempfile.TemporaryDirectory() as name:
            PARTS[part](Path(name))

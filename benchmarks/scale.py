"""Training on tables that are past their budget of memory, against training on all their rows.

python -m benchmarks.scale write FILE ROWS
python -m benchmarks.scale library FILE [MEMORY_MB [SEED]]
python -m benchmarks.scale shape wide|text FILE
python -m benchmarks.scale upload FILE STORE
python -m benchmarks.scale service STORE
python -m benchmarks.scale public DATA_FOLDER
"""

import resource
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import numpy as np
import polars as pl
import psutil
import pyarrow.parquet as pq
from sklearn.metrics import average_precision_score

from benchmarks.harness import print_row, timed, warm_up_training
from counterpoise import Model, train
from counterpoise.tables import as_table
from counterpoise.validation.sample_design import COPIES, fixed_bytes
from tests.fixtures.server import running_server

BATCH_ROWS = 1_000_000
N_SHOPS = 300
PUBLIC = (
    *("binary/cover", "binary/celeba", "binary/aloi", "regression/heat"),
    *("logs/cards", "logs/flights", "logs/trust", "logs/turbofan"),
)
SHARE_KEPT = 0.125
BOOSTER = {
    "pipeline": {"learner": {"name": "gradient_boosting", "params": {"learning_rate": 0.1}}},
    "time_budget_s": 3600,
}


def rows_of(seed, n_rows=BATCH_ROWS):
    """20 columns and a target of 0.6% rare rows, with each row's true probability."""
    rng, effects = np.random.default_rng([1, seed]), np.random.default_rng(0).normal(size=N_SHOPS)
    x = rng.normal(size=(15, n_rows)).round(2)
    amount = rng.lognormal(3, 1, n_rows).round(1)
    visits, age = rng.poisson(3, n_rows), rng.integers(18, 90, n_rows)
    shop, channel = rng.integers(N_SHOPS, size=n_rows), rng.choice(3, n_rows, p=[0.6, 0.3, 0.1])
    risk = x[0] + x[1] * x[2] + np.abs(x[3]) + (x[4] > 1) * x[5] + np.sin(2 * x[6])
    risk += 0.5 * np.log1p(amount) * (channel == 2) + 0.5 * effects[shop] + 0.2 * visits - age / 60
    chance = 1 / (1 + np.exp(7.7 - risk))
    frame = pl.DataFrame({f"x{at}": values for at, values in enumerate(x)}).with_columns(
        amount=amount,
        visits=visits,
        age=age,
        outlet=pl.Series([f"outlet {at}" for at in range(N_SHOPS)]).gather(shop),
        channel=pl.Series(["till", "web", "phone"]).gather(channel),
        target=rng.random(n_rows) < chance,
    )
    return frame, chance


def write(path, n_rows):
    with pq.ParquetWriter(path, rows_of(0, 1)[0].to_arrow().schema) as writer:
        for seed in range(1, int(n_rows) // BATCH_ROWS + 1):
            writer.write_table(rows_of(seed)[0].to_arrow())


def against_truth(model):
    """Figures on a million new rows, each of which is rare with its true probability."""
    frame, chance = rows_of(0)
    found = model.predict_proba(frame)[:, 1]

    def precision(scores):
        y, weights = np.repeat([1, 0], len(chance)), np.r_[chance, 1 - chance]
        return average_precision_score(y, np.tile(scores, 2), sample_weight=weights)

    loss = -np.mean(chance * np.log(found) + (1 - chance) * np.log1p(-found))
    print(f"Average precision {precision(found):.4f}, and of the truth {precision(chance):.4f}")
    print(f"Log loss {loss:.6f}; predicted over true rare rows {found.sum() / chance.sum():.3f}")
    bins = np.searchsorted([0.001, 0.01, 0.1, 0.5], found)
    for at in np.unique(bins):
        print_row(*(f"{each[bins == at].mean():.5f}" for each in (found, chance)))


def library(path, memory_mb=4000, seed=0):
    warm_up_training()
    started = []

    def progress(_, message, detail=None):
        started.extend([time.perf_counter()] * (message == "preparing the rows"))

    settings = {"memory_budget_mb": float(memory_mb), "seed": int(seed)}
    seconds, trained = timed(lambda: train(path, "target", progress=progress, **settings))
    training, peak = time.perf_counter() - started[0], peak_gib()
    print(f"Reading {seconds - training:.1f} s, training {training:.1f} s, peak {peak:.2f} GiB")
    print(trained.report.metrics["average_precision"], *trained.report.warnings, sep="\n")
    against_truth(trained.model)


def shape(kind, path):
    """The first run writes a table of 1,000 columns, or with 1,000 characters a row of text."""
    if Path(path).exists():
        seconds, trained = timed(lambda: train(path, "target"))
        print(f"{seconds:.1f} s, of which training {trained.report.seconds:.1f}")
        print(f"Peak {peak_gib():.2f} GiB", *trained.report.warnings, sep="\n")
        return
    rng, parts = np.random.default_rng(0), []
    phrases = pl.Series(
        [" ".join(f"w{n}" for n in rng.zipf(1.2, 22) % 50_000) for _ in range(9_999)]
    )
    for seed in range(1, 11):
        frame = rows_of(seed, 20_000 if kind == "wide" else 100_000)[0]
        if kind == "wide":
            more = pl.DataFrame(rng.integers(100, size=(len(frame), 980)) / 8)
        else:
            drawn = pl.DataFrame(
                [
                    phrases.gather(at).alias(str(n))
                    for n, at in enumerate(rng.integers(9_999, size=(10, len(frame))))
                ]
            )
            more = drawn.select(note=pl.concat_str(pl.all(), separator=" "))
        parts.append(frame.hstack(more))
    pl.concat(parts).write_parquet(path, compression="lz4")


def peak_gib():
    return resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20


def watched(server, name, work):
    """Do `work`, and print its time and the peak memory of the server with its jobs."""
    parent, start, peak, used = psutil.Process(server.process.pid), time.perf_counter(), 0, {}
    before = {p.pid: sum(p.cpu_times()[:2]) for p in (parent, *parent.children(recursive=True))}
    with ThreadPoolExecutor(1) as thread:
        result = thread.submit(work)
        while not result.done():
            with suppress(psutil.NoSuchProcess):
                processes = [parent, *parent.children(recursive=True)]
                peak = max(peak, sum(each.memory_info().rss for each in processes))
                used |= {p.pid: sum(p.cpu_times()[:2]) - before.get(p.pid, 0) for p in processes}
            time.sleep(0.1)
    seconds, cpu = time.perf_counter() - start, sum(used.values())
    print(
        f"{name}: {seconds:.1f} s, {cpu:.1f} CPU seconds, peak {peak / 2**30:.2f} GiB", flush=True
    )
    return result.result()


def upload(path, store):
    with running_server(data_dir=store, job_slots=0) as server:
        id = watched(server, "Upload", lambda: server.upload(path, reuse=True))
        print(f"Stored: {server.http.get(f'/v1/datasets/{id}').json()['n_bytes'] / 1e9:.2f} GB")


def service(store):
    with running_server(data_dir=store, warm_up=False) as server:
        id = server.http.get("/v1/datasets").json()["items"][0]["id"]
        model = watched(
            server, "Training", lambda: server.run("models", dataset_id=id, target="target")
        )
        print(f"Of which the search: {model['seconds']:.1f} s", *model["warnings"], sep="\n")
        content = server.http.get(f"/v1/models/{model['id']}/export").content
    against_truth(Model.from_bytes(content))


def public(folder):
    """One booster on the first three quarters of each table, whole and sampled."""
    print_row("Table", "Rows kept", "Held out by", "Reported", "On new rows", "Predicted / true")
    for name in PUBLIC:
        frame = pl.read_parquet(Path(folder) / f"{name}.parquet")
        if "time" in frame:
            frame = frame.sort("time", maintain_order=True)
        elif not name.startswith("logs"):
            frame = frame.sample(fraction=1, shuffle=True, seed=0)
        rows, later = frame[: len(frame) * 3 // 4], frame[len(frame) * 3 // 4 :]
        whole_mb = len(rows) * fixed_bytes(as_table(rows).columns) * COPIES / 1e6
        for share in (10, SHARE_KEPT):
            trained = train(rows, "target", memory_budget_mb=share * whole_mb, **BOOSTER)
            print_row(name, *_on_later_rows(trained, later))


def _on_later_rows(trained, later):
    model, report, y = trained.model, trained.report, later["target"].to_numpy()
    kept = next((w.fields["n_rows"] for w in report.warnings if w.code == "table_sampled"), None)
    if model.classes:
        found = model.predict_proba(later)[:, model.positive]
        score = average_precision_score(y := y == report.positive, found)
    else:
        score = float(np.sqrt(np.mean(((found := model.predict(later)) - y) ** 2)))
    columns = [*report.validation.time, *filter(None, [report.validation.group])]
    reported = report.metrics[report.metric].value
    held_out = ", ".join(columns) or "chance"
    return f"{kept or report.n_rows:,}", held_out, reported, score, float(found.sum() / y.sum())


if __name__ == "__main__":
    steps = {step.__name__: step for step in (write, library, shape, upload, service, public)}
    steps[sys.argv[1]](*sys.argv[2:])

"""Batches from public tables: as they are, and with one column changed."""

import tempfile
import time
from datetime import datetime, timedelta
from pathlib import Path

import numpy as np
import polars as pl

TABLES = {
    "adult": "binary/adult",
    "churn": "binary/churn",
    "flights": "logs/flights",
    "sms": "text/sms_spam",
}
REFERENCE_ROWS, BATCH_ROWS = 2500, (200, 2000)
N_REFERENCES, N_CLEAN, N_SHIFTED = 5, 5, 2
CLEAN = "no change"
PEER_RESULTS = Path(tempfile.gettempdir()) / "counterpoise-drift-evidently.json"


def in_some(share, column, value):
    """The batch is in random order, so its first rows are a random few."""
    return (
        pl.when(pl.int_range(pl.len()) < share * pl.len())
        .then(value)
        .otherwise(column)
        .alias(column)
    )


minutes, message, moment = pl.col("total_day_minutes"), pl.col("message"), pl.col("time")
SHIFTS = {
    "number: mean up 0.25 sd": ("churn", minutes + 0.25 * minutes.std()),
    "number: mean up 0.5 sd": ("churn", minutes + 0.5 * minutes.std()),
    "number: spread times 1.5": ("churn", minutes + 0.5 * (minutes - minutes.mean())),
    "number: 3% in seconds": ("churn", in_some(0.03, "total_day_minutes", minutes * 60)),
    "number: 10% empty": ("churn", in_some(0.1, "total_day_minutes", None)),
    "mostly zero: times 100": ("adult", pl.col("capital_gain") * 100),
    "mostly zero: halved": ("adult", pl.col("capital_loss") // 2),
    "category: 20% become one value": ("adult", in_some(0.2, "occupation", pl.lit("Sales"))),
    "category: 5% unseen": ("adult", in_some(0.05, "occupation", pl.lit("Astronaut"))),
    "category: 10% empty": ("adult", in_some(0.1, "education", None)),
    "100 categories: all unseen": ("flights", pl.col("dest") + "X"),
    "100 categories: all one": ("flights", pl.lit("MSY").alias("dest")),
    "100 categories: all empty": ("flights", in_some(1, "dest", None)),
    "yes or no: 10% more yes": ("churn", in_some(0.1, "international_plan", pl.lit("yes"))),
    "date: 10% empty": ("flights", in_some(0.1, "time", None)),
    "date: 5% in 1970": ("flights", in_some(0.05, "time", datetime(1970, 1, 1))),
    "date: 5 hours later": ("flights", moment + timedelta(hours=5)),
    "text: cut to 60 characters": ("sms", message.str.slice(0, 60)),
    "text: 20% in unknown words": ("sms", in_some(0.2, "message", message.str.reverse())),
    "text: 10% empty": ("sms", in_some(0.1, "message", None)),
}


def references(folder):
    """Each table's name, a random part to train on, and the rest."""
    for name, path in TABLES.items():
        table = pl.read_parquet(Path(folder) / f"{path}.parquet")
        for seed in range(N_REFERENCES):
            rows = table[np.random.default_rng(seed).permutation(table.height)]
            yield name, rows[:REFERENCE_ROWS], rows[REFERENCE_ROWS:].drop("target")


def batches(table, rest):
    """The case, the changed column or None, and the batch."""
    rng = np.random.default_rng(1)
    for n_rows in BATCH_ROWS:
        for _ in range(N_CLEAN):
            yield f"{CLEAN}: {table}", None, rest[rng.permutation(rest.height)[:n_rows]]
        for case, (name, change) in SHIFTS.items():
            for _ in range(N_SHIFTED if name == table else 0):
                batch = rest[rng.permutation(rest.height)[:n_rows]].with_columns(change)
                column = batch.select(change).columns[0]
                yield case, column, batch


def run(folder, checker):
    """`checker(reference)` gives `check(batch, column)`, which says whether it raises an alarm."""
    results = []
    for table, reference, rest in references(folder):
        check = checker(reference)
        for case, column, batch in batches(table, rest):
            start = time.process_time()
            is_alarm = check(batch, column)
            results.append([case, batch.height, is_alarm, time.process_time() - start])
    return results

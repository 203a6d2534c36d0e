"""uv run python -m benchmarks.drift DATA_FOLDER, after `benchmarks.drift.peer`."""

import json
import sys

import polars as pl

from benchmarks.drift.cases import BATCH_ROWS, CLEAN, PEER_RESULTS, SHIFTS, TABLES, run
from benchmarks.harness import print_row
from counterpoise import train
from counterpoise.monitoring import check_drift


def checker(reference):
    pipeline = {"learner": {"name": "linear"}}
    model = train(reference, "target", pipeline=pipeline, validation="shuffled").model

    def check(batch, column):
        drift = check_drift(model, batch)
        if column is None:
            return bool(drift.findings)
        return any(found.name == column and found.has_drifted for found in drift.columns)

    return check


def main():
    results = [run(sys.argv[1], checker), json.loads(PEER_RESULTS.read_text())]
    schema = ["case", "n_rows", "is_alarm", "seconds"]
    tools = [pl.DataFrame(found, schema=schema, orient="row") for found in results]
    names = ("Counterpoise", "Evidently")
    print_row("Case", *(f"{name}, {n:,} rows" for n in BATCH_ROWS for name in names))
    for case in [*(f"{CLEAN}: {table}" for table in TABLES), *SHIFTS]:
        parts = [tool.filter(case=case, n_rows=n) for n in BATCH_ROWS for tool in tools]
        print_row(case, *(f"{part['is_alarm'].sum()} of {part.height}" for part in parts))
    for table in TABLES:
        parts = [t.filter(case=f"{CLEAN}: {table}", n_rows=n) for n in BATCH_ROWS for t in tools]
        print_row(f"CPU ms: {table}", *(f"{1e3 * part['seconds'].median():,.0f}" for part in parts))


main()

"""How closely training keeps to its budget, and how its time and memory grow with the rows.

python -m benchmarks.training budget | scale ROWS | small DATA_FOLDER
"""

import resource
import sys
from functools import partial
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.harness import print_row, timed, warm_up_training
from benchmarks.quality.tables import HELD_OUT
from counterpoise import train
from counterpoise.tables import as_table

BUDGETS = {10_000: (3,), 100_000: (3, 10), 1_000_000: (3, 10)}
FIXED_WORK = {"learner": {"name": "gradient_boosting", "params": {"n_estimators": 50}}}


def table_of(n_rows):
    """30 columns, made one at a time so that the peak of memory is training's."""
    rng = np.random.default_rng(0)
    x = [rng.normal(size=n_rows) for _ in range(30)]
    risk = x[0] + x[1] * x[2] + np.abs(x[3]) + (x[4] > 1) * x[5] + rng.normal(size=n_rows)
    target = risk > np.quantile(risk, 0.99)
    return as_table(pl.DataFrame(x).with_columns(target=target))


def show(table, **settings):
    seconds, trained = timed(lambda: train(table, "target", memory_budget_mb=1e6, **settings))
    report = trained.report
    print_row(
        f"{table.n_rows:,}",
        settings.get("time_budget_s", 60),
        f"{seconds:.1f}",
        report.validation.n_folds,
        f"{max(entry.n_rows for entry in report.leaderboard):,}",
        report.metrics["average_precision"].value,
        f"{1e6 / report.scoring_us:,.0f}",
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f}",
    )


def small(folder):
    """The default request on 1,000 rows of each table of the quality benchmarks."""
    numeric = sorted(Path(folder).glob("regression/*.parquet"))
    for path in [*(Path(folder) / f"{name}.parquet" for name in HELD_OUT), *numeric]:
        if len(frame := pl.read_parquet(path)) >= 900:
            rows = frame.sample(min(len(frame), 1_000), seed=0)
            print_row(path.parent.name, path.stem, timed(partial(train, rows, "target"))[0])


def main(what, argument=None):
    warm_up_training()
    if what == "small":
        small(argument)
        return
    print_row(
        "Rows",
        "Budget",
        "Seconds",
        "Folds",
        "Rows a fit",
        "Average precision",
        "Rows/s",
        "Peak GiB",
    )
    if what == "budget":
        for size, budgets in BUDGETS.items():
            table = table_of(size)
            for budget in budgets:
                show(table, time_budget_s=budget)
    else:
        table = table_of(int(argument))
        show(table, pipeline=FIXED_WORK, time_budget_s=120)
        show(table)


if __name__ == "__main__":
    main(*sys.argv[1:])

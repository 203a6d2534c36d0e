"""How closely training keeps to its budget, and how its time and memory grow with the rows.

python -m benchmarks.training budget | small | scale ROWS
"""

import resource
import sys

import polars as pl

from benchmarks.harness import print_row, rare_table, timed, warm_up_training
from counterpoise import train
from counterpoise.tables import as_table

BUDGETS = {10_000: (3,), 100_000: (3, 10), 1_000_000: (3, 10, 30)}
FIXED_WORK = {"learner": {"name": "gradient_boosting", "params": {"n_estimators": 50}}}


def table_of(n_rows, rare_share=0.01):
    X, y = rare_table(n_rows, rare_share=rare_share)
    return as_table(pl.DataFrame(X).with_columns(target=y))


def show(table, **settings):
    seconds, trained = timed(lambda: train(table, "target", **settings))
    report = trained.report
    print_row(
        f"{table.n_rows:,}",
        settings.get("time_budget_s", 60),
        f"{seconds:.1f}",
        f"{max(entry.n_rows for entry in report.leaderboard):,}",
        report.metrics["average_precision"].value,
        f"{1e6 / report.scoring_us:,.0f}",
        f"{resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20:.2f}",
    )


def main(what, n_rows=None):
    warm_up_training()
    print_row("Rows", "Budget", "Seconds", "Rows a fit", "Average precision", "Rows/s", "Peak GiB")
    if what == "budget":
        for size, budgets in BUDGETS.items():
            table = table_of(size)
            for budget in budgets:
                show(table, time_budget_s=budget)
    elif what == "small":
        show(table_of(1_000, rare_share=0.05))
    else:
        table = table_of(int(n_rows))
        show(table, pipeline=FIXED_WORK, time_budget_s=3_600)
        show(table)


if __name__ == "__main__":
    main(*sys.argv[1:])

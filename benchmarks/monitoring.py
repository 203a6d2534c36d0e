"""How long monitoring takes as rows, columns and posts grow.

uv run python -m benchmarks.monitoring
"""

import polars as pl

from benchmarks.harness import print_row, timed
from counterpoise import train
from counterpoise.monitoring import (
    Outcomes,
    check_drift,
    measure_performance,
    refit_calibration,
    with_training_summary,
)
from tests.fixtures.tables import rare_table


def main():
    print_row("Rows", "Columns", "Summary", "Drift", "Post", "Join", "Performance", "Recalibrate")
    for n_rows, n_columns in ((100_000, 20), (1_000_000, 20), (2000, 2000)):
        X, y = rare_table(n_rows + 2000, n_columns, rare_share=0.05)
        rows = pl.from_numpy(X).with_columns(target=y)
        tree = {"learner": {"name": "decision_tree"}}
        model = train(rows[:2000], "target", pipeline=tree, n_folds=2).model
        print_row(f"{n_rows:,}", n_columns, *seconds_of(model, rows[2000:], y[2000:]))


def seconds_of(model, rows, y):
    """`Join` reads the rows back from 1,000 posts, the first of which came twice."""
    post, outcomes = timed(lambda: Outcomes.of(model, rows))
    size = len(outcomes) // 1000
    parts = [
        Outcomes(model, outcomes.facts[at : at + size], outcomes.scores[at : at + size]).to_bytes()
        for at in (0, *range(0, len(outcomes), size))
    ]
    return (
        timed(lambda: with_training_summary(model, rows, y))[0],
        timed(lambda: check_drift(model, rows))[0],
        post,
        timed(lambda: Outcomes.from_bytes(model, parts))[0],
        timed(lambda: measure_performance(outcomes))[0],
        timed(lambda: refit_calibration(outcomes))[0],
    )


if __name__ == "__main__":
    main()

"""Oversamplers with and without k-INOS, by one 5x2 comparison for each sampler and learner."""

import argparse
from pathlib import Path

import polars as pl

from benchmarks.harness import print_row
from counterpoise.search.comparison import CompareSpec, compare
from counterpoise.tables import read_table

# The three that the study names.
OVERSAMPLERS = ("rwo", "adasyn", "smote")
LEARNERS = {
    "decision_tree": {"max_leaves": None},
    "gradient_boosting": {
        "n_estimators": 30,
        "learning_rate": 0.2,
        "max_depth": 3,
        "patience": None,
    },
    "knn": {"k": 3},
    "svm": {"class_weight": None, "landmarks": 100},
    "linear": {},
}
METRICS = ("precision", "recall", "specificity", "f1", "roc_auc")


def smallest_tables(folder, n_tables):
    index = pl.read_csv(folder / "index.csv").filter(kind="binary")
    names = index.sort(pl.col("rows") * pl.col("features"), "name")["name"].head(n_tables)
    return {name: read_table(folder / "binary" / f"{name}.parquet") for name in names}


def effects(tables, oversampler, learner):
    """For each metric, the change that k-INOS makes to the mean and whether it is significant."""
    bare, method = {"name": oversampler}, {"name": learner, "params": LEARNERS[learner]}
    wrapped = {"name": "kinos", "params": {"oversampler": bare}}
    spec = CompareSpec(
        target="target",
        pipelines=[
            {"name": "with", "resampler": wrapped, "learner": method},
            {"name": "without", "resampler": bare, "learner": method},
        ],
        metric=METRICS[0],
        other_metrics=METRICS[1:],
        calibrate=False,
    )
    comparison = compare(tables, spec)
    if unscored := {score.dataset for score in comparison.scores if score.value is None}:
        print("Left out:", *sorted(unscored))
    analyses = [comparison, *comparison.other_metrics.values()]
    return [(a.means["with"] - a.means["without"], a.tests[0].winner) for a in analyses]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds index.csv and binary/")
    parser.add_argument("--tables", type=int, default=50)
    parser.add_argument("--oversamplers", nargs="+", default=OVERSAMPLERS)
    arguments = parser.parse_args()
    tables = smallest_tables(arguments.data, arguments.tables)
    print_row("Oversampler", "Learner", *METRICS)
    winners = []
    for oversampler in arguments.oversamplers:
        for learner in LEARNERS:
            found = effects(tables, oversampler, learner)
            winners.append([winner for _, winner in found])
            cells = (
                f"**{change:+.3f}**" if winner else f"{change:+.3f}" for change, winner in found
            )
            print_row(oversampler, learner, *cells)
    for label, winner in (("Significantly higher", "with"), ("Significantly lower", "without")):
        print_row(label, "", *(column.count(winner) for column in zip(*winners, strict=True)))


if __name__ == "__main__":
    main()

"""Labels needed to reach an average precision, from 5 rare rows, by three ways to choose rows.

uv run python -m benchmarks.few_labels FOLDER [--curves FILE] [--seeds N] [--tables NAME ...]

FOLDER holds NAME.parquet, with 1 for the rare class in `target`. With `--curves`, finished runs
are kept in that file, and a later call goes on from them.
"""

import argparse
import json
from pathlib import Path

import lightgbm
import numpy as np
from sklearn.metrics import (
    average_precision_score,
    f1_score,
    log_loss,
    precision_score,
    recall_score,
)

from benchmarks.harness import print_row
from counterpoise import rows_to_label, train, with_labels
from counterpoise.learners import RandomForestClassifier
from counterpoise.tables import Encoder, Table, as_table

# Set aside before the method was written.
TABLES = [
    "annthyroid",
    "campaign",
    "card_default",
    "celeba",
    "churn",
    "cover",
    "mammography",
    "optdigits",
    "satimage",
    "wilt",
]
MAX_POOL_ROWS, MAX_TEST_ROWS = 10_000, 10_000
N_START, BATCH, N_ROUNDS = 5, 20, 20
# The goal is what random choice reaches with the last of these.
RANDOM_SIZES = [20, 40, 80, 120, 160, 200, 300, 400, 500, 600]
N_TRAINED, FOREST = 200, {"learner": {"name": "random_forest"}}
WAYS = ("Unweighted", "Weighted", "From a list")
BOOSTER = {
    "objective": "binary",
    "num_leaves": 8,
    "min_data_in_leaf": 5,
    "min_data_in_bin": 1,
    "feature_fraction": 0.6,
    "learning_rate": 0.12,
    "num_threads": 1,
    "verbose": -1,
}


class Trial:
    """A table split into a pool to label and rows to test on."""

    def __init__(self, table, seed):
        self.seed, self.rng = seed, np.random.default_rng(seed)
        order = self.rng.permutation(table.n_rows)
        n_pool = table.n_rows * 6 // 10
        pool, test = order[:n_pool][:MAX_POOL_ROWS], order[n_pool:][:MAX_TEST_ROWS]
        features = [column for column in table.columns if column.name != "target"]
        self.pool = Table(table.frame[pool].drop("target"), features)
        self.test = table.frame[test]
        self.encoder = Encoder.fit(self.pool)
        self.X, self.X_test = map(self.encoder.transform, (self.pool.frame, self.test))
        self.y, self.y_test = table.frame["target"].to_numpy()[pool], self.test["target"].to_numpy()
        self.start = np.flatnonzero(self.y == 1)[:N_START]

    def fit(self, judge, rows):
        """A function from features to the chance of the rare class."""
        X, y = self.X[rows], self.y[rows]
        if y.all():
            return lambda X: np.zeros(len(X))
        if judge == "LightGBM":
            return lightgbm.train(BOOSTER, lightgbm.Dataset(X, y), 50).predict
        forest = RandomForestClassifier(categorical=self.encoder.categorical, random_state=0)
        forest.fit(X, y)
        return lambda X: forest.predict_proba(X)[:, 1]

    def precision(self, model):
        return average_precision_score(self.y_test, model(self.X_test))

    def shuffled_rest(self, rows):
        return self.rng.permutation(np.setdiff1d(np.arange(len(self.y)), rows))

    def ours(self, rows, n_rounds):
        """The labelled rows, in the order in which they were offered."""
        for _ in range(n_rounds):
            labels = dict(zip(rows + 1, self.y[rows], strict=True))
            found = rows_to_label(self.pool, labels=labels, top=BATCH, seed=self.seed)
            rows = np.r_[rows, [row.row - 1 for row in found.rows]]
        return rows

    def labelled(self, rows):
        return with_labels(self.pool, labels=dict(zip(rows + 1, self.y[rows], strict=True)))

    def reports(self, rows):
        """What `train` reports and what its model does, for each of `WAYS`."""
        table, found = self.labelled(rows), {}
        known = np.flatnonzero(self.y == 1)[: self.y.sum() // 2]
        from_list = self.labelled(self.ours(known, N_TRAINED // BATCH))
        for way, data in zip(WAYS, (table.take(np.sort(rows)), table, from_list), strict=True):
            trained = train(data, "label", positive=1, pipeline=FOREST, time_budget_s=600)
            chances = trained.model.predict_proba(self.test)[:, 1]
            flagged = chances >= trained.report.decision["threshold"]
            true = {
                "average_precision": average_precision_score(self.y_test, chances),
                "precision": precision_score(self.y_test, flagged, zero_division=0),
                "recall": recall_score(self.y_test, flagged),
            }
            said = [(trained.report.metrics[name], value) for name, value in true.items()]
            found[way] = {
                "Mean probability over the true share": chances.mean() / self.y_test.mean(),
                "Log loss": log_loss(self.y_test, chances),
                "F1": f1_score(self.y_test, flagged),
                "Reported less true": np.mean([(at.value or 0) - value for at, value in said]),
                "Size of that error": np.mean([abs((at.value or 0) - value) for at, value in said]),
                "Intervals that hold": np.mean(
                    [(at.low or 0) <= value <= (at.high or 1) for at, value in said]
                ),
                "Their width": np.mean([(at.high or 1) - (at.low or 0) for at, _ in said]),
            }
        return found

    def curve(self, judge, rows, sizes):
        return [self.precision(self.fit(judge, rows[: N_START + size])) for size in sizes]

    def uncertainty_curve(self, judge):
        """The judge itself asks for the rows nearest to 0.5; at random while it knows one class."""
        rows, curve, model = self.start, [], self.fit(judge, self.start)
        for _ in range(N_ROUNDS):
            rest = self.shuffled_rest(rows)
            nearest = np.argsort(np.abs(model(self.X[rest]) - 0.5), kind="stable")[:BATCH]
            model = self.fit(judge, rows := np.r_[rows, rest[nearest]])
            curve.append(self.precision(model))
        return curve


JUDGES = ("Random forest", "LightGBM")
SIZES = [BATCH * (n + 1) for n in range(N_ROUNDS)]


def run(table, seed):
    trial = Trial(table, seed)
    ours = trial.ours(trial.start, N_ROUNDS)
    random = np.r_[trial.start, trial.shuffled_rest(trial.start)]
    return {"reports": trial.reports(ours[: N_START + N_TRAINED])} | {
        judge: {
            "ours": trial.curve(judge, ours, SIZES),
            "uncertainty": trial.uncertainty_curve(judge),
            "random": trial.curve(judge, random, RANDOM_SIZES),
        }
        for judge in JUDGES
    }


def needed(curve, sizes, goal):
    """The labels at which a curve first reaches the goal, between two points by a straight line."""
    curve = np.asarray(curve)
    if not (curve >= goal).any():
        return np.inf
    if (at := int((curve >= goal).argmax())) == 0:
        return sizes[0]
    return np.interp(goal, curve[at - 1 : at + 1], sizes[at - 1 : at + 1])


def report(runs, names):
    for judge in JUDGES:
        print_row(judge, "Goal", "Random", "Uncertainty", "Counterpoise")
        counts = []
        for name in names:
            own = [found[judge] for key, found in runs.items() if key.split()[0] == name]
            mean = {way: np.mean([one[way] for one in own], axis=0) for way in own[0]}
            goal = mean["random"][-1]
            counts.append([needed(mean["random"], RANDOM_SIZES, goal)])
            counts[-1] += [needed(mean[way], SIZES, goal) for way in ("uncertainty", "ours")]
            shown = (f"{n:.0f}" if n < np.inf else f"over {SIZES[-1]}" for n in counts[-1])
            print_row(name, goal, *shown)
        print_row("Median", "", *(f"{n:.0f}" for n in np.median(counts, axis=0)))
        means = [
            np.mean([found[judge][way][sizes.index(N_TRAINED)] for found in runs.values()])
            for way, sizes in (("random", RANDOM_SIZES), ("uncertainty", SIZES), ("ours", SIZES))
        ]
        print_row(f"Average precision after {N_TRAINED} labels", "", *means)
    print_row(f"After {N_TRAINED} labels, mean of {len(runs)} runs", *WAYS)
    reports = [found["reports"] for found in runs.values()]
    for name in reports[0][WAYS[0]]:
        print_row(name, *(np.mean([one[way][name] for one in reports]) for way in WAYS))


if __name__ == "__main__":
    parser = argparse.ArgumentParser()
    parser.add_argument("folder", type=Path)
    parser.add_argument("--curves", type=Path)
    parser.add_argument("--seeds", type=int, default=5)
    parser.add_argument("--tables", nargs="+", default=TABLES)
    given = parser.parse_args()
    runs = json.loads(given.curves.read_text()) if given.curves and given.curves.exists() else {}
    tables = {name: as_table(given.folder / f"{name}.parquet") for name in given.tables}
    for seed in range(given.seeds):
        for name, table in tables.items():
            if (key := f"{name} {seed}") not in runs:
                runs[key] = run(table, seed)
                if given.curves:
                    given.curves.write_text(json.dumps(runs))
    report(runs, given.tables)

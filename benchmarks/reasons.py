"""Explanations against exact enumeration and shap's permutation explainer.

python -m benchmarks.reasons DATA WORK [TABLE ...]. Models are trained once, into the folder WORK.
"""

import sys
from math import comb
from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import logit

from benchmarks.harness import print_row, timed
from counterpoise import load_model, train
from counterpoise.batches import Batch
from counterpoise.scoring import Selection
from tests.fixtures.tables import rare_table

TABLES = (
    *("binary/annthyroid", "binary/pima", "binary/saheart", "binary/abalone19"),
    *("binary/uninsured", "multiclass/glass", "regression/bank8fm", "generated"),
)
N_ROWS, N_TIMED, SEARCH_SECONDS, TRIAL_PERMUTATIONS, ALL_ROWS = 30, 10, 10, 8, 1000


def table_and_model(name, data, work):
    """A generated table of 30 columns gets the whole default budget."""
    if name == "generated":
        X, y = rare_table(20_000, 30, rare_share=0.03)
        frame, budget = pl.DataFrame(X).with_columns(target=y), {}
    else:
        frame, budget = pl.read_parquet(data / f"{name}.parquet"), {"time_budget_s": SEARCH_SECONDS}
    if not (path := work / f"{Path(name).name}.zip").exists():
        task = "regression" if name.startswith("regression") else "classification"
        path.write_bytes(train(frame, "target", task=task, **budget).model.to_bytes())
    return frame, load_model(path).warm()


def scorer(model):
    def score(X):
        scores = model.calibration.apply(model.blend.predict(X))
        return (
            logit(scores[:, model.positive].clip(1e-7, 1 - 1e-7)) if model.classes else scores[:, 0]
        )

    return score


def enumerated(score, row, background):
    n, coalitions = len(row), np.arange(1 << len(row))
    is_own = coalitions[:, None] >> np.arange(n) & 1 == 1
    mixed = np.where(is_own[:, None], row, background).reshape(-1, n)
    worth = score(mixed).reshape(len(coalitions), -1).mean(axis=1)
    weights = np.array([1 / (n * comb(n - 1, size)) for size in range(n)] + [0])[is_own.sum(axis=1)]
    return np.array([weights @ (worth[coalitions | 1 << at] - worth) for at in range(n)])


def sampled(score, row, background):
    """One random order, and its reverse, for each background row."""
    turns = np.random.default_rng(1).random((len(background), len(row))).argsort(axis=1)
    turns, background = np.vstack([turns, len(row) - 1 - turns]), np.vstack([background] * 2)
    is_own = turns[:, None] < np.arange(len(row) + 1)[:, None]
    scores = score(np.where(is_own, row, background[:, None]).reshape(-1, len(row)))
    return np.take_along_axis(np.diff(scores.reshape(len(turns), -1)), turns, 1).mean(axis=0)


def error(found, true):
    return np.mean(np.linalg.norm(found - true, axis=1) / np.linalg.norm(true, axis=1))


def same_top_four(found, true):
    tops = (np.sort(np.argsort(-np.abs(v), kind="stable")[:, :4]) for v in (found, true))
    return np.equal(*tops).all(axis=1).mean()


def explained(model, rows):
    names = [column.name for column in model.encoder.columns]
    return np.array([[r.contributions[name] for name in names] for r in model.explain(rows).rows])


def by_shap(score, X, background, n_permutations):
    import shap

    explainer = shap.PermutationExplainer(score, shap.maskers.Independent(background), seed=0)
    return explainer(X, max_evals=n_permutations * (2 * X.shape[1] + 1), silent=True).values


def measure(name, frame, model):
    rng, score, X = np.random.default_rng(0), scorer(model), model.encode(frame).X
    riskiest = np.argsort(-score(X))[: max(len(X) // 20, N_ROWS)]
    at, is_narrow = rng.choice(riskiest, N_ROWS, replace=False), X.shape[1] <= 10
    background, others = (
        model.usable_background.matrix(X.shape[1], False),
        rng.permutation(X)[:ALL_ROWS],
    )
    true = np.array(
        [
            enumerated(score, row, background)
            if is_narrow
            else sampled(score, row, np.tile(background, (32, 1)))
            for row in X[at]
        ]
    )
    found, rows = explained(model, frame[at]), frame[at].to_dicts()
    seconds = np.median([timed(lambda row=row: model.explain([row]))[0] for row in rows])
    against_all = np.array([sampled(score, row, others) for row in X[at]])
    cells = [f"{error(found, true):.1%}", f"{same_top_four(found, true):.0%}"]
    cells += [f"{error(found, against_all):.1%}", f"{1e3 * seconds:.1f}"]

    # shap's error falls with the root of its permutations. Exact values are set against 1%.
    X, true, wanted = X[at[:N_TIMED]], true[:N_TIMED], error(found, true)
    trial = error(by_shap(score, X, background, TRIAL_PERMUTATIONS), true)
    n = int(np.ceil(TRIAL_PERMUTATIONS * (trial / (wanted if wanted > 1e-9 else 0.01)) ** 2))
    theirs, values = timed(lambda: by_shap(score, X, background, n))
    cells += [n, f"{error(values, true):.1%}", f"{1e3 * theirs / N_TIMED:.0f}"]
    print_row(Path(name).name, X.shape[1], *cells, f"{theirs / N_TIMED / seconds:.0f}x")


def measure_batches(frame, model):
    """A million rows over a year, in partitions. Reasons are for the flagged rows of the first."""
    days = pl.Series(np.arange(1_000_000) * 365 // 1_000_000).cast(pl.Date)
    rows = frame.sample(len(days), with_replacement=True, seed=0).with_columns(day=days)
    for name, n_rows, selection in (
        ("All rows", len(rows), Selection()),
        ("Only flagged rows", len(rows), Selection(only_flagged=True)),
        ("Top 20 of each day", len(rows), Selection(top={"n": 20, "per": "day"})),
        ("Four reasons", 20_000, Selection(reasons=4)),
    ):
        batch, part = Batch(model, rows.columns, selection=selection), rows[:n_rows]
        seconds, _ = timed(lambda b=batch, p=part: list(b.score(lambda: p.iter_slices(50_000))))
        print_row(name, n_rows, batch.report.n_flagged, batch.report.n_returned, seconds)


if __name__ == "__main__":
    data, work = map(Path, sys.argv[1:3])
    work.mkdir(exist_ok=True)
    for name in sys.argv[3:] or (*TABLES, "batches"):
        if name == "batches":
            measure_batches(*table_and_model("generated", data, work))
        else:
            measure(name, *table_and_model(name, data, work))

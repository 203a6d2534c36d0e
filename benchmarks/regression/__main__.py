"""Compare with the predictions that `benchmarks.regression.peers` kept.

uv run python -m benchmarks.regression [quality|smogn]
"""

import sys
import time

import numpy as np
from lightgbm import LGBMRegressor

from benchmarks.harness import print_row
from benchmarks.regression.tables import halves, result_path, table_names
from counterpoise.decision import fit_relevance, sera
from counterpoise.sampling import SMOGN
from counterpoise.search import TrainSpec, train
from counterpoise.tables import as_table

OURS = "Counterpoise"
METHODS = (OURS, "AutoGluon", "smogn", "weighted LightGBM")


def fit_ours(name, training, test):
    start = time.process_time()
    trained = train(as_table(training), TrainSpec(target="target"))
    values = trained.model.predict(test)
    found = trained.model.policy.assess(values)
    np.savez(result_path(name, OURS), values=values, seconds=time.process_time() - start, **found)


def fit_weighted(name, training, test):
    y = training["target"]
    model = LGBMRegressor(verbose=-1, n_jobs=1)
    model.fit(training.drop(columns="target"), y, np.maximum(fit_relevance(y)(y), 0.05))
    np.savez(result_path(name, METHODS[-1]), values=model.predict(test))


def quality():
    """SERA over default LightGBM's, under the relevance of the training half."""
    print_row(
        "Table", *METHODS, "Ordinary RMSE", "Coverage", "On rare rows", "CPU s", "AutoGluon's"
    )
    rows = []
    for name in table_names():
        training, test = halves(name)
        y, relevance = test.pop("target").to_numpy(), fit_relevance(training["target"])
        for method, fit in ((OURS, fit_ours), (METHODS[-1], fit_weighted)):
            if not result_path(name, method).exists():
                fit(name, training, test)
        paths = [result_path(name, method) for method in ("LightGBM", *METHODS)]
        base, ours, rival, *_ = saved = [np.load(path) if path.exists() else None for path in paths]
        seras = np.array([sera(y, s["values"], relevance) if s else np.nan for s in saved])
        is_rare, is_held = relevance.is_rare(y), (ours["low"] <= y) & (y <= ours["high"])
        errors = [np.linalg.norm((each["values"] - y)[~is_rare]) for each in (ours, base)]
        others = [errors[0] / errors[1], is_held.mean(), is_held[is_rare].mean()]
        others += [ours["seconds"], rival["seconds"] if rival else np.nan]
        rows.append([*seras[1:] / seras[0], *map(float, others)])
        print_row(name, *rows[-1])
    rows = np.array(rows)
    print_row("Mean", *np.nanmean(rows, axis=0))
    for at, method in enumerate(METHODS[1:], 1):
        pairs = rows[~np.isnan(rows[:, at])][:, [0, at]]
        wins = np.sum(pairs[:, 0] < pairs[:, 1])
        print_row(f"Lower than {method} on {wins} of {len(pairs)}; means", *pairs.mean(axis=0))


def smogn():
    """Processor seconds for resampling and fitting LightGBM, less those of LightGBM alone."""
    print_row("Table", "Rows", "smogn package, s", "Counterpoise, ms", "Ratio")
    for name in table_names():
        if result_path(name, "smogn").exists():
            training, _ = halves(name)
            y, start = training.pop("target"), time.process_time()
            SMOGN(random_state=0).fit_resample(training, y)
            ours = time.process_time() - start
            both, alone = (np.load(result_path(name, m))["seconds"] for m in ("smogn", "LightGBM"))
            print_row(
                name, len(y), both - alone, f"{1000 * ours:.1f}", round((both - alone) / ours)
            )


if __name__ == "__main__":
    for part in sys.argv[1:] or ("quality", "smogn"):
        {"quality": quality, "smogn": smogn}[part]()

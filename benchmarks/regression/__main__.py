"""Compare with the predictions that `benchmarks.regression.peers` kept.

uv run python -m benchmarks.regression [quality|smogn]
"""

import sys
import time

import numpy as np
from lightgbm import LGBMRegressor

from benchmarks.harness import print_row, warm_up_training
from benchmarks.regression.tables import BUDGET_S, COVERAGE, halves, result_path, table_names
from counterpoise.decision import fit_relevance, sera
from counterpoise.decision.regression.metrics import interval_losses
from counterpoise.sampling import SMOGN
from counterpoise.search import TrainSpec, train
from counterpoise.tables import as_table


def fit_ours(training, test, metric=None):
    start = time.process_time()
    spec = TrainSpec(target="target", time_budget_s=BUDGET_S, metric=metric)
    answers = train(as_table(training), spec).model.answer(test)
    found = {name: answers[name].to_numpy() for name in ("extreme_value", "low", "high")}
    return found | {"values": answers["value"].to_numpy(), "seconds": time.process_time() - start}


def fit_aimed(training, test):
    return fit_ours(training, test, "sera")


def fit_weighted(training, test):
    y = training["target"]
    model = LGBMRegressor(verbose=-1, n_jobs=1)
    model.fit(training.drop(columns="target"), y, np.maximum(fit_relevance(y)(y), 0.05))
    return {"values": model.predict(test)}


FITS = {"Counterpoise": fit_ours, "aimed": fit_aimed, "weighted LightGBM": fit_weighted}


def figures(name):
    """One table's figures, by their headings. What is not kept yet is fitted now."""
    training, test = halves(name)
    y, relevance = test.pop("target").to_numpy(), fit_relevance(training["target"])
    for method, fit in FITS.items():
        if not result_path(name, method).exists():
            np.savez(result_path(name, method), **fit(training, test))
    ours, aimed, weighted, plain, rival, quantiles = (
        np.load(result_path(name, method)) for method in (*FITS, "LightGBM", "AutoGluon", "CQR")
    )

    def rmse(found):
        return np.linalg.norm(found["values"] - y)

    def relative_sera(predicted):
        return sera(y, predicted, relevance) / sera(y, plain["values"], relevance)

    scores = [
        interval_losses(y, *ends, COVERAGE).mean()
        for ends in ((ours["low"], ours["high"]), quantiles["values"])
    ]
    return {
        "Total": ours["values"].sum() / y.sum(),
        "AutoGluon's total": rival["values"].sum() / y.sum(),
        "Total with sera": aimed["values"].sum() / y.sum(),
        "RMSE": rmse(ours) / rmse(rival),
        "SERA": relative_sera(ours["extreme_value"]),
        "SERA with sera": relative_sera(aimed["values"]),
        "AutoGluon's SERA": relative_sera(rival["values"]),
        "Weighted LightGBM's": relative_sera(weighted["values"]),
        "Interval score": scores[0] / scores[1],
        "Coverage": np.mean((ours["low"] <= y) & (y <= ours["high"])),
        "CPU s": ours["seconds"],
        "AutoGluon's CPU s": rival["seconds"],
    }


def quality():
    """RMSE is over AutoGluon's, SERA over LightGBM's, and the interval score over CQR's."""
    warm_up_training()
    rows = []
    for name in table_names():
        found = figures(name)
        if not rows:
            print_row("Table", *found)
        rows.append([float(figure) for figure in found.values()])
        print_row(name, *rows[-1])
    print_row("Mean", *np.mean(rows, axis=0))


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

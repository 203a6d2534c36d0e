"""TP and TN rates of a tree, a linear SVM and XCS, beside those of Bernadó-Mansilla."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl
from sklearn.base import clone
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from benchmarks.harness import print_row
from counterpoise.learners import (
    DecisionTreeClassifier,
    SVMClassifier,
    XCSClassifier,
)

# The study's name: the table, the class's place from the rarest, and the published TP rates of
# C4.5, SMO and XCS. The study defines no table, so the first two are inferred.
PUBLISHED = {
    "Bal2c1": ("balance", 0, (0.00, 0.00, 0.00)),
    "Bal2c2": ("balance", 1, (81.65, 93.72, 81.96)),
    "Bal2c3": ("balance", 2, (81.90, 93.77, 83.99)),
    "bpa": ("bupa", 0, (42.95, 0.00, 61.38)),
    "gls2c1": ("glass", 0, (80.00, 0.00, 50.00)),
    "gls2c2": ("glass", 1, (35.00, 15.00, 55.00)),
    "gls2c3": ("glass", 2, (30.00, 0.00, 5.00)),
    "gls2c4": ("glass", 3, (75.00, 81.67, 81.67)),
    "gls2c5": ("glass", 4, (77.14, 10.00, 84.29)),
    "gls2c6": ("glass", 5, (59.82, 0.00, 81.79)),
    "h-s": ("heart", 0, (75.83, 80.00, 80.00)),
    "pim": ("pima", 0, (55.37, 53.38, 55.93)),
    "thy2c1": ("newthyroid", 0, (90.00, 76.67, 90.00)),
    "thy2c2": ("newthyroid", 1, (94.17, 54.17, 90.83)),
    "thy2c3": ("newthyroid", 2, (90.95, 33.81, 90.71)),
    "wbdc": ("wisconsin", 0, (92.95, 95.42, 95.83)),
    "wdbc": ("wdbc", 0, (92.47, 94.81, 93.83)),
    "wine2c1": ("wine", 0, (89.00, 100.00, 100.00)),
    "wine2c2": ("wine", 1, (95.00, 98.33, 98.33)),
    "wine2c3": ("wine", 2, (90.18, 97.14, 98.57)),
}
LEARNERS = {
    "Tree": DecisionTreeClassifier(max_leaves=None, min_samples_leaf=2),
    "SVM": SVMClassifier(kernel="linear", class_weight=None),
    "XCS": XCSClassifier(steps=100_000),
}


def one_against_rest(path, place):
    frame = pl.read_parquet(path)
    _, codes, counts = np.unique(frame["target"], return_inverse=True, return_counts=True)
    is_chosen = codes == np.argsort(counts, kind="stable")[place]
    return frame.drop("target").to_numpy().astype(float), is_chosen


def rates(learner, X, y):
    folds = StratifiedKFold(min(10, y.sum()), shuffle=True, random_state=0)
    predicted = cross_val_predict(clone(learner).set_params(random_state=0), X, y, cv=folds)
    return 100 * predicted[y].mean(), 100 * (1 - predicted[~y].mean())


def print_rates(name, published, found):
    pairs = (f"{tp:.0f} / {tn:.0f}" for tp, tn in found)
    print_row(name, *(f"{tp:.0f}" for tp in published), *pairs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, help="the folder that holds lcs/")
    folder = parser.parse_args().data / "lcs"
    print_row("Table", *(f"{name}, published" for name in ("C4.5", "SMO", "XCS")), *LEARNERS)
    published, found = [], []
    for name, (table, place, tp_rates) in PUBLISHED.items():
        X, y = one_against_rest(folder / f"{table}.parquet", place)
        published.append(tp_rates)
        found.append([rates(learner, X, y) for learner in LEARNERS.values()])
        print_rates(name, published[-1], found[-1])
    print_rates("Mean", np.mean(published, axis=0), np.mean(found, axis=0))
    ours = np.array(found)[:, :, 0]
    for source, tp in (("published", np.array(published)), ("here", ours)):
        for at, rival in enumerate(("tree", "SVM")):
            losses, ties, wins = np.bincount(np.sign(tp[:, 2] - tp[:, at]).astype(int) + 1, None, 3)
            print(f"XCS against the {rival}, {source}: {wins} wins, {ties} ties, {losses} losses")
    agreement = np.corrcoef(ours[:, 2], np.array(published)[:, 2])[0, 1]
    print(f"Correlation of XCS's TP rates with the published ones: {agreement:.2f}")


if __name__ == "__main__":
    main()

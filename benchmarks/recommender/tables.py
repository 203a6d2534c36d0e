"""The tables that the recommender learns from: public ones, and generated ones."""

import csv
from pathlib import Path

import numpy as np
from sklearn.model_selection import train_test_split

from benchmarks.quality.tables import HELD_OUT, RELATED_FAMILIES
from counterpoise.tables import Encoder, class_target, read_table

N_GENERATED = 24
MOST_OF_A_FAMILY = 2
MOST_TRAINING_ROWS, MOST_TEST_ROWS = 4_000, 8_000
# A class needs a row in each training fold and in the test.
FEWEST_CLASS_ROWS = 8
# Too slow for a grid, or with next to no rare rows in a sample.
UNSUITED = {"internetads", "smtp"}


def families(folder):
    """The family of each table. The generated tables count as one."""
    with (Path(folder) / "index.csv").open() as file:
        listed = {f"{row['kind']}/{row['name']}": row["family"] for row in csv.DictReader(file)}
    barred = {listed[name] for name in HELD_OUT} | RELATED_FAMILIES | UNSUITED
    chosen = {}
    for kind in ("multiclass", "binary"):
        for name, family in listed.items():
            n_taken = list(chosen.values()).count(family)
            if name.startswith(kind) and family not in barred and n_taken < MOST_OF_A_FAMILY:
                chosen[name] = family
    return chosen | {f"generated/{seed}": "generated" for seed in range(N_GENERATED)}


def load(folder, name):
    """Training rows, test rows, their classes, and the features that are categories."""
    kind, _, rest = name.partition("/")
    if kind == "generated":
        (X, y), categorical = generate(int(rest)), []
    else:
        table = read_table(Path(folder) / f"{name}.parquet")
        encoder = Encoder.fit(table, ["target"])
        X, y = encoder.transform(table.frame), class_target(table, "target").y
        categorical = encoder.categorical
    kept = np.bincount(y)[y] >= FEWEST_CLASS_ROWS
    X, y = X[kept], np.unique(y[kept], return_inverse=True)[1]
    n_training = min(len(y) // 2, MOST_TRAINING_ROWS)
    n_test = min(len(y) - n_training, MOST_TEST_ROWS)
    parts = train_test_split(
        X, y, train_size=n_training, test_size=n_test, stratify=y, random_state=0
    )
    return *parts, categorical


def generate(seed):
    """Rare rows in clumps, with a random imbalance, overlap, noise and dimension."""
    rng = np.random.default_rng(seed)
    n_rows = int(rng.choice([1_000, 2_000, 4_000]))
    n_rare = max(int(n_rows * rng.choice([0.01, 0.03, 0.1])), 40)
    n_useful, n_idle = rng.choice([2, 4, 10]), rng.choice([0, 5, 30])
    n_clumps, spread = rng.choice([1, 3, 8]), rng.choice([0.3, 0.6, 1.0])
    centres = rng.normal(size=(n_clumps, n_useful))
    centres *= rng.choice([1.8, 2.5, 3.2]) / np.linalg.norm(centres, axis=1, keepdims=True)
    shares = 1 / np.arange(1, n_clumps + 1)
    X = rng.normal(size=(n_rows, n_useful + n_idle))
    clumps = rng.choice(n_clumps, n_rare, p=shares / shares.sum())
    n_clean = int(n_rare * (1 - rng.choice([0, 0.1, 0.3])))
    X[:n_clean, :n_useful] = centres[clumps[:n_clean]] + spread * X[:n_clean, :n_useful]
    # Real columns are often skewed or coarse.
    shapes = rng.choice(3, X.shape[1], p=rng.dirichlet([2, 1, 1]))
    X = np.select([shapes == 1, shapes == 2], [np.exp(X), np.round(X)], X)
    return X, (np.arange(n_rows) < n_rare).astype(np.intp)

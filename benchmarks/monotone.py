"""Constrained searches against LightGBM under the same constraints.

python -m benchmarks.monotone DATA [TABLE ...]
"""

import sys
from pathlib import Path

import lightgbm
import numpy as np
import polars as pl
from scipy.stats import spearmanr
from sklearn.metrics import average_precision_score, log_loss
from sklearn.model_selection import train_test_split

from benchmarks.harness import print_row, timed, warm_up_training
from counterpoise import train

TABLES = (
    *("ada", "adult", "annthyroid", "card_default", "german"),
    *("hospital_stay", "pima", "relapse", "uninsured", "wilt"),
)
MOST_ROWS, SECONDS, LEAST_CORRELATION = 12_000, 12, 0.05


def directions_of(frame):
    """In place of an expert: the sign of each number's rank correlation with the target."""
    numbers = [cells for cells in frame.drop("target") if cells.dtype.is_numeric() and cells.std()]
    found = {
        c.name: spearmanr(c.to_numpy(), frame["target"], nan_policy="omit")[0] for c in numbers
    }
    return {name: int(np.sign(r)) for name, r in found.items() if abs(r) >= LEAST_CORRELATION}


def by_lightgbm(X, y, categorical, signs, method):
    """The best of three sizes of tree by cross-validation, as the mean of its folds' boosters."""
    settings = {"objective": "binary", "learning_rate": 0.05, "num_threads": 1, "verbosity": -1}
    settings |= {"monotone_constraints": signs, "monotone_constraints_method": method}
    runs = [
        lightgbm.cv(
            settings | {"num_leaves": leaves},
            lightgbm.Dataset(X, y, categorical_feature=categorical),
            num_boost_round=2000,
            callbacks=[lightgbm.early_stopping(30, verbose=False)],
            return_cvbooster=True,
        )
        for leaves in (4, 12, 31)
    ]
    best = min(runs, key=lambda run: run["valid binary_logloss-mean"][-1])["cvbooster"]
    return lambda rows: np.mean(best.predict(rows, num_iteration=best.best_iteration), axis=0)


def share_broken(predict, X, signs):
    """The share of rows whose risk moves the wrong way somewhere along a column's deciles."""
    is_broken = np.zeros(len(X), dtype=bool)
    for feature in np.flatnonzero(signs):
        grid = np.unique(np.nanquantile(X[:, feature], np.linspace(0, 1, 11)))
        varied = X.repeat(len(grid), axis=0)
        varied[:, feature] = np.tile(grid, len(X))
        steps = np.diff(predict(varied).reshape(len(X), -1))
        is_broken |= (signs[feature] * steps < -1e-12).any(axis=1)
    return is_broken.mean()


def measure(name, frame):
    frame = frame.sample(min(len(frame), MOST_ROWS), seed=0)
    rows = np.arange(len(frame))
    rows = train_test_split(rows, test_size=0.4, stratify=frame["target"], random_state=0)
    training, test = (frame[at] for at in rows)
    monotone = directions_of(training)
    seconds, trained = timed(
        lambda: train(training, "target", monotone=monotone, time_budget_s=SECONDS)
    )
    model, y = trained.model, training["target"].to_numpy()
    X, new = model.encode(training).X, model.encode(test).X
    signs = [monotone.get(feature, 0) for feature in model.encoder.feature_names]
    categorical = [at for at in model.encoder.categorical if not signs[at]]
    results = [(seconds, lambda rows: model.score_matrix(rows)[:, 1])] + [
        timed(lambda method=method: by_lightgbm(X, y, categorical, signs, method))
        for method in ("basic", "advanced")
    ]
    cells = []
    for seconds, predict in results:
        risks, broken = predict(new), share_broken(predict, new[:200], signs)
        quality = (score(test["target"], risks) for score in (average_precision_score, log_loss))
        cells.append("{:.3f} / {:.4f}".format(*quality) + f" / {broken:.0%} / {seconds:.0f} s")
    print_row(name, len(monotone), *cells)


if __name__ == "__main__":
    warm_up_training()
    for name in sys.argv[2:] or TABLES:
        measure(name, pl.read_parquet(Path(sys.argv[1]) / "binary" / f"{name}.parquet"))

"""Small tables and quick requests."""

import numpy as np

from counterpoise.search import TrainSpec, train
from counterpoise.tables import as_table

LINEAR = {"learner": {"name": "linear"}}
FOREST = {"learner": {"name": "extra_trees", "params": {"n_estimators": 20}}}
# Ample, so that a busy machine changes no result.
LIMITS = {"time_budget_s": 3_600, "max_scoring_us": 1e9}


def columns(*sizes, gap=2.0, seed=0):
    """Classes `c0`, `c1`, ... of these sizes, each `gap` further along `a`. `b` is noise."""
    rng = np.random.default_rng(seed)
    y = rng.permutation(np.repeat(np.arange(len(sizes)), sizes))
    a, b = rng.normal(size=(2, len(y)))
    return {"a": a + gap * y, "b": b, "y": [f"c{code}" for code in y]}


def spec(**settings):
    return TrainSpec(**{"target": "y"} | LIMITS | settings)


def trained(cells, **settings):
    return train(as_table(cells), spec(**settings))


def auc(result):
    return result.report.metrics["roc_auc"].value

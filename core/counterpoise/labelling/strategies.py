"""How much each unlabelled row would teach, and a batch of such rows that do not repeat each other.

References
----------
Settles (2009), "Active learning literature survey", for margin sampling.
"""

from typing import Any

import numpy as np
import polars as pl
from scipy.spatial.distance import cdist

from counterpoise import learners
from counterpoise.neighbors import Space
from counterpoise.profile.outliers.scores import knn_scores
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.numeric_view import REACH, NumericView
from counterpoise.profile.rows.sample import at_most
from counterpoise.types import Codes, Floats, Indices

N_TREES = 60
# With more classes a linear model would take most of the round's time.
MOST_LINEAR_CLASSES = 20
# Unlabelled rows that stand in for the other classes while only one is known, and their weight.
STAND_INS, STAND_IN_WEIGHT = 200, 0.1
N_NEIGHBORS = 7
# A batch is chosen from this many times its size of the best rows.
SHORTLIST = 5
MAX_MEASURED_ROWS = 200
TINY = 1e-9


def uncertainty(data: LabelledRows, y: Codes, seed: int) -> Floats:
    """For the rows after those that `y` labels: 1 where the two likeliest classes tie."""
    is_curved = y.max() == 1 and not data.encoder.text_fields
    chances = _chances(data, np.arange(len(y)), y, None, seed, is_curved=is_curved)[len(y) :]
    second, first = np.partition(chances, -2, axis=1)[:, -2:].T
    worth = 1 - (first - second)
    if chances.shape[1] > 2:
        # Or else the class with the fewest labels would fill the whole batch.
        ranks = pl.DataFrame({"worth": worth, "class": chances.argmax(axis=1)}).select(
            pl.col("worth").rank("ordinal", descending=True).over("class")
        )
        worth /= ranks.to_series().to_numpy()
    return worth


def similarity(data: LabelledRows, n_labelled: int, rng: np.random.Generator) -> Floats:
    """For the rows after the first `n_labelled`: how much they are like those, which are alike."""
    stand_ins = at_most(np.arange(n_labelled, len(data.X)), STAND_INS, rng)
    rows = np.r_[np.arange(n_labelled), stand_ins]
    is_labelled = rows < n_labelled
    weights = np.where(is_labelled, 1, STAND_IN_WEIGHT)
    seed = int(rng.integers(2**31))
    return _chances(data, rows, is_labelled.astype(np.intp), weights, seed)[n_labelled:, 1]


def unusualness(data: LabelledRows, n_labelled: int, rng: np.random.Generator) -> Floats:
    """For the rows after the first `n_labelled`: how far they are from their nearest rows."""
    return knn_scores(Space.fit(data.X, data.categorical), N_NEIGHBORS, rng).values[n_labelled:]


def diverse_batch(data: LabelledRows, rows: Indices, worth: Floats, size: int) -> Indices:
    """`size` of `rows`, the worthiest first. Each choice lowers the worth of the rows near it."""
    best = np.argsort(-worth, kind="stable")[: SHORTLIST * size]
    rows, worth = rows[best], worth[best] + TINY
    if len(rows) <= size:
        return rows
    view = NumericView.fit(data.X, data.y, data.categorical)
    points = view.transform(data.X[rows]).clip(-REACH, REACH).astype(float)
    apart = np.sort(cdist(points[:MAX_MEASURED_ROWS], points, "sqeuclidean"), axis=1)
    width = np.median(apart[:, min(SHORTLIST, len(rows) - 1)]) + TINY
    chosen: list[int] = []
    for _ in range(size):
        chosen.append(at := int(worth.argmax()))
        worth *= 1 - np.exp(-cdist(points[[at]], points, "sqeuclidean")[0] / width)
        worth[chosen] = -1
    return rows[chosen]


def _chances(
    data: LabelledRows,
    rows: Indices,
    y: Codes,
    weights: Floats | None,
    seed: int,
    *,
    is_curved: bool = False,
) -> Floats:
    """Every row's class probabilities, from a forest and a smooth model of `rows`.

    A forest alone never asks about rows beyond those it has seen, and a line or a curve misses
    pockets.
    """
    common: dict[str, Any] = {"categorical": data.encoder.categorical, "random_state": seed}
    committee = [learners.RandomForestClassifier(n_estimators=N_TREES, **common)]
    if is_curved:
        committee.append(learners.SVMClassifier(**common))
    elif y.max() < MOST_LINEAR_CLASSES:
        committee.append(learners.LinearClassifier(**common))
    X = data.encoded
    return np.mean([one.fit(X[rows], y, weights).predict_proba(X) for one in committee], axis=0)

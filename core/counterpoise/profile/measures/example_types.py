"""Safe, borderline, rare and outlying examples, by the classes of the five nearest rows.

References
----------
Napierala and Stefanowski (2016), "Types of minority class examples and their influence on
learning classifiers from imbalanced data".
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterpoise.neighbors import Space, nearest
from counterpoise.profile.results import ExampleType
from counterpoise.profile.rows.numeric_view import MANY_LEVELS, MIN_LEVEL_ROWS
from counterpoise.types import Codes, Floats, Indices

EXAMPLE_TYPES: tuple[ExampleType, ...] = ("safe", "borderline", "rare", "outlier")
SAFE, BORDERLINE, RARE, OUTLIER = range(4)
N_NEIGHBORS = 5


@dataclass(frozen=True)
class TypedExamples:
    """Some rows' types, as positions in `EXAMPLE_TYPES`, and their nearest rows in the table."""

    types: Indices
    neighbors: Indices
    distances: Floats


def hvdm_space(X: Floats, y: Codes, categorical: Sequence[int]) -> Space:
    """HVDM, with the seldom values of a many-valued category pooled.

    HVDM stands a value in for its class shares, so a value of one or two rows would repeat
    their own labels and make any class look safe.
    """
    pooled = X
    for feature in categorical:
        _, level, counts = np.unique(X[:, feature], return_inverse=True, return_counts=True)
        if len(counts) > MANY_LEVELS and counts.min() < MIN_LEVEL_ROWS:
            pooled = X.copy() if pooled is X else pooled
            pooled[counts[level] < MIN_LEVEL_ROWS, feature] = -1
    return Space.fit(pooled, categorical, metric="hvdm", y=y)


def nearest_unrelated(
    space: Space, k: int, rows: Indices, folds: Indices | None, among: Indices | None = None
) -> tuple[Indices, Floats]:
    """The nearest rows `among` some or, given `folds`, in other folds than each row's own."""
    if folds is None:
        return nearest(space, k, rows, among)
    neighbors, distances = np.empty((len(rows), k), dtype=np.intp), np.empty((len(rows), k))
    for fold in np.unique(folds[rows]):
        own = folds[rows] == fold
        neighbors[own], distances[own] = nearest(space, k, rows[own], np.flatnonzero(folds != fold))
    return neighbors, distances


def classify_examples(
    space: Space,
    y: Codes,
    rows: Indices,
    among: Indices | None = None,
    folds: Indices | None = None,
) -> TypedExamples:
    k = min(N_NEIGHBORS, len(y if among is None else among) - 1)
    neighbors, distances = nearest_unrelated(space, k, rows, folds, among)
    agrees = y[neighbors] == y[rows, None]
    n_agree = agrees.sum(axis=1)
    types = np.select([n_agree >= 4, n_agree >= 1], [SAFE, BORDERLINE], OUTLIER)
    paired = np.flatnonzero(n_agree == 1)
    if len(paired):
        partners = neighbors[paired, agrees[paired].argmax(axis=1)]
        theirs, _ = nearest_unrelated(space, k, partners, folds, among)
        has_other_friend = (y[theirs] == y[partners, None]) & (theirs != rows[paired, None])
        types[paired[~has_other_friend.any(axis=1)]] = RARE
    return TypedExamples(types, neighbors, distances)

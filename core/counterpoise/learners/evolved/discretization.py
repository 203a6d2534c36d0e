"""Choose the features that rules may name, and cut each into levels."""

import warnings
from collections.abc import Sequence

import numpy as np
from scipy import sparse
from sklearn.feature_selection import f_classif

from counterpoise.learners.preparing import LARGEST
from counterpoise.scoring import Discretization
from counterpoise.scoring.blocks import dense_columns
from counterpoise.scoring.predictors.levels import MAX_LEVEL, N_BITS
from counterpoise.types import Codes, Floats, Indices, Matrix

MAX_FEATURES = 100


def fit_levels(X: Matrix, y: Codes, categorical: Sequence[int]) -> Discretization:
    features = _chosen_features(X, y, categorical)
    is_category = np.isin(features, categorical)
    # Each class gets an equal say, so that the levels are fine where the rare rows are.
    weights = 1 / np.bincount(y)[y]
    marks = np.full((len(features), N_BITS), np.inf)
    for at, values in enumerate(dense_columns(X, features).T):
        present = values >= 0 if is_category[at] else ~np.isnan(values)
        distinct, inverse = np.unique(values[present], return_inverse=True)
        masses = np.bincount(inverse, weights[present]).astype(np.float64)
        if is_category[at]:
            own = np.sort(distinct[np.argsort(-masses, kind="stable")[:MAX_LEVEL]])
        elif sparse.issparse(X) and _is_word(values):
            own = np.zeros(1)
        else:
            own = _cuts(distinct, masses)
        marks[at, : len(own)] = own
    return Discretization(features, is_category, marks)


def _is_word(values: Floats) -> bool:
    """Of a word, rules ask only whether it occurs."""
    return bool(np.mean(values == 0) > 0.5 and ((values >= 0) & (values <= 1)).all())


def _cuts(distinct: Floats, masses: Floats) -> Floats:
    """Points between neighbouring values that part the mass into about equal levels."""
    if len(distinct) <= MAX_LEVEL:
        after = np.arange(len(distinct) - 1)
    else:
        shares = np.arange(1, MAX_LEVEL) / MAX_LEVEL
        after = np.searchsorted(np.cumsum(masses), shares * masses.sum())
        after = np.unique(np.minimum(after, len(distinct) - 2))
    return distinct[after] / 2 + distinct[after + 1] / 2


def _chosen_features(X: Matrix, y: Codes, categorical: Sequence[int]) -> Indices:
    """Categories first, and then the features whose means differ most between the classes."""
    if X.shape[1] <= MAX_FEATURES:
        return np.arange(X.shape[1])
    filled = X.copy()
    values = filled if isinstance(filled, np.ndarray) else filled.data
    np.clip(np.nan_to_num(values, copy=False), -LARGEST, LARGEST, out=values)
    with warnings.catch_warnings(action="ignore"):
        strength = np.nan_to_num(f_classif(filled, y)[0])
    order = np.lexsort((-strength, ~np.isin(np.arange(X.shape[1]), categorical)))
    return np.sort(order[:MAX_FEATURES])

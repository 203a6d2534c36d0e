"""The conditions that set one row apart from its class.

Each of many paths cuts classmates away, one condition at a time, choosing the sharpest from a
random part of the features as a tree in a forest does. A condition weighs as much as the share
of paths that use it.
"""

import numpy as np

from counterpoise.profile.results import OutlierCondition
from counterpoise.profile.rows.clauses import Clause
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.sample import at_most
from counterpoise.types import Floats, Mask

N_PATHS = 100
MAX_DEPTH = 3
FEATURE_SHARE = 0.6
MAX_COMPARED_ROWS = 1_000
MAX_REASONS = 3
MIN_WEIGHT = 0.2
MIN_LEAD = 0.05


def find_reasons(data: LabelledRows, row: int, rng: np.random.Generator) -> list[OutlierCondition]:
    """Up to three conditions, the weightiest first."""
    drawn, strangers = (
        at_most(np.flatnonzero(side), MAX_COMPARED_ROWS, rng)
        for side in (data.y == data.y[row], data.y != data.y[row])
    )
    classmates, features = drawn[drawn != row], data.readable_features(np.array([row]))
    if not len(classmates):
        return []
    own, theirs = data.cells(np.array([row]), features)[0], data.cells(classmates, features).T
    categorical = set(data.encoder.categorical)
    clauses = [
        _sharpest(feature, value, values, feature in categorical)
        for feature, value, values in zip(features, own, theirs, strict=True)
    ]
    passing = np.array([c.passes(values) for c, values in zip(clauses, theirs, strict=True)])
    shares = passing.mean(axis=1)
    elsewhere = data.cells(strangers, features).T
    for at, (feature, clause) in enumerate(zip(features, clauses, strict=True)):
        is_word = feature >= data.encoder.n_plain
        # Every row has some seldom word or postcode. That says something only if it is seldom
        # even for its column, or at home in another class.
        if is_word or (feature in categorical and shares[at] >= _usual_share(theirs[at]) / 4):
            at_home = clause.passes(elsewhere[at]).sum() / max(len(strangers), 1)
            passing[at] |= at_home < 2 * shares[at] + MIN_LEAD
    weights = _path_shares(passing, rng)
    heaviest = np.lexsort((shares, -weights))[:MAX_REASONS]
    return [
        OutlierCondition(
            **clauses[at].rounded(theirs[at]).condition(data).model_dump(),
            weight=weights[at],
            class_share=shares[at],
        )
        for at in heaviest
        if weights[at] >= min(MIN_WEIGHT, weights.max()) and weights[at]
    ]


def _sharpest(feature: int, value: float, values: Floats, is_category: bool) -> Clause:
    """The test of one feature that passes `value` and the fewest of `values`."""
    if is_category or np.isnan(value):
        return Clause.around(feature, np.array([value]), is_category)
    if np.isnan(values).all():
        return Clause(feature)
    if np.count_nonzero(values >= value) <= np.count_nonzero(values <= value):
        return Clause(feature, low=value)
    return Clause(feature, high=value)


def _usual_share(codes: Floats) -> float:
    """The chance that two rows have the same code."""
    return float(np.sum((np.unique(codes, return_counts=True)[1] / len(codes)) ** 2))


def _path_shares(passing: Mask, rng: np.random.Generator) -> Floats:
    """`passing` says which classmates pass each condition, shape (n_conditions, n_classmates)."""
    failing = (~passing).T.astype(np.float32)
    left = np.ones((N_PATHS, passing.shape[1]), dtype=np.float32)
    used = np.zeros((N_PATHS, len(passing)), dtype=bool)
    for _ in range(MAX_DEPTH):
        draws = rng.random(used.shape)
        removed = (left @ failing) * (draws < FEATURE_SHARE)
        # The draws are below 1, so they only break ties.
        best = (removed + draws).argmax(axis=1)
        paths = np.flatnonzero(removed[np.arange(N_PATHS), best] > 0)
        used[paths, best[paths]] = True
        left[paths] *= passing[best[paths]]
    return used.mean(axis=0)

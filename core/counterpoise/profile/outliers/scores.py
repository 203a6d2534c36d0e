"""How unusual each of some rows is for its class, or for the table.

References
----------
Hewahi and Saad (2007), "Class outliers mining: distance-based approach"; Nezvalová, Popelínský,
Torgo and Vaculík (2015), "Class-based outlier detection: staying zombies or awaiting for
resurrection?"; Sugiyama and Borgwardt (2013), "Rapid distance-based outlier detection via
sampling".
"""

from dataclasses import dataclass

import numpy as np

from counterpoise.neighbors import Space, distance_blocks, nearest
from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.profile.rows.sample import at_most
from counterpoise.profile.specs import OutlierSpec
from counterpoise.types import Codes, Floats, Indices

MAX_CLASSMATES = 2_000
N_CLOSEST = 10
# Against a sample, a small clump of odd rows cannot vouch for itself.
REFERENCE_ROWS = 500
TINY = 1e-12


@dataclass(frozen=True)
class OutlierScores:
    """Each scored row's score, and the rows of the table that are closest to it."""

    values: Floats
    closest: Indices


def knn_scores(space: Space, k: int, rng: np.random.Generator) -> OutlierScores:
    """Every row's mean distance to the `k` nearest of a sample. The highest is the most unusual."""
    reference = at_most(np.arange(len(space)), max(REFERENCE_ROWS, 5 * k), rng)
    closest, to_closest = nearest(space, min(k, len(space) - 1), among=reference)
    return OutlierScores(to_closest.mean(axis=1), closest)


def distance_scores(
    space: Space, y: Codes, rows: Indices, spec: OutlierSpec, rng: np.random.Generator
) -> OutlierScores:
    """CODB or ECODB. The lowest is the most unusual."""
    k = min(spec.k, len(y) - 1)
    closest, to_closest = nearest(space, k, rows)
    agreement = (y[closest] == y[rows, None]).mean(axis=1)
    remoteness, deviation = to_closest.sum(axis=1), _deviation(space, y, rows, rng)
    if spec.method == "ecodb":
        return OutlierScores(agreement - _rescaled(deviation) + _rescaled(remoteness), closest)
    closeness = spec.alpha / np.maximum(deviation, TINY)
    return OutlierScores(k * agreement + closeness + spec.beta * remoteness, closest)


def forest_scores(view: Numbers, y: Codes, rows: Indices, spec: OutlierSpec) -> OutlierScores:
    """The sum of three ranks within the class, each from 0 to 1. The highest is the most unusual.

    `view` holds `rows` only. Two rows are as close as the share of trees where they share a leaf.
    """
    from sklearn.ensemble import RandomForestClassifier

    y = y[rows]
    forest = RandomForestClassifier(spec.trees, random_state=spec.seed, n_jobs=-1)
    leaves = forest.fit(view, y).apply(view)
    with_classmates = np.zeros(len(y))
    for tree in leaves.T:
        cells = tree * (y.max() + 1) + y
        with_classmates += np.bincount(cells)[cells] - 1
    # With leaves as categories, Gower distance is one less proximity.
    space = Space.fit(leaves.astype(float), range(spec.trees), metric="gower")
    closest, to_closest = nearest(space, min(N_CLOSEST, len(y) - 1))
    terms = (-with_classmates, (y[closest] != y[:, None]).sum(axis=1), to_closest.mean(axis=1))
    return OutlierScores(
        np.sum([_ranks_in_class(term, y) for term in terms], axis=0), rows[closest]
    )


def _deviation(space: Space, y: Codes, rows: Indices, rng: np.random.Generator) -> Floats:
    """Each row's summed distance to its classmates, estimated from a sample of a large class."""
    totals = np.empty(len(rows))
    for code in np.unique(y[rows]):
        own, members = np.flatnonzero(y[rows] == code), np.flatnonzero(y == code)
        drawn = at_most(members, MAX_CLASSMATES, rng)
        for block, lines in distance_blocks(space, rows[own], drawn):
            totals[own[block]] = lines.mean(axis=1) * len(members)
    return totals


def _rescaled(values: Floats) -> Floats:
    return (values - values.min()) / max(np.ptp(values), TINY)


def _ranks_in_class(values: Floats, y: Codes) -> Floats:
    """The share of each row's classmates with a lower value."""
    ranks = np.empty(len(y))
    for code in np.unique(y):
        own = values[y == code]
        ranks[y == code] = np.searchsorted(np.sort(own), own) / max(len(own) - 1, 1)
    return ranks

"""Majority-weighted minority oversampling."""

from typing import Annotated

import numpy as np
from pydantic import Field
from scipy.cluster.hierarchy import fcluster, linkage
from scipy.spatial.distance import squareform

from counterpoise.method import declare
from counterpoise.neighbors import Space, distance_blocks, distances, nearest
from counterpoise.notices import Notice
from counterpoise.sampling.base import cost, parameters
from counterpoise.sampling.over.smote import SMOTE
from counterpoise.sampling.params import MAX_NEIGHBOURS, Voters
from counterpoise.sampling.ratios import share_out
from counterpoise.sampling.rows import NewRows, SamplerInput
from counterpoise.sampling.synthesis import interpolate
from counterpoise.sampling.votes import neighbours
from counterpoise.types import Floats, Indices

MAX_CLOSENESS = 5.0
# Linkage needs all pairs of its rows, and weighing needs all pairs of border and rare rows.
MAX_LINKED = 3_000
MAX_BORDER = 10_000


@declare("resampler", "mwmote", cost=cost(5, 0.2), family="oversampler")
@parameters
class MWMOTE(SMOTE):
    """Interpolate within clusters of the rare class, mostly from rows close to other classes.

    References
    ----------
    Barua, Islam, Yao and Murase (2014).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import MWMOTE
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = MWMOTE(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 180, 0: 180})
    """

    k: Voters = 5
    m: Annotated[
        int,
        Field(
            ge=1,
            le=MAX_NEIGHBOURS,
            description="How many nearest rows of other classes each rare row adds to the border.",
        ),
    ] = 3
    cluster_reach: Annotated[
        float,
        Field(
            gt=0,
            le=100,
            description="Clusters merge up to this many times the mean distance between "
            "nearest rare rows.",
        ),
    ] = 3.0

    def grow(self, rows: SamplerInput, space: Space, code: int, n_new: int) -> NewRows:
        members = rows.of_class(code)
        members = members[(rows.y[neighbours(rows, space, self.k, members)] == code).any(axis=1)]
        if len(members) < 2:
            return self.fall_back(rows, space, code, n_new, "no two rows with a classmate near")
        weights = self._weights(rows, space, code, members)
        parents = share_out(np.arange(len(members)), n_new, rows.rng, weights)
        partners = _cluster_mates(self._clusters(rows, space, code, members), parents, rows.rng)
        return interpolate(rows, members[parents], members[partners], rows.rng.random_sample(n_new))

    def _weights(self, rows: SamplerInput, space: Space, code: int, members: Indices) -> Floats:
        found = nearest(space, self.m, members, np.flatnonzero(rows.y != code))[0]
        border = _at_most(MAX_BORDER, np.unique(found[found >= 0]), rows, code, "border")
        weights, last = np.zeros(len(members)), len(members) // 2 - 1
        width = space.layout.n_columns
        for _, block in distance_blocks(space, border, members):
            is_near = block <= np.partition(block, last, axis=1)[:, last, None]
            closeness = is_near / np.maximum(block / width, 1 / MAX_CLOSENESS)
            weights += (1 / closeness.sum(axis=1)) @ closeness**2
        return weights

    def _clusters(self, rows: SamplerInput, space: Space, code: int, members: Indices) -> Indices:
        reach = self.cluster_reach * nearest(space, 1, members, members)[1].mean()
        linked = _at_most(MAX_LINKED, members, rows, code, "clustered")
        tree = linkage(squareform(distances(space, linked, linked), checks=False), "average")
        clusters = np.zeros(len(rows), dtype=np.intp)
        clusters[linked] = fcluster(tree, reach, "distance")
        others = np.setdiff1d(members, linked)
        clusters[others] = clusters[nearest(space, 1, others, linked)[0][:, 0]]
        return clusters[members]


def _at_most(limit: int, chosen: Indices, rows: SamplerInput, code: int, role: str) -> Indices:
    if len(chosen) <= limit:
        return chosen
    rows.warnings.append(
        Notice(
            "mwmote_sampled",
            f"{rows.describe(code)} has {len(chosen):,} {role} rows; "
            f"a random {limit:,} stood in for them.",
            label=rows.labels[code],
            n_rows=limit,
        )
    )
    return np.sort(rows.rng.choice(chosen, limit, replace=False))


def _cluster_mates(clusters: Indices, parents: Indices, rng: np.random.RandomState) -> Indices:
    """Another member of each parent's cluster, or the parent where it is alone."""
    order, sizes = np.argsort(clusters, kind="stable"), np.bincount(clusters)
    start, size = (sizes.cumsum() - sizes)[clusters[parents]], sizes[clusters[parents]]
    shift = 1 + rng.randint(np.maximum(size - 1, 1))
    return order[start + (np.argsort(order)[parents] - start + shift) % size]

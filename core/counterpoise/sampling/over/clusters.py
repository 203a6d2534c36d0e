"""Cluster-based oversampling."""

from typing import Annotated, Any

import numpy as np
from pydantic import Field
from scipy import sparse

from counterpoise.method import declare
from counterpoise.neighbors import Space, as_dense, distances, moments
from counterpoise.notices import Notice
from counterpoise.sampling.base import cost, parameters
from counterpoise.sampling.over.base import Oversampler, refuse_excess
from counterpoise.sampling.params import Distance
from counterpoise.sampling.ratios import share_out
from counterpoise.sampling.rows import SamplerInput, SamplerOutput, cells_a_row
from counterpoise.sampling.synthesis import copies
from counterpoise.types import Floats, Indices

MAX_CLUSTERS = 50
MAX_FITTED = 5_000
MAX_ROUNDS = 20
SEEDING_TRIES = 4


@declare("resampler", "cluster_over", cost=cost(4), family="oversampler")
@parameters
class ClusterOver(Oversampler):
    """Copy rows until each class's k-means clusters are equally large, and then the classes too.

    References
    ----------
    Jo and Japkowicz (2004).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import ClusterOver
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = ClusterOver(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 240, 0: 240})
    """

    majority_clusters: Annotated[
        int, Field(ge=1, le=MAX_CLUSTERS, description="Clusters in the largest class.")
    ] = 4
    minority_clusters: Annotated[
        int, Field(ge=1, le=MAX_CLUSTERS, description="Clusters in each other class.")
    ] = 3
    metric: Distance = "scaled"

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        space, largest = rows.space(self.metric), int(rows.counts.argmax())
        clusters = {largest: _k_means(rows, space, largest, self.majority_clusters)}
        evened = rows.counts.copy()
        evened[largest] = len(clusters[largest]) * max(map(len, clusters[largest]))
        sizes = self.sizes(rows, evened)
        refuse_excess(int((sizes - rows.counts).sum()), cells_a_row(rows.X))
        parents = []
        for code in np.flatnonzero(sizes > rows.counts).tolist():
            groups = clusters.get(code) or _k_means(rows, space, code, self.minority_clusters)
            extra = _water_filling(np.array([len(group) for group in groups]), sizes[code])
            parents += [share_out(*pair, rows.rng) for pair in zip(groups, extra, strict=True)]
        return SamplerOutput(np.arange(len(rows)), [copies(rows, part) for part in parents])


def _water_filling(sizes: Indices, total: int) -> Indices:
    """How many rows each cluster gains if the smallest are filled first, up to `total`."""
    order = np.argsort(sizes, kind="stable")
    extra = np.zeros_like(sizes)
    for n_open in range(len(sizes), 0, -1):
        at = order[n_open - 1]
        extra[at] = max(total // n_open - sizes[at], 0)
        total -= sizes[at] + extra[at]
    return extra


def _k_means(rows: SamplerInput, space: Space, code: int, n_clusters: int) -> list[Indices]:
    """A class's rows by cluster. The centres are learnt from a sample of a large class."""
    members = rows.of_class(code)
    sample = np.sort(rows.rng.permutation(members)[:MAX_FITTED])
    centres: Any = _seeds(space, sample, n_clusters, rows.rng)
    if len(centres) < n_clusters:
        rows.warnings.append(
            Notice(
                "fewer_clusters",
                f"{rows.describe(code)} has too few distinct rows for {n_clusters} clusters; "
                f"{len(centres)} were used.",
                label=rows.labels[code],
                n_clusters=len(centres),
            )
        )
    assigned = np.full(len(sample), -1)
    for _ in range(MAX_ROUNDS):
        before, assigned = assigned, distances(space, centres, sample).argmin(axis=0)
        if np.array_equal(before, assigned):
            break
        means = np.array(
            [_centre(rows, sample[assigned == cluster]) for cluster in np.unique(assigned)]
        )
        centres = space.place(sparse.csr_array(means) if sparse.issparse(rows.X) else means)
    assigned = distances(space, centres, members).argmin(axis=0)
    return [members[assigned == cluster] for cluster in np.unique(assigned)]


def _seeds(space: Space, sample: Indices, n: int, rng: np.random.RandomState) -> Indices:
    """Greedy k-means++: of a few far rows, take the one that leaves the rest nearest a seed."""
    seeds = rng.choice(sample, 1)
    squares = distances(space, seeds, sample)[0] ** 2
    while len(seeds) < n and squares.any():
        tried = rng.choice(sample, SEEDING_TRIES, p=squares / squares.sum())
        outcomes = np.minimum(squares, distances(space, tried, sample) ** 2)
        best = outcomes.sum(axis=1).argmin()
        seeds, squares = np.append(seeds, tried[best]), outcomes[best]
    return seeds


def _centre(rows: SamplerInput, group: Indices) -> Floats:
    """The mean of each number and the commonest of each category."""
    X: Any = rows.X[group]
    centre, codes = X.mean(axis=0), as_dense(X[:, rows.categorical])
    incomplete = np.flatnonzero(np.isnan(centre))
    with_missing = as_dense(X[:, incomplete])
    centre[incomplete] = np.where(
        np.isnan(with_missing).all(axis=0), np.nan, moments(with_missing)[0]
    )
    for column, values in zip(rows.categorical, codes.T, strict=True):
        distinct, counts = np.unique(values, return_counts=True)
        centre[column] = distinct[counts.argmax()]
    return centre

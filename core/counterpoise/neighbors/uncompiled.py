"""The search in NumPy alone, for an installation that has not compiled its kernels yet.

It is ten times slower, which a small table never notices, and gives the same sums to the bit.
"""

import numpy as np

from counterpoise.neighbors.space import MetricWeights
from counterpoise.types import Floats, Indices


def add_block(A: Floats, columns: Floats, metric_weights: MetricWeights, out: Floats) -> None:
    """Add the sums from the rows of `A` to the rows whose `columns` are given."""
    sizes = np.empty_like(out)
    for j in np.flatnonzero(metric_weights.scale):
        a, b = A[:, j], columns[j]
        if not metric_weights.capped[j]:
            a, b = (np.where(np.isnan(side), metric_weights.fill[j], side) for side in (a, b))
        np.subtract.outer(a, b, out=sizes)
        sizes *= metric_weights.scale[j]
        (np.square if metric_weights.squared else np.abs)(sizes, out=sizes)
        if metric_weights.capped[j]:
            np.fmin(sizes, 1.0, out=sizes)
            sizes[np.ix_(np.isnan(a), np.isnan(b))] = 0.0
        out += sizes


def select(block: Floats, own: Indices, among: Indices, found: Indices, sums: Floats) -> None:
    """Fill each query's list from its row of `block`, within the bound that `sums` holds."""
    block[own[:, None] == among] = np.nan
    last = min(found.shape[1], len(among)) - 1
    bounds = np.fmin(np.partition(block, last, axis=1)[:, last], sums[:, -1])
    queries, places = np.nonzero(block <= bounds[:, None])
    places = places[np.lexsort((block[queries, places], queries))]
    ranks = np.arange(len(queries)) - np.searchsorted(queries, queries)
    queries, places, ranks = (each[ranks <= last] for each in (queries, places, ranks))
    found[queries, ranks], sums[queries, ranks] = among[places], block[queries, places]

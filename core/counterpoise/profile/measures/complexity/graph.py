"""Graphs over the rows: the spanning tree, and the graph that links close classmates."""

from itertools import combinations

import numpy as np
from numpy.typing import NDArray
from scipy.sparse.linalg import eigsh

from counterpoise.compiling import kernel
from counterpoise.profile.measures.complexity.gower import Gower
from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.types import Codes, Floats, Indices, Mask

# Classmates closer than this, by Gower distance, are linked.
LINK_DISTANCE = np.float32(0.15)


def on_boundary(distances: Numbers, y: Codes) -> Mask:
    """Which rows touch an edge between classes in the minimum spanning tree (Prim)."""
    reach, source = np.full(len(y), np.inf, dtype=np.float32), np.zeros_like(y)
    is_waiting, newest = np.ones(len(y), dtype=bool), np.intp(0)
    for _ in range(len(y) - 1):
        is_waiting[newest], reach[newest] = False, np.inf
        line = distances[newest]
        nearer = ((line < reach) & is_waiting).nonzero()
        reach[nearer], source[nearer] = line[nearer], newest
        newest = reach.argmin()
    touched = y != y[source]
    touched[source[touched]] = True
    return touched


def clustering(links: Mask) -> Floats:
    """Each row's share of pairs of links that are themselves linked."""
    packed = np.packbits(links, axis=1)
    bits = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)
    degrees, triangles = links.sum(axis=1), np.zeros(len(links), dtype=np.intp)
    _count_triangles(links, bits, triangles)
    return triangles / np.maximum(degrees * (degrees - 1), 1)


@kernel
def _count_triangles(links: Mask, bits: NDArray[np.uint64], triangles: Indices) -> None:
    """For each row, the ordered pairs of its links that are linked; `bits` is `links` packed."""
    for row in range(len(links)):
        for other in range(row):
            if links[row, other]:
                shared = 0
                for at in range(bits.shape[1]):
                    word, count = bits[row, at] & bits[other, at], 0
                    # The compiler turns this loop into one instruction.
                    while word:
                        word &= word - np.uint64(1)
                        count += 1
                    shared += count
                triangles[row] += shared
                triangles[other] += shared


def sampled_clustering(gower: Gower, picked_links: Indices) -> Floats:
    """An unbiased estimate of `clustering` from a few random links of each row."""
    n_pairs, n_linked = np.zeros((2, len(picked_links)))
    picks = [(rows, gower.only(rows)) for rows in picked_links.T]
    for (rows, first), (other_rows, second) in combinations(picks, 2):
        n_pairs += rows != other_rows
        n_linked += (rows != other_rows) & (first.paired(second) < LINK_DISTANCE)
    return n_linked / np.maximum(n_pairs, 1)


def hub_scores(links: Mask, weights: Floats) -> Floats:
    """The principal eigenvector, scaled to a maximum of 1, when a row stands for `weights`."""
    if not links.any():
        return np.zeros(len(links))
    # Linked rows share a class and so a weight, which keeps this matrix symmetric.
    adjacency = links * weights.astype(np.float32)
    start = links.any(axis=1).astype(np.float32)
    _, vectors = eigsh(adjacency, k=1, which="LA", v0=start, tol=1e-5, rng=0)
    scores = np.abs(vectors[:, 0]).astype(float)
    return scores / scores.max()

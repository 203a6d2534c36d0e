"""The graph that links close classmates: how clustered it is, and how its hubs stand out."""

from itertools import combinations

import numpy as np
from scipy.sparse.linalg import eigsh

from counterpoise.profile.measures.complexity import kernels
from counterpoise.profile.measures.complexity.gower import Gower
from counterpoise.types import Floats, Indices, Mask


def clustering(links: Mask) -> Floats:
    """Each row's share of pairs of links that are themselves linked."""
    packed = np.packbits(links, axis=1)
    bits = np.pad(packed, ((0, 0), (0, -packed.shape[1] % 8))).view(np.uint64)
    degrees = links.sum(axis=1)
    return kernels.count_triangles(links, bits) / np.maximum(degrees * (degrees - 1), 1)


def sampled_clustering(gower: Gower, picked_links: Indices) -> Floats:
    """An unbiased estimate of `clustering` from a few random links of each row."""
    n_pairs, n_linked = np.zeros((2, len(picked_links)))
    picks = [(rows, gower.only(rows)) for rows in picked_links.T]
    for (rows, first), (other_rows, second) in combinations(picks, 2):
        n_pairs += rows != other_rows
        n_linked += (rows != other_rows) & (first.paired(second) < kernels.LINK_DISTANCE)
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

"""Loops over distances that NumPy cannot express without copying them many times."""

import numpy as np
from numba import njit
from numpy.typing import NDArray

from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.types import Codes, Floats, Indices, Mask

# Classmates closer than this, by Gower distance, are linked in the graph.
LINK_DISTANCE = np.float32(0.15)
FAR = np.float32(np.inf)


@njit(cache=True, nogil=True)
def scan(
    distances: Numbers, rows: Indices, y: Codes, draws: Floats
) -> tuple[Indices, Indices, Indices, Indices, Indices]:
    """Read each row's distances to the whole table.

    Returns its nearest classmate and nearest enemy (-1 for none), the rows closer than that
    enemy, its links, and linked rows picked by the uniform numbers in `draws` (-1 for none).
    """
    n_queries, n_rows = distances.shape
    friends, enemies = np.full(n_queries, -1), np.full(n_queries, -1)
    local_sizes, degrees = np.zeros(n_queries, np.intp), np.zeros(n_queries, np.intp)
    picks = np.full(draws.shape, -1)
    linked = np.empty(n_rows + 1, np.intp)
    for query in range(n_queries):
        row, line = rows[query], distances[query]
        own, to_friend, to_enemy, degree = y[row], FAR, FAR, 0
        for other in range(n_rows):
            distance = line[other]
            is_friend = (y[other] == own) & (other != row)
            linked[degree] = other
            degree += is_friend & (distance < LINK_DISTANCE)
            if (distance < to_friend) & is_friend:
                to_friend, friends[query] = distance, other
            if (distance < to_enemy) & (y[other] != own):
                to_enemy, enemies[query] = distance, other
        closer = 0
        for other in range(n_rows):
            closer += line[other] < to_enemy
        local_sizes[query], degrees[query] = closer, degree
        if degree:
            for pick in range(draws.shape[1]):
                picks[query, pick] = linked[int(draws[query, pick] * degree)]
    return friends, enemies, local_sizes, degrees, picks


@njit(cache=True, nogil=True)
def on_boundary(distances: Numbers, y: Codes) -> Mask:
    """Which rows touch an edge between classes in the minimum spanning tree (Prim)."""
    n_rows = len(y)
    touched = np.zeros(n_rows, dtype=np.bool_)
    joined = np.zeros(n_rows, dtype=np.bool_)
    reach, source = np.full(n_rows, np.inf), np.zeros(n_rows, np.intp)
    newest = 0
    for _ in range(n_rows - 1):
        joined[newest] = True
        line, shortest, best = distances[newest], np.inf, 0
        for other in range(n_rows):
            if not joined[other]:
                if line[other] < reach[other]:
                    reach[other], source[other] = line[other], newest
                if reach[other] < shortest:
                    shortest, best = reach[other], other
        if y[best] != y[source[best]]:
            touched[best] = touched[source[best]] = True
        newest = best
    return touched


@njit(cache=True, nogil=True)
def cover(distances: Numbers, radii: Numbers) -> Mask:
    """The centres of the spheres that cover all rows when the fullest is always taken next."""
    n_rows = len(radii)
    holds = np.zeros(n_rows, np.intp)
    for row in range(n_rows):
        line, inside = distances[row], 0
        for other in range(n_rows):
            inside += line[other] < radii[row]
        holds[row] = inside
    centres, covered = np.zeros(n_rows, dtype=np.bool_), np.zeros(n_rows, dtype=np.bool_)
    while True:
        centre = np.argmax(holds)
        if holds[centre] < 0:
            return centres
        centres[centre] = True
        for row in range(n_rows):
            if not covered[row] and (row == centre or distances[centre, row] < radii[centre]):
                covered[row], holds[row] = True, -1
                line = distances[row]
                for other in range(n_rows):
                    holds[other] -= line[other] < radii[other]


@njit(cache=True, nogil=True)
def count_triangles(links: Mask, bits: NDArray[np.uint64]) -> Indices:
    """For each row, the ordered pairs of its links that are linked; `bits` is `links` packed."""
    triangles = np.zeros(len(links), np.intp)
    for row in range(len(links)):
        for other in range(row):
            if links[row, other]:
                shared = 0
                for word in range(bits.shape[1]):
                    shared += _count_bits(bits[row, word] & bits[other, word])
                triangles[row] += shared
                triangles[other] += shared
    return triangles


@njit(cache=True, nogil=True)
def _count_bits(word: np.uint64) -> int:
    # The compiler turns this loop into one instruction.
    count = 0
    while word:
        word &= word - np.uint64(1)
        count += 1
    return count

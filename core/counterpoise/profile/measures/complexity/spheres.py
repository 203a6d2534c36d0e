"""The spheres of T1: each row's grows until it touches that of its nearest enemy."""

import numpy as np

from counterpoise.neighbors import Index, Space
from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.types import Codes, Floats, Indices, Mask

# Beyond this many terms, each row looks for its nearest enemy among the likeliest rows only.
MAX_SEARCH_TERMS = 1_500_000_000
MIN_ROWS_TRIED = 512


def sphere_radii(enemies: Indices, to_enemy: Floats) -> Numbers:
    # A row and an enemy that has no nearer enemy of its own meet halfway.
    radii = np.where(to_enemy[enemies] >= to_enemy, to_enemy / 2, np.nan)
    while len(waiting := np.flatnonzero(np.isnan(radii))):
        radii[waiting] = to_enemy[waiting] - radii[enemies[waiting]]
    return radii.astype(np.float32)


def table_radii(space: Space, y: Codes) -> Numbers:
    """The radius of every row of a table that is too large to hold all its distances."""
    enemies, sums = np.empty_like(y), np.empty(len(y))
    n_tried = max(MIN_ROWS_TRIED, MAX_SEARCH_TERMS // space.points.dense.size)
    for code in np.unique(y):
        own = y == code
        index = Index(space, 1, np.flatnonzero(~own))
        # A small class can afford to try every enemy.
        share = len(y) // int(own.sum())
        found, totals = index.search(np.flatnonzero(own), max_rows=min(n_tried * share, len(y)))
        enemies[own], sums[own] = found[:, 0], totals[:, 0]
    return sphere_radii(enemies, space.finish(sums))


def cover(distances: Numbers, radii: Numbers) -> Mask:
    """The centres of the spheres that cover all rows when the fullest is always taken next."""
    holders = distances < radii
    holds = holders.sum(axis=0, dtype=np.int32)
    is_centre, is_bare = np.zeros(len(radii), dtype=bool), np.ones(len(radii), dtype=bool)
    while holds[centre := holds.argmax()] > 1:
        covered = np.flatnonzero((distances[centre] < radii[centre]) & is_bare)
        holds -= holders[covered].sum(axis=0, dtype=np.int32)
        is_centre[centre], is_bare[covered], holds[covered] = True, False, -1
    # What is left holds only itself.
    return is_centre | is_bare


def count_holders(distances: Numbers, rows: Indices, radii: Numbers) -> Indices:
    """How many spheres besides its own hold each of `rows`, given its distances to all rows."""
    return np.array([np.count_nonzero(line < radii) for line in distances]) - (radii[rows] > 0)

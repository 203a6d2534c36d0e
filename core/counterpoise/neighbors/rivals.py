"""Rule out the rows that are deep inside their class, without finding their neighbours."""

import numpy as np

from counterpoise.neighbors.search import Index
from counterpoise.neighbors.space import Space
from counterpoise.types import Codes, Indices

FIRST_TRY = 128
RIVALS_A_TRY = 64
GROWTH = 5
# Searching the rivals of a class smaller than this costs about as much as searching every row.
SMALL_SHARE = 0.25


def contested(space: Space, y: Codes, rows: Indices, k: int, n_rivals: int = 1) -> Indices:
    """A shortlist of `rows` with every one that has `n_rivals` of other classes in its k nearest.

    Any few classmates that are nearer than the rivals clear a row. A glance at likely rows finds
    them for most, so few rows need a full search.
    """
    shortlist = [rows[:0]]
    for code in np.flatnonzero(np.bincount(y[rows])):
        in_class = y == code
        if np.count_nonzero(in_class) < SMALL_SHARE * len(y):
            shortlist.append(rows[in_class[rows]])
            continue
        classmates = Index(space, k - n_rivals + 1, np.flatnonzero(in_class))
        rivals = Index(space, n_rivals, np.flatnonzero(~in_class))
        shortlist.append(_uncleared(rows[in_class[rows]], classmates, rivals))
    return np.sort(np.concatenate(shortlist))


def _uncleared(rows: Indices, classmates: Index, rivals: Index) -> Indices:
    if not classmates.can_glance(len(rows)):
        return rows
    # The nearer the classmates found, the fewer rivals need measuring.
    tried = max(FIRST_TRY, min(len(rivals.among), len(classmates.among)) // RIVALS_A_TRY)
    reach = classmates.search(rows, max_rows=tried)[1][:, -1]
    threat = rivals.search(rows, within=reach)[1][:, -1]
    while True:
        is_open = np.isfinite(threat) & (threat <= reach)
        rows, threat = rows[is_open], threat[is_open]
        tried *= GROWTH
        if 2 * tried > len(classmates.among) or not len(rows):
            return rows
        reach = classmates.search(rows, within=threat, max_rows=tried)[1][:, -1]

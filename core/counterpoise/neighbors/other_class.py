"""Rule out the rows that are deep inside their class, without finding their neighbours."""

import numpy as np

from counterpoise.neighbors.search import Index
from counterpoise.neighbors.space import Space
from counterpoise.types import Codes, Indices

FIRST_TRY = 128
OTHER_CLASS_ROWS_A_TRY = 64
GROWTH = 5
# For a class smaller than this, finding other-class neighbours costs as much as a full search.
SMALL_SHARE = 0.25


def contested(space: Space, y: Codes, rows: Indices, k: int, n_other_class: int = 1) -> Indices:
    """A shortlist of the `rows` that may have `n_other_class` of other classes in their k nearest.

    Any few classmates that are nearer than other classes clear a row. An approximate search finds
    them for most, so few rows need a full search.
    """
    shortlist = [rows[:0]]
    for code in np.flatnonzero(np.bincount(y[rows])):
        in_class = y == code
        if np.count_nonzero(in_class) < SMALL_SHARE * len(y):
            shortlist.append(rows[in_class[rows]])
            continue
        classmates = Index(space, k - n_other_class + 1, np.flatnonzero(in_class))
        other_class = Index(space, n_other_class, np.flatnonzero(~in_class))
        shortlist.append(_uncleared(rows[in_class[rows]], classmates, other_class))
    return np.sort(np.concatenate(shortlist))


def _uncleared(rows: Indices, classmates: Index, other_class: Index) -> Indices:
    if not classmates.can_approximate(len(rows)):
        return rows
    # The nearer the classmates found, the fewer other-class rows need measuring.
    tried = max(
        FIRST_TRY, min(len(other_class.among), len(classmates.among)) // OTHER_CLASS_ROWS_A_TRY
    )
    reach = classmates.search(rows, max_rows=tried)[1][:, -1]
    threat = other_class.search(rows, within=reach)[1][:, -1]
    while True:
        is_open = np.isfinite(threat) & (threat <= reach)
        rows, threat = rows[is_open], threat[is_open]
        tried *= GROWTH
        if 2 * tried > len(classmates.among) or not len(rows):
            return rows
        reach = classmates.search(rows, within=threat, max_rows=tried)[1][:, -1]

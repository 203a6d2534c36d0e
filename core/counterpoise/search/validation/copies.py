"""Find the rows that are copies of each other, and so must be held out together."""

import numpy as np

from counterpoise.types import Floats, Indices, Matrix
from counterpoise.validation.copies import fingerprints

BLOCK_ROWS = 2_048
FREQUENCY_ROWS = 5_000
# Rows are copies if chance would give fewer than this many rows like them.
MAX_CHANCE_TWINS = 0.2


def copy_units(X: Matrix) -> Indices | None:
    """A number for each row that copies share, or None if no row is a copy.

    Equal rows are not copies where the columns have so few values that new rows will repeat
    old ones too. Holding those out together would hide what a model rightly remembers.
    """
    blocks = range(0, X.shape[0], BLOCK_ROWS)
    prints = np.concatenate([fingerprints(X[first : first + BLOCK_ROWS]) for first in blocks])
    ordered = np.sort(prints)
    if not (is_repeat := ordered[1:] == ordered[:-1]).any():
        return None
    order = np.argsort(prints)
    starts = np.flatnonzero(np.concatenate([[True], ~is_repeat]))
    sizes = np.diff(starts, append=len(order))
    is_copied = sizes > 1
    if isinstance(X, np.ndarray):
        is_copied[is_copied] = _chance_twins(X, order[starts[is_copied]]) < MAX_CHANCE_TWINS
    if not is_copied.any():
        return None
    is_new = ~np.repeat(is_copied, sizes)
    is_new[starts] = True
    # Numbered by first row, so that the result does not hang on how ties were sorted.
    firsts = np.minimum.reduceat(order, np.flatnonzero(is_new))
    is_first = np.zeros(len(order), dtype=bool)
    is_first[firsts] = True
    units = np.empty(len(order), dtype=np.intp)
    units[order] = (np.cumsum(is_first) - 1)[firsts][np.cumsum(is_new) - 1]
    return units


def _chance_twins(X: Floats, rows: Indices) -> Floats:
    """How many rows would equal each of these if the columns were independent."""
    sample = np.sort(X[:: max(len(X) // FREQUENCY_ROWS, 1)], axis=0)
    twins = np.full(len(rows), float(len(X)))
    open_rows = np.arange(len(rows))
    for feature, known in enumerate(sample.T):
        values = X[rows[open_rows], feature]
        equal = np.searchsorted(known, values, "right") - np.searchsorted(known, values)
        twins[open_rows] *= np.maximum(equal, 1) / len(known)
        open_rows = open_rows[twins[open_rows] >= MAX_CHANCE_TWINS]
    return twins

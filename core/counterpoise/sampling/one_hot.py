"""Columns of 0 and 1 that spell one category between them, of which a new row gets one level."""

from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from counterpoise.neighbors import as_dense
from counterpoise.types import Floats, Indices, Matrix

# Most other columns show what they are in their first rows.
_HEAD_ROWS = 32
# Among more columns than this, finding the groups costs more than the resampling.
_MOST_COMPARED = 2000
_BLOCK_ROWS = 16_384


class OneHot(NamedTuple):
    """The `columns` that are in a group, and the group of each as 0 .. `n_groups` - 1."""

    columns: Indices
    groups: Indices
    n_groups: int

    def copy(self, X: Floats, donors: Indices, out: Floats) -> None:
        """Fill each group of `out` from the rows `donors`, of shape (rows, groups)."""
        out[:, self.columns] = X[donors[:, self.groups], self.columns]


def find_one_hot(X: Matrix, integers: Indices) -> OneHot:
    """Two columns that are never 1 together are of one group.

    Rare levels of two categories may join their groups, which leaves a new row as valid. In a
    sparse matrix only `integers` are looked at, since its floats are words to be blended.
    """
    if sparse.issparse(X):
        columns = integers[as_dense(X[:, integers].max(axis=0)).ravel() == 1]
    else:
        columns = np.flatnonzero(_are_indicators(X[:_HEAD_ROWS]))
    if len(columns) > _MOST_COMPARED:
        return OneHot(columns, np.zeros(len(columns), np.intp), 1)
    together = np.zeros((len(columns), len(columns)))
    is_indicator = np.ones(len(columns), dtype=bool)
    for start in range(0, X.shape[0] if len(columns) > 1 else 0, _BLOCK_ROWS):
        block = as_dense(X[start : start + _BLOCK_ROWS][:, columns])
        is_indicator &= _are_indicators(block)
        ones = (block == 1).astype(np.float32)
        together += ones.T @ ones
    is_indicator &= together.diagonal() > 0
    excludes = (together == 0) & is_indicator & is_indicator[:, None]
    is_grouped = excludes.any(axis=1)
    n_groups, groups = connected_components(sparse.csr_array(excludes[is_grouped][:, is_grouped]))
    return OneHot(columns[is_grouped], groups.astype(np.intp), n_groups)


def _are_indicators(block: Floats) -> np.ndarray:
    return ((block == 0) | (block == 1) | np.isnan(block)).all(axis=0)

"""Score many rows a block at a time, so that work stays in the cache and uses every core."""

from collections.abc import Callable
from typing import TYPE_CHECKING, TypeAlias

import numpy as np

from counterpoise.errors import InputError
from counterpoise.threads import in_threads
from counterpoise.types import Floats, Indices, Matrix

if TYPE_CHECKING:
    from scipy.sparse import csr_array

Scorer: TypeAlias = Callable[[Matrix], Floats]

BLOCK_ROWS = 2048


def as_matrix(X: Matrix, n_features: int) -> Matrix:
    """The layout that the kernels are compiled for, at the width that they assume."""
    if X.ndim != 2 or X.shape[1] != n_features:
        raise InputError(f"The model takes rows of {n_features} features, not the shape {X.shape}.")
    if hasattr(X, "tocsr"):
        return canonical(X.tocsr().astype(np.float64, copy=False))
    X = np.ascontiguousarray(X, dtype=np.float64)
    return X if X.flags.writeable else X.copy()


def in_blocks(score: Scorer, X: Matrix) -> Floats:
    if X.shape[0] <= BLOCK_ROWS:
        return score(X)
    starts = range(0, X.shape[0], BLOCK_ROWS)
    return np.concatenate(
        in_threads(lambda at: score(X[starts[at] : starts[at] + BLOCK_ROWS]), len(starts))
    )


def dense_columns(X: Matrix, columns: Indices) -> Floats:
    if isinstance(X, np.ndarray):
        return X.take(columns, axis=1)
    rows, positions, values = entries_in(X, columns)
    dense = np.zeros((X.shape[0], len(columns)))
    dense[rows, positions] = values
    return dense


def entries_in(X: "csr_array", columns: Indices) -> tuple[Indices, Indices, Floats]:
    """The row, position among the distinct `columns` and value of each entry in them.

    SciPy's own indexing takes ten times as long for a single row.
    """
    position_of = np.full(X.shape[1], -1)
    position_of[columns] = np.arange(len(columns))
    positions = position_of[X.indices]
    kept = np.flatnonzero(positions >= 0)
    rows = np.arange(X.shape[0]).repeat(X.indptr[1:] - X.indptr[:-1])
    return rows[kept], positions[kept], X.data[kept]


def canonical(X: "csr_array") -> "csr_array":
    """Sparse rows in which each cell has at most one entry, in order."""
    if not X.has_canonical_format:
        X = X.copy()
        X.sum_duplicates()
    return X

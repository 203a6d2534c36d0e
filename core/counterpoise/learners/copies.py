"""Recognize equal rows, so that one cannot vouch for another."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from counterpoise.types import Indices, Matrix


def fingerprints(X: Matrix, seed: int = 0) -> NDArray[np.uint64]:
    """A number for each row, which is the same for equal rows."""
    multipliers = np.random.default_rng(seed).integers(1 << 63, size=X.shape[1], dtype=np.uint64)
    values = X if isinstance(X, np.ndarray) else X.data
    # Zeros and gaps each have more than one pattern of bits.
    bits = np.where(np.isnan(values), np.nan, values + 0.0).view(np.uint64)
    bits ^= bits >> np.uint64(32)
    if not isinstance(X, np.ndarray):
        bits = sparse.csr_array((bits, X.indices, X.indptr), shape=X.shape)
    return bits @ (multipliers | np.uint64(1))


def even_folds(X: Matrix, y: NDArray[Any], n_folds: int, seed: int) -> Indices:
    """Folds of even targets, in which copies of a row stay together so as not to reveal it."""
    fingerprint = fingerprints(X, seed)
    order = np.lexsort((fingerprint, y))
    is_new = np.diff(fingerprint[order], prepend=fingerprint[order[:1]]) != 0
    folds = np.empty(len(y), dtype=np.intp)
    folds[order] = np.cumsum(is_new) % n_folds
    return folds

"""Recognize equal rows, so that one cannot vouch for another."""

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from counterpoise.types import Matrix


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

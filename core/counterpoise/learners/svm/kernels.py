"""The Gaussian kernel during training, and its Nyström approximation."""

import numpy as np
from numpy.typing import NDArray
from sklearn.metrics.pairwise import rbf_kernel

from counterpoise.types import Floats, Matrix

BLOCK_ROWS = 2048


def natural_gamma(rows: Matrix, weights: Floats) -> float:
    """One over the total variance, so that a typical pair of rows has a kernel of exp(-2)."""
    shares = weights / weights.sum()
    variance = (shares @ rows**2 - (shares @ rows) ** 2).sum()
    return float(1 / variance) if variance > 1e-12 else 1.0


def nystroem(rows: Matrix, landmarks: Matrix, gamma: float) -> tuple[NDArray[np.float32], Floats]:
    """Features whose products approximate the kernel, and the map from landmarks to them."""
    values, vectors = np.linalg.eigh(rbf_kernel(landmarks, gamma=gamma))
    kept = values > 1e-7 * values[-1]
    whitening = vectors[:, kept] / np.sqrt(values[kept])
    features = np.empty((rows.shape[0], whitening.shape[1]), dtype=np.float32)
    for start in range(0, len(features), BLOCK_ROWS):
        block = slice(start, start + BLOCK_ROWS)
        features[block] = rbf_kernel(rows[block], landmarks, gamma=gamma) @ whitening
    return features, whitening

"""Weigh the members of a blend of regressors by their held-out predictions."""

from collections.abc import Sequence

import numpy as np
import scipy

from counterpoise.types import Floats

# The pull towards equal shares, in rows' worth of evidence.
SHRINKAGE = 1.0
REWEIGHTINGS = 4


def stack_values(members: Sequence[Floats], y: Floats, weights: Floats) -> Floats:
    """Shares that add up to 1 and leave the least weighted squared error, offsets aside."""
    errors = np.column_stack(members) - y[:, None]
    errors /= np.abs(errors).max() or 1.0
    errors -= np.average(errors, axis=0, weights=weights)
    covariance = errors.T @ (errors * weights[:, None])
    losses = weights * errors[:, covariance.diagonal().argmin()] ** 2
    if not losses.any():
        return np.eye(len(members))[covariance.diagonal().argmin()]
    # A few extremes often make most of the loss, and then they are all the evidence there is.
    one_row = losses @ losses / losses.sum()
    covariance = covariance / one_row + SHRINKAGE * np.eye(len(members))
    spreads, axes = np.linalg.eigh(covariance)
    root = np.sqrt(np.maximum(spreads, SHRINKAGE))
    # The least s'Cs - 2 Σs over s >= 0 is a multiple of the least s'Cs over shares.
    shares = scipy.optimize.nnls(root[:, None] * axes.T, axes.sum(axis=0) / root)[0]
    return shares / shares.sum()


def stack_medians(members: Sequence[Floats], y: Floats, weights: Floats) -> Floats:
    """Shares that leave about the least absolute error, by iteratively reweighted least squares."""
    columns, shares = np.column_stack(members), stack_values(members, y, weights)
    for _ in range(REWEIGHTINGS if len(members) > 1 else 0):
        sizes = np.abs(columns @ shares - y)
        if not (typical := sizes.mean()):
            break
        shares = stack_values(members, y, weights * typical / np.maximum(sizes, 0.1 * typical))
    return shares

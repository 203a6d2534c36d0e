"""Logistic and ridge regression on sparse rows, for several sets of those rows in one pass.

The method is stochastic dual coordinate ascent (Shalev-Shwartz and Zhang 2013). Reading a row
costs more than the arithmetic, so the fits of all folds together take little longer than one.
"""

import math
from typing import TYPE_CHECKING

import numpy as np

from counterpoise.compiling import kernel
from counterpoise.learners.network.descent import Singles
from counterpoise.types import Floats, Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# As many as fill a vector register.
N_FITS = 8
N_PASSES = 5

u = np.uint64


def solve_many(
    rows: "csr_array",
    y: Floats,
    costs: Floats,
    variances: Floats,
    offset: float,
    is_logistic: bool,
    n_passes: int = N_PASSES,
) -> Singles:
    """For each fit, the w that minimizes `costs @ losses + sum(w**2 / variances) / 2`.

    A row scores `offset + row @ w`. Its loss is the log loss, or half the squared error.

    Parameters
    ----------
    rows : sparse matrix of shape (n_rows, n_terms)
    y : ndarray of shape (n_rows,)
    costs : ndarray of shape (n_rows, N_FITS)
        0 where a fit may not learn from a row.
    variances : ndarray of shape (n_terms, N_FITS)

    Returns
    -------
    ndarray of shape (n_terms, N_FITS)
    """
    rng, room = np.random.default_rng(0), np.empty((2, N_FITS), np.float32)
    w, duals = (np.zeros((size, N_FITS), np.float32) for size in rows.shape[::-1])
    singles = (np.ascontiguousarray(each, np.float32) for each in (rows.data, y, costs, variances))
    problem = rows.indptr, rows.indices, *singles, float(offset), is_logistic
    for _ in range(n_passes):
        _ascend(*problem, rng.permutation(len(y)), *room, duals, w)
    return w


@kernel
def _ascend(
    starts: Indices,
    terms: Indices,
    values: Singles,
    y: Singles,
    costs: Singles,
    variances: Singles,
    offset: float,
    is_logistic: bool,
    order: Indices,
    sums: Singles,
    lengths: Singles,
    duals: Singles,
    w: Singles,
) -> None:
    """Move each row's dual variable towards its residual, which it equals at the optimum."""
    for row in order:
        for fit in range(N_FITS):
            sums[fit], lengths[fit] = offset, 0
        for at in range(u(starts[row]), u(starts[row + 1])):
            term, x = u(terms[at]), values[at]
            for fit in range(N_FITS):
                sums[fit] += x * w[term, fit]
                lengths[fit] += x * x * variances[term, fit]
        for fit in range(N_FITS):
            found, curvature = float(sums[fit]), 1.0
            if is_logistic:
                # The greatest curvature on the way, so that no step overshoots.
                found, implied = 1 / (1 + math.exp(-found)), y[row] - duals[row, fit]
                curvature = max(found * (1 - found), implied * (1 - implied))
                if (found - 0.5) * (implied - 0.5) < 0:
                    curvature = 0.25
            step = y[row] - found - duals[row, fit]
            step /= 1 + costs[row, fit] * lengths[fit] * curvature
            duals[row, fit] += step
            sums[fit] = step * costs[row, fit]
        for at in range(u(starts[row]), u(starts[row + 1])):
            term, x = u(terms[at]), values[at]
            for fit in range(N_FITS):
                w[term, fit] += sums[fit] * x * variances[term, fit]

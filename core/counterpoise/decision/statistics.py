"""The few distributions that thresholds and intervals need, since predicting loads no SciPy."""

import math

import numpy as np

from counterpoise.types import Floats, Indices

_log_gamma = np.vectorize(math.lgamma, otypes=[float])


def beta_cdf(x: float, a: Floats, b: Floats) -> Floats:
    """P(Beta(a, b) <= x), which is P(Binomial(a + b - 1, x) >= a) and allows fractional counts."""
    if not 0 < x < 1:
        return np.full(len(a), float(x >= 1))
    front = np.exp(
        _log_gamma(a + b) - _log_gamma(a) - _log_gamma(b) + a * math.log(x) + b * math.log1p(-x)
    )
    # The continued fraction converges fast below the mean; above it, mirror the problem.
    is_mirrored = x > (a + 1) / (a + b + 2)
    p, q = np.where(is_mirrored, b, a), np.where(is_mirrored, a, b)
    at = np.where(is_mirrored, 1 - x, x)
    rest = np.ones(len(a))
    for m in range(int(12 + 3 * np.minimum(a, b).max() ** (1 / 3)), -1, -1):
        rest = 1 - (p + m) * (p + q + m) * at / ((p + 2 * m) * (p + 2 * m + 1) * rest)
        if m:
            rest = 1 + m * (q - m) * at / ((p + 2 * m - 1) * (p + 2 * m) * rest)
    tail = front / (p * rest)
    return np.where(is_mirrored, 1 - tail, tail)


def unit_weight(weights: Floats) -> float:
    """The weight that counts as one row: the total over it is Kish's effective sample size."""
    return float(weights @ weights / weights.sum())


def sums_by(codes: Indices, values: Floats, n_codes: int = 0) -> Floats:
    return np.bincount(codes, values, n_codes).astype(np.float64, copy=False)


def group_totals(values: Floats, groups: Indices | None) -> Floats:
    """The sums over the independent units: the groups if there are any, or else the rows."""
    return values if groups is None else sums_by(groups, values)


def design_effect(values: Floats, weights: Floats, groups: Indices | None) -> float:
    """How many rows are worth one, for the mean of `values`, as rows of a group are alike."""
    if groups is None:
        return 1.0
    residuals = weights * (values - np.average(values, weights=weights))
    n_groups = np.count_nonzero(np.bincount(groups))
    if n_groups == 1 or not residuals.any():
        return len(values) / n_groups
    totals = group_totals(residuals, groups)
    return max(1.0, float(totals @ totals / (residuals @ residuals)) * n_groups / (n_groups - 1))


def spread(n: int, most: int) -> Indices:
    """Up to `most` of 0 .. n-1, evenly spaced, both ends among them."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(np.intp)

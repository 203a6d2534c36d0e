"""Statistics of weighted, clustered rows: effective sample sizes, and calibration bins."""

import math

import numpy as np

from counterpoise.scoring.clusters import Clusters
from counterpoise.types import Floats, Indices

Z = 1.959964
# A later stretch half as long as the held-out one has twice its variance, and the two add up.
LATER_VARIANCE = 3.0
N_CALIBRATION_BINS = 10


def unit_weight(weights: Floats) -> float:
    """The weight that counts as one row: the total over it is Kish's effective sample size."""
    return float(weights @ weights / weights.sum())


def sums_by(codes: Indices, values: Floats, n_codes: int = 0) -> Floats:
    return np.bincount(codes, values, n_codes).astype(np.float64, copy=False)


def group_totals(values: Floats, groups: Indices | None) -> Floats:
    """The sums over the independent units: the groups if there are any, or else the rows."""
    return values if groups is None else sums_by(groups, values)


def n_clusters(codes: Indices | None) -> int:
    return 0 if codes is None else int(np.count_nonzero(np.bincount(codes)))


def clustered_z(n: int) -> float:
    """What takes the place of `Z` when a variance comes from only `n` clusters: Student's t."""
    terms = enumerate((2.372, 2.823, 2.556, 3), 1)
    return (Z + sum(term / (n - 1) ** power for power, term in terms)) * math.sqrt(n / (n - 1))


def design_effect(values: Floats, weights: Floats, codes: Indices | None) -> float:
    """How many rows are worth one, for the mean of `values`, as rows of a cluster are alike."""
    if not (n := n_clusters(codes)):
        return 1.0
    residuals = weights * (values - np.average(values, weights=weights))
    if n == 1 or not residuals.any():
        return len(values) / n
    totals = group_totals(residuals, codes)
    return max(1.0, float(totals @ totals / (residuals @ residuals)) * n / (n - 1))


def period_effect(values: Floats, weights: Floats, clusters: Clusters) -> float:
    """The factor on a mean's variance in a later stretch of time, beyond what groups explain.

    What periods differ by beyond chance does not average out in the next one.
    """
    if (n := n_clusters(clusters.periods)) < 2 or not np.ptp(values):
        return 1.0
    of_groups, of_periods = (design_effect(values, weights, codes) for codes in clusters)
    doubt = (clustered_z(n) / Z) ** 2 * (n - 1) / n
    return 1 + LATER_VARIANCE * doubt * max(of_periods / of_groups - 1, 0.0)


def evenly_spaced(n: int, most: int) -> Indices:
    """Up to `most` of 0 .. n-1, evenly spaced, both ends among them."""
    return np.linspace(0, n - 1, min(n, most)).round().astype(np.intp)


def bin_rows(predicted: Floats, weights: Floats, *, are_probabilities: bool) -> list[Indices]:
    """The rows of each bin, from the lowest predictions up. Equal predictions share a bin.

    Bins hold about equal weight. For probabilities, half of that goes by the expected positives,
    or else a rare class's high scores would all fall into the last bin.
    """
    mass = weights / weights.sum()
    if are_probabilities:
        mass = mass + weights * predicted / (weights @ predicted or 1.0)
    order = np.argsort(predicted)
    running = np.cumsum(mass[order])
    ends = np.searchsorted(running, np.linspace(0, running[-1], N_CALIBRATION_BINS + 1)[1:-1])
    bins = np.searchsorted(np.unique(predicted[order[ends]]), predicted)
    return [np.flatnonzero(bins == code) for code in np.unique(bins[weights > 0])]

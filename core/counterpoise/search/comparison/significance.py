"""Tests for differences between pipelines (Demšar 2006; Nadeau and Bengio 2003)."""

import numpy as np
from scipy import stats

from counterpoise.search.comparison.results import Friedman
from counterpoise.types import Floats


def signed_rank(differences: Floats) -> tuple[float, float]:
    """Wilcoxon's p-value without the ties, and the lean of the ranks, above 0 for the first."""
    decided = differences[differences != 0]
    if not len(decided):
        return 1.0, 0.0
    lean = np.sign(decided) @ stats.rankdata(np.abs(decided))
    return float(stats.wilcoxon(decided).pvalue), float(lean)


def corrected_t(differences: Floats, n_folds: int) -> tuple[float, float]:
    """The p-value and the mean of differences between folds.

    Folds share training rows, so their spread understates the uncertainty of the mean.
    """
    n, mean = len(differences), float(differences.mean())
    # Without a spread, as when every fold tests the same few rare rows, chance cannot be judged.
    if not np.ptp(differences):
        return 1.0, mean
    variance = differences.var(ddof=1) * (1 / n + 1 / (n_folds - 1))
    return float(2 * stats.t.sf(abs(mean) / variance**0.5, n - 1)), mean


def holm(p_values: Floats) -> Floats:
    """P-values that keep the chance of any false finding among them within the level."""
    order = np.argsort(p_values)
    adjusted = np.empty(len(order))
    adjusted[order] = np.maximum.accumulate(p_values[order] * np.arange(len(order), 0, -1))
    return np.minimum(adjusted, 1.0)


def friedman(merits: Floats) -> Friedman:
    """`merits` has a row for each dataset and a column for each pipeline."""
    if len(merits) < 2 or merits.shape[1] < 3:
        return Friedman(reason="The test needs three pipelines and two datasets.")
    if not np.ptp(merits, axis=1).any():
        return Friedman(reason="All pipelines tie on every dataset.")
    statistic, p_value = stats.friedmanchisquare(*merits.T)
    return Friedman(statistic=statistic, p_value=p_value)

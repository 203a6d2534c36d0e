"""Intervals and guarantees on logs whose periods differ from each other."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.metrics import average_precision_score

from counterpoise.decision import MinRecall, evaluate, resolve
from counterpoise.scoring import HeldOutPredictions

N_ROWS, N_PERIODS, N_DRAWS = 800, 8, 60


def log(rng, n_periods):
    """Each period has its own share of positives, and its own ease of finding them."""
    periods = np.arange(n_periods).repeat(N_ROWS)
    y = (rng.random(len(periods)) < rng.uniform(0.03, 0.12, n_periods)[periods]).astype(np.intp)
    chances = expit(2 * rng.normal(rng.normal(2, 0.5, n_periods)[periods] * y) - 4.5)
    predictions = np.column_stack([1 - chances, chances])
    return HeldOutPredictions(y, predictions, np.ones(len(y)), periods // 2, periods=periods)


@pytest.fixture(scope="module")
def draws():
    rng = np.random.default_rng(0)
    return [(log(rng, N_PERIODS), log(rng, N_PERIODS // 2)) for _ in range(N_DRAWS)]


def undated(rows):
    return HeldOutPredictions(rows.y, rows.predictions, rows.weights, rows.folds)


def test_an_interval_covers_the_figure_of_later_periods(draws):
    def coverage(view):
        n_covered = 0
        for past, later in draws:
            found = evaluate(view(past), labels=past.y)["average_precision"]
            figure = average_precision_score(later.y, later.predictions[:, 1])
            n_covered += found.low <= figure <= found.high
        return n_covered / N_DRAWS

    assert coverage(lambda rows: rows) >= 0.88
    assert coverage(undated) < 0.6


def test_a_recall_guarantee_holds_in_later_periods(draws):
    def share_kept(view):
        n_kept = 0
        for past, later in draws:
            threshold = resolve(MinRecall(value=0.7), view(past), 1).threshold
            n_kept += (later.predictions[later.y == 1, 1] >= threshold).mean() >= 0.7
        return n_kept / N_DRAWS

    assert share_kept(lambda rows: rows) >= 0.88
    assert share_kept(undated) < 0.75

"""A subject's risk may last, or fade. Folds leave a gap only where it fades."""

import numpy as np
import polars as pl
import pytest
from sklearn.metrics import average_precision_score

import counterpoise

N_ROWS, N_DAYS, N_TERMINALS = 30_000, 200, 150


def payments(n_bad_days):
    """Each terminal is in bad hands for `n_bad_days`. If that is always, only some are."""
    rng = np.random.default_rng(0)
    day, terminal = np.sort(rng.uniform(0, N_DAYS, N_ROWS)), rng.integers(N_TERMINALS, size=N_ROWS)
    start = rng.uniform(-n_bad_days, N_DAYS, N_TERMINALS)
    is_bad = (start[terminal] <= day) & (day < start[terminal] + n_bad_days)
    if n_bad_days >= N_DAYS:
        is_bad = terminal % 8 == 0
    frame = pl.DataFrame(
        {
            "paid": np.datetime64("2025-01-01", "ms") + (day * 86_400_000).astype(int),
            "terminal": [f"T{number}" for number in terminal],
            "amount": rng.normal(size=N_ROWS),
            "fraud": rng.random(N_ROWS) < np.where(is_bad, 0.5, 0.005),
        }
    )
    return frame.filter(day < 140), frame.filter(day >= 150)


@pytest.mark.parametrize(("n_bad_days", "has_gap"), [(40, True), (N_DAYS, False)])
def test_the_report_foretells_later_rows_whether_risk_fades_or_lasts(n_bad_days, has_gap):
    past, later = payments(n_bad_days)

    trained = counterpoise.train(past, "fraud", pipeline={"learner": {"name": "gradient_boosting"}})

    figure = average_precision_score(later["fraud"], trained.model.predict_proba(later)[:, 1])
    assert trained.report.metrics["average_precision"].value / figure == pytest.approx(1, abs=0.4)
    assert ("gap" in trained.report.validation.reason) == has_gap

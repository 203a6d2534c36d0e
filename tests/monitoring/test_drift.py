import numpy as np
import polars as pl
import pytest

from counterpoise.monitoring import check_drift
from tests.monitoring.conftest import draw


@pytest.mark.parametrize("n_rows", [60, 300, 20_000])
def test_rows_like_the_training_rows_rarely_raise_a_finding(binary, n_rows):
    alarms = [bool(check_drift(binary, draw(n_rows, seed)).findings) for seed in range(1, 41)]

    assert sum(alarms) <= 2


@pytest.mark.parametrize(
    "change",
    [
        pl.col("b") + 0.5,
        pl.col("b") * 2,
        pl.when(pl.col("a") < 0.5).then("b"),
        pl.col("shop").replace("q", "unseen"),
        pl.col("shop").replace("p", "r"),
    ],
)
def test_only_the_changed_column_is_named(binary, change):
    drift = check_drift(binary, draw(1000, 1).with_columns(change))

    assert [c.name for c in drift.columns if c.has_drifted] == [change.meta.output_name()]


def test_index_is_the_textbook_one(binary):
    before, now = draw(6000, 0)["b"].to_numpy(), draw(9000, 1).with_columns(pl.col("b") + 0.5)
    edges = [-np.inf, *np.quantile(before, np.arange(1, 10) / 10), np.inf]
    q = np.histogram(now["b"], edges)[0] / 9000

    found = check_drift(binary, now).columns[0].psi

    assert found == pytest.approx(((q - 0.1) * np.log(q / 0.1)).sum(), rel=0.01)


@pytest.mark.parametrize("kept", [True, False])
def test_changed_rare_share_is_estimated_without_labels(binary, kept):
    rows = draw(60_000, 2).filter((pl.col("rare") == kept) | (pl.int_range(60_000) % 3 == 0))

    share = check_drift(binary, rows).rare_share

    assert share.has_changed
    assert share.estimate.low < rows["rare"].mean() < share.estimate.high


def test_few_rows_are_not_judged(binary):
    drift = check_drift(binary, draw(10, 1))

    assert (drift.columns, drift.rare_share) == ([], None) and "50 rows" in drift.warnings[0]

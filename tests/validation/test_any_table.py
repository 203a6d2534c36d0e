"""Whatever a table's columns hold, finding its structure leaves it a model."""

import numpy as np
import polars as pl
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.search.cases import LINEAR, trained

START = np.datetime64("2020-01-01")
COLUMNS = {
    "date": lambda rng, n: START + np.sort(rng.integers(rng.choice([2, 5, 900]), size=n)),
    "shipped": lambda rng, n: START + rng.integers(50, size=n),
    "year": lambda rng, n: 2000 + np.sort(rng.integers(rng.choice([1, 3, 20]), size=n)),
    "month": lambda rng, n: rng.integers(1, 13, size=n),
    "step": lambda rng, n: np.arange(n) // rng.choice([1, 7, 90]),
    "n": lambda rng, n: 2 * np.arange(n),
    "patient_id": lambda rng, n: np.arange(n) // rng.choice([1, 2, 9]),
    "customer": lambda rng, n: [f"c{code}" for code in rng.integers(20, size=n)],
    "x": lambda rng, n: rng.normal(size=n).round(rng.choice([0, 6])),
}
TARGETS = {
    "random": lambda rng, n: rng.permutation(n) < n // 5,
    "sorted": lambda rng, n: np.arange(n) >= n - n // 5,
    "runs": lambda rng, n: np.arange(n) // 9 % 4 == 0,
    "classes": lambda rng, n: np.array(["a", "b", "c"])[rng.permutation(n) % 7 % 3],
    "values": lambda rng, n: rng.lognormal(size=n) * np.linspace(1, 5, n),
}


@settings(max_examples=30, deadline=None, derandomize=True)
@given(
    st.sets(st.sampled_from(sorted(COLUMNS)), min_size=1, max_size=4),
    st.sampled_from(sorted(TARGETS)),
    st.sampled_from([30, 90, 400]),
    st.sampled_from([0, 0.05, 0.6]),
    st.integers(0, 99),
)
def test_what_is_found_never_refuses_a_table_or_loses_a_row(names, target, n_rows, gaps, seed):
    rng = np.random.default_rng(seed)
    frame = pl.DataFrame({name: COLUMNS[name](rng, n_rows) for name in sorted(names)})
    frame = frame.select(pl.when(pl.Series(rng.random(n_rows) >= gaps)).then(pl.all()))
    frame = frame.with_columns(z=rng.normal(size=n_rows), y=pl.Series(TARGETS[target](rng, n_rows)))

    result = trained(frame, pipeline=LINEAR)

    assert result.report.n_rows == len(result.model.predict(frame.drop("y"))) == n_rows
    assert result.report.validation.n_folds >= 2

"""Training on a generated table that is larger than memory allows, and whose truth is known.

python -m benchmarks.scale write FILE ROWS
"""

import sys

import numpy as np
import polars as pl
import pyarrow.parquet as pq

BATCH_ROWS = 1_000_000
N_SHOPS = 300


def rows_of(seed, n_rows=BATCH_ROWS):
    """20 columns and a target of about 1% rare rows, with each row's true probability."""
    rng, effects = np.random.default_rng([1, seed]), np.random.default_rng(0).normal(size=N_SHOPS)
    x = rng.normal(size=(15, n_rows)).round(2)
    amount = rng.lognormal(3, 1, n_rows).round(1)
    visits, age = rng.poisson(3, n_rows), rng.integers(18, 90, n_rows)
    shop, channel = rng.integers(N_SHOPS, size=n_rows), rng.choice(3, n_rows, p=[0.6, 0.3, 0.1])
    risk = x[0] + x[1] * x[2] + np.abs(x[3]) + (x[4] > 1) * x[5] + np.sin(2 * x[6])
    risk += 0.5 * np.log1p(amount) * (channel == 2) + 0.5 * effects[shop] + 0.2 * visits - age / 60
    chance = 1 / (1 + np.exp(7.7 - risk))
    frame = pl.DataFrame({f"x{at}": values for at, values in enumerate(x)}).with_columns(
        amount=amount,
        visits=visits,
        age=age,
        outlet=pl.Series([f"outlet {at}" for at in range(N_SHOPS)]).gather(shop),
        channel=pl.Series(["till", "web", "phone"]).gather(channel),
        target=rng.random(n_rows) < chance,
    )
    return frame, chance


def write(path, n_rows):
    with pq.ParquetWriter(path, rows_of(0, 1)[0].to_arrow().schema) as writer:
        for seed in range(1, int(n_rows) // BATCH_ROWS + 1):
            writer.write_table(rows_of(seed)[0].to_arrow())


if __name__ == "__main__":
    {"write": write}[sys.argv[1]](*sys.argv[2:])

"""How far measures from a sample of 500 rows lie from those of all 5,000.

uv run python -m benchmarks.profile.sampling DATA_FOLDER
"""

import sys
from pathlib import Path

import numpy as np

from benchmarks.harness import print_row
from counterpoise.profile import measure_complexity
from counterpoise.tables import Encoder, class_target, read_table

TABLES = (
    "annthyroid",
    "campaign",
    "card_default",
    "credit",
    "page_blocks0",
    "uninsured",
    "waveform",
)
SAMPLED = ("N1", "N2", "N3", "N4", "T1", "LSC", "density", "clsCoef", "hubs")


def errors(path):
    """Each measure's mean error over four samples, and its mean reported standard error."""
    table = read_table(path)
    table = table.with_frame(table.frame.sample(min(table.n_rows, 5_000), seed=0))
    encoder = Encoder.fit(table, exclude=["target"])
    data = encoder.transform(table.frame), class_target(table, "target").y, encoder.categorical
    whole = measure_complexity(*data).overall
    runs = [measure_complexity(*data, sample_size=500, seed=seed) for seed in range(4)]
    found = [[(r.overall[m] - whole[m], r.spread[m].sampling) for m in SAMPLED] for r in runs]
    return np.mean(found, axis=0).T


def main(folder):
    found = np.array([errors(folder / "binary" / f"{name}.parquet") for name in TABLES])
    print_row("", *SAMPLED)
    print_row("Mean error", *found[:, 0].mean(axis=0))
    print_row("Worst table", *np.abs(found[:, 0]).max(axis=0))
    print_row("Reported standard error", *found[:, 1].mean(axis=0))


if __name__ == "__main__":
    main(Path(sys.argv[1]))

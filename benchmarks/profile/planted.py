"""How many planted small disjuncts and flipped labels a profile finds and tells apart.

uv run python -m benchmarks.profile.planted
"""

from dataclasses import dataclass

import numpy as np
import polars as pl

from benchmarks.harness import print_row
from counterpoise.profile import ProfileSpec, profile
from counterpoise.tables import as_table


@dataclass
class Planted:
    frame: pl.DataFrame
    disjunct_rows: set
    flipped_rows: set


def plant(seed, n_rows=2_000, width=5, n_idle=0, size=6, distance=4.0, tightness=0.2, mixed=False):
    """A common class, the body of a rare one, five pockets of it, and flips in both directions.

    Pockets lie `distance` deviations from the common class's centre. Idle columns are noise.
    """
    rng = np.random.default_rng(seed)
    n_body, n_pockets, n_flips = n_rows // 15, 5, max(n_rows // 100, 8)
    centres = _spread_out(rng, n_pockets + 1, width)
    parts = [
        rng.normal(size=(n_rows - n_body - n_pockets * size, width)),
        rng.normal(6 * centres[0], 0.7, size=(n_body, width)),
        *(rng.normal(distance * centre, tightness, size=(size, width)) for centre in centres[1:]),
    ]
    X = np.hstack([np.vstack(parts), rng.normal(size=(n_rows, n_idle))])
    kind = np.repeat([0, 1, 2], [len(parts[0]), n_body, n_pockets * size])
    y = (kind > 0).astype(int)
    for source, count in ((0, n_flips), (1, n_flips // 4)):
        flipped = rng.choice(np.flatnonzero(kind == source), count, replace=False)
        y[flipped], kind[flipped] = 1 - source, 3
    if mixed:
        X[rng.random(X.shape) < 0.01] = np.nan
    frame = pl.DataFrame(X).fill_nan(None).with_columns(target=y)
    if mixed:
        frame = frame.with_columns(region=rng.choice(["north", "south", "east"], n_rows))
    order = rng.permutation(n_rows)
    disjuncts, flips = (set((np.flatnonzero(kind[order] == k) + 1).tolist()) for k in (2, 3))
    return Planted(frame[order], disjuncts, flips)


def _spread_out(rng, n_points, width):
    """Directions that are far from each other."""
    options = rng.normal(size=(200, width))
    options /= np.linalg.norm(options, axis=1, keepdims=True)
    chosen = [options[0]]
    while len(chosen) < n_points:
        chosen.append(options[(options @ np.array(chosen).T).max(axis=1).argmin()])
    return chosen


def judge(planted):
    """Recall of disjunct rows and of flips, then the precision of each list."""
    found = profile(as_table(planted.frame), ProfileSpec(target="target")).small_disjuncts
    grouped = {row for candidate in found.candidates for row in candidate.rows}
    suspected = {suspect.row for suspect in found.suspected_noise}
    hits = len(grouped & planted.disjunct_rows), len(suspected & planted.flipped_rows)
    return (
        hits[0] / len(planted.disjunct_rows),
        hits[1] / len(planted.flipped_rows),
        hits[0] / max(len(grouped), 1),
        hits[1] / max(len(suspected), 1),
    )


CASES = {
    "5 columns, pockets of 6": {},
    "2 columns": {"width": 2},
    "20 columns": {"width": 20, "distance": 6},
    "pockets of 3": {"size": 3},
    "pockets of 4, 500 rows": {"size": 4, "n_rows": 500},
    "pockets of 15": {"size": 15},
    "loose pockets": {"tightness": 0.6, "distance": 5},
    "pockets inside the common class": {"distance": 2, "tightness": 0.1},
    "3 columns and 5 idle": {"width": 3, "n_idle": 5, "size": 8, "distance": 5},
    "3 columns and 20 idle": {"width": 3, "n_idle": 20, "size": 10, "distance": 5},
    "gaps and a category": {"mixed": True},
    "30,000 rows": {"n_rows": 30_000, "distance": 5},
}


def main():
    print_row("Table", "Disjunct rows found", "Flips found", "Groups right", "Suspects right")
    print_row(*["---"] * 5)
    for name, case in CASES.items():
        scores = np.mean([judge(plant(seed, **case)) for seed in range(200, 205)], axis=0)
        print_row(name, *(f"{score:.0%}" for score in scores))


if __name__ == "__main__":
    main()

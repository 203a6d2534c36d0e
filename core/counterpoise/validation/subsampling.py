"""Fewer rows for a learner that cannot take them all, without losing the rare ones."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.types import Codes, Floats, Indices


def subsample(y: NDArray[Any], most: int, rng: np.random.Generator) -> tuple[Indices, Floats]:
    """About `most` rows, and how many rows each stands for.

    Only the largest classes lose rows. Numbers are grouped by tenths of their range instead,
    which spares the extremes.
    """
    groups = y
    if y.dtype.kind == "f":
        groups = np.searchsorted(np.linspace(y.min(), y.max(), 11)[1:-1], y)
    sizes = np.bincount(groups)
    ordered = np.sort(sizes)
    # If the i smallest groups stay whole, the others share what is left.
    caps = (most - (np.cumsum(ordered) - ordered)) // np.arange(len(sizes), 0, -1)
    cap = max(int(caps.max()), 1)
    kept = draw(rows_of_each(groups), cap, rng)
    return kept, np.maximum(sizes / cap, 1.0)[groups[kept]]


def rows_of_each(groups: Codes) -> list[Indices]:
    return [np.flatnonzero(groups == group) for group in range(groups.max() + 1)]


def draw(groups: list[Indices], cap: int, rng: np.random.Generator) -> Indices:
    """At most `cap` rows of each group, at random and in ascending order."""
    drawn = [rows if len(rows) <= cap else rng.choice(rows, cap, replace=False) for rows in groups]
    return np.sort(np.concatenate(drawn))

"""Columns that predict the target so well alone that they were probably filled in after it."""

from collections.abc import Callable
from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.notices import Notice
from counterpoise.profile.rows.sample import ClassSample, at_most
from counterpoise.types import Codes, Floats, Indices
from counterpoise.wording import listed

SCREENED_ROWS = 2_000
# Fewer rows than this can line up by chance.
MIN_ROWS = 10
MAX_JUDGED_CLASSES = 20
MIN_NUMBER_AGREEMENT = 0.99
MIN_CLASS_AGREEMENT = 0.95
# A flag that nearly copies a class is more suspect than a measurement that is as telling.
MIN_FLAG_AGREEMENT = 0.75
MAX_FLAG_VALUES = 3
SCREENING_MARGIN = 0.1
MIN_GROUPS = 50
MAX_NAMED = 3


def class_target_leaks(features: pl.DataFrame, target: str, y: Codes) -> list[str]:
    counts, rng = np.bincount(y), np.random.default_rng(0)
    smaller = np.argsort(counts, kind="stable")[:-1]
    judged = smaller[counts[smaller] >= MIN_ROWS][-MAX_JUDGED_CLASSES:]
    if not len(judged):
        return []
    screened, marks = ClassSample.draw(y, SCREENED_ROWS, rng).rows, y[:, None] == judged

    def lead(cells: pl.Series, rows: Indices) -> float:
        agreements = _agreements(cells, marks[rows])
        if cells.n_unique() <= MAX_FLAG_VALUES:
            return max(agreements) - MIN_FLAG_AGREEMENT
        return min(agreements) - MIN_CLASS_AGREEMENT

    return _sentences(_telling(features, screened, lead), target)


def number_target_leaks(features: pl.DataFrame, target: str, y: Floats) -> list[str]:
    if len(y) < 2 * MIN_ROWS:
        return []
    ranks = pl.Series(y).rank().to_numpy()[:, None]
    screened = at_most(np.arange(len(y)), SCREENED_ROWS, np.random.default_rng(0))

    def lead(cells: pl.Series, rows: Indices) -> float:
        return _agreements(cells, ranks[rows])[0] - MIN_NUMBER_AGREEMENT

    return _sentences(_telling(features, screened, lead), target)


def _telling(
    features: pl.DataFrame, screened: Indices, lead: Callable[[pl.Series, Indices], float]
) -> list[pl.Series]:
    """The columns whose `lead` over the bar holds up in all rows, if it looked likely in a few."""
    rng = np.random.default_rng(0)
    # Rows of equal value must meet in no order, or a table sorted by class would raise alarms.
    screened, everyone = rng.permutation(screened), rng.permutation(len(features))
    sample = features[screened] if features.width else features
    likely = [
        features[cells.name] for cells in sample if lead(cells, screened) >= -SCREENING_MARGIN
    ]
    return [cells for cells in likely if lead(cells.gather(everyone), everyone) >= 0]


def _agreements(cells: pl.Series, marks: NDArray[Any]) -> list[float]:
    """1 if neighbours in the order of `cells` have the same mark, and 0 by chance.

    `marks` has a column for each thing to predict: a class's membership, or a number's rank.
    This is one less half of von Neumann's ratio, and needs no model of the column.
    """
    keys = cells if cells.dtype.is_numeric() else cells.rank("dense")
    ordered = marks[np.argsort(keys.to_numpy(), kind="stable")]
    agreements = []
    for column in ordered.T:
        values: Floats = column.astype(float)
        # Even a perfect column steps into a class once, and out of it.
        steps, spread = np.sum(np.diff(values) ** 2) - 2, 2 * len(values) * values.var()
        agreements.append(float(1 - steps / spread) if spread else 0.0)
    return agreements


def _sentences(columns: list[pl.Series], target: str) -> list[str]:
    found: list[str] = []
    for cells in columns[:MAX_NAMED]:
        advice = "If it is filled in only once the outcome is known, leave it out with `ignore`"
        can_name = not (cells.dtype.is_float() or cells.dtype.is_temporal())
        if can_name and MIN_GROUPS < cells.n_unique() < len(cells) / 2:
            advice += "; if it names a customer, device or the like, pass it as `group`"
        sentence = (
            f"Column {cells.name!r} gives {target!r} away: alone it predicts it almost perfectly. "
            f"{advice}. Otherwise scores may be far better here than in use."
        )
        found.append(Notice("target_leak", sentence, column=cells.name))
    if rest := [cells.name for cells in columns[MAX_NAMED:]]:
        found.append(
            Notice(
                "more_target_leaks",
                f"These also give {target!r} away: {listed(rest, 20)}.",
                columns=rest,
            )
        )
    return found

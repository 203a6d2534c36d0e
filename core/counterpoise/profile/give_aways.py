"""Columns that predict the target so well alone that they were probably filled in after it."""

from typing import Any

import numpy as np
import polars as pl
from numpy.typing import NDArray

from counterpoise.profile.sample import ClassSample, at_most
from counterpoise.tables.table import listed
from counterpoise.types import Codes, Floats, Indices

SCREENED_ROWS = 2_000
# Fewer rows than this can line up by chance.
MIN_ROWS = 10
MAX_CLASSES = 20
MIN_NUMBER_AGREEMENT = 0.99
MIN_CLASS_AGREEMENT = 0.9
# A flag that nearly copies the class is more suspect than a measurement that is as telling.
MIN_FLAG_AGREEMENT = 0.75
MAX_FLAG_VALUES = 3
SCREENING_MARGIN = 0.1
MIN_GROUPS = 50
MAX_NAMED = 3


def class_give_aways(features: pl.DataFrame, target: str, y: Codes) -> list[str]:
    counts, rng = np.bincount(y), np.random.default_rng(0)
    smaller = np.argsort(counts, kind="stable")[:-1]
    judged = smaller[counts[smaller] >= MIN_ROWS][-MAX_CLASSES:]
    if not len(judged):
        return []
    screened = ClassSample.draw(y, SCREENED_ROWS, rng).rows
    is_flag = (cells.gather(screened).n_unique() <= MAX_FLAG_VALUES for cells in features)
    least = [MIN_FLAG_AGREEMENT if flag else MIN_CLASS_AGREEMENT for flag in is_flag]
    return _sentences(_telling(features, y[:, None] == judged, screened, least), target)


def number_give_aways(features: pl.DataFrame, target: str, y: Floats) -> list[str]:
    if len(y) < 2 * MIN_ROWS:
        return []
    ranks = pl.Series(y).rank().to_numpy()[:, None]
    screened = at_most(np.arange(len(y)), SCREENED_ROWS, np.random.default_rng(0))
    least = [MIN_NUMBER_AGREEMENT] * features.width
    return _sentences(_telling(features, ranks, screened, least), target)


def _telling(
    features: pl.DataFrame, marks: NDArray[Any], screened: Indices, least: list[float]
) -> list[pl.Series]:
    """`marks` has a column for each thing to predict: a class's membership, or a number's rank."""
    rng = np.random.default_rng(0)
    # Rows of equal value must meet in no order, or a table sorted by class would raise alarms.
    screened, everyone = rng.permutation(screened), rng.permutation(len(marks))
    return [
        cells
        for cells, bar in zip(features, least, strict=True)
        if _agreement(cells, marks, screened) >= bar - SCREENING_MARGIN
        and _agreement(cells, marks, everyone) >= bar
    ]


def _agreement(cells: pl.Series, marks: NDArray[Any], rows: Indices) -> float:
    """1 if neighbours in the order of `cells` have the same marks, and 0 by chance.

    This is one less half of von Neumann's ratio, and needs no model of the column.
    """
    by_value = pl.DataFrame({"cell": cells.gather(rows), "row": rows})
    ordered = marks[by_value.sort("cell", maintain_order=True)["row"].to_numpy()]
    agreements = []
    for column in ordered.T:
        values: Floats = column.astype(float)
        spread = 2 * values.var()
        agreements.append(1 - np.mean(np.diff(values) ** 2) / spread if spread else 0.0)
    return float(np.mean(agreements))


def _sentences(columns: list[pl.Series], target: str) -> list[str]:
    found = []
    for cells in columns[:MAX_NAMED]:
        advice = "If it is filled in only once the outcome is known, leave it out with `ignore`"
        if not cells.dtype.is_float() and MIN_GROUPS < cells.n_unique() < len(cells) / 2:
            advice += "; if it names a customer, device or the like, pass it as `group`"
        found.append(
            f"Column {cells.name!r} gives {target!r} away: alone it predicts it almost perfectly. "
            f"{advice}. Otherwise scores may be far better here than in use."
        )
    if rest := [cells.name for cells in columns[MAX_NAMED:]]:
        found.append(f"These also give {target!r} away: {listed(rest, 20)}.")
    return found

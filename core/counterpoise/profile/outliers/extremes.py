"""Single values that are far beyond the rest of their column.

Scores by class miss them: a row that is far from everything still has neighbours of its class.
"""

from typing import NamedTuple

import numpy as np

from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.wording import figure

# A column's tail starts at this share of its values, or after so many if that is more.
TAIL_SHARE, TAIL_ROWS = 0.005, 3
# An extreme value is this many times as far from the median as the start of the tail is.
LEAST_EXCESS = 5
# More would crowd out the rows that are odd in other ways.
MAX_EXTREMES = 5


class Extreme(NamedTuple):
    column: str
    excess: float
    sentence: str


def find_extremes(data: LabelledRows) -> dict[int, Extreme]:
    """The rows with the most extreme values, by position, the most extreme first."""
    encoder, found = data.encoder, list[tuple[int, Extreme]]()
    for at, feature in enumerate(data.kept):
        column = encoder.columns[encoder.sources[feature]]
        if column.holds not in ("number", "integer"):
            continue
        values = np.ascontiguousarray(data.X[:, at])
        known = values[~np.isnan(values)]
        n_tail = max(TAIL_ROWS, int(TAIL_SHARE * len(known)))
        if len(known) <= 2 * n_tail + 1:
            continue
        median = float(np.median(known))
        tail = np.partition(np.abs(known - median), -n_tail - 1)[-n_tail - 1]
        if tail == 0:
            continue
        excess = np.abs(values - median) / tail
        rows = np.flatnonzero(excess >= LEAST_EXCESS)
        for row in rows[np.argsort(-excess[rows], kind="stable")[:MAX_EXTREMES]].tolist():
            sentence = _sentence(column.name, values[row], median)
            found.append((row, Extreme(column.name, excess[row], sentence)))
    extremes: dict[int, Extreme] = {}
    for row, extreme in sorted(found, key=lambda pair: -pair[1].excess):
        if len(extremes) < MAX_EXTREMES:
            extremes.setdefault(row, extreme)
    return extremes


def _sentence(column: str, value: float, median: float) -> str:
    how = f"{figure(value / median, 2)} times" if value > 2 * median > 0 else "far from"
    return f"Its {column} of {figure(value, 7)} is {how} the usual {figure(median, 4)}."

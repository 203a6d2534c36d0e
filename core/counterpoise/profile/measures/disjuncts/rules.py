"""A short rule that covers a group of rows and as few rows of other classes as it can."""

from dataclasses import replace

import numpy as np

from counterpoise.profile.rows.clauses import Clause
from counterpoise.profile.rows.labelled import LabelledRows
from counterpoise.profile.rows.sample import at_most
from counterpoise.types import Floats, Indices, Mask

MAX_CLAUSES = 5
MAX_LEVELS = 3
MAX_COMPARED_ROWS = 1_000
# A clause is worth reading only if it turns away this share of the strangers that are left.
MIN_GAIN = 0.2
ENOUGH_PRECISION = 0.9


def describe_group(
    data: LabelledRows, group: Indices, rng: np.random.Generator
) -> tuple[list[Clause], Indices]:
    """The clauses, and every row of the table that passes them."""
    is_stranger = data.y != data.y[group[0]]
    clauses = _choose(data, group, is_stranger, rng)
    everyone = np.arange(len(data.y))
    values = [data.cells(everyone, np.array([clause.feature]))[:, 0] for clause in clauses]
    passing = [clause.passes(column) for clause, column in zip(clauses, values, strict=True)]
    for at, column in enumerate(values):
        by_rest = _all(passing[:at] + passing[at + 1 :], len(everyone))
        clauses[at] = _loosen(clauses[at], column[by_rest], is_stranger[by_rest], len(group))
        passing[at] = clauses[at].passes(column)
    needed = [clause for clause, mask in zip(clauses, passing, strict=True) if not mask.all()]
    return needed, np.flatnonzero(_all(passing, len(everyone)))


def _choose(
    data: LabelledRows, group: Indices, is_stranger: Mask, rng: np.random.Generator
) -> list[Clause]:
    features = data.readable_features(group)
    own = data.cells(group, features)
    is_category = np.isin(features, data.encoder.categorical)
    by_levels = {
        at: Clause.around(features[at], own[:, at], True) for at in np.flatnonzero(is_category)
    }
    low, high, or_missing = np.fmin.reduce(own), np.fmax.reduce(own), np.isnan(own).any(axis=0)
    strangers, chosen = np.flatnonzero(is_stranger), list[Clause]()
    while len(chosen) < MAX_CLAUSES and len(strangers) > (1 - ENOUGH_PRECISION) * len(group):
        compared = data.cells(at_most(strangers, MAX_COMPARED_ROWS, rng), features)
        # Every range at once, as a table may have thousands of them.
        shares = ((compared >= low) & (compared <= high) | np.isnan(compared) & or_missing).mean(
            axis=0
        )
        for at, clause in by_levels.items():
            is_short = len(clause.levels or ()) <= MAX_LEVELS
            shares[at] = clause.passes(compared[:, at]).mean() if is_short else 1
        if shares.min(initial=1) > 1 - MIN_GAIN:
            break
        at = shares.argmin()
        chosen.append(best := Clause.around(features[at], own[:, at], is_category[at]))
        strangers = strangers[best.passes(data.cells(strangers, np.array([best.feature]))[:, 0])]
    return chosen


def _loosen(clause: Clause, values: Floats, is_stranger: Mask, n_group: int) -> Clause:
    """Open an end that holds back no stranger and few classmates, and round the others."""
    if clause.levels is not None or clause.low == clause.high:
        return clause
    for beyond, end in ((values < clause.low, "low"), (values > clause.high, "high")):
        if not is_stranger[beyond].any() and beyond.sum() <= n_group:
            clause = replace(clause, low=-np.inf) if end == "low" else replace(clause, high=np.inf)
    return clause.rounded(values)


def _all(masks: list[Mask], n_rows: int) -> Mask:
    return np.logical_and.reduce([np.ones(n_rows, dtype=bool), *masks])

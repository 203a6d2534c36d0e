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
    features, categorical = data.readable_features(group), set(data.encoder.categorical)
    options = [
        Clause.around(feature, values, feature in categorical)
        for feature, values in zip(features, data.cells(group, features).T, strict=True)
    ]
    options = [option for option in options if len(option.levels or ()) <= MAX_LEVELS]
    features = np.array([option.feature for option in options], dtype=np.intp)
    strangers, chosen = np.flatnonzero(is_stranger), list[Clause]()
    while len(chosen) < MAX_CLAUSES and len(strangers) > (1 - ENOUGH_PRECISION) * len(group):
        compared = data.cells(at_most(strangers, MAX_COMPARED_ROWS, rng), features)
        shares = [o.passes(values).mean() for o, values in zip(options, compared.T, strict=True)]
        if min(shares, default=1) > 1 - MIN_GAIN:
            break
        best = options[np.argmin(shares)]
        chosen.append(best)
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

"""Weights under which a few chosen labelled rows stand for their whole table.

Rows that were picked for being doubtful or suspicious hold far more of the rare class than the
table does. Unweighted, they would calibrate probabilities too high and flatter the report.

References
----------
Rosenbaum and Rubin (1984), "Reducing bias in observational studies using subclassification on
the propensity score".
"""

from dataclasses import replace

import numpy as np
import polars as pl

from counterpoise import learners
from counterpoise.notices import Notice
from counterpoise.profile.rows.sample import at_most
from counterpoise.tables import Encoder, Table
from counterpoise.types import Floats, Indices, Label
from counterpoise.validation import Labels, Structure
from counterpoise.wording import percent

LEAST_LABELS, MOST_LABELS = 30, 10_000
MAX_COMPARED_ROWS = 5_000
N_FOLDS, N_TREES, LEAF_ROWS = 3, 40, 5
# Labelled rows count as chosen once a forest tells them from the rest by so many standard errors.
SIGNIFICANT = 4
MOST_STRATA, LEAST_STRATUM_ROWS = 20, 10


def weigh_chosen_labels(
    table: Table, structure: Structure, labels: Labels, named_positive: Label | None
) -> tuple[Structure, int | None]:
    """The structure and the positive class, changed if the labelled rows are no fair sample.

    The weights count in calibration, decisions and metrics, and not in fits. The rarest class of
    the table may well be the commonest of the labelled rows.
    """
    if (weights := _weights(table, structure, labels)) is None:
        return structure, labels.positive
    rarest = int(np.bincount(labels.y, weights).argmin())
    positive = rarest if named_positive is None else labels.positive
    is_positive = labels.y == positive
    share = float(np.average(is_positive, weights=weights))
    sentence = (
        f"The {len(weights):,} labelled rows are unlike the unlabelled ones, so each counts for "
        f"the rows that it resembles. The positive class is {percent(is_positive.mean())} of them, "
        f"and so about {percent(share)} of the table. The metrics are rough estimates: for true "
        "ones, label a random sample and evaluate the model on it."
    )
    warnings = [*structure.warnings, Notice("labelled_rows_weighted", sentence, prevalence=share)]
    return replace(structure, weights=weights, warnings=warnings), positive


def _weights(table: Table, structure: Structure, labels: Labels) -> Floats | None:
    """In proportion to the rows that each labelled row stands for, with a mean of 1."""
    spec, holdout, n_labelled = structure.spec, structure.holdout, len(labels.rows)
    blank = np.flatnonzero(table.frame[spec.target].is_null().to_numpy())
    is_few = LEAST_LABELS <= n_labelled <= min(MOST_LABELS, len(blank))
    # Subjects that are labelled whole differ from the others without having been chosen.
    is_grouped = holdout.group is not None or holdout.scheme == "spatial"
    if not (is_few and labels.has_classes) or is_grouped or spec.weight:
        return None
    rng = np.random.default_rng(spec.seed)
    others = at_most(blank, MAX_COMPARED_ROWS, rng)
    times = [
        *holdout.time,
        *(column.name for column in table.columns if column.holds == "datetime"),
    ]
    if any(_are_apart(table.frame[name], labels.rows, others) for name in times):
        return None
    compared = Table(table.frame[np.r_[labels.rows, others]], table.columns)
    chances = _propensities(compared, structure.encoder(compared), n_labelled, rng)
    own, theirs = np.split(chances, [n_labelled])
    if _standard_errors_above(own, theirs) < SIGNIFICANT:
        return None
    n_strata = min(MOST_STRATA, len(own) // LEAST_STRATUM_ROWS)
    cuts = np.unique(np.quantile(own, np.arange(1, n_strata) / n_strata, method="lower"))
    cuts = cuts[cuts < own.max()]
    strata = np.searchsorted(cuts, own)
    unlabelled = np.bincount(np.searchsorted(cuts, theirs), minlength=len(cuts) + 1)
    weights = 1 + (unlabelled * table.count(blank) / len(others) / np.bincount(strata))[strata]
    return weights / weights.mean()


def _are_apart(cells: pl.Series, labelled: Indices, others: Indices) -> bool:
    """In a log whose labels have not come in yet, the labelled rows are just the earlier ones."""
    known, times = cells.gather(labelled).drop_nulls(), cells.gather(others).drop_nulls()
    return len(known) > 0 and ((times < known.min()) | (times > known.max())).sum() > len(times) / 2


def _propensities(
    table: Table, encoder: Encoder, n_labelled: int, rng: np.random.Generator
) -> Floats:
    """Each row's chance of being among the first `n_labelled`, by a forest that has not seen it."""
    X, is_labelled = encoder.transform(table.frame), np.arange(table.n_rows) < n_labelled
    folds = np.r_[rng.permutation(n_labelled), rng.permutation(len(is_labelled) - n_labelled)]
    folds %= N_FOLDS
    forest = learners.RandomForestClassifier(
        n_estimators=N_TREES,
        min_samples_leaf=LEAF_ROWS,
        categorical=encoder.categorical,
        random_state=int(rng.integers(2**31)),
    )
    chances = np.empty(table.n_rows)
    for fold in range(N_FOLDS):
        forest.fit(X[folds != fold], is_labelled[folds != fold])
        chances[folds == fold] = forest.predict_proba(X[folds == fold])[:, 1]
    return chances


def _standard_errors_above(first: Floats, second: Floats) -> float:
    """The Mann-Whitney statistic, standardized."""
    ordered = np.sort(second)
    below = (np.searchsorted(ordered, first) + np.searchsorted(ordered, first, "right")) / 2
    m, n = len(first), len(second)
    return float((below.sum() - m * n / 2) / np.sqrt(m * n * (m + n + 1) / 12))

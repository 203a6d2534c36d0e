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
from counterpoise.tables import KNOWN_CASE, Table, class_target, label_key
from counterpoise.tables.cells.labels import TRUTHS
from counterpoise.types import Codes, Floats, Indices, Label, Mask, Matrix
from counterpoise.validation import EncodedTarget, Structure
from counterpoise.wording import percent

LEAST_LABELS, MOST_LABELS = 30, 10_000
MAX_COMPARED_ROWS = 5_000
N_FOLDS, N_TREES, LEAF_ROWS = 3, 40, 5
# Labelled rows count as chosen once a forest tells them from the rest by so many standard errors.
SIGNIFICANT = 4
MOST_STRATA, LEAST_STRATUM_ROWS = 100, 10
CLEARLY_RARE = 0.2
# Weights cannot stand in for more than this share of rows that resemble no labelled one.
MOST_UNMATCHED = 0.5


def weigh_chosen_labels(
    table: Table, structure: Structure, labels: EncodedTarget, named_positive: Label | None
) -> tuple[Structure, int | None]:
    """The structure and the positive class, changed if the labelled rows are no fair sample.

    The weights count in calibration, decisions and metrics, and not in fits. The rarest class of
    the table may well be the commonest of the labelled rows.
    """
    rng, n_labelled = np.random.default_rng(structure.spec.seed), len(labels.rows)
    blank = np.delete(np.arange(table.n_rows), labels.rows)
    others = at_most(blank, MAX_COMPARED_ROWS, rng)
    is_mostly_blank = table.count(labels.rows) <= table.count(blank)
    if not (is_mostly_blank and _are_comparable(table, structure, labels, others)):
        return structure, labels.positive
    # A known case was labelled for its class, so it says nothing of the rows that resemble it.
    stands_in = ~_are_known_cases(table, labels.rows)
    n_own, n_known = int(stands_in.sum()), int((~stands_in).sum())
    compared = Table(table.frame[np.r_[labels.rows[stands_in], others]], table.columns)
    encoder = structure.encoder(compared)
    chances = _propensities(encoder.transform(compared.frame), encoder.categorical, n_own, rng)
    own, theirs = np.split(chances, [n_own])
    if not n_known and _standard_errors_above(own, theirs) < SIGNIFICANT:
        return structure, labels.positive
    if (unmatched := float(np.mean(theirs < own.min()))) > MOST_UNMATCHED:
        sentence = (
            f"{percent(unmatched)} of the unlabelled rows resemble no labelled one. The "
            "probabilities and metrics hold for rows like those that have a label."
        )
        warning = Notice("labelled_rows_apart", sentence, share=unmatched)
        return replace(structure, warnings=[*structure.warnings, warning]), labels.positive
    weights = np.ones(n_labelled) if table.sample is None else table.sample.weights[labels.rows]
    weights[stands_in] = _stratified_weights(own, theirs, weights[stands_in], table.count(blank))
    weights /= weights.mean()
    positive = labels.positive
    if named_positive is None:
        propensities = np.ones(n_labelled)
        propensities[stands_in] = own
        classes = class_target(table, structure.spec.target).classes
        positive = _rarest(labels.y, classes, weights, propensities)
    is_positive = labels.y == positive
    share = float(np.average(is_positive, weights=weights))
    of_known = (
        f"The {n_known:,} known cases count only for themselves."
        if n_known
        else f"That is too high if many were known cases: mark those in a column {KNOWN_CASE!r}."
    )
    sentence = (
        f"The {n_labelled:,} labelled rows are unlike the unlabelled ones, so each counts for the "
        f"rows that it resembles. The positive class is {percent(is_positive.mean())} of them, and "
        f"is taken to be {percent(share)} of the table. {of_known} The metrics are rough, and "
        "their intervals wide. For close ones, label a random sample and evaluate the model on it."
    )
    warnings = [*structure.warnings, Notice("labelled_rows_weighted", sentence, prevalence=share)]
    return replace(structure, weights=weights, are_chosen=True, warnings=warnings), positive


def _are_comparable(
    table: Table, structure: Structure, labels: EncodedTarget, others: Indices
) -> bool:
    """Whether a difference between the labelled rows and the `others` would mean a choice."""
    holdout, is_few = structure.holdout, LEAST_LABELS <= len(labels.rows) <= MOST_LABELS
    # Subjects that are labelled whole differ from the others without having been chosen.
    is_grouped = holdout.group is not None or holdout.scheme == "spatial"
    if not (is_few and labels.has_classes) or is_grouped or structure.spec.weight:
        return False
    times = [*holdout.time, *(c.name for c in table.columns if c.holds == "datetime")]
    return not any(_are_apart(table.frame[name], labels.rows, others) for name in times)


def _are_known_cases(table: Table, rows: Indices) -> Mask:
    """The marked rows, if enough others are left to stand for the table."""
    if KNOWN_CASE in table.frame.columns:
        marks = table.frame[KNOWN_CASE].gather(rows)
        is_marked = np.array([bool(TRUTHS.get(label_key(mark) or "")) for mark in marks])
        if np.count_nonzero(~is_marked) >= LEAST_STRATUM_ROWS:
            return is_marked
    return np.zeros(len(rows), dtype=bool)


def _stratified_weights(own: Floats, theirs: Floats, counts: Floats, n_unlabelled: int) -> Floats:
    """Rows of like propensity share the unlabelled rows of that propensity.

    `counts` are the labelled rows that each stands for, if the table is a sample.
    """
    n_strata = min(MOST_STRATA, len(own) // LEAST_STRATUM_ROWS)
    cuts = np.unique(np.quantile(own, np.arange(1, n_strata) / n_strata, method="lower"))
    cuts = cuts[cuts < own.max()]
    strata = np.searchsorted(cuts, own)
    shares = np.bincount(np.searchsorted(cuts, theirs), minlength=len(cuts) + 1) / len(theirs)
    return counts * (1 + (shares * n_unlabelled / np.bincount(strata, counts))[strata])


def _rarest(y: Codes, classes: list[Label], weights: Floats, propensities: Floats) -> int:
    """The table's rarest class, as far as the labelled rows can tell."""
    sizes = np.bincount(y, weights)
    if len(sizes) > 2 or sizes.min() < CLEARLY_RARE * sizes.sum():
        return int(sizes.argmin())
    # A long list of known cases outweighs the ordinary rows in every stratum. It is the class
    # that says yes, or else the one that is less like the unlabelled rows.
    says_yes = [bool(TRUTHS.get(label_key(label) or "")) for label in classes]
    unlikeness = np.bincount(y, propensities) / np.bincount(y)
    return int(np.argmax(says_yes if any(says_yes) else unlikeness))


def _are_apart(cells: pl.Series, labelled: Indices, others: Indices) -> bool:
    """In a log whose labels have not come in yet, the labelled rows are just the earlier ones."""
    known, times = cells.gather(labelled).drop_nulls(), cells.gather(others).drop_nulls()
    return len(known) > 0 and ((times < known.min()) | (times > known.max())).sum() > len(times) / 2


def _propensities(
    X: Matrix, categorical: list[int], n_labelled: int, rng: np.random.Generator
) -> Floats:
    """Each row's chance of being among the first `n_labelled`, by a forest that has not seen it."""
    is_labelled = np.arange(X.shape[0]) < n_labelled
    folds = np.r_[rng.permutation(n_labelled), rng.permutation(len(is_labelled) - n_labelled)]
    folds %= N_FOLDS
    forest = learners.RandomForestClassifier(
        n_estimators=N_TREES,
        min_samples_leaf=LEAF_ROWS,
        categorical=categorical,
        random_state=int(rng.integers(2**31)),
    )
    chances = np.empty(len(is_labelled))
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

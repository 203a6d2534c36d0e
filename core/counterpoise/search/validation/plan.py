"""Which rows each fit learns from and is tested on. Every candidate follows the same plan."""

from dataclasses import dataclass
from typing import Literal, Self

import numpy as np

from counterpoise.errors import ClassTooSmallError, InputError
from counterpoise.search.objective import Objective
from counterpoise.search.results import Validation
from counterpoise.search.specs import TrainSpec
from counterpoise.search.validation.roles import Roles
from counterpoise.types import Codes, Floats, Indices
from counterpoise.validation.folds import (
    ALWAYS_TRAINING,
    keep_strata_in_training,
    stratified_folds,
    time_folds,
)
from counterpoise.validation.subsampling import subsample
from counterpoise.wording import counted

# Every candidate scores every class of every held-out row, so their number follows the budget.
HELD_OUT_CELLS_A_SECOND = 6_000
MIN_HELD_OUT_ROWS, MAX_HELD_OUT_ROWS = 8_000, 400_000
# With this many rare rows held out, another fold adds little.
ENOUGH_RARE_ROWS = 1_000
N_PARTS = 5


@dataclass(frozen=True)
class Split:
    training: Indices
    test: Indices


@dataclass(frozen=True)
class SplitPlan:
    """The splits, and their test rows end to end.

    Each held-out row has a weight, which includes the rows that it stands for, and a part. The
    blend, calibration and decision that a part is judged by come from the other parts.
    """

    scheme: Literal["stratified", "grouped", "time", "spatial"]
    splits: list[Split]
    rows: Indices
    weights: Floats
    parts: Indices
    groups: Indices | None
    warnings: list[str]

    @classmethod
    def make(
        cls, objective: Objective, roles: Roles, spec: TrainSpec, copies: Indices | None = None
    ) -> Self:
        """`copies` numbers the rows so that copies of each other share a number."""
        rng, strata = np.random.default_rng(spec.seed), objective.strata
        units = copies if roles.units is None else roles.units
        most = HELD_OUT_CELLS_A_SECOND * spec.time_budget_s / max(len(objective.classes), 2)
        most = int(np.clip(most, MIN_HELD_OUT_ROWS, MAX_HELD_OUT_ROWS))
        warnings: list[str] = []
        if roles.times is None:
            splits = _shuffled_splits(strata, units, spec.n_folds, most, rng)
        else:
            splits = _time_splits(strata, roles.units, roles.times, spec, most, rng)
            if objective.classes:
                splits, warnings = _without_new_classes(splits, objective.y)
        _require_testable(objective, splits, spec)
        n_tested = sum(len(split.test) for split in splits)
        most = most if n_tested > 1.5 * most else n_tested
        subsampled = [
            subsample(strata[s.test], most * len(s.test) // n_tested, rng) for s in splits
        ]
        splits = [
            Split(split.training, split.test[kept])
            for split, (kept, _) in zip(splits, subsampled, strict=True)
        ]
        rows = np.concatenate([split.test for split in splits])
        weights = np.concatenate([sampling_weights for _, sampling_weights in subsampled])
        if roles.weights is not None:
            weights *= roles.weights[rows]
        groups = None if units is None else np.unique(units[rows], return_inverse=True)[1]
        parts = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        if len(splits) < min(3, spec.n_folds):
            parts = stratified_folds(strata[rows], N_PARTS, rng, groups)
        if len(rows) < n_tested:
            warnings.append(
                f"To fit the time budget, {len(rows):,} held-out rows stand for {n_tested:,}. "
                "Rare rows are the last to be left out."
            )
        if units is not None and units is copies:
            repeats = counted(len(units) - int(units.max()) - 1, "repeated row")
            warnings.append(
                f"The table has {repeats}. Copies were held out together, so that they do not "
                "flatter the metrics."
            )
        return cls(_scheme(spec), splits, rows, weights, parts, groups, warnings)

    @property
    def n_training(self) -> int:
        return max(len(split.training) for split in self.splits)

    def summary(self) -> Validation:
        return Validation(scheme=self.scheme, n_folds=len(self.splits), n_rows=len(self.rows))


def _scheme(spec: TrainSpec) -> Literal["stratified", "grouped", "time", "spatial"]:
    if spec.time is not None:
        return "time"
    if spec.coordinates:
        return "spatial"
    return "stratified" if spec.group is None else "grouped"


def _n_tested(strata: Codes, n_folds: int, most: int) -> int:
    """How many folds it takes to fill the held-out rows, or to hold out enough rare ones."""
    n_rare = max(len(strata) - np.bincount(strata).max(), 1)
    share = max(most / len(strata), min(ENOUGH_RARE_ROWS, most / 10) / n_rare)
    return int(np.clip(round(share * n_folds), 1, n_folds))


def _shuffled_splits(
    strata: Codes, units: Indices | None, n_folds: int, most: int, rng: np.random.Generator
) -> list[Split]:
    # Where a part of one fold is test enough, smaller folds leave more rows to learn from.
    while n_folds < 20 and _n_tested(strata, 2 * n_folds, most) == 1:
        n_folds *= 2
    folds = stratified_folds(strata, n_folds, rng, units)
    keep_strata_in_training(folds, strata, units)
    tested = np.flatnonzero(np.bincount(folds - ALWAYS_TRAINING, minlength=2)[1:])
    return [
        Split(np.flatnonzero(folds != fold), np.flatnonzero(folds == fold))
        for fold in tested[: _n_tested(strata, n_folds, most)]
    ]


def _time_splits(
    strata: Codes,
    units: Indices | None,
    times: Floats,
    spec: TrainSpec,
    most: int,
    rng: np.random.Generator,
) -> list[Split]:
    """The latest periods. With groups too, each period tests its own fold of them."""
    periods = time_folds(times, spec.n_folds)
    folds = None if units is None else stratified_folds(strata, spec.n_folds, rng, units)
    splits = []
    for period in np.unique(periods[periods >= 0])[-_n_tested(strata, spec.n_folds, most) :]:
        is_test = periods == period
        is_training = times < times[is_test].min() - max(spec.gap, spec.horizon)
        if folds is not None:
            is_test &= folds == period
            is_training &= folds != period
        # A fit needs something to tell apart.
        n_strata = np.count_nonzero(np.bincount(strata[is_training]))
        if is_test.any() and n_strata >= min(2, strata.max() + 1):
            splits.append(Split(np.flatnonzero(is_training), np.flatnonzero(is_test)))
    return splits


def _without_new_classes(splits: list[Split], y: Codes) -> tuple[list[Split], list[str]]:
    """Rows of a class that came after all training rows would teach the stack to distrust it."""
    known = [Split(s.training, s.test[np.isin(y[s.test], y[s.training])]) for s in splits]
    n_new = sum(len(s.test) for s in splits) - sum(len(s.test) for s in known)
    warning = f"The metrics leave out {n_new:,} of the rows, whose class had not occurred before."
    return [split for split in known if len(split.test)], [warning] if n_new else []


def _require_testable(objective: Objective, splits: list[Split], spec: TrainSpec) -> None:
    tested = [objective.y[split.test] for split in splits]
    if tested and np.ptp(np.concatenate(tested)):
        return
    if spec.time is not None:
        raise InputError(
            f"Ordered by {spec.time!r}, the earlier and the later rows do not both hold more than "
            f"one value of {spec.target!r}. Add rows, shorten `gap`, or leave out `time`."
        )
    if spec.group is not None or spec.coordinates:
        where = f"groups of {spec.group!r}" if spec.group is not None else "blocks of space"
        raise InputError(
            f"The rare rows lie in too few {where} to learn from some and be tested on others. "
            "Add rows from elsewhere, or choose finer groups."
        )
    raise ClassTooSmallError(
        "There are too few distinct rare rows to learn from some and be tested on others."
    )

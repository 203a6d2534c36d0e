"""Which rows each fit learns from and is tested on. Every candidate follows the same plan."""

from dataclasses import dataclass
from typing import Self

import numpy as np
import polars as pl

from counterpoise.errors import ClassTooSmallError, InputError
from counterpoise.notices import Notice
from counterpoise.types import Codes, Floats, Indices, Mask
from counterpoise.validation.folds import (
    ALWAYS_TRAINING,
    Split,
    forward_splits,
    keep_strata_in_training,
    stratified_folds,
)
from counterpoise.validation.structure import Structure
from counterpoise.validation.subsampling import subsample
from counterpoise.validation.target import EncodedTarget

# With this many rare rows held out, another fold adds little.
ENOUGH_RARE_ROWS = 1_000
N_PARTS = 5
# However many rows a period has, it is one period, and the next may be unlike it.
MIN_TIME_FOLDS, N_PERIODS = 3, 8


@dataclass(frozen=True)
class SplitPlan:
    """The splits, and their test rows end to end.

    Each held-out row has a weight, which includes the rows that it stands for, and a part. The
    blend, calibration and decision that a part is judged by come from the other parts. Rows of
    one of the `groups`, or of one of the `periods`, are not independent of each other.
    """

    splits: list[Split]
    rows: Indices
    weights: Floats
    fold_ids: Indices
    groups: Indices | None
    periods: Indices | None
    warnings: list[str]

    @classmethod
    def make(
        cls,
        structure: Structure,
        labels: EncodedTarget,
        n_folds: int,
        rng: np.random.Generator,
        most: int | None = None,
        most_folds: int | None = None,
    ) -> Self:
        """About `most` rows are held out at most, of fewer folds if need be."""
        strata, group_ids, times = (
            labels.strata,
            structure.groups_and_times.group_ids,
            structure.groups_and_times.times,
        )
        most, warnings, sampling = most or len(strata), list[str](), structure.sampling_weights
        if times is None:
            splits = _shuffled_splits(strata, group_ids, n_folds, most, rng)[:most_folds]
        else:
            gap = max(structure.spec.least_gap, structure.gap)
            forward = forward_splits(times, n_folds, gap, sampling)
            splits = _time_splits(labels, group_ids, forward, n_folds, rng)
            splits = splits[-max(_n_tested(strata, n_folds, most), MIN_TIME_FOLDS) :]
            splits = splits[-(most_folds or n_folds) :]
            if labels.has_classes:
                splits, warnings = _without_new_classes(splits, labels.y)
        _require_testable(labels, splits, structure)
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
        counts = weights if sampling is None else weights * sampling[rows]
        periods = None if times is None else periods_of(times[rows], counts)
        n_whole = round(counts.sum())
        if structure.weights is not None:
            weights *= structure.weights[rows]
        groups = None if group_ids is None else np.unique(group_ids[rows], return_inverse=True)[1]
        fold_ids = np.repeat(np.arange(len(splits)), [len(split.test) for split in splits])
        if len(splits) < min(3, n_folds):
            fold_ids = stratified_folds(strata[rows], N_PARTS, rng, groups)
        if len(rows) < n_tested:
            sentence = (
                f"To fit the time budget, {len(rows):,} held-out rows stand for {n_whole:,}. "
                "Rare rows are the last to be left out."
            )
            warnings.append(Notice("held_out_sampled", sentence, n_rows=len(rows), of=n_whole))
        return cls(splits, rows, weights, fold_ids, groups, periods, warnings)

    @property
    def n_training(self) -> int:
        return max(len(split.training) for split in self.splits)

    def are_new(self, subjects: pl.Series) -> Mask:
        """For each held-out row, whether its fit saw no row of its subject."""
        seen = (subjects[s.test].is_in(subjects[s.training].implode()) for s in self.splits)
        return ~pl.concat(seen).fill_null(False).to_numpy()


def periods_of(times: Floats, weights: Floats) -> Indices:
    """Stretches of about equally many rows, counting those that a sampled row stands for."""
    order = np.argsort(times, kind="stable")
    shares = np.cumsum(weights[order]) / weights.sum()
    starts = times[order][np.searchsorted(shares, np.arange(1, N_PERIODS) / N_PERIODS, "right")]
    return np.unique(np.searchsorted(starts, times, "right"), return_inverse=True)[1]


def _n_tested(strata: Codes, n_folds: int, most: int) -> int:
    """How many folds it takes to fill the held-out rows, or to hold out enough rare ones."""
    n_rare = max(len(strata) - np.bincount(strata).max(), 1)
    share = max(most / len(strata), min(ENOUGH_RARE_ROWS, most / 10) / n_rare)
    return int(np.clip(round(share * n_folds), 1, n_folds))


def _shuffled_splits(
    strata: Codes, group_ids: Indices | None, n_folds: int, most: int, rng: np.random.Generator
) -> list[Split]:
    # Where a part of one fold is test enough, smaller folds leave more rows to learn from.
    while n_folds < 20 and _n_tested(strata, 2 * n_folds, most) == 1:
        n_folds *= 2
    folds = stratified_folds(strata, n_folds, rng, group_ids)
    keep_strata_in_training(folds, strata, group_ids)
    tested = np.flatnonzero(np.bincount(folds - ALWAYS_TRAINING, minlength=2)[1:])
    return [Split.of(folds == fold) for fold in tested[: _n_tested(strata, n_folds, most)]]


def _time_splits(
    labels: EncodedTarget,
    group_ids: Indices | None,
    forward: list[Split],
    n_folds: int,
    rng: np.random.Generator,
) -> list[Split]:
    """With groups too, a period tests those that are new in it, and its own fold of the others."""
    strata, splits = labels.strata, []
    folds = None if group_ids is None else stratified_folds(strata, n_folds, rng, group_ids)
    for number, split in enumerate(forward):
        training, test = split.training, split.test
        if folds is not None and group_ids is not None:
            training = training[folds[training] != number]
            test = test[~np.isin(group_ids[test], group_ids[training])]
        # A fit needs something to tell apart.
        n_strata = np.count_nonzero(np.bincount(strata[training]))
        if len(test) and n_strata >= min(2, strata.max() + 1):
            splits.append(Split(training, test))
    return splits


def _without_new_classes(splits: list[Split], y: Codes) -> tuple[list[Split], list[str]]:
    """Rows of a class that came after all training rows would teach the stack to distrust it."""
    known = [Split(s.training, s.test[np.isin(y[s.test], y[s.training])]) for s in splits]
    n_new = sum(len(s.test) for s in splits) - sum(len(s.test) for s in known)
    sentence = f"The metrics leave out {n_new:,} of the rows, whose class had not occurred before."
    warning = Notice("new_classes_untested", sentence, n_rows=n_new)
    return [split for split in known if len(split.test)], [warning] if n_new else []


def _require_testable(labels: EncodedTarget, splits: list[Split], structure: Structure) -> None:
    tested, holdout = [labels.y[split.test] for split in splits], structure.holdout
    if tested and np.ptp(np.concatenate(tested)):
        return
    if holdout.time:
        raise InputError(
            f"Ordered by {holdout.time[0]!r}, the earlier and the later rows do not both hold more "
            f"than one value of {structure.spec.target!r}. Add rows, shorten `gap`, or leave out "
            "`time`."
        )
    if holdout.scheme != "stratified":
        where = f"groups of {holdout.group!r}" if holdout.group is not None else "blocks of space"
        raise InputError(
            f"The rare rows lie in too few {where} to learn from some and be tested on others. "
            "Add rows from elsewhere, or choose finer groups."
        )
    raise ClassTooSmallError(
        "There are too few distinct rare rows to learn from some and be tested on others."
    )

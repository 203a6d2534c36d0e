"""Ways to deal rows into folds so that what a fold tests stays unseen."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from counterpoise.types import Codes, Floats, Indices, Mask

# The fold of rows that every fit learns from and none is tested on.
ALWAYS_TRAINING = -1
# The earliest rows only teach: a fit on fewer would say little about the final one.
UNTESTED_PAST = 1 / 3
BLOCKS_A_FOLD = 4


@dataclass(frozen=True)
class Split:
    training: Indices
    test: Indices

    @classmethod
    def of(cls, is_test: Mask) -> Self:
        return cls(np.flatnonzero(~is_test), np.flatnonzero(is_test))


def stratified_folds(
    strata: Codes, n_folds: int, rng: np.random.Generator, group_ids: Indices | None = None
) -> Indices:
    """Each row's fold. Rows of one unit stay together, and strata are spread evenly."""
    sizes = np.bincount(strata)
    # Small integers sort in linear time.
    rarity = np.argsort(np.argsort(sizes)).astype(np.min_scalar_type(len(sizes)))[strata]
    if group_ids is None:
        order = rng.permutation(len(strata))
        folds = np.empty(len(strata), dtype=np.intp)
        folds[order[np.argsort(rarity[order], kind="stable")]] = np.arange(len(strata)) % n_folds
        return folds
    n_groups = group_ids.max() + 1
    rarest = np.full(n_groups, len(sizes), dtype=rarity.dtype)
    np.minimum.at(rarest, group_ids, rarity)
    loads = np.bincount(group_ids[rarity == rarest[group_ids]], minlength=n_groups)
    order = rng.permutation(n_groups)
    order = order[
        np.lexsort((-np.minimum(loads, 2**15 - 1).astype(np.int16)[order], rarest[order]))
    ]
    # Dealing back and forth, largest first, evens out units of unlike size.
    turns = np.arange(n_groups) % (2 * n_folds)
    folds = np.empty(n_groups, dtype=np.intp)
    folds[order] = np.minimum(turns, 2 * n_folds - 1 - turns)
    return folds[group_ids]


def keep_strata_in_training(folds: Indices, strata: Codes, group_ids: Indices | None) -> None:
    """Where one fold holds all of a stratum, set one of its units aside for training."""
    n_folds = folds.max() + 1
    cells = np.bincount(strata * n_folds + folds, minlength=(strata.max() + 1) * n_folds)
    for stratum in np.flatnonzero(np.count_nonzero(cells.reshape(-1, n_folds), axis=1) == 1):
        rows = np.flatnonzero(strata == stratum)
        if (folds[rows] != ALWAYS_TRAINING).all():
            folds[rows[0] if group_ids is None else group_ids == group_ids[rows[0]]] = (
                ALWAYS_TRAINING
            )


def time_folds(times: Floats, n_folds: int, sampling_weights: Floats | None = None) -> Indices:
    """Consecutive periods of about equally many rows. Rows of one moment stay together.

    A sample's periods are those of its whole table, however its rare rows crowd together.
    """
    shares = UNTESTED_PAST + (1 - UNTESTED_PAST) * np.arange(n_folds) / n_folds
    if sampling_weights is None:
        ends = np.quantile(times, shares, method="lower")
    else:
        ends = np.quantile(times, shares, method="inverted_cdf", weights=sampling_weights)
    ends = np.unique(np.minimum(ends, times.max(initial=times.min(), where=times < times.max())))
    return np.searchsorted(ends, times, "left") + ALWAYS_TRAINING


def forward_splits(
    times: Floats, n_folds: int, gap: float, sampling_weights: Floats | None = None
) -> list[Split]:
    """Each period, with the rows that precede it by more than `gap`, if there are any."""
    periods, splits = time_folds(times, n_folds, sampling_weights), []
    for period in range(periods.max() + 1):
        if len(test := np.flatnonzero(periods == period)):
            splits.append(Split(np.flatnonzero(times < times[test].min() - gap), test))
    return [split for split in splits if len(split.training)]


def equal_periods(times: Floats, n_periods: int) -> Indices:
    """Each row's period from 0, of about equally many rows. Rows of one moment stay together."""
    starts = np.unique(np.quantile(times, np.arange(1, n_periods) / n_periods, method="higher"))
    return np.searchsorted(starts[starts > times.min()], times, "right")


def spatial_blocks(coordinates: Floats, n_folds: int) -> Indices:
    """Each row's block, from halving the fullest block along its widest side.

    Rows without a position form one block.
    """
    blocks = [np.flatnonzero(~np.isnan(coordinates).any(axis=1))]
    whole: list[Indices] = []
    while blocks and len(blocks) + len(whole) < BLOCKS_A_FOLD * n_folds:
        rows = blocks.pop(int(np.argmax([len(block) for block in blocks])))
        if len(rows) and np.ptp(coordinates[rows], axis=0).any():
            is_low = _lower_half(coordinates[rows])
            blocks += [rows[is_low], rows[~is_low]]
        else:
            whole.append(rows)
    numbers = np.zeros(len(coordinates), dtype=np.intp)
    for number, rows in enumerate(blocks + whole, 1):
        numbers[rows] = number
    return np.unique(numbers, return_inverse=True)[1]


def _lower_half(points: Floats) -> Mask:
    values = points[:, np.ptp(points, axis=0).argmax()]
    middle = np.median(values)
    return values < middle if middle > values.min() else values <= middle

"""Ordered target statistics: what the rows before a row say of its category, and how common it is.

A mean over folds gives all rows of a category one of a few values, by which trees can tell the
folds apart and so work out a row's own target. A mean over the rows that come earlier in a random
order cannot be read that way (Prokhorenkova et al. 2018, "CatBoost").
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import kernel
from counterpoise.learners.preparing import centred_on_periods, rate_targets
from counterpoise.scoring.predictors.combinations import Combination, Combinations, Keys, keys_of
from counterpoise.types import Floats, Indices, Mask
from counterpoise.validation.folds import equal_periods
from counterpoise.validation.groups_and_times import GroupsAndTimes

PERIODS, PARTS = 8, 2
# The values that one fit keeps of all its combinations, and the fewest that each may keep.
MAX_KEYS, LEAST_KEYS = 1 << 21, 1 << 16


class Order(NamedTuple):
    """Rows in blocks. A row learns from earlier blocks only, and `ends` has each block's end."""

    rows: Indices
    ends: Indices

    @classmethod
    def of(cls, blocks: Floats, last: Mask) -> Self:
        """The rows by their rising `blocks`, and after all others those that are `last`."""
        blocks = np.where(last, np.inf, blocks)
        rows = np.argsort(blocks, kind="stable")
        is_end = np.append(blocks[rows[1:]] != blocks[rows[:-1]], True)
        return cls(rows, np.flatnonzero(is_end) + 1)


def turns(
    groups_and_times: GroupsAndTimes, last: Mask, rng: np.random.Generator
) -> list[tuple[Order, Indices]]:
    """Orders in which each row, unless it is `last`, has one turn to be learnt from.

    Times give the only order. Otherwise relatives lie together in a random one, which is rotated so
    that each part has its turn at the end, where a row has seen nearly as much as new rows will.
    """
    if groups_and_times.times is not None:
        periods = equal_periods(groups_and_times.times, PERIODS).astype(np.float64)
        return [(Order.of(periods, last), np.flatnonzero(~last))]
    units = (
        np.arange(len(last)) if groups_and_times.group_ids is None else groups_and_times.group_ids
    )
    places = PARTS * rng.random(units.max() + 1)[units]
    rotated = ((places + part) % PARTS for part in range(PARTS))
    return [(Order.of(own, last), np.flatnonzero((own >= PARTS - 1) & ~last)) for own in rotated]


def known_values(X: Floats, combination: Combination, most: int) -> tuple[Keys, Indices]:
    """The keys of the `most` commonest values, and each row's place among them or their number."""
    own = keys_of(X, combination)
    keys, counts = np.unique(own, return_counts=True)
    if len(keys) > most:
        keys = keys[counts > np.partition(counts, -most - 1)[-most - 1]]
    return keys, Combinations.of([combination], [keys]).positions(own[None])[0]


def most_keys(n_combinations: int) -> int:
    return max(MAX_KEYS // max(n_combinations, 1), LEAST_KEYS)


@dataclass(frozen=True)
class Statistics:
    """For each value of a combination: its frequency, then its mean excess in each target.

    A mean is drawn towards 0 by `smoothing` rows, so that an unknown value is all zeros. `addends`
    has for each row its weight, and its weighted excess in each target.
    """

    X: Floats
    addends: Floats
    smoothing: float
    is_timed: bool

    @classmethod
    def of(
        cls,
        X: Floats,
        y: NDArray[Any],
        weights: Floats,
        n_classes: int,
        groups_and_times: GroupsAndTimes,
        smoothing: float,
    ) -> Self:
        times, weights = groups_and_times.times, weights / weights.mean()
        periods = np.zeros(len(y), np.intp) if times is None else equal_periods(times, PERIODS)
        excess = [centred_on_periods(t, weights, periods) for t in rate_targets(y, n_classes)]
        addends = np.column_stack([weights, *(weights * each for each in excess)])
        return cls(X, addends, smoothing, times is not None)

    @property
    def width(self) -> int:
        """How many features each combination gives."""
        return self.addends.shape[1]

    def encode(
        self, combinations: Sequence[Combination], draws: Sequence[tuple[Order, Indices]]
    ) -> tuple[Combinations, NDArray[np.float32], Floats]:
        """The tables for new rows, and the features of each draw's rows in that draw's order.

        The features follow the rows' own, as for the predictor of a `LookedUp`.
        """
        first, width, n_rows = self.X.shape[1], self.width, len(self.X)
        drawn = np.concatenate([rows for _, rows in draws])
        features = np.empty((len(drawn), first + width * len(combinations)), order="F")
        features[:, :first] = self.X[drawn]
        places, start = np.full((len(draws), n_rows), -1), 0
        for own, (_, rows) in zip(places, draws, strict=True):
            own[rows], start = start + np.arange(len(rows)), start + len(rows)
        passes = [
            (order, own[order.rows], self.addends[order.rows])
            for own, (order, _) in zip(places, draws, strict=True)
        ]
        all_keys, tables = [], []
        for at, combination in enumerate(combinations):
            keys, slots = known_values(self.X, combination, most_keys(len(combinations)))
            counts = np.bincount(slots, minlength=len(keys) + 1)
            counts[-1] = 0
            own = features.T[first + at * width :][:width]
            for order, place, addends in passes:
                sums, seen = np.zeros((len(counts), width)), np.zeros((len(counts), 2), np.intp)
                _from_earlier_rows(
                    slots[order.rows], order.ends, addends, counts, self.smoothing, self.is_timed,
                    place, sums, seen, own,
                )  # fmt: skip
            table = sums / (sums[:, :1] + self.smoothing)
            table[:, 0] = counts
            all_keys.append(keys)
            tables.append(table[:-1])
        values = np.concatenate([*tables, np.zeros((1, width))], dtype=np.float32)
        return Combinations.of(combinations, all_keys), values, features


@kernel
def _from_earlier_rows(
    slots: Indices,
    ends: Indices,
    addends: Floats,
    counts: Indices,
    smoothing: float,
    is_timed: bool,
    places: Indices,
    sums: Floats,
    seen: Indices,
    features: Floats,
) -> None:
    """`seen` counts each value's rows: those of earlier blocks, and those up to this one's end.

    A frequency leaves out the row's own block. In time it knows no later row either, and is scaled
    up to the whole table.
    """
    start, unknown = 0, len(counts) - 1
    for end in ends:
        for row in range(start, end):
            seen[slots[row], 1] += slots[row] != unknown
        for row in range(start, end):
            slot, place = slots[row], places[row]
            if place < 0:
                continue
            if is_timed:
                features[0, place] = seen[slot, 0] * len(slots) / (start if start else 1)
            else:
                features[0, place] = counts[slot] - (seen[slot, 1] - seen[slot, 0])
            for k in range(1, len(features)):
                features[k, place] = np.float32(sums[slot, k] / (sums[slot, 0] + smoothing))
        for row in range(start, end):
            slot = slots[row]
            if slot != unknown:
                seen[slot, 0] = seen[slot, 1]
                for k in range(len(features)):
                    sums[slot, k] += addends[row, k]
        start = end

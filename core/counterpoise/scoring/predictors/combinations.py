"""Numbers that are looked up by the values that a row has in one column, or in several together."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import kernel
from counterpoise.scoring.blocks import Scorer, dense_columns
from counterpoise.scoring.predictor import Predictor, side_by_side
from counterpoise.scoring.storage.checks import (
    require,
    require_array,
    require_range,
    require_starts,
)
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Indices, Matrix

Keys: TypeAlias = NDArray[np.uint32]
Combination: TypeAlias = tuple[int, ...]

MAX_COLUMNS, NO_COLUMN = 4, -1

# Unsigned indexes spare Numba's test for negative ones.
u = np.uint64
_MULTIPLIER = u(0x9E3779B97F4A7C15)


@dataclass(frozen=True, eq=False)
class Combinations(Record, kind="combinations"):
    """The known values of some combinations of features.

    Row i of `features` is a combination, filled up with -1. Its known values are
    `keys[starts[i]:starts[i + 1]]`, as rising hashes. A missing value is a value like any other.
    """

    features: Indices
    starts: Indices
    keys: Keys

    @classmethod
    def of(cls, combinations: Sequence[Combination], keys: Sequence[Keys]) -> Self:
        starts = np.cumsum([0, *map(len, keys)])
        return cls(_padded(combinations), starts, np.concatenate([np.empty(0, np.uint32), *keys]))

    def check(self) -> None:
        require_array(self.features, "the combined features", np.intp, (None, MAX_COLUMNS))
        require_array(self.keys, "the combinations' keys", np.uint32, (None,))
        require_starts(self.starts, "the bounds of the keys", len(self.keys))
        require(len(self.starts) == len(self.features) + 1, "each combination needs its keys")
        falls = np.flatnonzero(self.keys[1:] <= self.keys[:-1]) + 1
        require(np.isin(falls, self.starts).all(), "a combination's keys must rise")

    def positions(self, keys: Keys) -> Indices:
        """The places in `self.keys` of keys (combinations, rows). Its length, for the unknown."""
        found = np.empty(keys.shape, dtype=np.intp)
        _find(keys, self.starts, self._buckets, self.keys, found)
        return found

    @cached_property
    def _buckets(self) -> NDArray[np.uint32]:
        """Hashes are even, so a key's size tells nearly where it lies. Here each search begins."""
        sizes = np.diff(self.starts)
        bucket = (self.keys * sizes.astype(u).repeat(sizes) >> u(32)).astype(np.intp)
        counts = np.bincount(bucket + self.starts[:-1].repeat(sizes), minlength=len(self.keys))
        return np.cumsum(np.append(0, counts), dtype=np.uint32)


def keys_of(X: Floats, combination: Combination) -> Keys:
    """Each row's hash of its values in these features."""
    return _keys(X, _padded([combination]))[0]


@dataclass(frozen=True, eq=False)
class LookedUp(Predictor, kind="looked_up"):
    """A predictor that reads the row, and after it a row of `values` for each combination.

    `values` has a row for each known key, and a last one for all others.
    """

    n_features: int
    combinations: Combinations
    values: NDArray[np.float32]
    predictor: Predictor

    @property
    def n_outputs(self) -> int:
        return self.predictor.n_outputs

    def check(self) -> None:
        known = self.combinations
        require(isinstance(known, Combinations), "the combinations are missing")
        require_range(known.features, "a combined feature", NO_COLUMN, self.n_features)
        require_array(self.values, "the values to look up", np.float32, (len(known.keys) + 1, None))
        width = self.n_features + len(known.features) * self.values.shape[1]
        require(
            isinstance(self.predictor, Predictor) and self.predictor.n_features == width,
            "a predictor does not fit its combinations",
        )

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        read = np.unique(np.concatenate(columns))
        places = [np.searchsorted(read, own) for own in columns]
        ends = np.cumsum([len(read), *(p.predictor.n_features - p.n_features for p in parts)])
        features = [
            np.append(own, NO_COLUMN)[part.combinations.features]
            for part, own in zip(parts, places, strict=True)
        ]
        score = side_by_side(
            [part.predictor for part in parts],
            [np.append(own, np.arange(*ends[at : at + 2])) for at, own in enumerate(places)],
        )

        def extended(X: Matrix) -> Floats:
            rows = np.empty((X.shape[0], ends[-1]))
            rows[:, : len(read)] = X = dense_columns(X, read)
            for part, own, first in zip(parts, features, ends, strict=False):
                _fill(part.combinations.positions(_keys(X, own)), part.values, first, rows)
            return rows

        return lambda X: score(extended(X))


def with_looked_up(X: Floats, combinations: Combinations, values: NDArray[np.float32]) -> Floats:
    """The rows as the predictor of a `LookedUp` reads them."""
    rows = np.empty((len(X), X.shape[1] + len(combinations.features) * values.shape[1]))
    rows[:, : X.shape[1]] = X
    _fill(combinations.positions(_keys(X, combinations.features)), values, X.shape[1], rows)
    return rows


def _padded(combinations: Sequence[Combination]) -> Indices:
    features = np.full((len(combinations), MAX_COLUMNS), NO_COLUMN)
    for row, combination in zip(features, combinations, strict=True):
        row[: len(combination)] = combination
    return features


def _keys(X: Floats, features: Indices) -> Keys:
    keys = np.empty((len(features), len(X)), dtype=np.uint32)
    _hash(X, features, keys)
    return keys


@kernel
def _hash(X: Floats, features: Indices, keys: Keys) -> None:
    for at in range(len(features)):
        for row in range(len(X)):
            key = u(1)
            for place in range(MAX_COLUMNS):
                if features[at, place] == NO_COLUMN:
                    break
                x = X[row, u(features[at, place])]
                # Zeros and missing values each have more than one pattern of bits.
                key ^= np.float64(x + 0.0).view(np.uint64) if x == x else u(1)
                key = (key ^ (key >> u(32))) * _MULTIPLIER
                key = (key ^ (key >> u(29))) * _MULTIPLIER
            keys[at, row] = key >> u(32)


@kernel
def _find(wanted: Keys, starts: Indices, buckets: Keys, keys: Keys, found: Indices) -> None:
    for at in range(len(wanted)):
        size = u(starts[at + 1] - starts[at])
        for row in range(wanted.shape[1]):
            key, position = wanted[at, row], len(keys)
            if size:
                bucket = u(starts[at]) + (u(key) * size >> u(32))
                for place in range(np.intp(buckets[bucket]), np.intp(buckets[bucket + u(1)])):
                    position = place if keys[u(place)] == key else position
            found[at, row] = position


@kernel
def _fill(positions: Indices, values: NDArray[np.float32], first: int, rows: Floats) -> None:
    width = values.shape[1]
    for row in range(len(rows)):
        for at in range(len(positions)):
            for k in range(width):
                rows[row, u(first + at * width + k)] = values[u(positions[at, row]), k]

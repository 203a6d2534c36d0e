"""Search for the columns, alone and together, whose values say something of the target.

A small booster learns from single columns. The statistics of pairs then compete to explain what it
got wrong, the best pairs are extended to triples, and so on.
"""

import hashlib
import itertools
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy.special import logit

from counterpoise.learners.base import Deadline
from counterpoise.learners.boosting import import_lightgbm
from counterpoise.learners.categories.statistics import Statistics, turns
from counterpoise.learners.preparing import mean_and_spread
from counterpoise.scoring.predictors.combinations import Combination, keys_of
from counterpoise.types import Floats, Indices
from counterpoise.validation.duplicates import fingerprints
from counterpoise.validation.groups_and_times import GroupsAndTimes
from counterpoise.validation.subsampling import subsample

# The rows whose statistics are taken, and those of them that judge the candidates.
MAX_ROWS, JUDGING_ROWS = 100_000, 8_000
# A number can act as a category if its values have so many rows each.
LEAST_REPEATS = 4
# A column with no more values than this needs no statistics: trees tell its values apart.
FEW_VALUES = 8
MAX_SINGLES, MAX_PAIRED, MAX_EXTENDED = 40, 12, 8
# How many pairs, triples and combinations of four are kept at most.
MAX_KEPT = (20, 14, 6)
# A split counts from this gain, which is on the scale of a chi-squared statistic.
LEAST_GAIN = 8.0
SMOOTHING = 1.0
REMEMBERED = 64

# A fold's search is the same for every pipeline that is tried on it.
_found: dict[bytes, list[Combination]] = {}


def choose_combinations(
    X: Floats,
    y: NDArray[Any],
    weights: Floats,
    n_classes: int,
    groups_and_times: GroupsAndTimes,
    categorical: Sequence[int],
    excluded: Sequence[int],
    most_columns: int,
    deadline: Deadline,
) -> list[Combination]:
    """Combinations of up to `most_columns` features, none `excluded`, the shorter first."""
    rows, _ = subsample(y, MAX_ROWS, np.random.default_rng(0))
    X, y, weights, groups_and_times = X[rows], y[rows], weights[rows], groups_and_times[rows]
    # The -1 keeps the two lists of features apart.
    given = (
        fingerprints(X),
        y,
        weights,
        groups_and_times.group_ids,
        groups_and_times.times,
        categorical,
        [-1],
        excluded,
    )
    digest = hashlib.blake2b(b"".join(np.array(a).tobytes() for a in given if a is not None))
    digest.update(bytes([most_columns > 1]))
    if (found := _found.get(key := digest.digest())) is None:
        search = _Search(X, y, weights, n_classes, groups_and_times)
        found = search.run(categorical, excluded, most_columns > 1, deadline)
        if len(_found) >= REMEMBERED:
            _found.clear()
        if not deadline.has_passed():
            _found[key] = found
    return [combination for combination in found if len(combination) <= most_columns]


class _Search:
    def __init__(
        self,
        X: Floats,
        y: NDArray[Any],
        weights: Floats,
        n_classes: int,
        groups_and_times: GroupsAndTimes,
    ) -> None:
        rng, self.has_classes = np.random.default_rng(0), n_classes > 0
        if self.has_classes:
            y = (y != np.bincount(y).argmax()).astype(np.intp)
        else:
            centre, spread = mean_and_spread(y)
            y = (y - centre) / spread
        self.X = X
        self.statistics = Statistics.of(
            X, y, weights, min(n_classes, 2), groups_and_times, SMOOTHING
        )
        rows, stands_for = subsample(y, JUDGING_ROWS, rng)
        every = turns(groups_and_times, np.zeros(len(y), dtype=bool), rng)
        self.draws = [(order, own[np.isin(own, rows, kind="table")]) for order, own in every]
        drawn = np.concatenate([own for _, own in self.draws])
        rows, stands_for = drawn, stands_for[np.searchsorted(rows, drawn)]
        # Rare rows stay as frequent as the sample made them, so that a gain is one of evidence.
        self.y, self.weights = y[rows], weights[rows] * (1.0 if self.has_classes else stands_for)
        self.weights /= self.weights.mean()
        mean = np.average(self.y, weights=self.weights)
        self.scores = np.full(len(rows), logit(mean) if self.has_classes else mean)
        self.partitions: set[tuple[int, int]] = set()

    def run(
        self,
        categorical: Sequence[int],
        excluded: Sequence[int],
        combines: bool,
        deadline: Deadline,
    ) -> list[Combination]:
        sizes = np.array([len(np.unique(values)) for values in self.X.T])
        is_usable = LEAST_REPEATS * sizes <= len(self.X)
        is_usable[list(categorical)], is_usable[list(excluded)] = True, False
        columns = np.flatnonzero(is_usable & (sizes > 1)).tolist()
        if not columns:
            return []
        named: list[Combination] = [
            (at,) for at in columns if at in categorical and sizes[at] > FEW_VALUES
        ]
        named = self._distinct(named)
        own, gains = self._gains(named, rounds=30)
        for (at,), gain in zip(named, gains, strict=True):
            own[at] += gain
        found = sorted(named, key=lambda single: -own[single])[:MAX_SINGLES]
        columns.sort(key=lambda at: -own[at])
        numbers = [(at,) for at in columns if at not in categorical and sizes[at] > FEW_VALUES]
        columns = columns[:MAX_PAIRED]
        pairs = itertools.combinations(sorted(columns), 2) if combines else ()
        candidates: list[Combination] = [*numbers[:MAX_PAIRED], *pairs]
        for most in MAX_KEPT:
            if deadline.has_passed() or not (candidates := self._distinct(candidates)):
                break
            gains = self._gains(candidates, rounds=15)[1]
            kept = [candidates[at] for at in np.argsort(-gains, kind="stable")[:most] if gains[at]]
            found += kept
            parents = [combination for combination in kept if len(combination) > 1][:MAX_EXTENDED]
            candidates = [tuple(sorted({*parent, at})) for parent in parents for at in columns]
        return sorted(found, key=len)

    def _distinct(self, candidates: list[Combination]) -> list[Combination]:
        """Without those that divide the rows as an earlier one does, as a city and its zip code."""
        kept = []
        for candidate in dict.fromkeys(candidates):
            counts: Indices = np.unique(keys_of(self.X, candidate), return_counts=True)[1]
            if (partition := (len(counts), int(counts @ counts))) not in self.partitions:
                self.partitions.add(partition)
                kept.append(candidate)
        return kept

    def _gains(self, candidates: list[Combination], rounds: int) -> tuple[Floats, Floats]:
        """Boost on, and say what each of the rows' own features gained, and each candidate."""
        lightgbm, n_own = import_lightgbm(), self.X.shape[1]
        features = self.statistics.encode(candidates, self.draws)[2]
        settings = {
            "objective": "binary" if self.has_classes else "regression",
            "learning_rate": 0.15,
            "num_leaves": 12,
            "min_gain_to_split": LEAST_GAIN * (1 if self.has_classes else self._mean_square()),
            "lambda_l2": 5.0,
            "feature_fraction": 0.4,
            "max_bin": 31,
            "bin_construct_sample_cnt": 2_000,
            "feature_pre_filter": False,
            "num_threads": 1,
            "force_col_wise": True,
            "deterministic": True,
            "verbosity": -1,
        }
        rows = lightgbm.Dataset(
            features, self.y, weight=self.weights, init_score=self.scores, params=settings
        )
        booster = lightgbm.Booster(settings, rows)
        for _ in range(rounds):
            booster.update()
        self.scores = self.scores + booster.predict(features, raw_score=True, num_threads=1)
        gains = booster.feature_importance("gain")
        return gains[:n_own], gains[n_own:].reshape(-1, self.statistics.width).sum(axis=1)

    def _mean_square(self) -> float:
        return float(np.average((self.y - self.scores) ** 2, weights=self.weights))

"""Where looks leave a doubt, ask a quick model."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple, Protocol, Self

import numpy as np
from numpy.typing import NDArray

from counterpoise.types import Codes, Floats, Indices, Mask
from counterpoise.validation.cells import Cells
from counterpoise.validation.folds import Split, forward_splits, stratified_folds
from counterpoise.validation.groups_and_times import INDEPENDENT_ROWS, GroupsAndTimes
from counterpoise.validation.subsampling import subsample
from counterpoise.validation.target import EncodedTarget

MAX_CELLS, MIN_ROWS, MAX_ROWS, MAX_COLUMNS = 400_000, 4_000, 30_000, 100
N_PERIODS, N_FOLDS = 4, 3
MIN_RARE_ROWS = 15
# Of a numeric target, the values that count as rare within each test.
RARE_SHARE = 0.15
# A difference counts from this share of the average precision, and this many standard errors.
CLEARLY_WORSE, CLEARLY_BETTER, ERRORS = 0.1, 0.03, 2.5
# A loss counts from this share, and must be lower in all periods but one.
LEAST_LOSS_GAIN = 0.01


class QuickModel(Protocol):
    """Fits on the rows `X`, and gives for `X_test` the chance that `y` is true, or its value."""

    def __call__(
        self,
        X: Floats,
        y: NDArray[Any],
        weights: Floats,
        groups_and_times: GroupsAndTimes,
        categorical: Sequence[int],
        X_test: Floats,
    ) -> Floats: ...


class QuickFeature(NamedTuple):
    values: Floats
    is_category: bool = False


@dataclass(frozen=True)
class QuickScores:
    """A quick model's results. Those of one set of test rows can be compared row by row.

    Attributes
    ----------
    precisions : for each test, the precision at each rare row. Their mean is average precision.
    losses : for each test, the mean log loss or squared error.
    """

    precisions: list[Floats]
    losses: Floats

    @property
    def average_precision(self) -> float:
        return float(np.concatenate(self.precisions).mean())

    def leads(self, other: "QuickScores", margin: float) -> bool:
        gains = np.concatenate(self.precisions) - np.concatenate(other.precisions)
        if len(gains) < MIN_RARE_ROWS:
            return False
        error = gains.std() / np.sqrt(len(gains))
        return bool(gains.mean() > max(margin * self.average_precision, ERRORS * error))

    def improves_on(self, other: "QuickScores") -> bool:
        """Whether it is better in a way that holds from period to period."""
        most = max(len(self.losses) - 1, 2)
        pairs = zip(self.precisions, other.precisions, strict=True)
        if self.leads(other, CLEARLY_BETTER):
            return sum(own.sum() > theirs.sum() for own, theirs in pairs) >= most
        # The latest period is the most like those to come.
        is_lower = self.losses < other.losses
        is_lasting = is_lower[-1] and is_lower.sum() >= most
        is_large = self.losses.sum() < (1 - LEAST_LOSS_GAIN) * other.losses.sum()
        return bool(is_lasting and is_large and not other.leads(self, 0.0))


@dataclass(frozen=True)
class QuickModelSample:
    """A sample of the rows that keeps the rare ones, and the quick model to try on it."""

    model: QuickModel
    rows: Indices
    cells: Cells
    y: NDArray[Any]
    strata: Codes
    weights: Floats

    @classmethod
    def of(
        cls, model: QuickModel, cells: Cells, labels: EncodedTarget, sampling_weights: Floats | None
    ) -> Self:
        most = int(np.clip(MAX_CELLS // max(len(cells.columns), 1), MIN_ROWS, MAX_ROWS))
        strata = labels.is_rare.astype(np.intp)
        rows, weights = subsample(strata, most, np.random.default_rng(0))
        if sampling_weights is not None:
            weights *= sampling_weights[rows]
        y = labels.is_rare[rows]
        if not labels.has_classes:
            y = labels.y[rows].clip(*np.quantile(labels.y[rows], [0.001, 0.999]))
        return cls(model, rows, cells.take(rows), y, strata[rows], weights)

    def feature(self, name: str, as_category: bool = False) -> QuickFeature:
        is_ordered = self.cells.is_number(name) or self.cells.is_date(name)
        if is_ordered and not as_category:
            return QuickFeature(self.cells.values(name))
        values = self.cells.values(name)
        codes = np.unique(values, return_inverse=True)[1]
        return QuickFeature(np.where(np.isnan(values), np.nan, codes), is_category=True)

    def features(self, names: Sequence[str]) -> dict[str, QuickFeature]:
        """Without free text, and of a wide table only some."""
        names = [name for name in names if self.cells.columns[name].holds != "text"]
        return {name: self.feature(name) for name in names[:: len(names) // MAX_COLUMNS + 1]}

    def periods(self, times: Floats) -> list[Split]:
        """The later periods that can be learnt for and tested."""
        return [s for s in forward_splits(times, N_PERIODS, 0.0) if self._is_testable(s)]

    def n_rare(self, rows: Indices) -> int:
        """Every value tells something, but of classes hardly any row except the rare ones."""
        return int(self.y[rows].sum()) if self.y.dtype == bool else len(rows)

    def on_later_rows(
        self, features: Mapping[str, QuickFeature], times: Floats
    ) -> tuple[float, float] | None:
        """Average precision after shuffling and on later rows, if the latter is clearly worse.

        Both fits have as many rows of each kind, and rows are ranked within their period only.
        A column that merely bears on the target, as a date of birth does, then makes no difference.
        """
        rng, strict, shuffled = np.random.default_rng(0), [], []
        for period in self.periods(times):
            test = period.test[stratified_folds(self.strata[period.test], 2, rng) == 0]
            rest = rng.permutation(np.setdiff1d(np.arange(len(times)), test))
            sizes = enumerate(np.bincount(self.strata[period.training]))
            drawn = np.concatenate([rest[self.strata[rest] == kind][:n] for kind, n in sizes])
            strict.append(Split(period.training, test))
            shuffled.append(Split(drawn, test))
        if len(strict) < N_PERIODS - 1 or not features:
            return None
        return _if_worse(self.score(features, shuffled), self.score(features, strict))

    def after_a_gap(
        self,
        features: Mapping[str, QuickFeature],
        times: Floats,
        gap: float,
        half_life: float | None,
    ) -> tuple[float, float] | None:
        """Average precision on the next rows and `gap` further on, if the latter is clearly worse.

        Both fits have as many rows, so only the age of what they learnt differs.
        """
        order, near, far = np.argsort(times, kind="stable"), [], []
        for split in forward_splits(times, N_PERIODS, gap)[1:]:
            n_earlier = np.count_nonzero(times < times[split.test].min())
            latest = Split(np.sort(order[n_earlier - len(split.training) : n_earlier]), split.test)
            if self._is_testable(split) and self._is_testable(latest):
                near.append(latest)
                far.append(split)
        if not far:
            return None
        groups_and_times = GroupsAndTimes(times=times)
        return _if_worse(
            *(self.score(features, each, groups_and_times, half_life) for each in (near, far))
        )

    def on_new_subjects(
        self, features: Mapping[str, QuickFeature], subjects: Indices
    ) -> tuple[float, float] | None:
        """Average precision after shuffling and on new subjects, if the latter is clearly worse."""
        group_ids, scores = np.unique(subjects, return_inverse=True)[1], []
        for groups_and_times in (INDEPENDENT_ROWS, GroupsAndTimes(group_ids)):
            folds = stratified_folds(
                self.strata, N_FOLDS, np.random.default_rng(0), groups_and_times.group_ids
            )
            splits = [Split.of(folds == fold) for fold in range(N_FOLDS)]
            if not features or not all(map(self._is_testable, splits)):
                return None
            predictions = np.empty(len(folds))
            for split in splits:
                predictions[split.test] = self._predict(features, split, groups_and_times, None)
            scores.append(self._scores([np.arange(len(folds))], [predictions]))
        return _if_worse(*scores)

    def score(
        self,
        features: Mapping[str, QuickFeature],
        splits: list[Split],
        groups_and_times: GroupsAndTimes = INDEPENDENT_ROWS,
        half_life: float | None = None,
    ) -> QuickScores:
        predictions = [
            self._predict(features, split, groups_and_times, half_life) for split in splits
        ]
        return self._scores([split.test for split in splits], predictions)

    def _is_testable(self, split: Split) -> bool:
        return all(
            len(rows) > 3 and np.ptp(self.y[rows] * 1.0) for rows in (split.training, split.test)
        )

    def _predict(
        self,
        features: Mapping[str, QuickFeature],
        split: Split,
        groups_and_times: GroupsAndTimes,
        half_life: float | None,
    ) -> Floats:
        X, rows = np.column_stack([each.values for each in features.values()]), split.training
        categorical = [at for at, each in enumerate(features.values()) if each.is_category]
        y, own = self.y[rows], groups_and_times[rows]
        weights = self.weights[rows] * own.recency(half_life, y if y.dtype == bool else None)
        return self.model(X[rows], y, weights, own, categorical, X[split.test])

    def _scores(self, tests: list[Indices], predictions: list[Floats]) -> QuickScores:
        precisions, losses = [], []
        for rows, found in zip(tests, predictions, strict=True):
            y, weights = self.y[rows], self.weights[rows]
            if y.dtype == bool:
                errors = -np.log(np.where(y, found, 1 - found).clip(1e-6))
            else:
                errors, y = (found - y) ** 2, y >= np.quantile(y, 1 - RARE_SHARE)
            precisions.append(_precisions(y, found, weights))
            losses.append(np.average(errors, weights=weights))
        return QuickScores(precisions, np.array(losses))


def _precisions(is_rare: Mask, scores: Floats, weights: Floats) -> Floats:
    """For each rare row, the share of rare ones among the rows that score as high."""
    order = np.argsort(-scores, kind="stable")
    ends = np.searchsorted(-scores[order], -scores[is_rare], "right") - 1
    return np.cumsum((weights * is_rare)[order])[ends] / np.cumsum(weights[order])[ends]


def _if_worse(shuffled: QuickScores, strict: QuickScores) -> tuple[float, float] | None:
    if not shuffled.leads(strict, CLEARLY_WORSE):
        return None
    return shuffled.average_precision, strict.average_precision

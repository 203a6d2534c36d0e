"""Fit the steps that turn encoded rows into what a learner can read, on training rows only."""

from collections.abc import Sequence
from dataclasses import replace
from typing import Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
from scipy.special import logit, ndtri

from counterpoise.errors import InputError
from counterpoise.scoring import Preparation
from counterpoise.scoring.blocks import dense_columns
from counterpoise.scoring.predictors.preparation import Operation, Step
from counterpoise.types import Floats, Indices, Matrix
from counterpoise.validation.groups_and_times import INDEPENDENT_ROWS, GroupsAndTimes

Scaling: TypeAlias = Literal["standard", "quantile", "none"]

# Trees waste splits on many indicators, while a linear model needs one for each effect.
MAX_ONE_HOT = {"none": 6, "standard": 40, "quantile": 40}
# In a very large table fewer categories get an indicator, and their mean targets do the rest.
MAX_ONE_HOT_CELLS, LEAST_ONE_HOT = 1 << 25, 3
# A category of more values than this is a kind of identifier, whose frequency may tell something.
MANY_VALUES = 100
MAX_CODE = 1 << 24
MAX_RATE_CLASSES = 8
RATE_FOLDS, RATE_PERIODS = 5, 8
N_KNOTS = 33
# One absurd value in a new row must not decide its prediction.
MAX_DEVIATIONS = 20.0
MAX_DENSE_COLUMNS = 500
# Sums of such numbers stay finite in float32, in which scikit-learn's trees work.
LARGEST = 1e30


def fit_preparation(
    X: Matrix,
    y: NDArray[Any],
    *,
    categorical: Sequence[int] = (),
    scaling: Scaling = "standard",
    n_classes: int = 0,
    weights: Floats | None = None,
    groups_and_times: GroupsAndTimes = INDEPENDENT_ROWS,
) -> tuple[Preparation, Matrix]:
    """The preparation, and the training rows as the learner should see them.

    Numbers are scaled and their missing values filled and flagged; with `none`, which is for trees,
    they stay as they are. Frequent categories become indicators. A column with more of them also
    becomes each category's mean target, which for a training row comes from other rows only: none
    of its `groups_and_times`, and earlier ones if they have times. One with very many also becomes
    each category's frequency. Text stays sparse. `n_classes` is 0 for regression.
    """
    plain, passed = _plain_and_passed(X, categorical)
    rows = dense_columns(X, plain) if sparse.issparse(X) else X
    weights = np.ones(len(y)) if weights is None else weights / weights.mean()
    steps: list[Step] = []
    cross_fitted: dict[int, Floats] = {}
    rates = None
    affordable = MAX_ONE_HOT_CELLS // (len(y) * max(len(categorical), 1))
    most_one_hot = min(MAX_ONE_HOT[scaling], max(affordable, LEAST_ONE_HOT))
    for source, values in zip(plain.tolist(), rows.T, strict=True):
        if source not in categorical:
            steps += _number_steps(source, values, scaling, keep_missing=not len(passed))
            continue
        slots = _slots(values, source)
        counts = np.bincount(slots)
        is_many = np.count_nonzero(counts[1:]) > most_one_hot
        if not (is_many and scaling == "none"):
            steps += _indicator_steps(source, counts, most_one_hot)
        if is_many:
            rates = rates or _Rates(rows, y, weights, n_classes, groups_and_times)
            for table, own in rates.encode(slots, as_score=scaling != "none"):
                cross_fitted[len(steps)] = own
                steps.append(Step(source, Operation.LOOK_UP, table))
        # In time order a count would rise from row to row, and know of later ones.
        if np.count_nonzero(counts) > MANY_VALUES and groups_and_times.times is None:
            table, cross_fitted[len(steps)] = _frequencies(
                slots, counts, groups_and_times.group_ids
            )
            steps.append(Step(source, Operation.LOOK_UP, table))
    if not steps and not len(passed):
        steps.append(Step(0, Operation.LOOK_UP, np.zeros(1)))
    preparation = Preparation.of(steps, passed)
    return preparation, _with_columns(preparation.transform(X), cross_fitted, len(steps))


def keep_words(
    preparation: Preparation, rows: Matrix, y: NDArray[Any], n_classes: int, most: int
) -> tuple[Preparation, Matrix]:
    """Drop all but the `most` passed columns, judged by their correlation with the target."""
    n_derived = len(preparation.sources)
    words = rows[:, n_derived:]
    targets = np.eye(n_classes)[y] if n_classes else y[:, None]
    targets = (targets - targets.mean(axis=0)) / np.maximum(targets.std(axis=0), 1 / LARGEST)
    # A few rows' worth is added, so that a word seen once in a rare row does not come first.
    strength = ((words.T @ targets) ** 2).max(axis=1) / (abs(words).sum(axis=0) + 10)
    kept = np.sort(np.argsort(-strength, kind="stable")[:most])
    columns = np.concatenate([np.arange(n_derived), n_derived + kept])
    return replace(preparation, passed=preparation.passed[kept]), rows[:, columns]


def mean_and_spread(values: Floats) -> tuple[float, float]:
    """What standardizes the values. The spread of equal ones is taken to be 1."""
    return float(values.mean()), float(values.std()) or 1.0


def rate_targets(y: NDArray[Any], n_classes: int) -> list[Floats]:
    """What a category gets a mean of: each rare class's indicator, or the standardized value."""
    if not n_classes:
        centre, spread = mean_and_spread(y)
        return [(y - centre) / spread]
    rarest = np.argsort(np.bincount(y, minlength=n_classes), kind="stable")
    encoded = rarest[: 1 if n_classes == 2 else MAX_RATE_CLASSES]
    return [(y == code).astype(np.float64) for code in encoded]


def centred_on_periods(target: Floats, weights: Floats, periods: Indices) -> Floats:
    """A category is not to blame for having occurred in a bad period."""
    sizes = np.bincount(periods, weights)[periods]
    return target - np.bincount(periods, weights * target)[periods] / sizes


def _plain_and_passed(X: Matrix, categorical: Sequence[int]) -> tuple[Indices, Indices]:
    """In sparse rows, columns of small and mostly zero values pass, and empty ones are dropped."""
    if isinstance(X, np.ndarray):
        return np.arange(X.shape[1]), np.empty(0, dtype=np.intp)
    filled = np.bincount(X.indices, minlength=X.shape[1])
    is_plain = filled > X.shape[0] / 2
    is_plain[X.indices[~(np.abs(X.data) <= 1)]] = True
    is_plain[np.flatnonzero(is_plain)[MAX_DENSE_COLUMNS:]] = False
    is_plain[list(categorical)] = True
    return np.flatnonzero(is_plain), np.flatnonzero((filled > 0) & ~is_plain)


def _number_steps(source: int, values: Floats, scaling: Scaling, keep_missing: bool) -> list[Step]:
    if scaling == "none" and keep_missing:
        return [Step(source, Operation.CLIP, np.array([np.nan, -LARGEST, LARGEST]))]
    present = np.clip(values[~np.isnan(values)], -LARGEST, LARGEST)
    steps = []
    if 0 < len(present) < len(values):
        steps.append(_missing_flag(source))
    if not len(present) or present.min() == present.max():
        return steps
    if scaling == "none":
        return [
            Step(source, Operation.CLIP, np.array([np.median(present), -LARGEST, LARGEST])),
            *steps,
        ]
    if scaling == "quantile":
        return [Step(source, Operation.INTERPOLATE, _normal_scores(present)), *steps]
    factor = 1 / max(present.std(), 1 / LARGEST)
    table = np.array([0.0, present.mean(), factor, MAX_DEVIATIONS])
    return [Step(source, Operation.SCALE, table), *steps]


def _normal_scores(values: Floats) -> Floats:
    """The table that makes these values roughly standard normal. Ties share their middle rank."""
    ordered = np.sort(values)
    shares = (1 - np.cos(np.linspace(0, np.pi, N_KNOTS))) / 2
    knots = np.unique(ordered[np.round(shares * (len(ordered) - 1)).astype(np.intp)])
    ranks = np.searchsorted(ordered, knots, "left") + np.searchsorted(ordered, knots, "right")
    return np.concatenate([[0.0], knots, ndtri(ranks / (2 * len(ordered)))])


def _slots(values: Floats, source: int) -> Indices:
    """0 for a missing value, and otherwise the code plus one: positions in a look-up table."""
    if (values >= MAX_CODE).any():
        raise InputError(
            f"Feature {source} is categorical, so it must hold codes below {MAX_CODE}."
        )
    return np.where(values >= 0, values + 1, 0).astype(np.intp)


def _indicator_steps(source: int, counts: Indices, most: int) -> list[Step]:
    frequent = np.argsort(-counts[1:], kind="stable")[:most]
    frequent = np.sort(frequent[counts[1:][frequent] > 0])
    steps = [Step(source, Operation.EQUALS, np.array([0.0, code])) for code in frequent]
    return [*steps, _missing_flag(source)] if counts[0] else steps


def _frequencies(slots: Indices, counts: Indices, units: Indices | None) -> tuple[Floats, Floats]:
    """The scaled log counts for new rows, and for training rows without their relatives."""
    others = counts[slots] - 1
    if units is not None:
        _, cells, own = np.unique(
            units * len(counts) + slots, return_inverse=True, return_counts=True
        )
        others = counts[slots] - own[cells]
    scale = max(np.log1p(others).mean(), 1.0)
    return np.log1p(counts) / scale, np.log1p(others) / scale


def _missing_flag(source: int) -> Step:
    return Step(source, Operation.CLIP, np.array([1.0, 0.0, 0.0]))


class _Rates:
    """Target encoding: each category's mean target, shrunk towards the mean of all rows."""

    def __init__(
        self,
        rows: Floats,
        y: NDArray[Any],
        weights: Floats,
        n_classes: int,
        groups_and_times: GroupsAndTimes,
    ) -> None:
        self.weights, self.is_rate = weights, n_classes > 0
        self.targets = rate_targets(y, n_classes)
        self.is_ordered = groups_and_times.times is not None
        self.n_folds = RATE_PERIODS if self.is_ordered else RATE_FOLDS
        self.folds = groups_and_times.folds(rows, y, self.n_folds, seed=0)

    def encode(self, slots: Indices, as_score: bool) -> list[tuple[Floats, Floats]]:
        """For each target, the table for new rows and the values for the training rows."""
        cells, shape = slots * self.n_folds + self.folds, (slots.max() + 1, self.n_folds)
        sizes = np.bincount(cells, self.weights, shape[0] * shape[1]).reshape(shape)
        encoded = []
        for target in self.targets:
            mean = np.average(target, weights=self.weights)
            residuals = centred_on_periods(target, self.weights, self.folds * self.is_ordered)
            excess = np.bincount(cells, self.weights * residuals, sizes.size).reshape(shape)
            size, total = sizes.sum(axis=1), excess.sum(axis=1)
            prior = _prior_rows(size, total, np.average(residuals**2, weights=self.weights))
            table = total / (size + prior)
            others = (self._of_others(excess) / (self._of_others(sizes) + prior)).ravel()[cells]
            if as_score and self.is_rate and 0 < mean < 1:
                table, others = (self._as_score(part, mean) for part in (table, others))
            encoded.append((table, others))
        return encoded

    def _of_others(self, sums: Floats) -> Floats:
        """For each fold, the total over the folds that it may learn from."""
        totals = sums.cumsum(axis=1) if self.is_ordered else sums.sum(axis=1, keepdims=True)
        return totals - sums

    def _as_score(self, excess: Floats, mean: float) -> Floats:
        rates = mean + excess
        if self.is_ordered:
            # Measured against its own periods, a rate can pass 0 or 1.
            rates = rates.clip(mean / 10, 1 - (1 - mean) / 10)
        return logit(rates) - logit(mean)


def _prior_rows(sizes: Floats, excess: Floats, variance: float) -> float:
    """How many rows the overall mean counts for: noise within over signal between categories."""
    seen = sizes > 0
    between = ((excess[seen] ** 2 / sizes[seen]).sum() - (seen.sum() - 1) * variance) / sizes.sum()
    return float(np.clip(variance / max(between, 1e-12), 2.0, 500.0))


def _with_columns(rows: Matrix, columns: dict[int, Floats], n_derived: int) -> Matrix:
    if not columns:
        return rows
    derived = rows if isinstance(rows, np.ndarray) else rows[:, :n_derived].toarray()
    for position, values in columns.items():
        derived[:, position] = values
    if derived is rows:
        return rows
    return sparse.hstack([sparse.csr_array(derived), rows[:, n_derived:]], format="csr")

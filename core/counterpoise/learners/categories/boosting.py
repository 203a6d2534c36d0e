"""Boosted trees on the ordered target statistics of categories and their combinations."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from counterpoise.learners.base import BaseClassifier, BaseRegressor, Deadline
from counterpoise.learners.boosting import (
    Bins,
    Boosting,
    ColumnShare,
    LearningRate,
    Leaves,
    Loss,
    Patience,
    Penalty,
    WeightedRows,
)
from counterpoise.learners.categories.selection import FEW_VALUES, choose_combinations
from counterpoise.learners.categories.statistics import Order, Statistics, turns
from counterpoise.learners.monotone import directions
from counterpoise.method import Traits, declare
from counterpoise.scoring import LookedUp
from counterpoise.scoring.predictors.combinations import MAX_COLUMNS, with_looked_up
from counterpoise.types import Floats, Indices, Mask, Matrix
from counterpoise.validation.groups_and_times import GroupsAndTimes
from counterpoise.validation.subsampling import subsample

MaxColumns: TypeAlias = Annotated[
    int, Field(ge=1, le=MAX_COLUMNS, description="The most columns in a combination.")
]
Smoothing: TypeAlias = Annotated[
    float, Field(ge=0.01, le=1e4, description="The rows that the overall mean counts for.")
]
Effort: TypeAlias = Annotated[
    float,
    Field(
        ge=0.25,
        le=64,
        description="A factor on the work, for the same model with less noise: more orders of the "
        "rows, and more and smaller steps.",
    ),
]

# Each order gives all rare rows and some of the others, which together are this share of the rows.
DRAWN_SHARE, LEAST_DRAWN = 0.3, 4_000
ORDERS = 3
# However few the features are, a tree sees so many.
LEAST_FEATURES = 6
MAX_CELLS = 1 << 25

_TRAITS = Traits(
    param_grid={
        "num_leaves": [6, 12, 24, 48, 96],
        "l2": [1.0, 5.0, 25.0],
        "max_features": [0.1, 0.2, 0.3, 0.5],
        "learning_rate": [0.04, 0.08],
        "max_columns": [1, 2, 4],
        "smoothing": [0.2, 0.6, 2.0, 10.0],
    },
    stops_early=True,
    gains_from_rows=True,
    is_refinable=True,
)


def _cost(n_rows: int, n_features: int) -> float:
    return 0.1 + 5e-7 * n_rows * (n_features + 50)


@dataclass(kw_only=True, eq=False, repr=False)
class _CategoryBoosting(Boosting):
    learning_rate: LearningRate = 0.08
    num_leaves: Leaves = 24
    l2: Penalty = 5.0
    max_features: ColumnShare = 0.3
    max_bins: Bins = 63
    patience: Patience = 20
    max_columns: MaxColumns = MAX_COLUMNS
    smoothing: Smoothing = 0.6
    effort: Effort = 1.0

    @property
    def _steps_a_round(self) -> float:
        return float(self.effort**0.4)

    def _stopping_rows(self, X: Matrix, y: NDArray[Any]) -> Mask:
        # Rows of categories are often equal by chance, and are related only if the caller says so.
        self._groups_and_times = self._groups_and_times or GroupsAndTimes(np.arange(len(y)))
        return super()._stopping_rows(X, y)

    def _boost(
        self, rows: WeightedRows, aside: Mask, held_out: WeightedRows | None, deadline: Deadline
    ) -> None:
        X, y, weights = rows
        if not isinstance(X, np.ndarray):
            self._boost_prepared(rows, aside, held_out, deadline, prepares=True)
            return
        rng, groups_and_times, n_classes = (
            self._generator(),
            self._groups_and_times,
            self._n_classes,
        )
        # A statistic of a constrained feature would not keep its order.
        constrained = np.flatnonzero(self.monotone).tolist()
        combinations = choose_combinations(
            X,
            y,
            weights,
            n_classes,
            groups_and_times,
            self.categorical,
            constrained,
            self.max_columns,
            Deadline(deadline.seconds_left() / 2),
        )
        statistics = Statistics.of(X, y, weights, n_classes, groups_and_times, self.smoothing)
        width = X.shape[1] + statistics.width * len(combinations)
        is_shuffled = combinations and groups_and_times.times is None
        n_draws = round(ORDERS * self.effort**0.6) if is_shuffled else 1
        # Each order holds a copy of every row's place and targets.
        n_draws = min(n_draws, MAX_CELLS // (len(y) * (4 + statistics.width)) + 1)
        most = max(int(max(DRAWN_SHARE, 1 / n_draws) * np.count_nonzero(~aside)), LEAST_DRAWN)
        most = min(most, MAX_CELLS // (width * n_draws) + 1)
        draws, shares = _draws(y, groups_and_times, aside, n_draws, most, rng)
        drawn, last = np.concatenate([own for _, own in draws]), np.flatnonzero(aside)
        if len(last):
            # The rows that judge when to stop come last, and so see what new rows will.
            kept, stands_for = subsample(y[last], most, rng)
            draws.append((draws[0][0], last := last[kept]))
        known, values, features = statistics.encode(combinations, draws)
        # The order of many codes means nothing, and a new value has no place in it.
        for at in set(self.categorical).difference(constrained):
            if len(np.unique(X[:, at])) > FEW_VALUES:
                features[:, at] = 0
        if len(last):
            held_out = features[len(drawn) :], y[last], weights[last] * stands_for
        elif held_out is not None:
            held_out = with_looked_up(held_out[0], known, values), *held_out[1:]
        training = features[: len(drawn)], y[drawn], weights[drawn] / weights.mean() * shares
        signs = directions(self.monotone, width, n_classes, None)
        self.predictor_ = LookedUp(
            X.shape[1], known, values, self._trees(training, held_out, [], signs, deadline)
        )

    def _settings(self, n_rows: int, n_features: int) -> dict[str, Any]:
        return super()._settings(n_rows, n_features) | {
            "feature_fraction": min(max(self.max_features, LEAST_FEATURES / n_features), 1.0),
            "bin_construct_sample_cnt": 10_000,
            # Each tree reads few of many features, which suits a layout by columns.
            "force_row_wise": False,
            "force_col_wise": True,
        }


def _draws(
    y: NDArray[Any],
    groups_and_times: GroupsAndTimes,
    aside: Mask,
    n_draws: int,
    most: int,
    rng: np.random.Generator,
) -> tuple[list[tuple[Order, Indices]], Floats]:
    """Orders with the rows to learn from in each, and how many rows each of those stands for."""
    draws, shares = [], []
    for _ in range(n_draws):
        kept, stands_for = subsample(y[~aside], most, rng)
        factors = np.zeros(len(y))
        factors[np.flatnonzero(~aside)[kept]] = stands_for / n_draws
        for order, rows in turns(groups_and_times, aside, rng):
            draws.append((order, drawn := rows[factors[rows] > 0]))
            shares.append(factors[drawn])
    return draws, np.concatenate(shares)


@declare("learner", "category_boosting", cost=_cost, traits=_TRAITS)
@dataclass(kw_only=True, eq=False, repr=False)
class CategoryBoostingClassifier(BaseClassifier, _CategoryBoosting):
    """Boosted trees on the target rates and frequencies of categories and their combinations.

    It suits identifiers and other categories of many values. The search for combinations also
    tries numbers whose values repeat.

    Attributes
    ----------
    n_estimators_ : int
        The rounds that were kept.

    Examples
    --------
    >>> X = np.random.default_rng(0).integers(20, size=(4000, 2)).astype(float)
    >>> learner = CategoryBoostingClassifier(categorical=[0, 1], random_state=0)
    >>> learner.fit(X, X[:, 0] == X[:, 1]).predict(np.array([[3.0, 3.0], [3.0, 4.0]]))
    array([ True, False])
    """

    # Rare rows are too few to fill larger trees, which would learn their noise.
    num_leaves: Leaves = 10


@declare("learner", "category_boosting", cost=_cost, traits=_TRAITS, tasks=("regression",))
@dataclass(kw_only=True, eq=False, repr=False)
class CategoryBoostingRegressor(BaseRegressor, _CategoryBoosting):
    """Boosted trees on the mean targets and frequencies of categories and their combinations.

    Examples
    --------
    >>> X = np.random.default_rng(0).integers(20, size=(4000, 2)).astype(float)
    >>> learner = CategoryBoostingRegressor(categorical=[0, 1], random_state=0)
    >>> learner.fit(X, 9.0 * (X[:, 0] == X[:, 1])).predict(np.array([[3.0, 3.0]])).round()
    array([9.])
    """

    loss: Loss = "squared"

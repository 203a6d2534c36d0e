"""Gradient-boosted trees, fitted by LightGBM."""

import math
from dataclasses import dataclass, replace
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field
from scipy.sparse import csr_matrix

from counterpoise.errors import CounterpoiseError, InputError
from counterpoise.learners.base import (
    BaseClassifier,
    BaseLearner,
    BaseRegressor,
    Categorical,
    ClassWeight,
    Deadline,
    MaxDepth,
    MinSamplesLeaf,
    Seed,
    checked_weights,
)
from counterpoise.learners.limits import out_of_time
from counterpoise.learners.monotone import Monotone, directions, lightgbm_constraints, unconstrained
from counterpoise.learners.preparing import mean_and_spread
from counterpoise.method import Traits, declare
from counterpoise.scoring import Prepared, Trees, from_lightgbm
from counterpoise.types import Floats, Indices, Mask, Matrix
from counterpoise.validation.groups_and_times import INDEPENDENT_ROWS, GroupsAndTimes

WeightedRows: TypeAlias = tuple[Matrix, NDArray[Any], Floats]

Rounds: TypeAlias = Annotated[int, Field(ge=1, le=20_000, description="The most rounds.")]
LearningRate: TypeAlias = Annotated[
    float, Field(gt=0, le=1, description="How much of each tree's correction is taken.")
]
Leaves: TypeAlias = Annotated[int, Field(ge=2, le=4096, description="The most leaves in a tree.")]
MinChildWeight: TypeAlias = Annotated[
    float, Field(ge=0, description="The least curvature in a leaf: roughly its rare rows.")
]
Penalty: TypeAlias = Annotated[float, Field(ge=0, description="Shrinks the values of leaves.")]
ColumnShare: TypeAlias = Annotated[
    float, Field(gt=0, le=1, description="The share of features that each tree sees.")
]
RowShare: TypeAlias = Annotated[
    float, Field(ge=0.05, le=1, description="The share of rows that each tree sees.")
]
RandomCuts: TypeAlias = Annotated[
    bool, Field(description="Try one random cut for each feature, which smooths the model.")
]
Bins: TypeAlias = Annotated[int, Field(ge=3, le=4095, description="The most cuts in a feature.")]
Patience: TypeAlias = Annotated[
    int | None,
    Field(ge=1, description="Stop after this many rounds without gain; null runs all rounds."),
]
Categories: TypeAlias = Annotated[
    Literal["native", "rates"],
    Field(description="Split on sets of categories, or on each category's mean target."),
]

Loss: TypeAlias = Annotated[
    Literal["squared", "absolute"],
    Field(description="Squared error learns expected values, and absolute error medians."),
]

# Rounds times learning rate, when nothing says where to stop.
BLIND_DISTANCE = 8.0
# In log-likelihood, over the validation set. Classes that are told apart already go on gaining less
# than this for ever, which only makes the model large.
LEAST_EVIDENCE = 0.2

_TRAITS = Traits(
    param_grid={
        "num_leaves": [2, 4, 8, 16, 31, 64, 128, 256],
        "min_samples_leaf": [2, 5, 10, 20, 50, 120],
        "l2": [0.03, 0.3, 1.0, 5.0, 25.0],
        "max_features": [0.15, 0.3, 0.5, 0.8, 1.0],
        "subsample": [0.5, 0.8, 1.0],
        "learning_rate": [0.02, 0.035, 0.06, 0.1],
        "extra_trees": [False, True],
        "categories": ["native", "rates"],
    },
    stops_early=True,
    gains_from_rows=True,
    for_identifiers={"categories": "rates"},
)


def _cost(n_rows: int, n_features: int) -> float:
    return 0.05 + 2.5e-7 * n_rows * (n_features + 10)


@dataclass(kw_only=True, eq=False, repr=False)
class Boosting(BaseLearner):
    """What the boosters share. Each implements `_boost`, which chooses what the trees read."""

    n_estimators: Rounds = 1000
    learning_rate: LearningRate = 0.05
    num_leaves: Leaves = 31
    max_depth: MaxDepth = None
    min_samples_leaf: MinSamplesLeaf = 20
    min_child_weight: MinChildWeight = 0.001
    l2: Penalty = 1.0
    max_features: ColumnShare = 0.8
    subsample: RowShare = 1.0
    extra_trees: RandomCuts = False
    max_bins: Bins = 255
    patience: Patience = 30
    categorical: Categorical = ()
    monotone: Monotone = ()
    max_seconds: float | None = None
    n_jobs: int = 1
    random_state: Seed = None

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        validation: tuple[Matrix, ArrayLike, ArrayLike | None] | Literal[False] | None = None,
        *,
        groups_and_times: GroupsAndTimes = INDEPENDENT_ROWS,
    ) -> Self:
        """Fit, and stop early by the `validation` rows (X, y, weights) or by some of these.

        False says that none of these can judge that, as after resampling.
        """
        deadline = Deadline(self.max_seconds)
        rows, held_out = self._training_rows(X, y, sample_weight, groups_and_times), None
        aside = np.zeros(len(rows[1]), dtype=bool)
        if self.patience is not None and validation:
            held_out = self._validation_rows(*validation)
        elif self.patience is not None and validation is None:
            aside = self._stopping_rows(*rows[:2])
        self._boost(rows, aside, held_out, deadline)
        return self

    @property
    def _steps_a_round(self) -> float:
        """The trees that each round is split into, which share its learning rate."""
        return 1.0

    def _stopping_rows(self, X: Matrix, y: NDArray[Any]) -> Mask:
        return self._groups_and_times.validation_set(X, y, self._n_classes > 0, self._seed())

    def _validation_rows(self, X: Matrix, y: ArrayLike, weights: ArrayLike | None) -> WeightedRows:
        X, targets = self._new_rows(X), np.asarray(y)
        if targets.shape != X.shape[:1]:
            raise InputError(f"There are {X.shape[0]} validation rows, but {len(targets)} targets.")
        weights = checked_weights(weights, len(targets))
        if not self._n_classes:
            return X, targets.astype(np.float64), weights
        known = np.flatnonzero(np.isin(targets, self.classes_))
        return X[known], np.searchsorted(self.classes_, targets[known]), weights[known]

    def _boost(
        self, rows: WeightedRows, aside: Mask, held_out: WeightedRows | None, deadline: Deadline
    ) -> None:
        """Set `predictor_`. Either the rows `aside` judge when to stop, or `held_out`, or none."""
        raise NotImplementedError

    def _boost_prepared(
        self,
        rows: WeightedRows,
        aside: Mask,
        held_out: WeightedRows | None,
        deadline: Deadline,
        prepares: bool,
    ) -> None:
        """`_boost` on the features as they are or, if it `prepares` them, as forests read them."""
        X, y, weights = rows
        if aside.any():
            held_out, self._groups_and_times = (
                (X[aside], y[aside], weights[aside]),
                self._groups_and_times[~aside],
            )
            X, y, weights = X[~aside], y[~aside], weights[~aside]
        preparation, categorical = None, unconstrained(self.categorical, self.monotone)
        if prepares:
            preparation, X = self._prepare(X, y, weights, categorical, "none")
            held_out = held_out and (preparation.transform(held_out[0]), *held_out[1:])
            categorical = []
        signs = directions(self.monotone, self.n_features_in_, self._n_classes, preparation)
        trees = self._trees(
            (X, y, weights / weights.mean()), held_out, categorical, signs, deadline
        )
        self.predictor_ = (
            trees if preparation is None else Prepared(self.n_features_in_, preparation, trees)
        )

    def _trees(
        self,
        training: WeightedRows,
        held_out: WeightedRows | None,
        categorical: list[int],
        signs: Indices,
        deadline: Deadline,
    ) -> Trees:
        """Boost. A training row of the weight 1 counts as one row to the penalties."""
        lightgbm = import_lightgbm()
        X, y, weights = training
        # LightGBM holds targets in float32, which would blur values far from zero.
        centre, scale = (0.0, 1.0) if self._n_classes else mean_and_spread(y)
        settings = self._settings(*X.shape)
        if signs.any():
            settings |= lightgbm_constraints(signs, settings["objective"])

        def dataset(X: Matrix, y: NDArray[Any], weights: Floats, **more: Any) -> Any:
            # LightGBM knows only the older of SciPy's two sparse types.
            X = X if isinstance(X, np.ndarray) else csr_matrix(X)
            label = (y - centre) / scale
            return lightgbm.Dataset(
                X, label, weight=weights, categorical_feature=categorical, params=settings, **more
            )

        rows = dataset(X, y, weights)
        booster = lightgbm.Booster(settings, rows)
        least_gain = 0.0
        if held_out is not None and held_out[2].any():
            least_gain = LEAST_EVIDENCE / len(held_out[1]) if self._n_classes else 0.0
            shares = self._like_training(held_out, training)
            judged = dataset(*held_out[:2], shares / shares.mean(), reference=rows)
            booster.add_valid(judged, "validation")
        booster.best_iteration = self._run_rounds(booster, least_gain, deadline)
        self.n_estimators_ = math.ceil(booster.best_iteration / self._steps_a_round)
        trees = from_lightgbm(booster)
        if not self._n_classes:
            values = trees.values * scale
            values[: (trees.nodes.tree_size[0] + 1) // 2] += centre
            trees = replace(trees, values=values)
        return trees

    def _like_training(self, held_out: WeightedRows, training: WeightedRows) -> Floats:
        """Weights that give the classes their shares in training, which may be resampled."""
        _, y, weights = held_out
        if not self._n_classes:
            return weights
        totals = np.bincount(y, weights)[y]
        return weights / np.where(totals > 0, totals, 1) * np.bincount(*training[1:])[y]

    def _run_rounds(self, booster: Any, least_gain: float, deadline: Deadline) -> int:
        """Boost, and return how many of the rounds to keep."""
        is_judged, most = bool(booster.valid_sets), self.n_estimators
        if self.patience is not None and not is_judged:
            most = min(most, round(BLIND_DISTANCE / self.learning_rate))
        most, patience = (round(n * self._steps_a_round) for n in (most, self.patience or most))
        least_loss, best, kept = np.inf, 1, 1
        for done in range(1, most + 1):
            # With a sample of rows or features, the next round may find a split after all.
            if booster.update() and self.subsample == self.max_features == 1:
                break
            loss = booster.eval_valid()[0][2] if is_judged else -done
            if loss < least_loss - least_gain:
                least_loss, best, kept = loss, done, booster.current_iteration()
            elif done - best >= patience:
                break
            if done < most and deadline.has_passed():
                self.warnings_.append(out_of_time(f"at round {done} of boosting"))
                break
        return max(kept, 1)

    def _objective(self) -> str:
        if not self._n_classes:
            return "regression_l1" if getattr(self, "loss", "") == "absolute" else "regression"
        return "binary" if self._n_classes == 2 else "multiclass"

    def _settings(self, n_rows: int, n_features: int) -> dict[str, Any]:
        objective = self._objective()
        return {
            "objective": objective,
            "num_class": self._n_classes if objective == "multiclass" else 1,
            "learning_rate": self.learning_rate / self._steps_a_round,
            "num_leaves": self.num_leaves,
            "max_depth": self.max_depth or -1,
            # A small table could otherwise not be split at all.
            "min_data_in_leaf": min(self.min_samples_leaf, max(n_rows // 10, 1)),
            "min_data_in_bin": 3 if n_rows > 100 else 1,
            "min_data_per_group": int(np.clip(n_rows // 50, 1, 100)),
            "min_sum_hessian_in_leaf": self.min_child_weight,
            "lambda_l2": self.l2,
            "feature_fraction": self.max_features,
            "bagging_fraction": self.subsample if n_rows * self.subsample >= 10 else 1.0,
            "bagging_freq": 1,
            "extra_trees": self.extra_trees,
            "max_bin": self.max_bins,
            "bin_construct_sample_cnt": 50_000,
            "num_threads": self.n_jobs,
            # Left to itself, LightGBM picks a layout by timing both, so fits would not repeat.
            "force_row_wise": True,
            "deterministic": True,
            "seed": self._seed(),
            "verbosity": -1,
        }


@dataclass(kw_only=True, eq=False, repr=False)
class _GradientBoosting(Boosting):
    categories: Categories = "native"

    def _boost(
        self, rows: WeightedRows, aside: Mask, held_out: WeightedRows | None, deadline: Deadline
    ) -> None:
        has_rates = self.categories == "rates" and unconstrained(self.categorical, self.monotone)
        prepares = bool(has_rates) or not isinstance(rows[0], np.ndarray)
        self._boost_prepared(rows, aside, held_out, deadline, prepares)


@declare("learner", "gradient_boosting", cost=_cost, traits=_TRAITS)
@dataclass(kw_only=True, eq=False, repr=False)
class GradientBoostingClassifier(BaseClassifier, _GradientBoosting):
    """Small trees, each of which corrects the ones before it. Often the most accurate learner.

    Attributes
    ----------
    n_estimators_ : int
        The rounds that were kept.

    Examples
    --------
    >>> X = np.arange(200.0)[:, None]
    >>> learner = GradientBoostingClassifier(random_state=0).fit(X, X[:, 0] > 150)
    >>> learner.predict(np.array([[20.0], [190.0]]))
    array([False,  True])
    """

    class_weight: ClassWeight = None


@declare("learner", "gradient_boosting", cost=_cost, traits=_TRAITS, tasks=("regression",))
@dataclass(kw_only=True, eq=False, repr=False)
class GradientBoostingRegressor(BaseRegressor, _GradientBoosting):
    """Small trees, each of which corrects the ones before it. Often the most accurate learner.

    Examples
    --------
    >>> X = np.arange(200.0)[:, None]
    >>> learner = GradientBoostingRegressor(random_state=0).fit(X, 5.0 * (X[:, 0] > 150))
    >>> learner.predict(np.array([[190.0]])).round()
    array([5.])
    """

    loss: Loss = "squared"


def import_lightgbm() -> Any:
    """On first use, so that a machine without OpenMP can still serve and fit other learners."""
    try:
        import lightgbm
    except OSError as error:
        raise CounterpoiseError(
            "Gradient boosting needs the system's OpenMP library. Install it with "
            "`apt-get install libgomp1` or `brew install libomp`."
        ) from error
    return lightgbm

"""Random forests and extremely randomized trees."""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from numpy.typing import NDArray
from pydantic import Field

from counterpoise.learners.base import (
    BaseClassifier,
    BaseLearner,
    BaseRegressor,
    Categorical,
    ClassWeight,
    Deadline,
    MaxDepth,
    MaxLeaves,
    MinSamplesLeaf,
    Seed,
)
from counterpoise.learners.forests.binning import Bins
from counterpoise.learners.forests.building import ForestBuilder, Grown
from counterpoise.learners.forests.growing import AMOUNTS, ENTROPY, GINI, SQUARED_ERROR, Growth
from counterpoise.learners.limits import out_of_time
from counterpoise.learners.preparing import keep_words
from counterpoise.method import Traits, declare
from counterpoise.notices import Notice
from counterpoise.scoring import Prepared
from counterpoise.types import Floats, Matrix

TreeCount: TypeAlias = Annotated[int, Field(ge=1, le=5000, description="The number of trees.")]
MaxFeatures: TypeAlias = Annotated[
    Literal["sqrt"] | Annotated[float, Field(gt=0, le=1)],
    Field(description="The share of features tried at each split, or the root of their number."),
]
Criterion: TypeAlias = Annotated[
    Literal["gini", "entropy"],
    Field(description="How splits are compared. Entropy pays more heed to a rare class."),
]

# A forest holds two bytes for each row and word. Words beyond the most telling only dilute it.
MAX_WORDS, LEAST_WORDS, MAX_WORD_CELLS = 1000, 100, 1 << 27

_TRAITS = Traits(
    param_grid={
        "min_samples_leaf": [1, 2, 4, 8, 16, 40],
        "max_features": [0.1, 0.2, 0.35, 0.6, 0.9],
        "class_weight": [None, "sqrt", "balanced"],
    },
    is_forest=True,
)


def _cost(n_rows: int, n_features: int) -> float:
    return 0.02 + 2e-6 * n_rows * n_features**0.5


@dataclass(kw_only=True, eq=False, repr=False)
class _Forest(BaseLearner):
    _random_cuts: ClassVar[bool] = False

    n_estimators: TreeCount = 100
    max_depth: MaxDepth = None
    max_leaves: MaxLeaves = 4096
    min_samples_leaf: MinSamplesLeaf = 3
    max_features: MaxFeatures = 0.5
    categorical: Categorical = ()
    max_seconds: float | None = None
    n_jobs: int = 1
    random_state: Seed = None

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        deadline = Deadline(self.max_seconds)
        preparation, rows = self._prepare(X, y, weights, self.categorical, "none")
        most_words = min(MAX_WORDS, max(MAX_WORD_CELLS // len(y), LEAST_WORDS))
        if len(preparation.passed) > most_words:
            self.warnings_.append(
                Notice(
                    "words_limited",
                    f"The forest reads the {most_words:,} of {len(preparation.passed):,} words "
                    "that go most with the target.",
                    n_words=most_words,
                )
            )
            preparation, rows = keep_words(preparation, rows, y, self._n_classes, most_words)
        builder = self._builder(
            Bins.of(rows), y, weights / weights.mean(), self._growth(*rows.shape)
        )
        seeds = self._generator().integers(1 << 62, size=self.n_estimators).tolist()

        def grow_in_time(seed: int) -> Grown | None:
            return None if seed != seeds[0] and deadline.has_passed() else builder.grow(seed)

        with ThreadPoolExecutor(self.n_jobs) as pool:
            grown = list(filter(None, (pool.map if self.n_jobs > 1 else map)(grow_in_time, seeds)))
        if len(grown) < len(seeds):
            self.warnings_.append(out_of_time(f"after {len(grown)} of {len(seeds)} trees"))
        self.predictor_ = Prepared(self.n_features_in_, preparation, builder.export(grown))

    def _builder(self, bins: Bins, y: NDArray[Any], weights: Floats, how: Growth) -> ForestBuilder:
        return ForestBuilder(bins, y, weights, how)

    def _growth(self, n_rows: int, n_features: int) -> Growth:
        share = n_features**-0.5 if self.max_features == "sqrt" else self.max_features
        criteria = {"gini": GINI, "entropy": ENTROPY}
        return Growth(
            n_sums=AMOUNTS + max(self._n_classes - 1, 1),
            criterion=criteria.get(getattr(self, "criterion", ""), SQUARED_ERROR),
            n_tried=max(round(share * n_features), 1),
            min_leaf=int(self.min_samples_leaf),
            max_depth=int(self.max_depth or n_rows),
            max_nodes=2 * int(min(self.max_leaves or n_rows, n_rows)) - 1,
            random_cuts=self._random_cuts,
        )


@dataclass(kw_only=True, eq=False, repr=False)
class _ForestClassifier(BaseClassifier, _Forest):
    min_samples_leaf: MinSamplesLeaf = 1
    max_features: MaxFeatures = "sqrt"
    criterion: Criterion = "entropy"
    class_weight: ClassWeight = None


@declare("learner", "random_forest", cost=_cost, traits=_TRAITS)
class RandomForestClassifier(_ForestClassifier):
    """Deep trees on bootstrap samples, averaged. Finds small pockets of rare rows.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> RandomForestClassifier().fit(X, X[:, 0] > 1).predict_proba(X).shape
    (200, 2)
    """


@declare("learner", "random_forest", cost=_cost, traits=_TRAITS, tasks=("regression",))
class RandomForestRegressor(BaseRegressor, _Forest):
    """Deep trees on bootstrap samples, averaged.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> RandomForestRegressor().fit(X, X.sum(axis=1)).predict(X).shape
    (200,)
    """


@declare("learner", "extra_trees", cost=_cost, traits=_TRAITS)
class ExtraTreesClassifier(_ForestClassifier):
    """Deep trees with random cuts, averaged. Smoother than a random forest.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> ExtraTreesClassifier().fit(X, X[:, 0] > 1).predict_proba(X).shape
    (200, 2)
    """

    _random_cuts = True


@declare("learner", "extra_trees", cost=_cost, traits=_TRAITS, tasks=("regression",))
class ExtraTreesRegressor(BaseRegressor, _Forest):
    """Deep trees with random cuts, averaged. Smoother than a random forest.

    Examples
    --------
    >>> X = np.random.default_rng(0).normal(size=(200, 3))
    >>> ExtraTreesRegressor().fit(X, X.sum(axis=1)).predict(X).shape
    (200,)
    """

    _random_cuts = True

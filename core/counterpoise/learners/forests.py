"""Random forests and extremely randomized trees."""

from typing import Annotated, Any, ClassVar, Literal, TypeAlias

from numpy.typing import NDArray
from pydantic import Field
from sklearn import ensemble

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
)
from counterpoise.learners.preparing import fit_preparation
from counterpoise.method import declare
from counterpoise.scoring import Predictor, Prepared, from_sklearn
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


def _cost(n_rows: int, n_features: int) -> float:
    return 0.1 + 1e-5 * n_rows * n_features**0.5


class _Forest(BaseLearner):
    _random_cuts: ClassVar[bool] = False

    def __init__(
        self,
        *,
        n_estimators: TreeCount = 100,
        max_depth: MaxDepth = None,
        min_samples_leaf: MinSamplesLeaf = 3,
        max_features: MaxFeatures = 0.5,
        categorical: Categorical = (),
        max_seconds: float | None = None,
        n_jobs: int = 1,
        random_state: Seed = None,
    ) -> None:
        self.n_estimators = n_estimators
        self.max_depth = max_depth
        self.min_samples_leaf = min_samples_leaf
        self.max_features = max_features
        self.categorical = categorical
        self.max_seconds = max_seconds
        self.n_jobs = n_jobs
        self.random_state = random_state

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        deadline = Deadline(self.max_seconds)
        self.preparation_, rows = fit_preparation(
            X,
            y,
            categorical=self.categorical,
            scaling="none",
            n_classes=self._n_classes,
            weights=weights,
        )
        name = ("ExtraTrees" if self._random_cuts else "RandomForest") + (
            "Classifier" if self._n_classes else "Regressor"
        )
        self.model_ = getattr(ensemble, name)(
            criterion=getattr(self, "criterion", "squared_error"),
            max_depth=self.max_depth,
            min_samples_leaf=self.min_samples_leaf,
            max_features=self.max_features,
            warm_start=True,
            n_jobs=self.n_jobs,
            random_state=self._generator().integers(2**31 - 1),
        )
        grown = 0
        while grown < self.n_estimators:
            if grown and deadline.has_passed():
                self.warnings_.append(f"Time ran out after {grown} trees.")
                break
            grown = min(grown + 2 + grown // 4, self.n_estimators)
            self.model_.set_params(n_estimators=grown).fit(rows, y, weights)

    def _predict(self, X: Matrix) -> Floats:
        predict = self.model_.predict_proba if self._n_classes else self.model_.predict
        return predict(self.preparation_.transform(X))

    def export(self) -> Predictor:
        trees = from_sklearn(self.model_.estimators_)
        return Prepared(self.n_features_in_, self.preparation_, trees)


class _ForestClassifier(BaseClassifier, _Forest):
    def __init__(
        self,
        *,
        n_estimators: TreeCount = 100,
        max_depth: MaxDepth = None,
        min_samples_leaf: MinSamplesLeaf = 1,
        max_features: MaxFeatures = "sqrt",
        criterion: Criterion = "entropy",
        class_weight: ClassWeight = None,
        categorical: Categorical = (),
        max_seconds: float | None = None,
        n_jobs: int = 1,
        random_state: Seed = None,
    ) -> None:
        super().__init__(
            n_estimators=n_estimators,
            max_depth=max_depth,
            min_samples_leaf=min_samples_leaf,
            max_features=max_features,
            categorical=categorical,
            max_seconds=max_seconds,
            n_jobs=n_jobs,
            random_state=random_state,
        )
        self.criterion = criterion
        self.class_weight = class_weight


@declare("learner", "random_forest", cost=_cost)
class RandomForestClassifier(_ForestClassifier):
    """Deep trees on bootstrap samples, averaged. Finds small pockets of rare rows."""


@declare("learner", "random_forest", cost=_cost, tasks=("regression",))
class RandomForestRegressor(BaseRegressor, _Forest):
    """Deep trees on bootstrap samples, averaged."""


@declare("learner", "extra_trees", cost=_cost)
class ExtraTreesClassifier(_ForestClassifier):
    """Deep trees with random cuts, averaged. Smoother than a random forest."""

    _random_cuts = True


@declare("learner", "extra_trees", cost=_cost, tasks=("regression",))
class ExtraTreesRegressor(BaseRegressor, _Forest):
    """Deep trees with random cuts, averaged. Smoother than a random forest."""

    _random_cuts = True

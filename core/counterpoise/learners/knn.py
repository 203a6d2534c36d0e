"""Nearest-neighbour classification and regression."""

from dataclasses import dataclass
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from counterpoise.learners.base import (
    BaseClassifier,
    BaseLearner,
    BaseRegressor,
    Categorical,
    ClassWeight,
    Seed,
)
from counterpoise.learners.limits import fewer_neighbors, fewer_rows
from counterpoise.learners.linear import NumberScaling
from counterpoise.method import Traits, declare
from counterpoise.scoring import Examples, Nearest, Prepared
from counterpoise.scoring.predictors.nearest import unit_length
from counterpoise.types import Floats, Matrix
from counterpoise.validation.subsampling import subsample

Neighbors: TypeAlias = Annotated[int, Field(ge=1, le=500, description="The neighbours that vote.")]
ByDistance: TypeAlias = Annotated[
    bool, Field(description="Divide each neighbour's vote by its distance.")
]
MaxRows: TypeAlias = Annotated[
    int,
    Field(
        ge=100,
        le=1_000_000,
        description="The most rows to keep, rare ones first. Each prediction reads them all.",
    ),
]

_TRAITS = Traits(
    param_grid={"k": [3, 7, 15, 35, 80], "scaling": ["standard", "quantile"]}, keeps_rows=True
)


def _cost(n_rows: int, n_features: int) -> float:
    return 0.005 + 1e-10 * n_rows * min(n_rows, 20_000) * (n_features + 10)


@dataclass(kw_only=True, eq=False, repr=False)
class _Neighbors(BaseLearner):
    k: Neighbors = 15
    by_distance: ByDistance = False
    scaling: NumberScaling = "standard"
    max_rows: MaxRows = 20_000
    categorical: Categorical = ()
    random_state: Seed = None

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        preparation, rows = self._prepare(X, y, weights, self.categorical, self.scaling)
        if len(y) > self.max_rows:
            kept, sampling_weights = subsample(y, self.max_rows, self._generator())
            rows, y, weights = rows[kept], y[kept], weights[kept] * sampling_weights
            self.warnings_.append(fewer_rows("The neighbour model", int(self.max_rows)))
        k = min(int(self.k), len(y))
        if k < self.k:
            self.warnings_.append(fewer_neighbors(k, self.k))
        answers = self._answers(y, weights, k)
        examples = Examples.of(rows if isinstance(rows, np.ndarray) else unit_length(rows))
        nearest = Nearest(examples, answers, weights, k, bool(self.by_distance))
        self.predictor_ = Prepared(self.n_features_in_, preparation, nearest)

    def _answers(self, y: NDArray[Any], weights: Floats, k: int) -> Floats:
        raise NotImplementedError


@declare("learner", "knn", cost=_cost, traits=_TRAITS)
@dataclass(kw_only=True, eq=False, repr=False)
class KNNClassifier(BaseClassifier, _Neighbors):
    """A vote of the nearest rows. It follows any shape, but suffers from irrelevant columns.

    Examples
    --------
    >>> X = np.arange(200.0)[:, None]
    >>> learner = KNNClassifier().fit(X, X[:, 0] > 150)
    >>> learner.predict(np.array([[20.0], [190.0]]))
    array([False,  True])
    """

    class_weight: ClassWeight = None

    def _answers(self, y: NDArray[Any], weights: Floats, k: int) -> Floats:
        # The class shares count as one more neighbour: k votes cannot make anything certain.
        prior = np.bincount(y, weights) / weights.sum()
        return (k * np.eye(self._n_classes)[y] + prior) / (k + 1)


@declare("learner", "knn", cost=_cost, traits=_TRAITS, tasks=("regression",))
class KNNRegressor(BaseRegressor, _Neighbors):
    """The mean of the nearest rows. It follows any shape, but suffers from irrelevant columns.

    Examples
    --------
    >>> X = np.arange(200.0)[:, None]
    >>> learner = KNNRegressor().fit(X, 5.0 * (X[:, 0] > 150))
    >>> learner.predict(np.array([[190.0]])).round()
    array([5.])
    """

    def _answers(self, y: NDArray[Any], weights: Floats, k: int) -> Floats:
        return y.reshape(-1, 1)

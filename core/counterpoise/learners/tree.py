"""One decision tree, small enough to be read as rules."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray
from sklearn import tree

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
from counterpoise.learners.preparing import fit_preparation
from counterpoise.learners.thinning import thin
from counterpoise.method import declare
from counterpoise.scoring import Predictor, Prepared, from_sklearn
from counterpoise.types import Floats, Matrix

SECONDS_PER_CELL = 1e-6
# However short the time, this many rows are learnt from.
LEAST_ROWS = 10_000


def _cost(n_rows: int, n_features: int) -> float:
    return 0.005 + SECONDS_PER_CELL * n_rows * n_features


@dataclass(kw_only=True, eq=False, repr=False)
class _Tree(BaseLearner):
    max_depth: MaxDepth = None
    max_leaves: MaxLeaves = 32
    min_samples_leaf: MinSamplesLeaf = 3
    categorical: Categorical = ()
    max_seconds: float | None = None
    random_state: Seed = None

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
        kind = tree.DecisionTreeClassifier if self._n_classes else tree.DecisionTreeRegressor
        self.model_ = kind(
            criterion="entropy" if self._n_classes else "squared_error",
            max_depth=self.max_depth,
            max_leaf_nodes=self.max_leaves,
            min_samples_leaf=self.min_samples_leaf,
            random_state=self._seed(),
        ).fit(*self._affordable(rows, y, weights, deadline))
        # Counted as new rows would fall, so that a rule's figures can be checked on the table.
        nodes = self.model_.apply(self.preparation_.transform(X))
        counts = np.zeros((self.model_.tree_.node_count, self._n_classes or 1))
        np.add.at(counts, (nodes, y if self._n_classes else np.zeros_like(nodes)), 1)
        self.leaf_counts_ = counts[self.model_.tree_.children_left < 0]

    def _affordable(
        self, rows: Matrix, y: NDArray[Any], weights: Floats, deadline: Deadline
    ) -> tuple[Matrix, NDArray[Any], Floats]:
        """A tree cannot be stopped halfway, so it gets no more rows than there is time for."""
        most = max(
            deadline.seconds_left() / (SECONDS_PER_CELL * max(rows.size, 1)) * len(y), LEAST_ROWS
        )
        if len(y) <= most:
            return rows, y, weights
        kept, stands_for = thin(y, int(most), self._generator())
        self.warnings_.append(
            f"For lack of time the tree learnt from {len(kept):,} rows, the rarest among them."
        )
        return rows[kept], y[kept], weights[kept] * stands_for

    def _predict(self, X: Matrix) -> Floats:
        predict = self.model_.predict_proba if self._n_classes else self.model_.predict
        return predict(self.preparation_.transform(X))

    def export(self) -> Predictor:
        trees = from_sklearn([self.model_], self.leaf_counts_)
        return Prepared(self.n_features_in_, self.preparation_, trees)


@declare("learner", "decision_tree", cost=_cost)
@dataclass(kw_only=True, eq=False, repr=False)
class DecisionTreeClassifier(BaseClassifier, _Tree):
    """A single tree. Less accurate than many, but it can be read as rules."""

    class_weight: ClassWeight = None


@declare("learner", "decision_tree", cost=_cost, tasks=("regression",))
class DecisionTreeRegressor(BaseRegressor, _Tree):
    """A single tree. Less accurate than many, but it can be read as rules."""

"""One decision tree, small enough to be read as rules."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray
from scipy import sparse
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
from counterpoise.learners.limits import fewer_rows
from counterpoise.learners.preparing import mean_and_spread
from counterpoise.method import Traits, declare
from counterpoise.scoring import Prepared, Trees, from_sklearn
from counterpoise.scoring.blocks import dense_columns
from counterpoise.types import Floats, Matrix
from counterpoise.validation.subsampling import subsample

SECONDS_PER_CELL = 1e-6
# However short the time, this many rows are learnt from.
LEAST_ROWS = 10_000

_TRAITS = Traits(
    param_grid={"max_depth": [2, 3, 5, 8, 12], "min_samples_leaf": [1, 3, 10, 30, 100]}
)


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
        preparation, rows = self._prepare(X, y, weights, self.categorical, "none")
        rows, goals, weights = self._affordable(rows, y, weights, deadline)
        plain = dense_columns(rows, np.arange(len(preparation.sources)))
        ranks = _ranked(plain, rows)
        centre, spread = (0, 1) if self._n_classes else mean_and_spread(goals)
        kind = tree.DecisionTreeClassifier if self._n_classes else tree.DecisionTreeRegressor
        model = kind(
            criterion="entropy" if self._n_classes else "squared_error",
            max_depth=self.max_depth,
            max_leaf_nodes=self.max_leaves,
            min_samples_leaf=self.min_samples_leaf,
            random_state=self._seed(),
        ).fit(ranks, (goals - centre) / spread, weights)
        trees = _on_values(from_sklearn([model]), plain, model.decision_path(ranks).tocsc())
        counts = self._counts(trees, preparation.transform(X), y)
        trees = replace(trees, values=trees.values * spread + centre, counts=counts)
        self.predictor_ = Prepared(self.n_features_in_, preparation, trees)

    def _counts(self, trees: Trees, rows: Matrix, y: NDArray[Any]) -> Floats:
        """Counted as new rows would fall, so that a rule's figures can be checked on the table."""
        numbers = np.arange(len(trees.values), dtype=np.float64)[:, None]
        numbered = replace(trees, values=numbers, n_scores=1, output="identity")
        leaves = numbered.predict(rows)[:, 0].astype(np.intp)
        counts = np.zeros((len(numbers), self._n_classes or 1))
        np.add.at(counts, (leaves, y if self._n_classes else np.zeros_like(leaves)), 1)
        return counts

    def _affordable(
        self, rows: Matrix, y: NDArray[Any], weights: Floats, deadline: Deadline
    ) -> tuple[Matrix, NDArray[Any], Floats]:
        """A tree cannot be stopped halfway, so it gets no more rows than there is time for."""
        most = max(
            deadline.seconds_left() / (SECONDS_PER_CELL * max(rows.size, 1)) * len(y), LEAST_ROWS
        )
        if len(y) <= most:
            return rows, y, weights
        kept, sampling_weights = subsample(y, int(most), self._generator())
        self.warnings_.append(fewer_rows("For lack of time the tree", len(kept)))
        return rows[kept], y[kept], weights[kept] * sampling_weights


def _ranked(plain: Floats, rows: Matrix) -> Matrix:
    """The rows with ranks in place of their first features, the `plain` ones, which are no words.

    scikit-learn's trees work in float32 and take values within 1e-7 for equal, so on the values
    themselves they would be blind to the seconds of a timestamp, or to nanograms.
    """
    ranks = np.empty(plain.shape, dtype=np.float32, order="F")
    for at, values in enumerate(plain.T):
        ranks[:, at] = np.where(np.isnan(values), np.nan, np.unique(values, return_inverse=True)[1])
    if isinstance(rows, np.ndarray):
        return ranks
    return sparse.hstack([sparse.csr_array(ranks), rows[:, plain.shape[1] :]], format="csr")


def _on_values(trees: Trees, plain: Floats, paths: sparse.csc_array) -> Trees:
    """Move cuts from ranks to halfway between their sides. `paths` has each node's rows."""
    nodes, cut = trees.nodes, trees.nodes.cut.copy()
    members = np.split(paths.indices, paths.indptr[1:-1])
    is_ranked = (nodes.feature >= 0) & (nodes.feature < plain.shape[1]) & np.isfinite(cut)
    for node in np.flatnonzero(is_ranked):
        below = np.nanmax(plain[members[node + nodes.left[node]], nodes.feature[node]])
        above = np.nanmin(plain[members[node + nodes.right[node]], nodes.feature[node]])
        cut[node] = min((below + above) / 2, np.nextafter(above, below))
    return replace(trees, nodes=replace(nodes, cut=cut))


@declare("learner", "decision_tree", cost=_cost, traits=_TRAITS)
@dataclass(kw_only=True, eq=False, repr=False)
class DecisionTreeClassifier(BaseClassifier, _Tree):
    """A single tree. Less accurate than many, but it can be read as rules.

    Examples
    --------
    >>> X = np.arange(200.0)[:, None]
    >>> learner = DecisionTreeClassifier(random_state=0).fit(X, X[:, 0] > 150)
    >>> learner.predict(np.array([[20.0], [190.0]]))
    array([False,  True])
    """

    class_weight: ClassWeight = None


@declare("learner", "decision_tree", cost=_cost, traits=_TRAITS, tasks=("regression",))
class DecisionTreeRegressor(BaseRegressor, _Tree):
    """A single tree. Less accurate than many, but it can be read as rules.

    Examples
    --------
    >>> X = np.arange(200.0)[:, None]
    >>> learner = DecisionTreeRegressor(random_state=0).fit(X, 5.0 * (X[:, 0] > 150))
    >>> learner.predict(np.array([[190.0]])).round()
    array([5.])
    """

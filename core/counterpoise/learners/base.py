"""What all learners share: scikit-learn's conventions, checked input and weights."""

from collections.abc import Sequence
from typing import Annotated, Any, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from pydantic import Field
from scipy import sparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_random_state
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from counterpoise.compiling import budget_clock
from counterpoise.errors import ClassTooSmallError, InputError
from counterpoise.learners.preparing import Scaling, fit_preparation
from counterpoise.scoring import Predictor, Preparation
from counterpoise.scoring.blocks import canonical
from counterpoise.types import Floats, Matrix
from counterpoise.validation.groups_and_times import INDEPENDENT_ROWS, GroupsAndTimes
from counterpoise.validation.roles import within_range

ClassWeight: TypeAlias = Annotated[
    Literal["balanced", "sqrt"] | None,
    Field(
        description="Weigh rare classes up: `balanced` until all classes weigh the same, "
        "`sqrt` by the square root of that."
    ),
]
MaxDepth: TypeAlias = Annotated[
    int | None, Field(ge=1, le=1000, description="The most splits above a leaf; null for any.")
]
MaxLeaves: TypeAlias = Annotated[
    int | None, Field(ge=2, le=100_000, description="The most leaves in a tree; null for any.")
]
MinSamplesLeaf: TypeAlias = Annotated[
    int, Field(ge=1, le=1_000_000, description="The fewest training rows in a leaf.")
]
Categorical: TypeAlias = Sequence[int]
Seed: TypeAlias = int | np.random.RandomState | None

_ROWS: dict[str, Any] = {
    "accept_sparse": "csr",
    "dtype": np.float64,
    "order": "C",
    "ensure_all_finite": "allow-nan",
}


class BaseLearner(BaseEstimator):
    """A learner implements `_fit`, which leaves what it learnt in `predictor_`.

    It receives float64 rows, dense or CSR, in which NaN is a missing value. Classes come as the
    codes 0 .. K-1, and weights are positive, with any `class_weight` applied.

    Attributes
    ----------
    warnings_ : list of str
        What the fit could not do as asked.
    """

    random_state: Seed
    predictor_: Predictor

    def fit(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None = None,
        *,
        groups_and_times: GroupsAndTimes = INDEPENDENT_ROWS,
    ) -> Self:
        """Learn from the rows. `groups_and_times` keeps related rows out of each other's mean
        targets."""
        self._fit(*self._training_rows(X, y, sample_weight, groups_and_times))
        return self

    def export(self) -> Predictor:
        """The fitted model as plain data, which gives the same predictions."""
        return self.predictor_

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        raise NotImplementedError

    def _predict(self, X: Matrix) -> Floats:
        """The probabilities, of shape (rows, classes), or the values."""
        return self.predictor_.predict(X)

    @property
    def _n_classes(self) -> int:
        """0 for regression."""
        return len(getattr(self, "classes_", ()))

    def _targets(self, y: NDArray[Any], weights: Floats) -> tuple[NDArray[Any], Floats]:
        return y.astype(np.float64), weights

    def _training_rows(
        self,
        X: Matrix,
        y: ArrayLike,
        sample_weight: ArrayLike | None,
        groups_and_times: GroupsAndTimes = INDEPENDENT_ROWS,
    ) -> tuple[Matrix, NDArray[Any], Floats]:
        self.warnings_: list[str] = []
        X, targets = validate_data(self, X, y, **_ROWS)
        targets, weights = self._targets(targets, checked_weights(sample_weight, len(targets)))
        X = _as_trees_need(X)
        if not weights.all():
            kept = np.flatnonzero(weights)
            X, targets, weights = X[kept], targets[kept], weights[kept]
            groups_and_times = groups_and_times[kept]
        self._groups_and_times = groups_and_times
        return X, targets, weights

    def _prepare(
        self,
        X: Matrix,
        y: NDArray[Any],
        weights: Floats,
        categorical: Categorical,
        scaling: Scaling,
    ) -> tuple[Preparation, Matrix]:
        """`fit_preparation` for the rows that `_fit` received."""
        return fit_preparation(
            X,
            y,
            categorical=categorical,
            scaling=scaling,
            n_classes=self._n_classes,
            weights=weights,
            groups_and_times=self._groups_and_times,
        )

    def _new_rows(self, X: Matrix) -> Matrix:
        check_is_fitted(self)
        return _as_trees_need(validate_data(self, X, reset=False, **_ROWS))

    def _seed(self) -> int:
        return int(check_random_state(self.random_state).randint(2**31 - 1))

    def _generator(self) -> np.random.Generator:
        return np.random.default_rng(self._seed())

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.sparse = True
        return tags


class BaseClassifier(ClassifierMixin, BaseLearner):
    """A learner of classes. If it has a `class_weight`, that is applied for it."""

    def predict_proba(self, X: Matrix) -> Floats:
        return self._predict(self._new_rows(X))

    def predict(self, X: Matrix) -> NDArray[Any]:
        most_probable = self.predict_proba(X).argmax(axis=1)
        return self.classes_[most_probable]

    def _targets(self, y: NDArray[Any], weights: Floats) -> tuple[NDArray[Any], Floats]:
        check_classification_targets(y)
        self.classes_, codes = np.unique(y, return_inverse=True)
        totals = np.bincount(codes, weights)
        if len(totals) < 2:
            raise ClassTooSmallError("The rows are all of one class, and learning needs two.")
        if not totals.all():
            raise ClassTooSmallError(
                f"All rows of class {self.classes_[totals.argmin()]} have the weight 0. "
                "Give the class weight, or remove its rows."
            )
        self.class_weights_ = self._class_weights(totals.astype(np.float64))
        return codes, weights * self.class_weights_[codes]

    def _class_weights(self, totals: Floats) -> Floats:
        choice = getattr(self, "class_weight", None)
        if isinstance(choice, dict):
            # A part of the rows may lack a class, so a spare key is a mistake only if one is
            # absent.
            classes = self.classes_.tolist()
            if (unknown := choice.keys() - classes) and not choice.keys() >= set(classes):
                raise InputError(
                    f"`class_weight` names {min(unknown, key=repr)!r}, which is none of the "
                    f"classes {classes[:20]}."
                )
            return np.array([choice.get(label, 1.0) for label in self.classes_], dtype=float)
        factors = totals ** -{None: 0.0, "sqrt": 0.5, "balanced": 1.0}[choice]
        return factors * (totals.sum() / (factors * totals).sum())


class BaseRegressor(RegressorMixin, BaseLearner):
    """A learner of numbers."""

    def predict(self, X: Matrix) -> Floats:
        return self._predict(self._new_rows(X)).ravel()


class Deadline:
    """The moment `seconds` from now, or never."""

    def __init__(self, seconds: float | None) -> None:
        self.moment = np.inf if seconds is None else budget_clock() + seconds

    def has_passed(self) -> bool:
        return budget_clock() >= self.moment

    def seconds_left(self) -> float:
        return max(self.moment - budget_clock(), 0.0)


def checked_weights(sample_weight: ArrayLike | None, n_rows: int) -> Floats:
    if sample_weight is None:
        return np.ones(n_rows)
    weights = check_array(sample_weight, ensure_2d=False, dtype=np.float64, input_name="weights")
    if weights.shape != (n_rows,):
        raise InputError(
            f"There are {n_rows} rows, but the weights have the shape {weights.shape}."
        )
    if weights.min() < 0 or not weights.any():
        raise InputError("No weight can be negative, and at least one must be above zero.")
    return within_range(weights)


def _as_trees_need(X: Matrix) -> Matrix:
    """Sparse rows with the 32-bit indexes that scikit-learn's trees need."""
    if not sparse.issparse(X):
        return X
    X = canonical(X)
    indices, starts = sparse.safely_cast_index_arrays(X)
    return sparse.csr_array((X.data, indices, starts), shape=X.shape)

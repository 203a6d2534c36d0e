"""A trained `Model` as a scikit-learn estimator, for tools that expect one."""

import io
from typing import Any, Self

import joblib
import numpy as np
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin

from counterpoise.errors import InputError
from counterpoise.scoring.model import Model
from counterpoise.types import Floats


class _Trained(BaseEstimator):
    """Takes frames and lists of dicts by column name, and arrays in `feature_names_in_` order.

    It cannot be fitted, so cross-validation cannot test it on its own training rows unnoticed.
    For a tool that calls `fit` on what is fitted already, wrap it in `FrozenEstimator`.
    """

    def __init__(self, model: Model) -> None:
        self.model = model

    @property
    def feature_names_in_(self) -> NDArray[Any]:
        return np.array([column.name for column in self.model.columns], dtype=object)

    @property
    def n_features_in_(self) -> int:
        return len(self.model.columns)

    @property
    def feature_importances_(self) -> Floats:
        if not self.model.importance:
            raise AttributeError("The importance of this model's columns was not measured.")
        return np.array([self.model.importance.get(name, 0.0) for name in self.feature_names_in_])

    def fit(self, X: Any, y: Any = None, sample_weight: Any = None) -> Self:
        raise InputError(
            "This model is trained already and cannot be fitted again, so cross-validating it "
            "would test it on rows that it has learnt. To refit, use CounterpoiseClassifier or "
            "CounterpoiseRegressor. "
            "To use it as it is where `fit` gets called, wrap it in sklearn.frozen.FrozenEstimator."
        )

    def predict(self, X: Any) -> NDArray[Any]:
        return self.model.predict(self._named(X))

    def _named(self, X: Any) -> Any:
        if not isinstance(X, np.ndarray | list) or (len(X) and isinstance(X[0], dict)):
            return X
        cells, names = np.asarray(X, dtype=getattr(X, "dtype", object)), self.feature_names_in_
        if cells.ndim != 2 or cells.shape[1] != len(names):
            raise InputError(f"The model takes rows of {len(names)} columns, not {cells.shape}.")
        if cells.dtype == object:
            return [dict(zip(names, row, strict=True)) for row in cells.tolist()]
        return dict(zip(names, cells.T, strict=True))

    def __sklearn_clone__(self) -> Self:
        return self

    def __sklearn_is_fitted__(self) -> bool:
        return True

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = tags.input_tags.categorical = True
        return tags


class TrainedClassifier(ClassifierMixin, _Trained):
    """`predict` follows the model's decision, which need not pick the most probable class."""

    @property
    def classes_(self) -> NDArray[Any]:
        return self.model.labels[self._order]

    def predict_proba(self, X: Any) -> Floats:
        return self.model.predict_proba(self._named(X))[:, self._order]

    @property
    def _order(self) -> NDArray[np.intp]:
        """scikit-learn's metrics take for granted that classes are sorted."""
        return np.argsort(self.model.labels)


class TrainedRegressor(RegressorMixin, _Trained):
    """A trained model of numbers."""


def as_estimator(model: Model) -> TrainedClassifier | TrainedRegressor:
    return TrainedClassifier(model) if model.classes else TrainedRegressor(model)


def to_joblib(model: Model) -> bytes:
    """A file for `joblib.load`. It holds the model file, so it too outlives upgrades."""
    buffer = io.BytesIO()
    joblib.dump(as_estimator(model), buffer)
    return buffer.getvalue()

"""The whole search as scikit-learn estimators."""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import issparse
from sklearn.base import BaseEstimator, ClassifierMixin, RegressorMixin
from sklearn.utils import check_array, check_consistent_length, check_random_state, column_or_1d
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import check_is_fitted, validate_data

from counterpoise.errors import InputError
from counterpoise.scoring import Answers, Model
from counterpoise.shortcuts import train
from counterpoise.tables import Codebook, as_frame, as_table, label_key
from counterpoise.tables.cells.parsing import from_values
from counterpoise.tables.frames import named_index, numbered_categories
from counterpoise.types import Floats, Label

# Classes are balanced if the smallest has at least this much of the largest's rows.
BALANCED = 0.5
TARGET, WEIGHT, GROUP = "(target)", "(weight)", "(group)"


@dataclass(eq=False, repr=False, kw_only=True)
class _Search(BaseEstimator):
    time_budget_s: float = 60
    metric: str | None = None
    decision: Any = None
    pipeline: Any = None
    learners: list[str] | None = None
    resamplers: list[str] | None = None
    n_folds: int = 5
    time: str | None = None
    validation: str | None = None
    monotone: dict[str, int] | None = None
    settings: dict[str, Any] | None = None
    random_state: int | np.random.RandomState | None = 0

    def _train(self, X: Any, y: NDArray[Any], weights: Any, groups: Any, **more: Any) -> Model:
        frame = self._frame(X, reset=True)
        check_consistent_length(frame, y, weights, groups)
        if own := sorted({*self.get_params(), "seed"}.intersection(self.settings or ())):
            name = "random_state" if own[0] == "seed" else own[0]
            raise InputError(f"`settings` holds {own[0]!r}. Give it as the parameter `{name}`.")
        given = {name: value for name, value in self.get_params().items() if value is not None}
        settings = given.pop("settings", {}) | given | more
        seed = settings.pop("random_state", None)
        settings["seed"] = (
            seed if isinstance(seed, int) else check_random_state(seed).randint(2**31)
        )
        columns = [from_values(TARGET, y.tolist())]
        if weights is not None:
            weights = column_or_1d(np.asarray(weights, dtype=float))
            if not weights.any():
                raise InputError(
                    "Every `sample_weight` is zero, so there is nothing to learn from."
                )
            columns.append(pl.Series(WEIGHT, weights))
            settings["weight"] = WEIGHT
        if groups is not None:
            columns.append(from_values(GROUP, np.asarray(groups).tolist()))
            settings["group"] = GROUP
        if index := named_index(X):
            # To scikit-learn an index is no feature, but its dates or subjects still bind the rows.
            columns += as_frame(index).get_columns()
            settings["ignore"] = [*settings.get("ignore", ()), *index]
        numbered = numbered_categories(X)
        pairs = zip(self._names, getattr(X, "columns", ()), strict=False)
        table = as_table(
            frame.with_columns(columns),
            {name: "category" for name, label in pairs if str(label) in numbered},
        )
        trained = train(table, TARGET, **settings)
        self.report_ = trained.report
        return trained.model

    def _frame(self, X: Any, reset: bool = False) -> pl.DataFrame:
        """Frames keep their columns' names and types. An array's columns are x0, x1 and so on."""
        if not reset:
            check_is_fitted(self)
        if issparse(X):
            raise TypeError("A sparse matrix is not supported. Give `X.toarray()`, or a frame.")
        if hasattr(X, "columns"):
            validate_data(self, X, reset=reset, skip_check_array=True)
            frame = as_frame(X, with_index=False)
        else:
            cells = validate_data(self, X, reset=reset, dtype=None, ensure_all_finite=False)
            frame = pl.DataFrame(
                from_values(str(at), column.tolist())
                if cells.dtype == object
                else pl.Series(str(at), column)
                for at, column in enumerate(cells.T)
            )
        frame.columns = self._names
        return frame

    @property
    def _names(self) -> list[str]:
        unnamed = (f"x{at}" for at in range(self.n_features_in_))
        return list(getattr(self, "feature_names_in_", unnamed))

    @property
    def feature_importances_(self) -> Floats:
        check_is_fitted(self)
        return np.array([self.model_.importance.get(name, 0.0) for name in self._names])

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.allow_nan = tags.input_tags.string = True
        # A search follows the clock, where a given pipeline repeats exactly.
        tags.non_deterministic = self.pipeline is None
        return tags


@dataclass(eq=False, repr=False, kw_only=True)
class CounterpoiseClassifier(ClassifierMixin, _Search):
    """Search resamplers and learners, blend the best, and calibrate the blend.

    Parameters
    ----------
    time_budget_s : float, default=60
        A cap on each `fit`, which stops sooner once nothing improves.
    positive : label, optional
        The class of interest. By default, the rarest.
    decision : dict or rule, optional
        How `predict` turns probabilities into labels, such as `{"rule": "min_recall", "value":
        0.9}`. By default the threshold of best F1, or the likeliest class if none is rare.
    metric, pipeline, learners, resamplers, n_folds, time, validation, monotone
        As in `counterpoise.train`.
    settings : dict, optional
        Any other setting of `counterpoise.train`.
    random_state : int, RandomState or None, default=0
        The seed of the folds and the fits.

    Attributes
    ----------
    classes_ : ndarray of shape (n_classes,)
        The labels, sorted.
    model_ : Model
        What the service stores and serves. `model_.to_bytes()` is its file.
    report_ : Report
        Its metrics on held-out rows, its leaderboard and its warnings.
    feature_importances_ : ndarray of shape (n_features,)
        Each column's share of the absolute Shapley values.

    Examples
    --------
    >>> from sklearn.datasets import make_classification
    >>> from counterpoise import CounterpoiseClassifier
    >>> X, y = make_classification(300, weights=[0.9], random_state=0)
    >>> CounterpoiseClassifier(time_budget_s=1).fit(X, y).predict_proba(X).shape
    (300, 2)
    """

    positive: Label | None = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Run the search.

        Parameters
        ----------
        X : array or data frame of shape (n_rows, n_features)
            A frame may hold text, categories, dates and missing values.
        y : array of shape (n_rows,)
            The labels.
        sample_weight : array of shape (n_rows,), optional
            How much each row counts, in the fits and in the report.
        groups : array of shape (n_rows,), optional
            Rows with equal values are held out together.
        """
        y = _target(self, y)
        check_classification_targets(y)
        self.classes_, counts = np.unique(y, return_counts=True)
        if len(counts) < 2:
            raise InputError(f"`y` holds {len(counts)} class, and at least two are needed.")
        spelt: dict[str | None, Label] = {}
        for label in self.classes_.tolist():
            if (other := spelt.setdefault(label_key(label), label)) != label:
                raise InputError(f"`y` spells one class as {other!r} and {label!r}. Choose one.")
        model = self._train(X, y, sample_weight, groups, task="classification")
        is_default = self.decision is None and self.positive is None and sample_weight is None
        is_balanced = counts.min() >= BALANCED * counts.max()
        self.model_ = model.with_policy(None) if is_default and is_balanced else model
        codes = list(map(Codebook(model.classes).code, self.classes_.tolist()))
        if len(set(codes) - {None}) < len(codes):
            raise InputError(
                f"Of the classes {self.classes_.tolist()}, only {list(model.classes)} can be "
                "learnt. The others have no weight, count as missing, or are other words for these."
            )
        self._codes = np.array(codes)
        return self

    def predict_proba(self, X: Any) -> Floats:
        """Calibrated probabilities of shape (n_rows, n_classes), in the order of `classes_`."""
        frame = self._frame(X)
        return self.model_.predict_proba(frame)[:, self._codes]

    def predict(self, X: Any) -> NDArray[Any]:
        """The labels under `decision`, of shape (n_rows,)."""
        frame = self._frame(X)
        codes = Answers.for_rows(self.model_, frame, self.model_.policy).codes
        return self.classes_[np.argsort(self._codes)[codes]]


@dataclass(eq=False, repr=False, kw_only=True)
class CounterpoiseRegressor(RegressorMixin, _Search):
    """The search for a numeric target whose extremes matter.

    It has the parameters and attributes of `CounterpoiseClassifier`, with `relevance` in place of
    `positive`. `predict` gives expected values, and `model_` also gives intervals and extremes.

    Examples
    --------
    >>> from sklearn.datasets import make_regression
    >>> from counterpoise import CounterpoiseRegressor
    >>> X, y = make_regression(300, 5, random_state=0)
    >>> CounterpoiseRegressor(time_budget_s=1).fit(X, y).predict(X).shape
    (300,)
    """

    relevance: Any = None

    def fit(self, X: Any, y: Any, sample_weight: Any = None, groups: Any = None) -> Self:
        """Run the search, as `CounterpoiseClassifier.fit` does, for the numbers `y`."""
        y = _target(self, y).astype(np.float64)
        self.model_ = self._train(X, y, sample_weight, groups, task="regression")
        return self

    def predict(self, X: Any) -> Floats:
        """The values, of shape (n_rows,)."""
        frame = self._frame(X)
        return self.model_.predict(frame)


def _target(estimator: _Search, y: Any) -> NDArray[Any]:
    if y is None:
        raise InputError(
            f"{type(estimator).__name__} requires y to be passed, but the target y is None."
        )
    return column_or_1d(
        check_array(y, ensure_2d=False, dtype=None, ensure_min_samples=2, input_name="y"), warn=True
    )

"""Logistic and ridge regression on prepared features."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.linalg import LinAlgWarning
from sklearn.exceptions import ConvergenceWarning
from sklearn.linear_model import LogisticRegression, Ridge

from counterpoise.learners.base import (
    BaseClassifier,
    BaseLearner,
    BaseRegressor,
    Categorical,
    ClassWeight,
    Deadline,
    Seed,
)
from counterpoise.learners.limits import not_converged, out_of_time
from counterpoise.learners.monotone import Monotone, directions, unconstrained, with_signs
from counterpoise.method import Traits, declare
from counterpoise.scoring import Linear, Predictor, Prepared
from counterpoise.scoring.outputs import Output
from counterpoise.types import Floats, Matrix

Freedom: TypeAlias = Annotated[
    float, Field(ge=1e-6, le=1e6, description="Lower values shrink the coefficients more.")
]
NumberScaling: TypeAlias = Annotated[
    Literal["standard", "quantile"],
    Field(description="Scale numbers by their spread, or by their rank, which tames outliers."),
]

# Newton's method needs a tenth of the steps, but each costs the square of these numbers.
MAX_NEWTON_COEFFICIENTS, MAX_NEWTON_CLASSES = 250, 8
# The solver runs in stretches, between which the time is checked.
STRETCHES = 10
# A class with fewer rows is too uncertain to be worth solving for more exactly.
FEW_ROWS = 10
SECONDS_A_CELL_PASS, COLUMNS_A_PASS = 2e-9, 25
SECONDS_A_SCORE, SECONDS_A_TERM, LEAST_STEPS = 2e-8, 2e-10, 5
_OUT_OF_TIME = out_of_time("before the linear model had converged")

_TRAITS = Traits(
    param_grid={"C": [0.003, 0.02, 0.1, 0.5, 3.0, 20.0, 200.0], "scaling": ["standard", "quantile"]}
)


def _cost(n_rows: int, n_features: int) -> float:
    return 0.01 + 1e-7 * n_rows * n_features


@dataclass(kw_only=True, eq=False, repr=False)
class _Linear(BaseLearner):
    C: Freedom = 1.0
    scaling: NumberScaling = "standard"
    categorical: Categorical = ()
    monotone: Monotone = ()
    max_seconds: float | None = None
    random_state: Seed = None

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        deadline = Deadline(self.max_seconds)
        categorical = unconstrained(self.categorical, self.monotone)
        self.preparation_, rows = self._prepare(X, y, weights, categorical, self.scaling)
        signs = directions(self.monotone, X.shape[1], self._n_classes, self.preparation_)
        weights = weights / weights.mean()
        self.model_ = with_signs(lambda rows: self._solve(rows, y, weights, deadline), rows, signs)

    def _solve(self, rows: Matrix, y: NDArray[Any], weights: Floats, deadline: Deadline) -> Any:
        raise NotImplementedError

    def export(self) -> Predictor:
        coefficients = np.ascontiguousarray(np.atleast_2d(self.model_.coef_).T)
        outputs: dict[int, Output] = {0: "identity", 2: "sigmoid"}
        linear = Linear(
            len(coefficients),
            coefficients,
            np.atleast_1d(self.model_.intercept_),
            outputs.get(self._n_classes, "softmax"),
        )
        return Prepared(self.n_features_in_, self.preparation_, linear)


@declare("learner", "linear", cost=_cost, traits=_TRAITS)
@dataclass(kw_only=True, eq=False, repr=False)
class LinearClassifier(BaseClassifier, _Linear):
    """Logistic regression. Hard to beat when rare rows are few, the signal is weak, or on text.

    Examples
    --------
    >>> X = np.arange(20.0).reshape(-1, 1)
    >>> LinearClassifier().fit(X, X[:, 0] > 14).predict(np.array([[2.0], [19.0]]))
    array([False,  True])
    """

    class_weight: ClassWeight = None

    def _solve(self, rows: Matrix, y: NDArray[Any], weights: Floats, deadline: Deadline) -> Any:
        n_coefficients = rows.shape[1] * (1 if self._n_classes == 2 else self._n_classes)
        solver, steps = "lbfgs", 60
        if n_coefficients <= MAX_NEWTON_COEFFICIENTS and self._n_classes <= MAX_NEWTON_CLASSES:
            solver, steps = "newton-cholesky", 8
        elif self._n_classes > MAX_NEWTON_CLASSES:
            # Each step scores every class, so even one stretch may outlast the time.
            step_seconds = self._n_classes * (SECONDS_A_SCORE * len(y) + SECONDS_A_TERM * rows.size)
            steps = int(np.clip(deadline.seconds_left() / step_seconds, LEAST_STEPS, steps))
        # The tolerance is on the mean gradient, of which a rare class is a small part.
        tolerance = max(1e-3 * max(np.bincount(y, weights).min(), FEW_ROWS) / len(y), 1e-7)
        model = LogisticRegression(
            C=self.C, solver=solver, max_iter=steps, tol=tolerance, warm_start=True
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", ConvergenceWarning)
            warnings.simplefilter("ignore", LinAlgWarning)
            for _ in range(STRETCHES):
                if model.fit(rows, y, weights).n_iter_.max() < steps:
                    return model
                if deadline.has_passed():
                    self.warnings_.append(_OUT_OF_TIME)
                    return model
        self.warnings_.append(not_converged("The linear model"))
        return model

    def _predict(self, X: Matrix) -> Floats:
        return self.model_.predict_proba(self.preparation_.transform(X))


@declare("learner", "linear", cost=_cost, traits=_TRAITS, tasks=("regression",))
class LinearRegressor(BaseRegressor, _Linear):
    """Ridge regression. Hard to beat when rows are few, the signal is weak, or on text.

    Examples
    --------
    >>> X = np.linspace(0, 4, 200).reshape(-1, 1)
    >>> learner = LinearRegressor().fit(X, 2 * X[:, 0])
    >>> learner.predict(np.array([[1.0], [3.0]])).round()
    array([2., 6.])
    """

    def _solve(self, rows: Matrix, y: NDArray[Any], weights: Floats, deadline: Deadline) -> Any:
        n_passes = deadline.seconds_left() / (SECONDS_A_CELL_PASS * max(rows.size, 1))
        # The exact solution cannot be stopped, and costs a pass for every so many columns.
        if isinstance(rows, np.ndarray) and min(rows.shape) <= max(n_passes, 10) * COLUMNS_A_PASS:
            return Ridge(alpha=1 / self.C).fit(rows, y, weights)
        steps = int(np.clip(n_passes, 10, 10_000))
        model = Ridge(alpha=1 / self.C, solver="lsqr", max_iter=steps, tol=1e-6)
        if model.fit(rows, y, weights).n_iter_.max() >= steps:
            self.warnings_.append(_OUT_OF_TIME)
        return model

    def _predict(self, X: Matrix) -> Floats:
        return self.model_.predict(self.preparation_.transform(X))

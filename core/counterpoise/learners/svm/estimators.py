"""The support vector classifier and regressor."""

import warnings
from dataclasses import dataclass
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from sklearn.exceptions import ConvergenceWarning
from sklearn.kernel_approximation import Nystroem
from sklearn.metrics.pairwise import pairwise_kernels
from sklearn.svm import SVC, SVR
from sklearn.utils import gen_batches

from counterpoise.errors import InputError
from counterpoise.learners.base import (
    BaseClassifier,
    BaseLearner,
    BaseRegressor,
    Categorical,
    ClassWeight,
    Deadline,
    Seed,
)
from counterpoise.learners.limits import fewer_rows, not_converged
from counterpoise.learners.linear import Freedom, NumberScaling
from counterpoise.learners.svm.primal import solve_primal
from counterpoise.method import Traits, declare
from counterpoise.notices import Notice
from counterpoise.scoring import Examples, Linear, Predictor, Prepared, Radial
from counterpoise.scoring.outputs import Output
from counterpoise.types import Floats, Matrix
from counterpoise.validation.subsampling import subsample

MAX_EXACT_ROWS = 2000
MAX_EXACT_STEPS = 500_000
DEFAULT_LANDMARKS = 400
# Rows times landmarks: 200 MB of features.
MAX_CELLS, BLOCK_ROWS = 50_000_000, 2048
# A row on the margin then has a probability of 0.88, which is near what calibration finds.
LOG_ODDS_PER_MARGIN = 2.0

Kernel: TypeAlias = Annotated[
    Literal["rbf", "linear"], Field(description="A Gaussian kernel, or a flat boundary.")
]
Gamma: TypeAlias = Annotated[
    float | None,
    Field(
        ge=1e-9,
        le=1e6,
        description="Higher values narrow the Gaussian kernel; null for 1 over the total variance.",
    ),
]
Landmarks: TypeAlias = Annotated[
    int | None,
    Field(
        ge=2,
        le=2000,
        description="Approximate the Gaussian kernel with this many rows; null for the exact "
        f"kernel up to {MAX_EXACT_ROWS:,} rows, and {DEFAULT_LANDMARKS} beyond.",
    ),
]

_TRAITS = Traits(
    param_grid={"C": [0.03, 0.2, 1.0, 5.0, 30.0, 200.0], "scaling": ["standard", "quantile"]}
)


def _cost(n_rows: int, n_features: int) -> float:
    return 0.02 + n_rows * (6e-5 + 5e-8 * n_features)


def natural_gamma(rows: Matrix, weights: Floats) -> float:
    """One over the total variance, so that a typical pair of rows has a kernel of exp(-2)."""
    shares = weights / weights.sum()
    variance = (shares @ rows**2 - (shares @ rows) ** 2).sum()
    return float(1 / variance) if variance > 1e-12 else 1.0


@dataclass(kw_only=True, eq=False, repr=False)
class _SVM(BaseLearner):
    """Several machines may share the rows: one for each class against the rest."""

    kernel: Kernel = "rbf"
    C: Freedom = 1.0
    gamma: Gamma = None
    landmarks: Landmarks = None
    scaling: NumberScaling = "standard"
    categorical: Categorical = ()
    max_seconds: float | None = None
    random_state: Seed = None

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        deadline = Deadline(self.max_seconds)
        preparation, rows = self._prepare(X, y, weights, self.categorical, self.scaling)
        self.gamma_ = float(self.gamma or natural_gamma(rows, weights))
        goals, costs = self._goals(y, weights), self.C * weights
        if len(y) <= MAX_EXACT_ROWS and (self.landmarks is None or self.kernel == "linear"):
            centres, coefficients, intercepts = self._solve_exactly(rows, goals, costs)
        elif self.kernel == "linear":
            centres = None
            coefficients, intercepts = self._solve_primal(rows, goals, costs, deadline)
        else:
            centres, coefficients, intercepts = self._approximate(rows, y, goals, costs, deadline)
        coefficients, intercepts, output = self._outputs(coefficients, intercepts)
        if centres is None:
            model: Predictor = Linear(len(coefficients), coefficients, intercepts, output)
        else:
            model = Radial(Examples.of(centres), self.gamma_, coefficients, intercepts, output)
        self.predictor_ = Prepared(self.n_features_in_, preparation, model)

    def _solve_exactly(
        self, rows: Matrix, goals: Floats, costs: Floats
    ) -> tuple["Matrix | None", Floats, Floats]:
        gram = pairwise_kernels(rows, metric=self.kernel, filter_params=True, gamma=self.gamma_)
        duals, intercepts = np.zeros(goals.shape), np.empty(goals.shape[1])
        for k, goal in enumerate(goals.T):
            with warnings.catch_warnings():
                warnings.simplefilter("ignore", ConvergenceWarning)
                machine = self._exact_machine().set_params(
                    kernel="precomputed", max_iter=MAX_EXACT_STEPS
                )
                machine.fit(gram, goal, costs)
            duals[machine.support_, k], intercepts[k] = machine.dual_coef_[0], machine.intercept_[0]
            self._note_convergence(machine.fit_status_ == 0)
        if self.kernel == "linear":
            return None, rows.T @ duals, intercepts
        is_support = np.count_nonzero(duals, axis=1) > 0
        # A constant target has no support vector, and a model needs a centre.
        is_support[0] |= not is_support.any()
        return rows[np.flatnonzero(is_support)], duals[is_support], intercepts

    def _approximate(
        self, rows: Matrix, y: NDArray[Any], goals: Floats, costs: Floats, deadline: Deadline
    ) -> tuple[Matrix, Floats, Floats]:
        rng, n_landmarks = self._generator(), self.landmarks or DEFAULT_LANDMARKS
        if self.landmarks is None:
            self.warnings_.append(
                Notice(
                    "kernel_approximated",
                    f"The SVM's kernel is approximated from {n_landmarks} rows, since more than "
                    f"{MAX_EXACT_ROWS:,} are too many for the exact one.",
                    n_rows=int(n_landmarks),
                )
            )
        landmarks = rows[subsample(y, n_landmarks, rng)[0]]
        if len(y) > (most := MAX_CELLS // n_landmarks):
            kept, sampling_weights = subsample(y, most, rng)
            rows, goals, costs = rows[kept], goals[kept], costs[kept] * sampling_weights
            self.warnings_.append(fewer_rows("The SVM", int(most)))
        mapping = Nystroem(gamma=self.gamma_, n_components=landmarks.shape[0], random_state=0)
        mapping.fit(landmarks)
        features = np.empty((len(costs), landmarks.shape[0]), dtype=np.float32)
        for block in gen_batches(len(costs), BLOCK_ROWS):
            features[block] = mapping.transform(rows[block])
        coefficients, intercepts = self._solve_primal(features, goals, costs, deadline)
        return mapping.components_, mapping.normalization_.T @ coefficients, intercepts

    def _solve_primal(
        self, rows: Any, goals: Floats, costs: Floats, deadline: Deadline
    ) -> tuple[Floats, Floats]:
        solved = [solve_primal(rows, *self._bounds(goal), costs, deadline) for goal in goals.T]
        coefficients, intercepts, converged = zip(*solved, strict=True)
        self._note_convergence(all(converged))
        return np.column_stack(coefficients), np.array(intercepts)

    def _note_convergence(self, converged: bool) -> None:
        warning = not_converged("The SVM")
        if not converged and warning not in self.warnings_:
            self.warnings_.append(warning)

    def _goals(self, y: NDArray[Any], weights: Floats) -> Floats:
        """What each machine aims at, of shape (rows, machines)."""
        raise NotImplementedError

    def _bounds(self, goal: Floats) -> tuple[Floats, Floats]:
        """The scores between which a row costs nothing."""
        raise NotImplementedError

    def _exact_machine(self) -> Any:
        raise NotImplementedError

    def _outputs(self, coefficients: Floats, intercepts: Floats) -> tuple[Floats, Floats, Output]:
        raise NotImplementedError


@declare("learner", "svm", cost=_cost, traits=_TRAITS)
@dataclass(kw_only=True, eq=False, repr=False)
class SVMClassifier(BaseClassifier, _SVM):
    """A support vector machine, in which errors on rare classes cost more. Good on smooth borders.

    Its probabilities are a fixed function of the margin, and so true only once calibrated.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 200).reshape(-1, 1)
    >>> learner = SVMClassifier().fit(X, abs(X[:, 0]) < 0.5)
    >>> learner.predict(np.array([[0.0], [1.5]]))
    array([ True, False])
    """

    class_weight: ClassWeight = "balanced"
    costs: Annotated[
        list[Annotated[float, Field(ge=1e-6, le=1e6)]] | None,
        Field(
            description="The cost of an error on each class, in the order of the classes. "
            "It replaces `class_weight`."
        ),
    ] = None
    shift: Annotated[
        float,
        Field(ge=-5, le=5, description="Add this many margins to the rarest class's score."),
    ] = 0.0

    def _class_weights(self, totals: Floats) -> Floats:
        self.rarest_ = len(totals) - 1 - int(totals[::-1].argmin())
        if self.costs is None:
            return super()._class_weights(totals)
        if len(self.costs) != len(totals):
            raise InputError(
                f"Parameter 'costs' of 'svm' needs one cost for each of the {len(totals)} classes."
            )
        return np.array(self.costs, dtype=float)

    def _goals(self, y: NDArray[Any], weights: Floats) -> Floats:
        classes = [1] if self._n_classes == 2 else np.arange(self._n_classes)
        return np.where(y[:, None] == classes, 1.0, -1.0)

    def _bounds(self, goal: Floats) -> tuple[Floats, Floats]:
        return np.where(goal > 0, 1.0, -np.inf), np.where(goal > 0, np.inf, -1.0)

    def _exact_machine(self) -> Any:
        return SVC()

    def _outputs(self, coefficients: Floats, intercepts: Floats) -> tuple[Floats, Floats, Output]:
        shifts = self.shift * (np.arange(self._n_classes) == self.rarest_)
        is_binary = self._n_classes == 2
        return (
            LOG_ODDS_PER_MARGIN * coefficients,
            LOG_ODDS_PER_MARGIN * (intercepts + (np.diff(shifts) if is_binary else shifts)),
            "sigmoid" if is_binary else "softmax",
        )


@declare("learner", "svm", cost=_cost, traits=_TRAITS, tasks=("regression",))
@dataclass(kw_only=True, eq=False, repr=False)
class SVMRegressor(BaseRegressor, _SVM):
    """Support vector regression, which ignores small errors. Good on smooth relations.

    Examples
    --------
    >>> X = np.linspace(0, 4, 200).reshape(-1, 1)
    >>> learner = SVMRegressor().fit(X, 2 * X[:, 0])
    >>> learner.predict(np.array([[1.0], [3.0]])).round()
    array([2., 6.])
    """

    epsilon: Annotated[
        float,
        Field(ge=0, le=2, description="Ignore errors below this many standard deviations."),
    ] = 0.1

    def _goals(self, y: NDArray[Any], weights: Floats) -> Floats:
        self.centre_ = np.average(y, weights=weights)
        self.spread_ = np.sqrt(np.average((y - self.centre_) ** 2, weights=weights)) or 1.0
        return ((y - self.centre_) / self.spread_)[:, None]

    def _bounds(self, goal: Floats) -> tuple[Floats, Floats]:
        return goal - self.epsilon, goal + self.epsilon

    def _exact_machine(self) -> Any:
        return SVR(epsilon=self.epsilon)

    def _outputs(self, coefficients: Floats, intercepts: Floats) -> tuple[Floats, Floats, Output]:
        return coefficients * self.spread_, intercepts * self.spread_ + self.centre_, "identity"

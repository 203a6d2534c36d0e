"""A small neural network, trained by Adam on batches that are rich in rare rows."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import pairwise
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field

from counterpoise.learners.base import (
    BaseClassifier,
    BaseLearner,
    BaseRegressor,
    Categorical,
    Deadline,
    Seed,
)
from counterpoise.learners.limits import out_of_time
from counterpoise.learners.linear import NumberScaling
from counterpoise.learners.monotone import Monotone, directions, sign_layers, unconstrained
from counterpoise.learners.network.descent import (
    MOMENTUM,
    PENALTIES,
    SIGNS,
    SQUARE,
    SQUARE_MOMENTUM,
    VALUES,
    Singles,
    descend,
)
from counterpoise.learners.preparing import mean_and_spread
from counterpoise.method import Traits, declare
from counterpoise.scoring import Linear, Network, Prepared
from counterpoise.scoring.outputs import Output
from counterpoise.types import Floats, Matrix

BATCH_ROWS = 128
LEAST_STEPS, MOST_STEPS = 250, 20_000
LEARNING_RATE = 0.012
WARM_UP_STEPS = 20
MAX_RUN_CELLS = 400_000
# Added to each direction's variance, so that one in which the rows hardly vary is not blown up.
WHITENING_FLOOR = 0.02
MAX_WHITENED_FEATURES = 500

_TRAITS = Traits(
    param_grid={
        "l2": [0.02, 0.1, 0.3, 0.8, 2.0, 5.0, 12.0, 30.0],
        "width": [24, 48, 96, 160],
        "depth": [1, 2, 3],
        "effort": [1.0, 2.5, 6.0],
        "scaling": ["standard", "quantile"],
    }
)


def _cost(n_rows: int, n_features: int) -> float:
    return _n_steps(n_rows, 1.0) * (8e-5 + 1e-6 * n_features) + 5e-8 * n_rows * n_features


def _n_steps(n_rows: int, effort: float) -> int:
    """More rows need fewer passes."""
    return max(round(effort * np.clip(2.5 * n_rows**0.7, LEAST_STEPS, MOST_STEPS)), 1)


@dataclass(kw_only=True, eq=False, repr=False)
class _Network(BaseLearner):
    width: Annotated[int, Field(ge=2, le=512, description="The units in a layer.")] = 48
    depth: Annotated[int, Field(ge=1, le=4, description="The hidden layers.")] = 2
    l2: Annotated[float, Field(ge=0, le=1e4, description="Shrinks the weights.")] = 2.0
    effort: Annotated[
        float, Field(ge=0.01, le=100, description="A factor on the steps of training.")
    ] = 1.0
    scaling: NumberScaling = "standard"
    whiten: Annotated[
        bool,
        Field(
            description="Decorrelate the features, so that small differences between similar "
            "columns are learnt. It has no effect with text, `monotone` or more than "
            f"{MAX_WHITENED_FEATURES} features."
        ),
    ] = False
    categorical: Categorical = ()
    monotone: Monotone = ()
    max_seconds: float | None = None
    random_state: Seed = None

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        deadline, rng, n_classes = Deadline(self.max_seconds), self._generator(), self._n_classes
        categorical = unconstrained(self.categorical, self.monotone)
        preparation, rows = self._prepare(X, y, weights, categorical, self.scaling)
        output: Output = "identity"
        if n_classes:
            # Batches draw a class by the root of its weight, which the last layer then undoes.
            roots = np.sqrt(np.bincount(y, weights))
            weights, goals = weights / roots[y], np.eye(n_classes, dtype=np.float32)[y]
            scale, shift, output = 1.0, np.log(roots), "softmax"
            if n_classes == 2:
                goals, shift, output = goals[:, 1:], np.diff(shift), "sigmoid"
        else:
            centre, scale = mean_and_spread(y)
            shift = np.array([centre])
            goals = ((y - shift) / scale).astype(np.float32)[:, None]
        sizes = [rows.shape[1], *[self.width] * self.depth, goals.shape[1]]
        state = np.zeros((SQUARE + 1, sum((a + 1) * b for a, b in pairwise(sizes))), np.float32)
        layers = _layers(state[VALUES], sizes)
        for (first, _), (penalties, _) in zip(
            layers, _layers(state[PENALTIES], sizes), strict=True
        ):
            first[:] = rng.normal(0, 0.7 / math.sqrt(len(first)), first.shape)
            penalties[:] = self.l2 / len(y)
        if (signs := directions(self.monotone, X.shape[1], n_classes, preparation)).any():
            sign_layers([own for own, _ in _layers(state[SIGNS], sizes)], signs)
            state[VALUES] = np.where(
                state[SIGNS] * state[VALUES] < 0, -state[VALUES], state[VALUES]
            )
        rows, running, whitening = rows.astype(np.float32), np.cumsum(weights), None
        is_narrow = isinstance(rows, np.ndarray) and sizes[0] <= MAX_WHITENED_FEATURES
        if self.whiten and is_narrow and not signs.any():
            rows -= (means := rows.mean(axis=0, dtype=float).astype(np.float32))
            rows = rows @ (whitening := _whitening(rows))
        for rates in self._schedule(len(y), sizes[0], deadline):
            # Evenly spaced draws give each stretch of rows its share.
            marks = np.arange(BATCH_ROWS) + rng.random((len(rates), BATCH_ROWS))
            drawn = np.searchsorted(running[:-1], marks * (running[-1] / BATCH_ROWS))
            batches = rows[drawn.ravel()]
            batches = batches if isinstance(batches, np.ndarray) else batches.toarray()
            batches = np.ascontiguousarray(batches).reshape(*drawn.shape, -1)
            descend(
                state,
                np.array(sizes),
                batches,
                np.ascontiguousarray(goals[drawn]),
                rates,
                n_classes > 0,
            )
        *hidden, (last, intercepts) = [(w.astype(float), b.astype(float)) for w, b in layers]
        if whitening is not None:
            # The first layer takes it over, so that scoring costs no more.
            folded = whitening @ hidden[0][0]
            hidden[0] = folded, hidden[0][1] - means @ folded
        exported = [Linear(len(w), w, b, "identity") for w, b in hidden]
        exported.append(Linear(len(last), last * scale, intercepts * scale + shift, output))
        self.predictor_ = Prepared(self.n_features_in_, preparation, Network(tuple(exported)))

    def _schedule(self, n_rows: int, n_features: int, deadline: Deadline) -> Iterator[Floats]:
        """Runs of rates, which fall to 0 with the steps or, if it is the scarcer, with the time."""
        n_steps = _n_steps(n_rows, self.effort)
        seconds, is_hurried = deadline.seconds_left(), False
        run = int(np.clip(MAX_RUN_CELLS // (BATCH_ROWS * n_features), 1, 50))
        for first in range(0, n_steps, run):
            steps = np.arange(first, min(first + run, n_steps)) + 1
            by_time = 1 - deadline.seconds_left() / max(seconds, 1e-9) if seconds < np.inf else 0.0
            is_late = first > 0 and by_time > max(first / n_steps, 0.3)
            if is_late and not is_hurried:
                self.warnings_.append(out_of_time("before the network had taken all its steps"))
                is_hurried = True
            if is_late and by_time >= 1:
                return
            done = np.maximum((steps - 1) / n_steps, by_time if is_late else 0.0)
            unbiased = np.sqrt(1 - SQUARE_MOMENTUM**steps) / (1 - MOMENTUM**steps)
            yield LEARNING_RATE * np.minimum(steps / WARM_UP_STEPS, 1 - done) * unbiased


def _whitening(centred: Singles) -> Singles:
    """The symmetric matrix that leaves the features uncorrelated and of equal variance (ZCA)."""
    variances, axes = np.linalg.eigh((centred.T @ centred).astype(float) / len(centred))
    scaled = axes / np.sqrt(np.maximum(variances, 0) + WHITENING_FLOOR)
    return np.asarray(scaled @ axes.T, dtype=np.float32)


def _layers(flat: Singles, sizes: list[int]) -> list[tuple[Singles, Singles]]:
    """Views of each layer's weights and intercepts."""
    ends = np.cumsum([(n_in + 1) * n_out for n_in, n_out in pairwise(sizes)])
    parts = zip(np.split(flat, ends[:-1]), sizes[1:], strict=True)
    return [(part[n_out:].reshape(-1, n_out), part[:n_out]) for part, n_out in parts]


@declare("learner", "neural_network", cost=_cost, traits=_TRAITS)
class NetworkClassifier(BaseClassifier, _Network):
    """A small neural network. Good where many columns act together smoothly.

    Examples
    --------
    >>> X = np.linspace(-2, 2, 200).reshape(-1, 1)
    >>> learner = NetworkClassifier(random_state=0).fit(X, abs(X[:, 0]) < 0.5)
    >>> learner.predict(np.array([[0.0], [1.5]]))
    array([ True, False])
    """


@declare("learner", "neural_network", cost=_cost, traits=_TRAITS, tasks=("regression",))
class NetworkRegressor(BaseRegressor, _Network):
    """A small neural network. Good where many columns act together smoothly.

    Examples
    --------
    >>> X = np.linspace(0, 4, 200).reshape(-1, 1)
    >>> learner = NetworkRegressor(random_state=0).fit(X, 2 * X[:, 0])
    >>> learner.predict(np.array([[1.0], [3.0]])).round()
    array([2., 6.])
    """

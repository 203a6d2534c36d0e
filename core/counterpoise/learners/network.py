"""A small neural network, trained by Adam on batches that are rich in rare rows."""

import math
from itertools import pairwise
from typing import Annotated, Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy.special import expit, softmax

from counterpoise.learners.base import (
    BaseClassifier,
    BaseLearner,
    BaseRegressor,
    Categorical,
    Deadline,
    Seed,
)
from counterpoise.learners.linear import NumberScaling
from counterpoise.learners.preparing import fit_preparation
from counterpoise.method import declare
from counterpoise.scoring import Linear, Network, Predictor, Prepared
from counterpoise.scoring.outputs import Output
from counterpoise.types import Floats, Matrix

Singles: TypeAlias = NDArray[np.float32]

BATCH_ROWS = 128
LEAST_STEPS, MOST_STEPS = 250, 20_000
LEARNING_RATE = 0.012
# The memory of Adam's mean gradient and of its mean square.
MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.98


def _cost(n_rows: int, n_features: int) -> float:
    return _n_steps(n_rows, 1.0) * (1.5e-4 + 1e-6 * n_features) + 5e-8 * n_rows * n_features


def _n_steps(n_rows: int, effort: float) -> int:
    """More rows need fewer passes."""
    return max(round(effort * np.clip(2.5 * n_rows**0.7, LEAST_STEPS, MOST_STEPS)), 1)


class _Network(BaseLearner):
    def __init__(
        self,
        *,
        width: Annotated[int, Field(ge=2, le=512, description="The units in a layer.")] = 48,
        depth: Annotated[int, Field(ge=1, le=4, description="The hidden layers.")] = 2,
        l2: Annotated[float, Field(ge=0, le=1e4, description="Shrinks the weights.")] = 2.0,
        effort: Annotated[
            float, Field(ge=0.01, le=100, description="A factor on the steps of training.")
        ] = 1.0,
        scaling: NumberScaling = "standard",
        categorical: Categorical = (),
        max_seconds: float | None = None,
        random_state: Seed = None,
    ) -> None:
        self.width = width
        self.depth = depth
        self.l2 = l2
        self.effort = effort
        self.scaling = scaling
        self.categorical = categorical
        self.max_seconds = max_seconds
        self.random_state = random_state

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        deadline, rng, n_classes = Deadline(self.max_seconds), self._generator(), self._n_classes
        preparation, rows = fit_preparation(
            X,
            y,
            categorical=self.categorical,
            scaling=self.scaling,
            n_classes=n_classes,
            weights=weights,
        )
        output: Output = "identity"
        if n_classes:
            # Batches draw a class by the root of its weight, which the last layer then undoes.
            roots = np.sqrt(np.bincount(y, weights))
            weights, goals = weights / roots[y], np.eye(n_classes, dtype=np.float32)[y]
            scale, shift, output = 1.0, np.log(roots), "softmax"
            if n_classes == 2:
                goals, shift, output = goals[:, 1:], np.diff(shift), "sigmoid"
        else:
            scale, shift = y.std() or 1.0, y.mean(keepdims=True)
            goals = ((y - shift) / scale).astype(np.float32)[:, None]
        sizes = [rows.shape[1], *[self.width] * self.depth, goals.shape[1]]
        layers = _Layers(sizes, self.l2 / len(y), output, rng)
        self._descend(layers, rows.astype(np.float32), goals, weights, deadline, rng)
        *hidden, (last, intercepts) = [(w.astype(float), b.astype(float)) for w, b in layers.values]
        exported = [Linear(len(w), w, b, "identity") for w, b in hidden]
        exported.append(Linear(len(last), last * scale, intercepts * scale + shift, output))
        self.predictor_ = Prepared(self.n_features_in_, preparation, Network(tuple(exported)))

    def _descend(
        self,
        layers: "_Layers",
        rows: Any,
        goals: Singles,
        weights: Floats,
        deadline: Deadline,
        rng: np.random.Generator,
    ) -> None:
        """The rate falls to 0 with the steps or, if it is the scarcer, with the time."""
        n_steps, running = _n_steps(len(goals), self.effort), np.cumsum(weights)
        seconds, is_hurried = deadline.seconds_left(), False
        for step in range(n_steps):
            done = step / n_steps
            by_time = 1 - deadline.seconds_left() / seconds if 0 < seconds < np.inf else 0.0
            if not seconds or by_time > max(done, 0.3):
                done, is_hurried = by_time if seconds else 1.0, True
            if done >= 1:
                break
            # Evenly spaced draws give each stretch of rows its share.
            marks = (np.arange(BATCH_ROWS) + rng.random(BATCH_ROWS)) * (running[-1] / BATCH_ROWS)
            batch = np.searchsorted(running, marks).clip(max=len(goals) - 1)
            layers.learn(rows[batch], goals[batch], LEARNING_RATE * min((step + 1) / 20, 1 - done))
        if is_hurried:
            self.warnings_.append("The network's training was shortened to fit the time.")

    def _predict(self, X: Matrix) -> Floats:
        return self.predictor_.predict(X)

    def export(self) -> Predictor:
        return self.predictor_


class _Layers:
    """Each layer's weights and intercepts, as views of one array that Adam updates at once."""

    def __init__(
        self, sizes: list[int], penalty: float, output: Output, rng: np.random.Generator
    ) -> None:
        self.output, self.n_steps = output, 0
        total = sum((n_in + 1) * n_out for n_in, n_out in pairwise(sizes))
        self.all, self.gradient, self.penalties, self.mean, self.square = np.zeros(
            (5, total), dtype=np.float32
        )
        self.values, self.gradients = _views(self.all, sizes), _views(self.gradient, sizes)
        for (weights, _), (own, _) in zip(self.values, _views(self.penalties, sizes), strict=True):
            weights[:], own[:] = (
                rng.normal(0, 0.7 / math.sqrt(len(weights)), weights.shape),
                penalty,
            )

    def learn(self, rows: Any, goals: Singles, rate: float) -> None:
        inputs = [rows]
        for weights, intercepts in self.values[:-1]:
            inputs.append(np.maximum(inputs[-1] @ weights + intercepts, 0))
        found = inputs[-1] @ self.values[-1][0] + self.values[-1][1]
        if self.output != "identity":
            found = expit(found) if self.output == "sigmoid" else softmax(found, axis=1)
        # Tiny errors would become denormal numbers, on which a processor crawls.
        errors = np.round(found - goals, 6) / len(goals)
        for at in reversed(range(len(inputs))):
            self.gradients[at][0][:] = inputs[at].T @ errors
            self.gradients[at][1][:] = errors.sum(axis=0)
            if at:
                errors = (errors @ self.values[at][0].T) * (inputs[at] > 0)
        self.n_steps += 1
        gradient = self.gradient + self.penalties * self.all + np.float32(1e-12)
        self.mean += (1 - MOMENTUM) * (gradient - self.mean)
        self.square += (1 - SQUARE_MOMENTUM) * (gradient * gradient - self.square)
        rate *= math.sqrt(1 - SQUARE_MOMENTUM**self.n_steps) / (1 - MOMENTUM**self.n_steps)
        self.all -= rate * self.mean / (np.sqrt(self.square) + 1e-6)


def _views(flat: Singles, sizes: list[int]) -> list[tuple[Singles, Singles]]:
    ends = np.cumsum([(n_in + 1) * n_out for n_in, n_out in pairwise(sizes)])
    parts = zip(np.split(flat, ends[:-1]), sizes[1:], strict=True)
    return [(part[n_out:].reshape(-1, n_out), part[:n_out]) for part, n_out in parts]


@declare("learner", "neural_network", cost=_cost)
class NetworkClassifier(BaseClassifier, _Network):
    """A small neural network. Good where many columns act together smoothly."""


@declare("learner", "neural_network", cost=_cost, tasks=("regression",))
class NetworkRegressor(BaseRegressor, _Network):
    """A small neural network. Good where many columns act together smoothly."""

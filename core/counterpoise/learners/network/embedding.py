"""A network with an embedding for every value of every category, trained a row at a time."""

import math
from dataclasses import dataclass
from typing import Annotated, Any

import numpy as np
from numpy.typing import NDArray
from pydantic import Field
from scipy import sparse

from counterpoise.compiling import kernel
from counterpoise.learners.base import (
    BaseClassifier,
    BaseLearner,
    BaseRegressor,
    Categorical,
    Deadline,
    Seed,
)
from counterpoise.learners.categories.statistics import known_values
from counterpoise.learners.limits import out_of_time
from counterpoise.learners.network.descent import Singles, single, to_errors
from counterpoise.learners.preparing import LARGEST, mean_and_spread
from counterpoise.method import Traits, declare
from counterpoise.scoring import Combinations, Linear, LookedUp, Network, Preparation, Prepared
from counterpoise.scoring.outputs import Output
from counterpoise.scoring.predictors.preparation import Operation, Step
from counterpoise.types import Floats, Indices, Matrix

# Adagrad's rate, and the sum of squared gradients that it starts from.
LEARNING_RATE, FIRST_SQUARES = 0.1, 0.01
MAX_RUN_CELLS = 1 << 19
# The values that all columns may embed together. Rarer ones count as unseen.
MAX_VALUES = 50_000

u = np.uint64

_TRAITS = Traits(
    param_grid={"width": [8, 16, 32], "passes": [3, 6, 12, 24], "dropout": [0.15, 0.3, 0.5]}
)


def _cost(n_rows: int, n_features: int) -> float:
    return 0.03 + 1.5e-7 * n_rows * (n_features + 10)


@dataclass(kw_only=True, eq=False, repr=False)
class _EmbeddingNetwork(BaseLearner):
    """The one hidden layer is the sum of a row's embeddings and of its weighted numbers."""

    width: Annotated[int, Field(ge=2, le=128, description="The size of an embedding.")] = 16
    passes: Annotated[int, Field(ge=1, le=200, description="The passes over the rows.")] = 6
    dropout: Annotated[
        float, Field(ge=0, le=0.9, description="How often training hides a category of a row.")
    ] = 0.3
    categorical: Categorical = ()
    max_seconds: float | None = None
    random_state: Seed = None

    def _fit(self, X: Matrix, y: NDArray[Any], weights: Floats) -> None:
        deadline, rng, n_classes = Deadline(self.max_seconds), self._generator(), self._n_classes
        embedded = list(self.categorical) if isinstance(X, np.ndarray) else []
        # What is embedded is made constant here, and so left out of the preparation.
        rest = np.where(np.isin(np.arange(X.shape[1]), embedded), 0.0, X) if embedded else X
        categorical = () if embedded else self.categorical
        preparation, prepared = self._prepare(rest, y, weights, categorical, "quantile")
        known, indicators = _indicators(X, embedded)
        blocks = [np.ones((len(y), 1)), prepared, indicators]
        rows = sparse.hstack(list(map(sparse.csr_array, blocks)), "csr", np.float32)
        n_prepared = prepared.shape[1]

        # Each layer has its weights, the intercepts first, and their sums of squared gradients.
        first, last = (
            np.stack([np.zeros(shape, np.float32), np.full(shape, FIRST_SQUARES, np.float32)])
            for shape in [
                (rows.shape[1], self.width),
                (self.width + 1, n_classes if n_classes > 2 else 1),
            ]
        )
        spread = 0.5 / math.sqrt(max(prepared.size / len(y), 1.0))
        first[0, 1 : 1 + n_prepared] = rng.normal(0, spread, (n_prepared, self.width))
        # Embeddings start at 0, which is also what an unseen value gets, so these break the tie.
        first[0, 0], last[0, 1:] = 0.1, rng.normal(0, 0.2, last[0, 1:].shape)
        centre, scale = (0.0, 1.0) if n_classes else mean_and_spread(y)
        if n_classes:
            goals, logs = np.eye(n_classes, dtype=np.float32)[y], np.log(np.bincount(y, weights))
            goals, last[0, 0] = (goals[:, 1:], np.diff(logs)) if n_classes == 2 else (goals, logs)
        else:
            goals = ((y - centre) / scale).astype(np.float32)[:, None]
        self._train(rows, 1 + n_prepared, goals, weights, first, last, rng, deadline)

        outputs: dict[int, Output] = {0: "identity", 2: "sigmoid"}
        top = last[0].astype(np.float64) * scale
        output = Linear(self.width, top[1:], top[0] + centre, outputs.get(n_classes, "softmax"))
        self._export(preparation, known, first[0], output)

    def _train(
        self,
        rows: sparse.csr_array,
        first_embedded: int,
        goals: Singles,
        weights: Floats,
        first: Singles,
        last: Singles,
        rng: np.random.Generator,
        deadline: Deadline,
    ) -> None:
        n_rows, running = len(goals), np.cumsum(weights)
        run = max(MAX_RUN_CELLS * n_rows // rows.nnz, 1)
        room = np.empty(self.width, np.float32), np.empty((1, goals.shape[1]), np.float32)
        for _ in range(self.passes):
            # Evenly spaced draws give each row its weight's share of the steps.
            marks = (np.arange(n_rows) + rng.random()) * (running[-1] / n_rows)
            order = rng.permutation(np.searchsorted(running[:-1], marks))
            for drawn in np.array_split(order, n_rows // run + 1):
                batch = rows[drawn]
                is_embedded = batch.indices >= first_embedded
                is_kept = rng.random(np.count_nonzero(is_embedded), np.float32) >= self.dropout
                batch.data[is_embedded] = is_kept / (1 - self.dropout)
                problem = (
                    batch.indptr,
                    batch.indices,
                    batch.data,
                    np.ascontiguousarray(goals[drawn]),
                )
                adagrad(*problem, self._n_classes > 0, *first, *last, *room)
                if deadline.has_passed():
                    self.warnings_.append(out_of_time("before the network had made all its passes"))
                    return

    def _export(
        self, preparation: Preparation, known: Combinations, first: Singles, output: Linear
    ) -> None:
        """The looked-up embeddings pass the preparation, and the hidden layer adds them up."""
        n_features, n_columns, width = self.n_features_in_, len(known.features), self.width
        intercepts, dense, embeddings = np.split(first, [1, len(first) - len(known.keys)])
        sums = np.vstack([dense, *[np.eye(width)] * n_columns], dtype=np.float64)
        hidden = Linear(len(sums), sums, intercepts[0].astype(np.float64), "identity")
        network, as_it_is = Network((hidden, output)), np.array([0.0, -LARGEST, LARGEST])
        if not n_columns:
            self.predictor_ = Prepared(n_features, preparation, network)
            return
        looked_up = range(n_features, n_features + n_columns * width)
        steps = [preparation.step(at) for at in range(len(dense))]
        steps += [Step(source, Operation.CLIP, as_it_is) for source in looked_up]
        inner = Prepared(looked_up.stop, Preparation.of(steps, preparation.passed), network)
        # Few distinct numbers halve the model file.
        values = np.vstack([embeddings, np.zeros(width)]).astype(np.float16).astype(np.float32)
        self.predictor_ = LookedUp(n_features, known, values, inner)


def _indicators(X: Matrix, features: list[int]) -> tuple[Combinations, sparse.csr_array]:
    """The values of these features that get an embedding, and a column of 0 and 1 for each."""
    found = [known_values(X, (at,), MAX_VALUES // len(features)) for at in features]
    known = Combinations.of([(at,) for at in features], [keys for keys, _ in found])
    rows, columns = np.empty((2, 0), np.int32)
    for start, (keys, slots) in zip(known.starts, found, strict=False):
        own = np.flatnonzero(slots < len(keys))
        rows = np.concatenate([rows, own], dtype=np.int32)
        columns = np.concatenate([columns, start + slots[own]], dtype=np.int32)
    shape = X.shape[0], len(known.keys)
    return known, sparse.csr_array((np.ones(len(rows)), (rows, columns)), shape)


@kernel
def adagrad(
    starts: Indices,
    features: Indices,
    values: Singles,
    goals: Singles,
    is_odds: bool,
    first: Singles,
    first_squares: Singles,
    last: Singles,
    last_squares: Singles,
    units: Singles,
    errors: Singles,
) -> None:
    """A step for each sparse row, which changes only the weights of its own features."""
    width, rate = len(units), single(LEARNING_RATE)
    for row in range(len(goals)):
        for unit in range(width):
            units[unit] = 0
        for at in range(u(starts[row]), u(starts[row + 1])):
            feature, x = u(features[at]), values[at]
            for unit in range(width):
                units[unit] += x * first[feature, unit]
        for k in range(errors.shape[1]):
            total = last[0, k]
            for unit in range(width):
                total += max(units[unit], single(0)) * last[unit + 1, k]
            errors[0, k] = total
        to_errors(errors, goals[row : row + 1], is_odds)
        # From here on, `units` becomes each unit's gradient. The unit -1 is the intercept's.
        for unit in range(-1, width):
            x, slope = single(1) if unit < 0 else units[unit], single(0)
            for k in range(errors.shape[1] if x > 0 else 0):
                gradient = errors[0, k] * x
                slope += errors[0, k] * last[unit + 1, k]
                last_squares[unit + 1, k] += gradient * gradient
                last[unit + 1, k] -= rate * gradient / np.sqrt(last_squares[unit + 1, k])
            if unit >= 0:
                units[unit] = slope
        for at in range(u(starts[row]), u(starts[row + 1])):
            feature, x = u(features[at]), values[at]
            for unit in range(width):
                gradient = x * units[unit]
                first_squares[feature, unit] += gradient * gradient
                first[feature, unit] -= rate * gradient / np.sqrt(first_squares[feature, unit])


@declare("learner", "embedding_network", cost=_cost, traits=_TRAITS)
class EmbeddingNetworkClassifier(BaseClassifier, _EmbeddingNetwork):
    """A small neural network that learns a vector for each category. It suits many-valued ones.

    Examples
    --------
    >>> X = np.random.default_rng(0).integers(20, size=(4000, 2)).astype(float)
    >>> learner = EmbeddingNetworkClassifier(categorical=[0, 1], random_state=0)
    >>> learner.fit(X, X.sum(axis=1) % 2 == 0).predict(np.array([[3.0, 3.0], [3.0, 4.0]]))
    array([ True, False])
    """


@declare("learner", "embedding_network", cost=_cost, traits=_TRAITS, tasks=("regression",))
class EmbeddingNetworkRegressor(BaseRegressor, _EmbeddingNetwork):
    """A small neural network that learns a vector for each category. It suits many-valued ones.

    Examples
    --------
    >>> X = np.random.default_rng(0).integers(20, size=(4000, 1)).astype(float)
    >>> learner = EmbeddingNetworkRegressor(dropout=0, categorical=[0], random_state=0)
    >>> learner.fit(X, X[:, 0] % 5).predict(np.array([[3.0], [7.0]])).round()
    array([3., 2.])
    """

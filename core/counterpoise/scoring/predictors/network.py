"""Small neural networks."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from counterpoise.scoring.outputs import output_codes, to_outputs
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.predictors.linear import Linear
from counterpoise.scoring.storage.checks import require
from counterpoise.types import Floats, Matrix

LEAST_LANES, LANES = 32, 64


@dataclass(frozen=True, eq=False)
class Network(Predictor, kind="network"):
    """Linear layers, between which negative values become 0. The last one's `output` applies."""

    layers: tuple[Linear, ...]

    @property
    def n_features(self) -> int:
        return self.layers[0].n_features

    @property
    def n_outputs(self) -> int:
        return self.layers[-1].n_outputs

    def check(self) -> None:
        layers = self.layers
        require(
            isinstance(layers, tuple)
            and len(layers) > 0
            and all(isinstance(layer, Linear) for layer in layers)
            and [len(layer.intercepts) for layer in layers[:-1]]
            == [layer.n_features for layer in layers[1:]],
            "each layer of a network must take what the one before it gives",
        )

    def evaluate(self, X: Matrix) -> Floats:
        first = self.layers[0]
        if isinstance(X, np.ndarray):
            scores = _layer(X, first.coefficients, first.intercepts, -np.inf)
        else:
            scores = X @ first.coefficients + first.intercepts
        for layer in self.layers[1:]:
            scores = _layer(scores, layer.coefficients, layer.intercepts, 0.0)
        return to_outputs(scores, output_codes([self.layers[-1].output]), self.n_outputs)


@njit(cache=True, nogil=True)
def _layer(X: Floats, coefficients: Floats, intercepts: Floats, floor: float) -> Floats:
    """`maximum(X, floor) @ coefficients + intercepts`. BLAS would round a row by its place."""
    result = np.empty((len(X), len(intercepts)))
    n_blocked = len(X) if len(X) >= LEAST_LANES else 0
    # Rows side by side fill the vector registers. A few rows are summed in the same order.
    for first in range(0, n_blocked, LANES):
        n_lanes = min(LANES, n_blocked - first)
        inputs, totals = np.empty((X.shape[1], n_lanes)), np.empty(n_lanes)
        for lane in range(n_lanes):
            for feature in range(X.shape[1]):
                value = X[first + lane, feature]
                inputs[feature, lane] = value if value > floor else 0.0
        for unit in range(len(intercepts)):
            totals.fill(intercepts[unit])
            for feature in range(X.shape[1]):
                coefficient = coefficients[feature, unit]
                for lane in range(n_lanes):
                    totals[lane] += inputs[feature, lane] * coefficient
            for lane in range(n_lanes):
                result[first + lane, unit] = totals[lane]
    for row in range(n_blocked, len(X)):
        for unit in range(len(intercepts)):
            result[row, unit] = intercepts[unit]
        for feature in range(X.shape[1]):
            value = X[row, feature]
            if value > floor and value != 0.0:
                for unit in range(len(intercepts)):
                    result[row, unit] += value * coefficients[feature, unit]
    return result

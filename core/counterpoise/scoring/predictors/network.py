"""Small neural networks."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from counterpoise.scoring.blocks import Scorer
from counterpoise.scoring.outputs import output_codes, to_outputs
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.predictors.layers import Layer, stack_scorer
from counterpoise.scoring.predictors.linear import Linear
from counterpoise.scoring.storage.checks import require
from counterpoise.types import Floats, Indices, Matrix

# A unit whose weights in and out are this weak beside the strongest's is taken for a constant.
# Prepared features are of like sizes, so that moves a sum no more than rounding does.
LEAST_EFFECT = 1e-14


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

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        stacks = [part._live_layers() for part in parts]
        score, one_by_one = stack_scorer(stacks, columns), super().fuse(parts, columns)
        codes, width = output_codes([part.layers[-1].output for part in parts]), parts[0].n_outputs
        return lambda X: (
            to_outputs(score(X), codes, width) if isinstance(X, np.ndarray) else one_by_one(X)
        )

    def _live_layers(self) -> list[Layer]:
        """The layers without the units that training has shrunk away, often half of them."""
        layers = [Layer(own.coefficients, own.intercepts) for own in self.layers]
        for at in range(len(layers) - 1):
            into, onward = layers[at : at + 2]
            effects = np.abs(into.weights).max(axis=0) * np.abs(onward.weights).max(axis=1)
            is_live = effects >= LEAST_EFFECT * effects.max()
            constant = np.maximum(into.intercepts[~is_live], 0) @ onward.weights[~is_live]
            layers[at] = Layer(into.weights[:, is_live], into.intercepts[is_live])
            layers[at + 1] = Layer(onward.weights[is_live], onward.intercepts + constant)
        return layers

    def evaluate(self, X: Matrix) -> Floats:
        """For sparse rows."""
        from scipy.sparse import csr_array

        *hidden, last = self.layers
        for layer in hidden:
            X = csr_array(np.maximum(X @ layer.coefficients + layer.intercepts, 0.0))
        return last.scorer(X)

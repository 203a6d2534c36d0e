"""Models with a Gaussian kernel, exact or approximated."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from counterpoise.scoring.blocks import Scorer
from counterpoise.scoring.outputs import (
    Output,
    output_codes,
    output_width,
    require_output,
    to_outputs,
)
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.predictors.examples import Examples
from counterpoise.scoring.predictors.layers import Layer, stack_scorer
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.types import Floats, Indices, Matrix


@dataclass(frozen=True, eq=False)
class Radial(Predictor, kind="radial"):
    """`output(exp(-gamma * squared distances to the centres) @ coefficients + intercepts)`."""

    centres: Examples
    gamma: float
    coefficients: Floats
    intercepts: Floats
    output: Output

    @property
    def n_features(self) -> int:
        return self.centres.n_features

    @property
    def n_outputs(self) -> int:
        return output_width(self.output, len(self.intercepts))

    def check(self) -> None:
        require(isinstance(self.centres, Examples), "a kernel model needs centres")
        require(isinstance(self.gamma, float) and 0 < self.gamma < np.inf, "gamma must be positive")
        require_array(self.intercepts, "the intercepts", np.float64, (None,))
        shape = (self.centres.n_examples, len(self.intercepts))
        require_array(self.coefficients, "the coefficients", np.float64, shape)
        require_output(self.output, len(self.intercepts))

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        one_by_one = super().fuse(parts, columns)
        if any(part.centres.rows is not None for part in parts):
            return one_by_one
        score = stack_scorer([part._layers() for part in parts], columns)
        codes, width = output_codes([part.output for part in parts]), parts[0].n_outputs
        return lambda X: (
            to_outputs(score(X), codes, width) if isinstance(X, np.ndarray) else one_by_one(X)
        )

    def _layers(self) -> list[Layer]:
        centres, gamma = self.centres, self.gamma
        return [
            Layer(-2 * gamma * centres.by_feature, gamma * centres.squared_lengths, gamma),
            Layer(self.coefficients, self.intercepts),
        ]

    def evaluate(self, X: Matrix) -> Floats:
        return to_outputs(self.centres.in_blocks(self._scores, X), self._codes, self.n_outputs)

    @cached_property
    def _codes(self) -> Indices:
        return output_codes([self.output])

    def _scores(self, X: Matrix) -> Floats:
        kernel = self.centres.squared_distances(X)
        np.exp(np.multiply(kernel, -self.gamma, out=kernel), out=kernel)
        # NumPy sums each row by itself, while BLAS would round it by its place in the batch.
        sums = [(kernel * column).sum(axis=1) for column in self.coefficients.T]
        return np.column_stack(sums) + self.intercepts

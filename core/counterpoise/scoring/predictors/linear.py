"""Linear models."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Self

import numpy as np

from counterpoise.compiling import kernel
from counterpoise.scoring.blocks import Scorer
from counterpoise.scoring.outputs import (
    Output,
    output_codes,
    output_width,
    require_output,
    to_outputs,
)
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.storage.checks import require_array
from counterpoise.types import Floats, Indices, Matrix


@dataclass(frozen=True, eq=False)
class Linear(Predictor, kind="linear"):
    """`output(X @ coefficients + intercepts)`, for rows without missing values."""

    n_features: int
    coefficients: Floats
    intercepts: Floats
    output: Output

    @property
    def n_outputs(self) -> int:
        return output_width(self.output, len(self.intercepts))

    def check(self) -> None:
        require_array(self.intercepts, "the intercepts", np.float64, (None,))
        shape = (self.n_features, len(self.intercepts))
        require_array(self.coefficients, "the coefficients", np.float64, shape)
        require_output(self.output, len(self.intercepts))

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        read = [own for part, own in zip(parts, columns, strict=True) for _ in part.intercepts]
        features, starts = np.concatenate(read), np.cumsum([0, *map(len, read)])
        coefficients = np.concatenate([part.coefficients.T.ravel() for part in parts])
        intercepts = np.concatenate([part.intercepts for part in parts])
        codes, width = output_codes([part.output for part in parts]), parts[0].n_outputs

        @cache
        def as_table(n_features: int) -> Floats:
            table = np.zeros((n_features, len(read)))
            np.add.at(table, (features, np.arange(len(read)).repeat(np.diff(starts))), coefficients)
            return table

        def score(X: Matrix) -> Floats:
            if isinstance(X, np.ndarray):
                scores = np.empty((len(X), len(intercepts)))
                _products(X, features, coefficients, starts, intercepts, scores)
            else:
                scores = X @ as_table(X.shape[1]) + intercepts
            return to_outputs(scores, codes, width)

        return score


@kernel
def _products(
    X: Floats,
    features: Indices,
    coefficients: Floats,
    starts: Indices,
    intercepts: Floats,
    scores: Floats,
) -> None:
    """Plain sums in a fixed order, since BLAS rounds a row differently in different batches."""
    for row in range(len(X)):
        for k in range(len(intercepts)):
            total = intercepts[k]
            for at in range(np.uint64(starts[k]), np.uint64(starts[k + 1])):
                total += coefficients[at] * X[row, np.uint64(features[at])]
            scores[row, k] = total

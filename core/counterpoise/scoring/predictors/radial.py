"""Models with a Gaussian kernel, exact or approximated."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
from numba import njit

from counterpoise.scoring.blocks import Scorer
from counterpoise.scoring.explaining.shares import Sources
from counterpoise.scoring.outputs import (
    Output,
    output_codes,
    output_shares,
    output_width,
    require_output,
    to_outputs,
)
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.predictors.examples import Examples
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.types import Floats, Indices, Matrix

# exp(-40) is 4e-18, which no sum notices.
FARTHEST = 40.0

u = np.uint64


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
        if len({p.output for p in parts}) > 1 or any(p.centres.rows is not None for p in parts):
            return one_by_one
        sizes = [(0, 0), *((part.n_features, part.centres.n_examples) for part in parts)]
        tables = (
            np.cumsum(sizes, axis=0),
            np.concatenate(columns),
            np.concatenate([part.centres.values for part in parts]),
            np.concatenate([part.centres.squared_lengths for part in parts]),
            np.array([part.gamma for part in parts]),
            np.ascontiguousarray(np.concatenate([part.coefficients for part in parts]).T),
        )
        intercepts = np.concatenate([part.intercepts for part in parts])
        codes, width = output_codes([part.output for part in parts]), parts[0].n_outputs

        def score(X: Matrix) -> Floats:
            if not isinstance(X, np.ndarray):
                return one_by_one(X)
            return to_outputs(_kernel_sums(X, *tables) + intercepts, codes, width)

        return score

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

    def shares(self, X: Matrix, sources: Sources) -> Floats:
        shares = self.centres.in_blocks(lambda rows: self._score_shares(rows, sources), X)
        return output_shares(self.output, shares)

    def _score_shares(self, X: Matrix, sources: Sources) -> Floats:
        """A squared distance is a sum over features, so each takes its part of a kernel's change.

        The change is measured from the origin, where prepared features are centred.
        """
        from scipy.special import exprel

        start, end = self.centres.squared_lengths, self.centres.squared_distances(X)
        nearer = np.exp(-self.gamma * np.minimum(start, end))
        slopes = -self.gamma * nearer * exprel(-self.gamma * np.abs(end - start))
        shares = sources.no_shares(X.shape[0], len(self.intercepts))
        shares[..., -1] = np.exp(-self.gamma * start) @ self.coefficients + self.intercepts
        for k, coefficients in enumerate(self.coefficients.T):
            shares[:, k, :-1] = self.centres.credit(X, slopes * coefficients, sources)
        return shares


@njit(cache=True, nogil=True, fastmath={"contract", "reassoc"}, error_model="numpy")
def _kernel_sums(
    X: Floats,
    starts: Indices,
    columns: Indices,
    values: Floats,
    lengths: Floats,
    gammas: Floats,
    coefficients: Floats,
) -> Floats:
    """The scores of several parts. `starts` has each part's first column and first centre.

    Products with the centres skip a row's zeros, which most indicators of categories are.
    """
    n_scores = len(coefficients)
    scores = np.empty((len(X), len(gammas) * n_scores))
    kernel, xs = np.empty(len(lengths)), np.empty(len(columns) + 3)
    places = np.empty(len(xs), dtype=np.uint64)
    first_value = 0
    for part in range(len(gammas)):
        first, n_centres = u(starts[part, 1]), starts[part + 1, 1] - starts[part, 1]
        n_features, gamma = starts[part + 1, 0] - starts[part, 0], gammas[part]
        for row in range(len(X)):
            n_filled, length = 0, 0.0
            for feature in range(n_features):
                x = X[row, columns[starts[part, 0] + feature]]
                xs[n_filled], places[n_filled] = -2 * x, first_value + feature * n_centres
                n_filled, length = n_filled + (x != 0), length + x * x
            for spare in range(n_filled, n_filled + 3):
                xs[spare], places[spare] = 0.0, first_value
            for at in range(u(n_centres)):
                kernel[at] = length + lengths[first + at]
            for j in range(0, n_filled, 4):
                a, b, c, d = places[j], places[j + 1], places[j + 2], places[j + 3]
                xa, xb, xc, xd = xs[j], xs[j + 1], xs[j + 2], xs[j + 3]
                for at in range(u(n_centres)):
                    pair = xa * values[a + at] + xb * values[b + at]
                    kernel[at] += pair + xc * values[c + at] + xd * values[d + at]
            for at in range(u(n_centres)):
                kernel[at] = _decay(gamma * kernel[at])
            for k in range(n_scores):
                total = 0.0
                for at in range(u(n_centres)):
                    total += kernel[at] * coefficients[k, first + at]
                scores[row, part * n_scores + k] = total
        first_value += n_features * n_centres
    return scores


@njit(inline="always")
def _decay(z: float) -> float:
    """exp(-z) within 1e-12, as the 256th power of a series, which unlike `exp` is vectorized."""
    r = (z if z < FARTHEST else FARTHEST) * (-1 / 256)
    tail = 1 / 24 + r * (1 / 120 + r * (1 / 720))
    root = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * tail)))
    for _ in range(8):
        root *= root
    return root

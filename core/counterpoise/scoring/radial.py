"""Models with a Gaussian kernel, exact or approximated."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterpoise.scoring.checks import require, require_array
from counterpoise.scoring.examples import Examples
from counterpoise.scoring.outputs import (
    Output,
    output_codes,
    output_shares,
    output_width,
    require_output,
    to_outputs,
)
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.shares import Sources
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
        from scipy.sparse import csr_array
        from scipy.special import exprel

        start, end = self.centres.squared_lengths, self.centres.squared_distances(X)
        nearer = np.exp(-self.gamma * np.minimum(start, end))
        slopes = -self.gamma * nearer * exprel(-self.gamma * np.abs(end - start))
        shares = sources.no_shares(X.shape[0], len(self.intercepts))
        shares[..., -1] = np.exp(-self.gamma * start) @ self.coefficients + self.intercepts
        entries = csr_array(X).tocoo()
        where = (entries.row, sources.of_feature[entries.col])
        for k, coefficients in enumerate(self.coefficients.T):
            pulls = slopes * coefficients
            towards = (self.centres.by_feature @ pulls.T)[entries.col, entries.row]
            parts = entries.data * (entries.data * pulls.sum(axis=1)[entries.row] - 2 * towards)
            np.add.at(shares[:, k], where, parts)
        return shares

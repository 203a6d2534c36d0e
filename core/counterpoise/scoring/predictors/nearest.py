"""Models that answer with the mean of the nearest training rows."""

import math
from dataclasses import dataclass

import numpy as np

from counterpoise.compiling import kernel, trailing_zeros
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.predictors.examples import Examples
from counterpoise.scoring.predictors.vectors import TILE, lanes_below
from counterpoise.scoring.storage.checks import require, require_array, require_count
from counterpoise.types import Floats, Indices, Matrix

# Stands in for a distance of zero, so that an equal row outweighs all others.
LEAST_DISTANCE = 1e-12

u = np.uint64


@dataclass(frozen=True, eq=False)
class Nearest(Predictor, kind="nearest"):
    """The mean `answers` of the `k` nearest examples, by their `weights`. Ties go to the earlier.

    With `by_distance`, each weight is also divided by the example's distance. Sparse examples
    have `unit_length`, and so rows are given it too.
    """

    examples: Examples
    answers: Floats
    weights: Floats
    k: int
    by_distance: bool

    @property
    def n_features(self) -> int:
        return self.examples.n_features

    @property
    def n_outputs(self) -> int:
        return self.answers.shape[1]

    def check(self) -> None:
        require(isinstance(self.examples, Examples), "a neighbour model needs examples")
        n_examples = self.examples.n_examples
        require_array(self.answers, "the examples' answers", np.float64, (n_examples, None))
        require_array(self.weights, "the examples' weights", np.float64, (n_examples,))
        require(self.weights.min() > 0, "the examples' weights must be positive")
        require_count(self.k, "the number of neighbours", n_examples)
        require(isinstance(self.by_distance, bool), "by_distance must be true or false")

    def evaluate(self, X: Matrix) -> Floats:
        return self.examples.in_blocks(
            lambda rows: self._answer(self.examples.squared_distances(rows)), self._placed(X)
        )

    def _placed(self, X: Matrix) -> Matrix:
        return X if self.examples.rows is None else unit_length(X)

    def _answer(self, squared: Floats) -> Floats:
        means = np.zeros((len(squared), self.n_outputs))
        room = np.empty(self.k, np.intp), np.empty(self.k)
        _vote(
            np.ascontiguousarray(squared),
            self.answers,
            self.weights,
            self.by_distance,
            *room,
            means,
        )
        return means


def unit_length(X: Matrix) -> Matrix:
    """Sparse rows scaled to length 1. Otherwise the shortest texts would be nearest to all."""
    from scipy.sparse import csr_array

    rows = csr_array(X, copy=True).sorted_indices()
    lengths = np.sqrt((rows**2).sum(axis=1))
    rows.data /= np.repeat(np.where(lengths > 0, lengths, 1.0), np.diff(rows.indptr))
    return rows


@kernel
def _vote(
    squared: Floats,
    answers: Floats,
    weights: Floats,
    by_distance: bool,
    found: Indices,
    least: Floats,
    means: Floats,
) -> None:
    """A row's nearest examples are kept in order by insertion, which most tiles never need."""
    k, n_examples = len(found), squared.shape[1]
    for row in range(len(squared)):
        for at in range(k):
            found[at], least[at] = at, np.inf
        for first in range(0, n_examples, TILE):
            if first + TILE <= n_examples:
                is_nearer = lanes_below(squared[row, first:], least[k - 1])
            else:
                is_nearer = (1 << n_examples - first) - 1
            while is_nearer:
                example, at = first + trailing_zeros(is_nearer), k - 1
                value, is_nearer = squared[row, u(example)], is_nearer & is_nearer - 1
                if value < least[u(at)]:
                    while at and least[u(at - 1)] > value:
                        found[u(at)], least[u(at)] = found[u(at - 1)], least[u(at - 1)]
                        at -= 1
                    found[u(at)], least[u(at)] = example, value
        total = 0.0
        for at in range(k):
            weight = weights[found[at]]
            if by_distance:
                distance = math.sqrt(abs(squared[row, found[at]]))
                weight /= distance if distance > LEAST_DISTANCE else LEAST_DISTANCE
            total += weight
            for output in range(means.shape[1]):
                means[row, output] += weight * answers[found[at], output]
        for output in range(means.shape[1]):
            means[row, output] /= total

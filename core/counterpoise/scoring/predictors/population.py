"""The rules that XCS and UCS evolve: all of them to vote, and a few to be read."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from counterpoise.compiling import helper, kernel, trailing_zeros
from counterpoise.scoring.explaining.readable import FeatureRule
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.predictors.levels import N_BITS, Bits, Discretization, LevelRows
from counterpoise.scoring.storage.checks import require, require_array, require_range
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Codes, Floats, Matrix

DETAILS = ("fitness", "numerosity", "experience", "experience_ratio")


@dataclass(frozen=True, eq=False)
class CompactRules(Record, kind="digest"):
    """A few rules that sum a population up, with the training rows of each class that they cover.

    `details` has a column for each of `DETAILS`, in which NaN is undefined.
    """

    allowed: Bits
    classes: Codes
    counts: Floats
    details: Floats

    def check(self) -> None:
        require_array(self.allowed, "the readable rules", np.int64, (None, None))
        n_rules = len(self.allowed)
        require_array(self.classes, "the rules' classes", np.intp, (n_rules,))
        require_array(self.counts, "the rules' counts", np.float64, (n_rules, None))
        require_range(self.classes, "a rule's class", 0, self.counts.shape[1])
        shape = (n_rules, len(DETAILS))
        require_array(self.details, "the rules' details", np.float64, shape, finite=False)


@dataclass(frozen=True, eq=False)
class Population(Predictor, kind="population"):
    """A class scores the sum of the matching rules' `votes` over the sum of their `weights`.

    Where those weigh nothing it scores its `prior`. The scores are then scaled to add up to 1.
    """

    n_features: int
    levels: Discretization
    allowed: Bits
    votes: Floats
    weights: Floats
    prior: Floats
    digest: CompactRules

    @property
    def n_outputs(self) -> int:
        return len(self.prior)

    def check(self) -> None:
        require(isinstance(self.levels, Discretization), "a population needs levels")
        require(isinstance(self.digest, CompactRules), "a population needs a digest")
        require_range(self.levels.features, "a rule's feature", 0, self.n_features)
        require_array(self.prior, "the class shares", np.float64, (None,))
        require_array(self.allowed, "the rules", np.int64, (None, len(self.levels.features)))
        shape = (len(self.allowed), len(self.prior))
        require_array(self.votes, "the rules' votes", np.float64, shape)
        require_array(self.weights, "the rules' weights", np.float64, shape)
        require((self.prior > 0).all() and (self.votes >= 0).all(), "votes cannot be negative")
        widths = (self.digest.allowed.shape[1], self.digest.counts.shape[1])
        require(widths == (len(self.levels.features), len(self.prior)), "the digest does not fit")

    def evaluate(self, X: Matrix) -> Floats:
        levels, result = self.levels.of(X), np.empty((X.shape[0], self.n_outputs))
        matched = np.empty(self._index.shape[2], dtype=np.int64)
        _vote(levels, self._index, self.votes, self.weights, self.prior, matched, result)
        return result

    @cached_property
    def _index(self) -> Bits:
        """For each feature and level, one bit for each rule that the level meets."""
        n_rules, n_features = self.allowed.shape
        index = np.zeros((n_features, N_BITS, 8 * -(-n_rules // N_BITS)), dtype=np.uint8)
        for at, conditions in enumerate(self.allowed.T):
            as_bytes = conditions.astype("<i8").view(np.uint8).reshape(-1, 8)
            meets = np.unpackbits(as_bytes, axis=1, bitorder="little")
            packed = np.packbits(meets.T, axis=1, bitorder="little")
            index[at, :, : packed.shape[1]] = packed
        return index.view("<i8")

    def rules(self) -> list[FeatureRule]:
        digest = self.digest
        return [
            FeatureRule(
                self.levels.conditions(digest.allowed[at]),
                int(digest.classes[at]),
                digest.counts[at].tolist(),
                {
                    name: float(x)
                    for name, x in zip(DETAILS, details, strict=True)
                    if np.isfinite(x)
                },
            )
            for at, details in enumerate(digest.details)
        ]


@helper
def match(index: Bits, levels: LevelRows, row: int, n_words: int, matched: Bits) -> None:
    """Set one bit in `matched` for each rule whose conditions the row meets."""
    for word in range(n_words):
        matched[word] = -1
    for at in range(len(index)):
        level = levels[row, at]
        for word in range(n_words):
            matched[word] &= index[at, level, word]


@kernel
def _vote(
    levels: LevelRows,
    index: Bits,
    votes: Floats,
    weights: Floats,
    prior: Floats,
    matched: Bits,
    result: Floats,
) -> None:
    for row in range(len(levels)):
        match(index, levels, row, len(matched), matched)
        total = 0.0
        for k in range(len(prior)):
            vote = weight = 0.0
            for word in range(len(matched)):
                bits = matched[word]
                while bits:
                    rule = word * N_BITS + trailing_zeros(bits)
                    vote, weight = vote + votes[rule, k], weight + weights[rule, k]
                    bits &= bits - 1
            # The trace of the prior decides where every class scores nothing.
            result[row, k] = vote / weight + 1e-9 * prior[k] if weight > 0 else prior[k]
            total += result[row, k]
        for k in range(len(prior)):
            result[row, k] /= total

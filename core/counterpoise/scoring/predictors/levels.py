"""Features as a few levels each, so that any condition on one fits in the bits of an integer."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import kernel
from counterpoise.scoring.blocks import dense_columns
from counterpoise.scoring.explaining.readable import FeatureCondition
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Indices, Mask, Matrix

# Bit i of a condition says whether level i meets it.
Bits: TypeAlias = NDArray[np.int64]
LevelRows: TypeAlias = NDArray[np.uint8]

MISSING_LEVEL = 0
MAX_LEVEL = 62
N_BITS = 64


@dataclass(frozen=True, eq=False)
class Discretization(Record, kind="levels"):
    """Each row of `marks` rises, and is filled up with infinity.

    A number's level is 1 plus the marks below it. A category's is 1 plus the place of its code
    among the marks, and a category that is not among them counts as missing.
    """

    features: Indices
    is_category: Mask
    marks: Floats

    def check(self) -> None:
        require_array(self.features, "the rules' features", np.intp, (None,))
        require(len(self.features), "rules need a feature")
        require_array(self.is_category, "the kinds of features", np.bool_, self.features.shape)
        shape = (len(self.features), N_BITS)
        require_array(self.marks, "the levels' marks", np.float64, shape, finite=False)
        require((self.marks[:, 1:] >= self.marks[:, :-1]).all(), "the levels' marks must rise")
        require(np.isposinf(self.marks[:, MAX_LEVEL]).all(), "a feature has too many levels")
        require(self.highest.max() <= MAX_LEVEL, "a feature has too many levels")

    @cached_property
    def highest(self) -> Indices:
        return (self.marks < np.inf).sum(axis=1) + ~self.is_category

    @cached_property
    def anything(self) -> Bits:
        """The condition on each feature that every row meets."""
        return np.iinfo(np.int64).max >> (MAX_LEVEL - self.highest)

    def of(self, X: Matrix) -> LevelRows:
        X = dense_columns(X, self.features)
        levels = np.empty(X.shape, dtype=np.uint8)
        _levels(np.ascontiguousarray(X), self.is_category, self.marks, levels)
        return levels

    def conditions(self, allowed: Bits) -> list[FeatureCondition]:
        """One rule's bits as conditions on values. A number's levels must be consecutive."""
        specific = np.flatnonzero(allowed != self.anything)
        return [self._condition(int(at), int(allowed[at])) for at in specific]

    def _condition(self, at: int, bits: int) -> FeatureCondition:
        feature, marks, or_missing = int(self.features[at]), self.marks[at].tolist(), bool(bits & 1)
        meets = [bool(bits >> level & 1) for level in range(1, self.highest[at] + 1)]
        if self.is_category[at]:
            named = [
                int(code) for code, met in zip(marks, meets, strict=False) if met != or_missing
            ]
            return FeatureCondition(
                feature, codes=frozenset(named), or_missing=or_missing, negated=or_missing
            )
        if not any(meets):
            return FeatureCondition(feature, low=math.inf, or_missing=or_missing)
        bounds, first = [-math.inf, *marks], meets.index(True)
        return FeatureCondition(
            feature, bounds[first], bounds[first + sum(meets)], or_missing=or_missing
        )


@kernel
def _levels(X: Floats, is_category: Mask, marks: Floats, levels: LevelRows) -> None:
    for row in range(len(X)):
        for at in range(len(marks)):
            x, below, half = X[row, at], 0, N_BITS >> 1
            while half:
                below += half * (marks[at, below + half - 1] < x)
                half >>= 1
            is_missing = x != x or (is_category[at] and marks[at, below] != x)
            levels[row, at] = MISSING_LEVEL if is_missing else below + 1

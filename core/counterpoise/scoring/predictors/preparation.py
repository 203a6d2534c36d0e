"""Features made from features: filled, scaled, ranked, one-hot or looked up in a table."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace
from enum import IntEnum
from functools import cached_property
from typing import NamedTuple, Self

import numpy as np

from counterpoise.compiling import helper, kernel
from counterpoise.scoring.blocks import Scorer, dense_columns, entries_in
from counterpoise.scoring.explaining.readable import FeatureCondition, FeatureRule
from counterpoise.scoring.predictor import Predictor, side_by_side
from counterpoise.scoring.storage.checks import (
    require,
    require_array,
    require_range,
    require_starts,
)
from counterpoise.scoring.storage.record import Record
from counterpoise.types import UNSEEN_CODE, Floats, Indices, Matrix

ROWS = 32

# Unsigned indexes spare Numba's test for negative ones.
u = np.uint64


class Operation(IntEnum):
    """How a feature x becomes a new one, by a table whose first number, `fill`, replaces NaN."""

    CLIP = 0  # fill, low, high: x within those bounds
    SCALE = 1  # fill, centre, factor, limit: (x - centre) * factor, within +-limit
    INTERPOLATE = 2  # fill, n > 1 rising knots, n values: the line through them, flat beyond
    EQUALS = 3  # fill, code: 1 for that code, otherwise 0
    LOOK_UP = 4  # fill, a value for each code: 0 for the unseen code; any other is missing


class Step(NamedTuple):
    source: int
    operation: Operation
    table: Floats


@dataclass(frozen=True, eq=False)
class Preparation(Record, kind="preparation"):
    """One new feature for each step, and then the `passed` columns of sparse rows as they are.

    Step i reads feature `sources[i]` and the table `tables[starts[i]:starts[i + 1]]`.
    """

    sources: Indices
    operations: Indices
    starts: Indices
    tables: Floats
    passed: Indices

    @classmethod
    def of(cls, steps: Sequence[Step], passed: Indices) -> Self:
        return cls(
            np.array([step.source for step in steps], dtype=np.intp),
            np.array([step.operation for step in steps], dtype=np.intp),
            np.cumsum([0, *(len(step.table) for step in steps)]),
            np.concatenate([np.empty(0), *(step.table for step in steps)]),
            passed.astype(np.intp),
        )

    @cached_property
    def origins(self) -> Indices:
        """The feature that each new one comes from."""
        return np.concatenate([self.sources, self.passed])

    def step(self, at: int) -> Step:
        table = self.tables[self.starts[at] : self.starts[at + 1]]
        return Step(int(self.sources[at]), Operation(self.operations[at]), table)

    def check(self) -> None:
        require_array(self.sources, "the prepared features", np.intp, (None,))
        require_array(self.passed, "the passed features", np.intp, (None,))
        require_array(self.operations, "the operations", np.intp, self.sources.shape)
        require_range(self.operations, "an operation", 0, len(Operation))
        require_array(self.tables, "the operations' tables", np.float64, (None,), finite=False)
        require_starts(self.starts, "the bounds of the tables", len(self.tables))
        require(len(self.starts) == len(self.sources) + 1, "each operation needs one table")
        shortest = np.array([3, 4, 5, 2, 1])[self.operations]
        require((np.diff(self.starts) >= shortest).all(), "an operation's table is too short")
        require(
            np.isfinite(np.delete(self.tables, self.starts[:-1])).all(),
            "a table has missing values",
        )

    def transform(self, X: Matrix) -> Matrix:
        """The new features. Sparse rows stay sparse if any column is passed."""
        require(X.shape[1] > self._last_origin, "rows are narrower than their preparation")
        if isinstance(X, np.ndarray):
            derived = self._derive(np.ascontiguousarray(X, dtype=np.float64), self.sources)
            if not len(self.passed):
                return derived
            return np.hstack([derived, np.nan_to_num(X[:, self.passed], posinf=0, neginf=0)])
        read, sources = self._read
        derived = self._derive(dense_columns(X, read), sources)
        return _beside(derived, X, self.passed) if len(self.passed) else derived

    @cached_property
    def _read(self) -> tuple[Indices, Indices]:
        return np.unique(self.sources, return_inverse=True)

    @cached_property
    def _last_origin(self) -> int:
        return int(self.origins.max(initial=-1))

    def _derive(self, X: Floats, sources: Indices) -> Floats:
        derived, room = np.empty((len(X), len(sources))), (np.empty(ROWS), np.empty(ROWS, np.intp))
        _derive(X, sources, self.operations, self.starts, self.tables, *room, derived)
        return derived

    def trace(self, condition: FeatureCondition) -> FeatureCondition:
        """A condition on a clipped, one-hot or looked-up feature, as one on its source."""
        if condition.feature >= len(self.sources):
            return replace(condition, feature=int(self.origins[condition.feature]))
        source, operation, table = self.step(condition.feature)
        meets = (condition.low < table) & (table <= condition.high)
        or_missing = condition.or_missing if math.isnan(table[0]) else bool(meets[0])
        if operation == Operation.EQUALS:
            others = condition.low < 0 <= condition.high
            return FeatureCondition(
                source, codes=frozenset([int(table[1])]), or_missing=or_missing, negated=others
            )
        if operation == Operation.LOOK_UP:
            codes = frozenset(np.flatnonzero(meets[1:] != or_missing).tolist())
            return FeatureCondition(source, codes=codes, or_missing=or_missing, negated=or_missing)
        if table[1] == table[2]:
            # A flag for missing values, under which all numbers are the same.
            return FeatureCondition(
                source, low=-math.inf if meets[1] else math.inf, or_missing=or_missing
            )
        return replace(condition, feature=source, or_missing=or_missing)


@dataclass(frozen=True, eq=False)
class Prepared(Predictor, kind="prepared"):
    """A predictor that reads prepared features."""

    n_features: int
    preparation: Preparation
    predictor: Predictor

    @property
    def n_outputs(self) -> int:
        return self.predictor.n_outputs

    def check(self) -> None:
        require(
            isinstance(self.preparation, Preparation)
            and isinstance(self.predictor, Predictor)
            and self.predictor.n_features == len(self.preparation.origins),
            "a predictor does not fit its preparation",
        )
        require_range(self.preparation.origins, "a prepared feature", 0, self.n_features)

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        preparation, inner_columns = _union([part.preparation for part in parts], columns)
        score = side_by_side([part.predictor for part in parts], inner_columns)
        return lambda X: score(preparation.transform(X))

    def rules(self) -> list[FeatureRule]:
        return [
            replace(rule, conditions=[self.preparation.trace(c) for c in rule.conditions])
            for rule in self.predictor.rules()
        ]


def _beside(derived: Floats, X: Matrix, passed: Indices) -> Matrix:
    """Sparse rows: the derived features, then the passed ones with 0 for what is no number."""
    from scipy.sparse import csr_array

    (n_rows, n_derived), (rows, positions, values) = derived.shape, entries_in(X, passed)
    values[~np.isfinite(values)] = 0.0
    if n_derived:
        own_rows, own_positions = derived.nonzero()
        rows = np.concatenate([own_rows, rows])
        order = rows.argsort(kind="stable")
        positions = np.concatenate([own_positions, n_derived + positions])[order]
        rows, values = (
            rows[order],
            np.concatenate([derived[own_rows, own_positions], values])[order],
        )
    starts = rows.searchsorted(np.arange(n_rows + 1)).astype(np.int32)
    return csr_array(
        (values, positions.astype(np.int32), starts), (n_rows, n_derived + len(passed))
    )


def _union(
    preparations: Sequence[Preparation], columns: Sequence[Indices]
) -> tuple[Preparation, list[Indices]]:
    """One preparation that makes each distinct feature once, and where each part finds its own."""
    distinct: dict[tuple[int, int, bytes], tuple[int, Step]] = {}
    positions, passed = [], []
    for preparation, own in zip(preparations, columns, strict=True):
        found = []
        for at, source in enumerate(own[preparation.sources].tolist()):
            step = preparation.step(at)._replace(source=source)
            key = (source, step.operation, step.table.tobytes())
            found.append(distinct.setdefault(key, (len(distinct), step))[0])
        positions.append(np.array(found, dtype=np.intp))
        passed.append(own[preparation.passed])
    union = Preparation.of([step for _, step in distinct.values()], np.unique(np.hstack(passed)))
    return union, [
        np.concatenate([derived, len(distinct) + np.searchsorted(union.passed, own)])
        for derived, own in zip(positions, passed, strict=True)
    ]


@kernel
def _derive(
    X: Floats,
    sources: Indices,
    operations: Indices,
    starts: Indices,
    tables: Floats,
    xs: Floats,
    knots: Indices,
    derived: Floats,
) -> None:
    for first in range(0, len(X), ROWS):
        n = len(X) - first if len(X) - first < ROWS else ROWS
        for step in range(len(sources)):
            operation, at, size = operations[step], starts[step], starts[step + 1] - starts[step]
            source, n_knots = u(sources[step]), (size - 1) >> 1
            if operation == Operation.INTERPOLATE:
                for row in range(n):
                    x = X[u(first + row), source]
                    xs[row], knots[row] = (
                        _clip(x, tables[u(at + 1)], tables[u(at + n_knots)]),
                        at + 1,
                    )
                # The rows' searches take turns, so that none waits for its last comparison.
                span = n_knots - 1
                while span > 1:
                    for row in range(n):
                        knots[row] += (span >> 1) * (tables[u(knots[row] + (span >> 1))] <= xs[row])
                    span -= span >> 1
            for row in range(n):
                x = X[u(first + row), source]
                if x != x:
                    x = tables[at]
                elif operation == Operation.CLIP:
                    x = _clip(x, tables[u(at + 1)], tables[u(at + 2)])
                elif operation == Operation.SCALE:
                    limit = tables[u(at + 3)]
                    x = _clip((x - tables[u(at + 1)]) * tables[u(at + 2)], -limit, limit)
                elif operation == Operation.EQUALS:
                    x = 1.0 if x == tables[u(at + 1)] else 0.0
                elif operation == Operation.LOOK_UP and x == UNSEEN_CODE:
                    x = 0.0
                elif operation == Operation.LOOK_UP:
                    x = tables[u(at + 1 + np.int64(x) if 0 <= x < size - 1 else at)]
                else:
                    x, knot = xs[row], knots[row]
                    low, high = tables[u(knot)], tables[u(knot + 1)]
                    start, end = tables[u(knot + n_knots)], tables[u(knot + 1 + n_knots)]
                    x = start + (x - low) / (high - low) * (end - start) if high > low else start
                derived[u(first + row), step] = x


@helper
def _clip(x: float, low: float, high: float) -> float:
    x = x if x > low else low
    return x if x < high else high

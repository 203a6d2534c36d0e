"""Gower distances from some rows to all rows, in single precision.

The measures read every one of these distances rather than the nearest few, so they get a form
of the table in which each term takes three vector instructions.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from counterpoise.compiling import kernel
from counterpoise.neighbors import Space
from counterpoise.profile.rows.numeric_view import Numbers, row_blocks
from counterpoise.threads import for_slices
from counterpoise.types import Indices

# At least 1 away from any scaled number and any code, and no distance from another missing value.
MISSING = -4.0
CHUNK = 1024
TASK_TERMS, MIN_TASK_ROWS = 1 << 28, 64


@dataclass(frozen=True)
class Gower:
    """A term is min(|difference|, 1). Zeros pad `columns` to an even number of features."""

    columns: Numbers
    n_features: int

    @classmethod
    def of(cls, space: Space, categorical: Sequence[int]) -> Self:
        X, used = space.points.dense, np.flatnonzero(space.metric_weights.scale)
        # Centring keeps the precision where most rows are. Codes must stay whole.
        centres = np.where(np.isin(used, categorical), 0, space.metric_weights.fill[used])
        columns = np.zeros((len(used) + len(used) % 2, len(X)), dtype=np.float32)
        for block in row_blocks(*X.shape):
            scaled = (X[block].take(used, axis=1) - centres) * space.metric_weights.scale[used]
            columns[: len(used), block] = np.where(np.isnan(scaled), MISSING, scaled).T
        return cls(columns, max(len(used), 1))

    def only(self, rows: Indices) -> "Gower":
        return Gower(self.columns.take(rows, axis=1), self.n_features)

    def from_rows(self, rows: Indices) -> Numbers:
        """The distances from each of `rows` to every row."""
        out = np.zeros((len(rows), self.columns.shape[1]), dtype=np.float32)
        queries = np.ascontiguousarray(self.columns[:, rows].T)
        step = max(MIN_TASK_ROWS, TASK_TERMS // max(self.columns.size, 1))
        for_slices(lambda at: _add_terms(self.columns, queries[at], out[at]), len(rows), step, None)
        return np.divide(out, self.n_features, out=out)

    def paired(self, other: "Gower") -> Numbers:
        """The distance from each row to the row of `other` in the same place."""
        terms = np.minimum(np.abs(self.columns - other.columns), 1)
        return terms.sum(axis=0) / self.n_features


@kernel
def _add_terms(columns: Numbers, queries: Numbers, out: Numbers) -> None:
    one = np.float32(1)
    for start in range(0, columns.shape[1], CHUNK):
        for query in range(len(queries)):
            sums = out[query, start : start + CHUNK]
            # Two columns at a time halve the trips to `sums`.
            for j in range(0, len(columns), 2):
                a, b = queries[query, j], queries[query, j + 1]
                first, second = columns[j, start:], columns[j + 1, start:]
                for i in range(len(sums)):
                    u, v = abs(a - first[i]), abs(b - second[i])
                    sums[i] += (u if u < one else one) + (v if v < one else one)

"""Training rows that a model keeps, and the distances from new rows to them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from counterpoise.compiling import kernel
from counterpoise.scoring.predictors.vectors import TILE, in_tiles, sum_squared_differences
from counterpoise.scoring.storage.checks import (
    MAX_FEATURES,
    require,
    require_array,
    require_count,
    require_range,
    require_starts,
)
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Indices, Matrix

MAX_EXAMPLES = 1 << 22
BLOCK_PAIRS = 1 << 18


@dataclass(frozen=True, eq=False)
class Examples(Record, kind="examples"):
    """Rows without missing values. `values` holds them feature after feature.

    Sparse ones also have `rows`, the example of each value, and `starts`, where each feature's
    values begin.
    """

    n_examples: int
    n_features: int
    values: Floats
    rows: Indices | None = None
    starts: Indices | None = None

    @classmethod
    def of(cls, X: Matrix) -> Self:
        if isinstance(X, np.ndarray):
            return cls(X.shape[0], X.shape[1], X.T.flatten())
        by_feature = X.tocsc()
        positions = (by_feature.indices.astype(np.intp), by_feature.indptr.astype(np.intp))
        return cls(X.shape[0], X.shape[1], by_feature.data, *positions)

    def check(self) -> None:
        require_count(self.n_examples, "the number of examples", MAX_EXAMPLES)
        require_count(self.n_features, "the examples' features", MAX_FEATURES)
        require_array(self.values, "the examples", np.float64, (None,))
        if self.rows is None or self.starts is None:
            size = self.n_examples * self.n_features
            require(self.rows is self.starts and len(self.values) == size, "examples are missing")
            return
        require_array(self.rows, "the examples' rows", np.intp, self.values.shape)
        require_range(self.rows, "an example's row", 0, self.n_examples)
        require_starts(self.starts, "the bounds of the examples' features", len(self.values))
        require(len(self.starts) == self.n_features + 1, "each feature needs its bounds")

    @cached_property
    def by_feature(self) -> Any:
        """The examples as a matrix of shape (features, examples)."""
        shape = (self.n_features, self.n_examples)
        if self.rows is None:
            return np.require(self.values, requirements=["C", "W"]).reshape(shape)
        from scipy.sparse import csr_array

        return csr_array((self.values, self.rows, self.starts), shape)

    @cached_property
    def squared_lengths(self) -> Floats:
        return (self.by_feature**2).sum(axis=0)

    @cached_property
    def _tiles(self) -> Floats:
        return in_tiles(self.by_feature)

    def squared_distances(self, X: Matrix) -> Floats:
        """Of shape (rows, examples)."""
        if self.rows is None:
            rows = np.ascontiguousarray(X if isinstance(X, np.ndarray) else X.toarray())
            room = np.empty(len(rows) * self.n_examples + TILE)
            features = np.arange(self.n_features)
            _squared_distances(rows, self._tiles, np.zeros(TILE), features, self.n_examples, room)
            return room[:-TILE].reshape(len(rows), self.n_examples)
        from scipy.sparse import csr_array

        sparse_rows = csr_array(X).sorted_indices()
        distances = (-2 * sparse_rows @ self.by_feature).toarray()
        distances += self.squared_lengths
        distances += (sparse_rows**2).sum(axis=1)[:, None]
        # Rounding error must not decide between texts that are equally far.
        return np.abs(distances.round(11, out=distances), out=distances)

    def in_blocks(self, function: Callable[[Matrix], Floats], X: Matrix) -> Floats:
        """Apply `function` to so few rows at a time that their distances stay in the cache."""
        step = max(8, BLOCK_PAIRS // self.n_examples)
        if X.shape[0] <= step:
            return function(X)
        return np.concatenate([function(X[at : at + step]) for at in range(0, X.shape[0], step)])


@kernel
def _squared_distances(
    X: Floats, tiles: Floats, zeros: Floats, features: Indices, n_examples: int, squared: Floats
) -> None:
    """The last tile of a row runs over into the next row, and so is written first."""
    n = len(features)
    for tile in range(len(tiles) // n - 1, -1, -1):
        for row in range(len(X)):
            out = squared[row * n_examples + tile * TILE :]
            sum_squared_differences(
                tiles[tile * n :], zeros, X[row], features, features, n, TILE, 0.0, out
            )

"""The few training rows that a model keeps, to explain other rows by their difference from them."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from counterpoise.scoring.storage.checks import (
    require,
    require_array,
    require_count,
    require_range,
    require_starts,
)
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Indices, Matrix

# An explanation's work grows with rows times columns squared, so wide tables keep fewer rows.
N_ROWS, ROWS_BY_COLUMNS = 64, {24: 64, 32: 48, 256: 48, 2048: 8}
N_CUTS = 16


@dataclass(frozen=True, eq=False)
class Background(Record, kind="background"):
    """Encoded rows, and the `importance` of each column that was measured against them.

    Row i has `values[starts[i]:starts[i + 1]]` in its `features`, and 0 in all others. The rows
    are `rebuilt` if they were made up from what a model without a background knew of its table.
    """

    values: Floats
    features: Indices
    starts: Indices
    importance: Floats
    rebuilt: bool = False

    @classmethod
    def of(cls, X: Matrix, importance: Floats, rebuilt: bool = False) -> Self:
        from scipy.sparse import csr_array

        rows = csr_array(X).sorted_indices()
        features, starts = rows.indices.astype(np.intp), rows.indptr.astype(np.intp)
        return cls(rows.data, features, starts, importance, rebuilt)

    @property
    def n_rows(self) -> int:
        return len(self.starts) - 1

    def check(self) -> None:
        require_array(self.values, "the background", np.float64, (None,), finite=False)
        require(not np.isinf(self.values).any(), "the background must be finite")
        require_array(self.features, "the background's features", np.intp, self.values.shape)
        require_starts(self.starts, "the bounds of the background's rows", len(self.values))
        require_count(self.n_rows, "the number of background rows", N_ROWS)
        require_array(self.importance, "the importance", np.float64, (None,))
        require(isinstance(self.rebuilt, bool), "rebuilt must be true or false")

    def require_compatible(self, n_features: int, n_columns: int) -> None:
        require_range(self.features, "a background feature", 0, n_features)
        require(len(self.importance) == n_columns, "each column needs an importance")

    def matrix(self, n_features: int, is_sparse: bool) -> Matrix:
        if is_sparse:
            from scipy.sparse import csr_array

            parts = (self.values, self.features, self.starts)
            return csr_array(parts, (self.n_rows, n_features), copy=True)
        X = np.zeros((self.n_rows, n_features))
        X[np.arange(self.n_rows).repeat(np.diff(self.starts)), self.features] = self.values
        return X


def background_size(n_columns: int) -> int:
    return round(
        float(
            np.interp(
                np.log(n_columns), np.log(list(ROWS_BY_COLUMNS)), list(ROWS_BY_COLUMNS.values())
            )
        )
    )


def cumulative_bins(values: Floats, like: Floats | None = None) -> Floats:
    """Of shape (rows, bins): whether each value is at most each of some quantiles of `like`."""
    like = np.sort(values if like is None else like)
    cuts = like[(2 * np.arange(N_CUTS) + 1) * len(like) // (2 * N_CUTS)]
    # Missing values sort last, and are at most nothing.
    return (values[:, None] <= cuts).astype(np.float32)


def representatives(traits: Floats, wanted: Floats, n_rows: int) -> Indices:
    """Rows whose mean `traits` (rows, traits) come near `wanted`, by herding.

    Each place is filled with the row that best makes up for the others, and then once again.
    """
    centred = traits - wanted.astype(traits.dtype)
    lengths = (centred**2).sum(axis=1)
    chosen, excess = np.zeros(n_rows, dtype=np.intp), np.zeros(traits.shape[1], traits.dtype)
    for visit in range(2 * n_rows):
        place = visit % n_rows
        if visit >= n_rows:
            excess -= centred[chosen[place]]
        chosen[place] = (lengths + 2 * (centred @ excess)).argmin()
        excess += centred[chosen[place]]
    return chosen

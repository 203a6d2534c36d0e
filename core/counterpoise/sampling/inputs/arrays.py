"""NumPy arrays, nested lists and sparse matrices."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from scipy import sparse

from counterpoise.errors import InputError
from counterpoise.sampling.rows import EXACT_INTEGERS, LARGEST, SamplerOutput, cells_a_row
from counterpoise.types import Indices, Matrix


class ArrayInput:
    """An array keeps its dtype, and a sparse matrix its format too."""

    def __init__(
        self,
        X: Any,
        categorical: Sequence[Any],
        integers: Sequence[Any],
        reads_cells: bool,
        n_jobs: int | None,
    ) -> None:
        self.n_jobs = n_jobs
        self.form = type(X) if sparse.issparse(X) else None
        self.values: Any = sparse.csr_array(X) if self.form else np.asarray(X)
        self.warnings: list[str] = []
        if self.values.ndim != 2:
            raise InputError(f"X must have rows and columns, but its shape is {self.values.shape}.")
        self.n_rows, n_columns = self.values.shape
        self.names = range(n_columns)
        self.width = cells_a_row(self.values)
        self.categorical = positions(categorical, self.names)
        is_whole = np.full(n_columns, self.values.dtype.kind in "iub")
        is_whole[positions(integers, self.names)] = True
        is_whole[self.categorical] = False
        self.integers = np.flatnonzero(is_whole)
        self.matrix: Matrix = self._numbers() if reads_cells else np.empty((self.n_rows, 0))

    def rebuild(self, outcome: SamplerOutput) -> Any:
        if outcome.has_synthetic:
            result = outcome.matrix(self.values, self.n_jobs)
        else:
            result = self.values[outcome.parent]
        return self.form(result) if self.form else result

    def _numbers(self) -> Matrix:
        try:
            if self.form:
                matrix = self.values.astype(np.float64)
                matrix.sum_duplicates()
            else:
                matrix = np.require(self.values, np.float64, ["C", "W"])
        except (TypeError, ValueError) as error:
            raise InputError(
                f"An array must hold numbers ({error}). Pass a data frame for other types."
            ) from None
        cells = matrix.data if self.form else matrix
        size = max(np.fmax.reduce(cells, None, initial=0), -np.fmin.reduce(cells, None, initial=0))
        if size > LARGEST:
            row, column = np.transpose((abs(matrix) > LARGEST).nonzero())[0]
            raise InputError(
                f"X[{row}, {column}] is infinite or beyond {LARGEST}. A missing value is NaN."
            )
        if self.values.dtype.kind in "iu" and size > EXACT_INTEGERS:
            raise InputError("X holds whole numbers beyond 2**53. Pass it as a data frame.")
        return matrix


def positions(chosen: Sequence[Any], names: Sequence[Any]) -> Indices:
    """The columns that `chosen` gives by position or by name, ascending."""
    found = set()
    for column in chosen:
        if isinstance(column, int | np.integer) and 0 <= column < len(names):
            found.add(int(column))
        elif isinstance(column, str) and column in names:
            found.add(names.index(column))
        else:
            raise InputError(f"There is no column {column!r} among the {len(names)} of X.")
    return np.array(sorted(found), dtype=np.intp)

"""Features as bin numbers, which all trees of a forest share."""

from typing import NamedTuple, Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from counterpoise.types import Floats, Indices, Matrix

Binned: TypeAlias = NDArray[np.uint16]

N_BINS = 1024
MISSING_BIN = 0


class Bins(NamedTuple):
    """`codes[f, row]` is the first bin from 1 on whose `cuts[f, bin]` the value does not exceed."""

    codes: Binned
    cuts: Floats
    typical: Floats
    median_bin: Indices

    @classmethod
    def of(cls, X: Matrix) -> Self:
        n_rows, n_features = X.shape
        bins = cls(
            np.empty((n_features, n_rows), dtype=np.uint16),
            np.full((n_features, N_BINS), np.inf),
            np.zeros((n_features, N_BINS)),
            np.ones(n_features, dtype=np.intp),
        )
        columns = X if isinstance(X, np.ndarray) else X.tocsc()
        for first in range(0, n_features, 8):
            block = columns[:, first : first + 8]
            dense = block if isinstance(block, np.ndarray) else block.toarray()
            for feature, values in enumerate(dense.T, first):
                bins._fill(feature, np.ascontiguousarray(values))
        return bins

    def _fill(self, feature: int, values: Floats) -> None:
        self.codes[feature] = MISSING_BIN
        present = np.flatnonzero(~np.isnan(values))
        if not len(present):
            return
        order = present[np.argsort(values[present])]
        ordered = values[order]
        starts = np.flatnonzero(ordered[1:] != ordered[:-1]) + 1
        if len(starts) > N_BINS - 2:
            # Finer towards the ends, where rare rows tend to be.
            wanted = len(ordered) * (1 - np.cos(np.linspace(0, np.pi, N_BINS - 2))) / 2
            starts = np.unique(starts[np.searchsorted(starts, wanted).clip(max=len(starts) - 1)])
        below, above = ordered[starts - 1], ordered[starts]
        halfway = (below + above) / 2
        self.cuts[feature, 1 : len(starts) + 1] = np.where(halfway < above, halfway, below)
        bounds = np.concatenate([[0], starts, [len(ordered)]])
        self.typical[feature, 1 : len(bounds)] = ordered[(bounds[:-1] + bounds[1:]) // 2]
        self.codes[feature, order] = np.repeat(np.arange(1, len(bounds)), np.diff(bounds))
        self.median_bin[feature] = self.codes[feature, order[len(order) // 2]]

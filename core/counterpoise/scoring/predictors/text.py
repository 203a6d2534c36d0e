"""Free text as a few dense features, so that any learner can read it beside the other columns."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import TYPE_CHECKING, Self

import numpy as np
from numpy.typing import NDArray

from counterpoise.scoring.blocks import Scorer, dense_columns
from counterpoise.scoring.predictor import Predictor, side_by_side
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

if TYPE_CHECKING:
    from scipy.sparse import csr_array


def tf_idf(X: "csr_array", bounds: Indices, idf: NDArray[np.float32]) -> "csr_array":
    """The terms in the last columns of `X`, weighted by `idf`.

    In each row, the terms between two consecutive `bounds` are scaled to a length of 1.
    """
    from scipy.sparse import csr_array

    n_rows, n_plain = X.shape[0], X.shape[1] - len(idf)
    kept = np.flatnonzero((X.indices >= n_plain) & (X.data > 0))
    starts, terms = kept.searchsorted(X.indptr).astype(X.indptr.dtype), X.indices[kept] - n_plain
    values = idf[terms].astype(np.float64)
    cells = (np.arange(n_rows) * len(bounds)).repeat(starts[1:] - starts[:-1])
    cells += bounds.searchsorted(terms, "right")
    values /= np.sqrt(np.bincount(cells, values * values))[cells]
    return csr_array((values, terms, starts), (n_rows, len(idf)))


@dataclass(frozen=True, eq=False)
class TextFeatures(Record, kind="text_features"):
    """The first `n_plain` features as they are, then `n_derived` weighted sums of the `tf_idf`.

    Term t adds to the sums `outputs[starts[t]:starts[t + 1]]`, by as many `coefficients`.
    """

    is_shared = True

    n_plain: int
    n_derived: int
    bounds: Indices
    idf: NDArray[np.float32]
    starts: Indices
    outputs: Indices
    coefficients: NDArray[np.float32]

    def check(self) -> None:
        require(type(self.n_plain) is int and self.n_plain >= 0, "text needs a first feature")
        require_count(self.n_derived, "the number of text features", MAX_FEATURES)
        require_array(self.idf, "the terms' weights", np.float32, (None,))
        require((self.idf > 0).all(), "the terms' weights must be positive")
        require_starts(self.bounds, "the bounds of the text columns", len(self.idf))
        require_array(self.coefficients, "the terms' coefficients", np.float32, (None,))
        require_array(self.outputs, "the terms' outputs", np.intp, self.coefficients.shape)
        require_range(self.outputs, "a term's output", 0, self.n_derived)
        require_starts(self.starts, "the bounds of the terms' outputs", len(self.outputs))
        require(len(self.starts) == len(self.idf) + 1, "each term needs its outputs")

    def transform(self, X: Matrix) -> Floats:
        """Dense rows of shape (rows, n_plain + n_derived)."""
        from scipy.sparse import csr_array

        X = csr_array(X) if isinstance(X, np.ndarray) else X
        derived = (tf_idf(X, self.bounds, self.idf) @ self._matrix).toarray()
        return np.hstack([dense_columns(X, np.arange(self.n_plain)), derived])

    @cached_property
    def _matrix(self) -> "csr_array":
        from scipy.sparse import csr_array

        # In the types of the rows, or each product would convert it again.
        positions = self.outputs.astype(np.int32), self.starts.astype(np.int32)
        shape = len(self.idf), self.n_derived
        return csr_array((self.coefficients.astype(np.float64), *positions), shape)


@dataclass(frozen=True, eq=False)
class WithText(Predictor, kind="with_text"):
    """A predictor that reads text through `features`."""

    features: TextFeatures
    predictor: Predictor

    @property
    def n_features(self) -> int:
        return self.features.n_plain + len(self.features.idf)

    @property
    def n_outputs(self) -> int:
        return self.predictor.n_outputs

    def check(self) -> None:
        require(
            isinstance(self.features, TextFeatures)
            and isinstance(self.predictor, Predictor)
            and self.predictor.n_features == self.features.n_plain + self.features.n_derived,
            "a predictor does not fit its text features",
        )

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        """The members of a blend have the same features, which are then computed once."""
        features, everything = parts[0].features, np.arange(parts[0].n_features)
        if not all(
            part.features is features and np.array_equal(own, everything)
            for part, own in zip(parts, columns, strict=True)
        ):
            return super().fuse(parts, columns)
        dense = np.arange(parts[0].predictor.n_features)
        score = side_by_side([part.predictor for part in parts], [dense] * len(parts))
        return lambda X: score(
            features.transform(X if X.shape[1] == len(everything) else X[:, everything])
        )

    def evaluate(self, X: Matrix) -> Floats:
        return self.predictor.scorer(self.features.transform(X))

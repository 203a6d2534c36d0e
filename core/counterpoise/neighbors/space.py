"""What distance means for a table. `docs/guides/resampling.md` defines each metric."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, Self, TypeAlias

import numpy as np
from scipy import sparse

from counterpoise.errors import InputError
from counterpoise.threads import for_slices
from counterpoise.types import Codes, Floats, Indices, Mask, Matrix

Metric: TypeAlias = Literal["scaled", "euclidean", "gower", "hvdm"]

# A column of a sparse matrix that is fuller than this is a plain column, not a word.
DENSE_SHARE = 0.25
BLOCK_CELLS = 1 << 16
TASK_BLOCKS = 8


class Points(NamedTuple):
    """Rows as a space sees them: its dense columns, and the rest of a sparse matrix."""

    dense: Floats
    words: Any = None


class MetricWeights(NamedTuple):
    """How the dense columns add up to a distance, in the form that the kernels take.

    A column's term is |difference| * scale. A missing value stands at `fill`, except in a capped
    column: there the term is at most 1, which is also how far a missing value is from any value.
    """

    scale: Floats
    fill: Floats
    capped: Mask
    squared: bool


@dataclass(frozen=True, eq=False)
class Space:
    """The rows of a matrix under one metric. Dense input is shared, not copied."""

    points: Points
    metric_weights: MetricWeights
    layout: "_Layout"
    n_jobs: int | None = None

    @classmethod
    def fit(
        cls,
        X: Matrix,
        categorical: Sequence[int] = (),
        metric: Metric = "scaled",
        y: Codes | None = None,
        n_jobs: int | None = None,
    ) -> Self:
        """Learn the columns' scales. Only `hvdm` needs `y`. `n_jobs=None` uses every core."""
        layout = _Layout.fit(X, categorical, metric, y)
        points = layout.place(X)
        return cls(
            points, _fit_metric_weights(points.dense, layout, metric, n_jobs), layout, n_jobs
        )

    def __len__(self) -> int:
        return len(self.points.dense)

    def place(self, X: Matrix) -> Points:
        """New rows, to search from or measure from."""
        return self.layout.place(X)

    def resolve(self, rows: "Indices | Points | None") -> tuple[Points, Indices]:
        """The points that `rows` stands for, and the positions among them."""
        if isinstance(rows, Points):
            return rows, np.arange(len(rows.dense))
        if rows is None:
            return self.points, np.arange(len(self))
        positions = np.require(rows, np.intp, ["C", "W"])
        if len(positions) and not 0 <= positions.min() <= positions.max() < len(self):
            raise IndexError(f"Row positions must lie in 0..{len(self) - 1}.")
        return self.points, positions

    def finish(self, sums: Floats) -> Floats:
        """Turn the kernels' sums of terms into distances, in place."""
        if self.metric_weights.squared:
            return np.sqrt(sums, out=sums)
        return np.divide(sums, self.sum_at(1.0), out=sums)

    def sum_at(self, distance: float) -> float:
        """The sum of terms that `finish` turns into `distance`."""
        n_terms = int(np.count_nonzero(self.metric_weights.scale)) + (self.points.words is not None)
        return distance**2 if self.metric_weights.squared else distance * max(n_terms, 1)


@dataclass(frozen=True, eq=False)
class _Layout:
    """Which input columns are dense, and for HVDM the class shares that replace categories."""

    n_columns: int
    dense: Indices
    is_code: Mask
    word_scale: Floats | None
    shares: dict[int, tuple[Floats, Floats]]

    @classmethod
    def fit(cls, X: Matrix, categorical: Sequence[int], metric: Metric, y: Codes | None) -> Self:
        is_code = np.zeros(X.shape[1], dtype=bool)
        is_code[list(categorical)] = True
        dense, word_scale = np.arange(X.shape[1]), None
        if sparse.issparse(X):
            dense, word_scale = _split_sparse(sparse.csr_array(X), categorical, metric)
        shares = {}
        if metric == "hvdm":
            if y is None:
                raise InputError("The metric 'hvdm' needs the rows' classes.")
            for at in np.flatnonzero(is_code[dense]):
                shares[int(at)] = _class_shares(as_dense(X[:, [dense[at]]])[:, 0], y)
        return cls(X.shape[1], dense, is_code[dense], word_scale, shares)

    def place(self, X: Matrix) -> Points:
        if X.shape[1] != self.n_columns:
            raise InputError(f"Expected {self.n_columns} columns, but got {X.shape[1]}.")
        words = None
        if self.word_scale is not None:
            words = sparse.csr_array(X, dtype=np.float64, copy=True)
            words.data = np.nan_to_num(words.data * self.word_scale[words.indices])
            words.eliminate_zeros()
            X = X[:, self.dense]
        dense = as_dense(X)
        if self.shares:
            vectors = [_look_up(dense[:, at], *table) for at, table in self.shares.items()]
            dense = np.hstack([dense[:, ~self.is_code], *vectors])
        return Points(np.require(dense, np.float64, ["C", "W"]), words)


def as_dense(X: Any) -> Floats:
    return X.toarray() if sparse.issparse(X) else X


def plain_columns(X: Any, categorical: Sequence[int]) -> Mask:
    """The columns of a CSR matrix that are no words: categories, full ones and those with missing
    values."""
    is_plain = np.bincount(X.indices, minlength=X.shape[1]) > DENSE_SHARE * X.shape[0]
    is_plain[list(categorical)] = is_plain[X.indices[np.isnan(X.data)]] = True
    return is_plain


def _split_sparse(
    X: Any, categorical: Sequence[int], metric: Metric
) -> tuple[Indices, Floats | None]:
    is_dense = plain_columns(X, categorical)
    if is_dense.all():
        return np.flatnonzero(is_dense), None
    largest = np.ones(X.shape[1])
    if metric != "euclidean":
        # Dividing by the deviation would let the rarest words decide every distance.
        np.fmax.at(largest, X.indices, np.abs(X.data))
    # Under Gower, two unit-length texts with no word in common are 1 apart, as two categories are.
    weight = 0.5**0.5 if metric in ("gower", "hvdm") else 1.0
    return np.flatnonzero(is_dense), np.where(is_dense, 0.0, weight / largest)


def _class_shares(codes: Floats, y: Codes) -> tuple[Floats, Floats]:
    """Each value and its classes' shares. A last row of zeros stands for any other value."""
    codes, n_classes = np.fmin(codes, np.inf), y.max() + 1
    values = np.unique(codes)
    cells = np.searchsorted(values, codes) * n_classes + y
    counts = np.bincount(cells, minlength=(len(values) + 1) * n_classes).reshape(-1, n_classes)
    return values, counts / np.maximum(counts.sum(axis=1, keepdims=True), 1)


def _look_up(codes: Floats, values: Floats, shares: Floats) -> Floats:
    codes = np.fmin(codes, np.inf)
    at = np.searchsorted(values, codes)
    return shares.take(np.where(values.take(at, mode="clip") == codes, at, -1), axis=0)


def _fit_metric_weights(
    dense: Floats, layout: _Layout, metric: Metric, n_jobs: int | None
) -> MetricWeights:
    is_code = layout.is_code
    unscaled = is_code
    if layout.shares:
        is_code = np.zeros(dense.shape[1], dtype=bool)
        unscaled = np.arange(dense.shape[1]) >= np.count_nonzero(~layout.is_code)
    mean, spread, has_missing = moments(dense, n_jobs=n_jobs)
    capped = is_code.copy()
    if metric == "gower":
        spread = np.fmax.reduce(dense, initial=-np.inf) - np.fmin.reduce(dense, initial=np.inf)
        unscaled = unscaled & ((spread > 0) | has_missing)
        capped[:] = True
    elif metric == "hvdm":
        spread = 4 * spread
        capped |= has_missing
    elif metric == "euclidean":
        spread = np.ones_like(spread)
    scale = np.divide(1.0, spread, out=np.zeros_like(spread), where=spread > 1e-300)
    scale[unscaled] = 1.0
    return MetricWeights(scale, mean, capped, metric != "gower")


def moments(X: Floats, ddof: int = 0, n_jobs: int | None = 1) -> tuple[Floats, Floats, Mask]:
    """Each column's mean and deviation over its known values, and whether it has missing values."""
    n_rows, n_columns = X.shape
    # Sums are taken from a value of the column, so that a large offset costs no precision.
    origin = X[0].copy() if n_rows else np.zeros(n_columns)
    for column in np.flatnonzero(np.isnan(origin)):
        origin[column] = np.nan_to_num(X[np.isnan(X[:, column]).argmin(), column])
    step = max(1, BLOCK_CELLS // max(n_columns, 1))
    by_block = np.zeros((-(-n_rows // step), 3, n_columns))

    def add_up(task: slice) -> None:
        for at in range(task.start, task.stop):
            block = X[at * step : (at + 1) * step] - origin
            sums, n_values = np.einsum("ij->j", block), np.full(n_columns, len(block))
            if np.isnan(sums).any():
                is_missing = np.isnan(block)
                block[is_missing] = 0.0
                sums, n_values = np.einsum("ij->j", block), n_values - is_missing.sum(axis=0)
            by_block[at] = sums, np.einsum("ij,ij->j", block, block), n_values

    for_slices(add_up, len(by_block), TASK_BLOCKS, n_jobs)
    total, squares, n_known = by_block.sum(axis=0)
    shift = total / np.maximum(n_known, 1)
    variance = np.maximum(squares / np.maximum(n_known, 1) - shift**2, 0.0)
    variance *= n_known / np.maximum(n_known - ddof, 1)
    return origin + shift, np.sqrt(variance), n_known < n_rows

"""Mixed columns as plain standardized numbers, for the methods that need arithmetic."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias

import numpy as np
from numpy.typing import NDArray

from counterpoise.neighbors import moments
from counterpoise.profile.rows.sample import at_most
from counterpoise.types import Codes, Floats, Indices

if TYPE_CHECKING:
    from scipy.sparse import csr_array

# Single precision halves the largest array of a profile.
Numbers: TypeAlias = NDArray[np.float32]

MAX_LEVELS = 32
MANY_LEVELS = 20
MIN_LEVEL_ROWS = 10
MAX_INDICATORS = 1_000
MAX_INDICATOR_CELLS = 40_000_000
MAX_TELLING_FEATURES = 200
BLOCK_CELLS = 500_000
# In standard deviations. Unclipped, one wild cell would decide a line or a picture.
REACH = 5
N_TOPICS = 16
MAX_TOPIC_ROWS = 5_000


@dataclass(frozen=True)
class NumericView:
    """Numbers are standardized, with the mean for NaN; categories and NaN become indicators.

    Attributes
    ----------
    sources : ndarray of shape (n_outputs,)
        The feature behind each output. The numbers come first, then the indicators.
    levels : ndarray of shape (n_indicators,)
        The code that each indicator marks, or NaN for a missing value.
    """

    sources: Indices
    levels: Floats
    centers: Floats
    scales: Floats

    @classmethod
    def fit(cls, X: Floats, y: Codes, categorical: Sequence[int]) -> "NumericView":
        is_category = np.isin(np.arange(X.shape[1]), categorical)
        means, deviations, has_missing = moments(X)
        varies = deviations > 0
        numbers = np.flatnonzero(varies & ~is_category)
        marks = [(feature, np.nan) for feature in np.flatnonzero(has_missing)]
        room = min(MAX_INDICATORS, MAX_INDICATOR_CELLS // len(X)) // max(len(categorical), 1)
        for feature in np.flatnonzero(varies & is_category):
            common = _common_levels(X[:, feature], y, int(np.clip(room, 2, MAX_LEVELS)))
            marks += [(feature, level) for level in common]
        if X.shape[1] and not (marks or len(numbers)):
            # Kernels read at least one output, so a constant stands in.
            marks = [(np.intp(0), np.nan)]
        marked = np.array([feature for feature, _ in marks], dtype=np.intp)
        levels = np.array([level for _, level in marks], dtype=float)
        return cls(np.concatenate([numbers, marked]), levels, means[numbers], deviations[numbers])

    def transform(self, X: Floats) -> Numbers:
        n_numbers = len(self.centers)
        view = np.empty((len(X), len(self.sources)), dtype=np.float32)
        for block in row_blocks(*view.shape):
            numbers = (X[block].take(self.sources[:n_numbers], axis=1) - self.centers) / self.scales
            view[block, :n_numbers] = np.where(np.isnan(numbers), 0, numbers)
            cells = X[block].take(self.sources[n_numbers:], axis=1)
            is_missing = np.isnan(cells) & np.isnan(self.levels)
            # A step of 2 gives an evenly split indicator the spread of a standardized number.
            view[block, n_numbers:] = 2 * ((cells == self.levels) | is_missing)
        return view


def discriminant(first: Numbers, second: Numbers) -> Floats:
    """Fisher's direction from `second` to `first`, shrunk more when there are few rows."""
    residuals = np.vstack([first - first.mean(axis=0), second - second.mean(axis=0)]).astype(float)
    width = residuals.shape[1]
    ridge = (0.01 + 0.1 * width / min(len(first), len(second))) * np.eye(width)
    difference = first.mean(axis=0) - second.mean(axis=0)
    return np.linalg.solve(residuals.T @ residuals / len(residuals) + ridge, difference)


def informative_features(first: Numbers, second: Numbers) -> Indices:
    """The features in which the two differ most, best first; few enough for `discriminant`."""
    spread = np.sqrt(first.var(axis=0) + second.var(axis=0) + 1e-6)
    effects = np.abs(first.mean(axis=0) - second.mean(axis=0)) / spread
    return np.argsort(-effects, kind="stable")[:MAX_TELLING_FEATURES]


def row_blocks(n_rows: int, n_columns: int) -> list[slice]:
    """Runs of rows that are small enough to copy."""
    step = max(1, BLOCK_CELLS // max(n_columns, 1))
    return [slice(start, start + step) for start in range(0, n_rows, step)]


def _common_levels(codes: Floats, y: Codes, limit: int) -> Indices:
    """The commonest codes when each class counts the same, so that a rare class's are kept."""
    known = ~np.isnan(codes)
    levels = codes[known].astype(np.intp)
    weights = np.bincount(levels, 1 / np.bincount(y)[y[known]])
    n_levels = np.count_nonzero(weights)
    if n_levels > MANY_LEVELS:
        # Picking a code for the class of its one or two rows would give their labels away.
        sizes = np.bincount(levels)
        if sizes.max() < MIN_LEVEL_ROWS:
            return np.array([sizes.argmax()])
        weights = weights * (sizes >= MIN_LEVEL_ROWS)
        limit = min(limit, int(np.count_nonzero(weights)))
    return np.argsort(-weights, kind="stable")[: 1 if n_levels == 2 else min(n_levels, limit)]


@dataclass(frozen=True)
class Topics:
    """Replaces words, too many and too sparse to compare, with their leading singular vectors."""

    n_plain: int
    words: Indices
    directions: Floats

    @classmethod
    def fit(cls, X: "csr_array", n_plain: int) -> "Topics":
        from sklearn.utils.extmath import randomized_svd

        seen = X[at_most(np.arange(X.shape[0]), MAX_TOPIC_ROWS, np.random.default_rng(0))]
        words, uses = np.unique(seen.indices[seen.indices >= n_plain], return_counts=True)
        words = words[uses >= 2]
        if len(words) == 0:
            return cls(n_plain, words, np.empty((0, 0)))
        n_topics = min(N_TOPICS, len(words), seen.shape[0])
        _, strengths, directions = randomized_svd(
            seen[:, words], n_topics, n_iter=2, random_state=0
        )
        return cls(n_plain, words, directions[strengths > 1e-8 * strengths[0]].T)

    def transform(self, X: "csr_array") -> Floats:
        return np.hstack([X[:, : self.n_plain].toarray(), X[:, self.words] @ self.directions])

"""Which of a fit's own rows may not vouch for each other, in early stopping and target encoding."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.types import Floats, Indices, Mask, Matrix
from counterpoise.validation.duplicates import fingerprints
from counterpoise.validation.folds import equal_periods

# One row in this many judges when to stop.
STOPPING_FOLDS = 6
# With fewer rows than this outside the largest class, that judgement is noise.
LEAST_TO_STOP_EARLY = 60
LEAST_LATEST_RARE_ROWS = 10


@dataclass(frozen=True)
class GroupsAndTimes:
    """How rows are related. With neither array, only equal rows are.

    Attributes
    ----------
    group_ids : ndarray of shape (n_rows,), optional
        A code from 0 that the rows of one subject, block of space or set of copies share.
    times : ndarray of shape (n_rows,), optional
        Each row's time. A row can vouch for later rows only.

    Examples
    --------
    >>> GroupsAndTimes(group_ids=np.array([0, 0, 1]))[np.array([2, 0])].group_ids
    array([1, 0])
    """

    group_ids: Indices | None = None
    times: Floats | None = None

    def __bool__(self) -> bool:
        return self.group_ids is not None or self.times is not None

    def __getitem__(self, rows: Indices | Mask) -> "GroupsAndTimes":
        return GroupsAndTimes(
            None if self.group_ids is None else self.group_ids[rows],
            None if self.times is None else self.times[rows],
        )

    def folds(self, X: Matrix, y: NDArray[Any], n_folds: int, seed: int) -> Indices:
        """Periods in their order, or else folds of even targets that keep relatives together."""
        if self.times is not None:
            return equal_periods(self.times, n_folds)
        if self.group_ids is None:
            keys = fingerprints(X, seed)
        else:
            sizes = np.maximum(np.bincount(self.group_ids), 1)
            y = (np.bincount(self.group_ids, y) / sizes)[self.group_ids]
            keys = (
                np.random.default_rng(seed)
                .permutation(len(sizes))[self.group_ids]
                .astype(np.uint64)
            )
        order = np.lexsort((keys, y))
        is_new = np.diff(keys[order], prepend=keys[order[:1]]) != 0
        folds = np.empty(len(y), dtype=np.intp)
        folds[order] = np.cumsum(is_new) % n_folds
        return folds

    def recency(self, half_life: float | None, classes: NDArray[Any] | None) -> Floats | float:
        """Weights that halve with each share `half_life` of the rows that come later.

        Each of the `classes` keeps its total. A fit then follows what has changed about the rare
        rows, but not how many the last weeks happened to have.
        """
        if half_life is None or self.times is None:
            return 1.0
        marks = np.quantile(self.times[:: len(self.times) // 20_000 + 1], np.linspace(0, 1, 101))
        earlier = np.searchsorted(marks, self.times) + np.searchsorted(marks, self.times, "right")
        weights = 2 ** (earlier / (2 * len(marks)) / half_life)
        codes = (
            np.zeros(len(weights), dtype=np.intp) if classes is None else classes.astype(np.intp)
        )
        return weights * np.bincount(codes)[codes] / np.bincount(codes, weights)[codes]

    def validation_set(self, X: Matrix, y: NDArray[Any], has_classes: bool, seed: int) -> Mask:
        """The rows to stop early by, which are the latest if there are times. None if too few."""
        folds = self.folds(X, y, STOPPING_FOLDS, seed)
        aside = folds == (0 if self.times is None else folds.max())
        is_informative = np.ones(len(y), dtype=bool)
        if has_classes:
            sizes = np.bincount(y)
            is_informative = y != sizes.argmax()
            # A class that would lose half its rows keeps them all.
            aside &= (2 * np.bincount(y, aside) < sizes)[y]
        is_enough = is_informative.sum() >= LEAST_TO_STOP_EARLY and aside.mean() < 0.5
        if self and (is_informative & aside).sum() < LEAST_LATEST_RARE_ROWS:
            is_enough = False
        return aside & is_enough


INDEPENDENT_ROWS = GroupsAndTimes()

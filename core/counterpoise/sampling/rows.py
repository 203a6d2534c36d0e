"""What a sampler works on, and what it answers with."""

from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from counterpoise.neighbors import Metric, Space
from counterpoise.notices import Notice
from counterpoise.sampling.one_hot import OneHot, find_one_hot
from counterpoise.threads import for_slices
from counterpoise.types import Indices, Label, Mask, Matrix

ORIGINS = ("original", "copy", "synthetic")
# Larger numbers count as infinite, because the sum of their squares would be.
LARGEST = 1e140
EXACT_INTEGERS = 2**53
TASK_CELLS = 1 << 19


class NewRows(NamedTuple):
    """Rows to add, each made from a `parent` and perhaps a `partner`, which is -1 for none."""

    X: Matrix
    y: NDArray[Any]
    parent: Indices
    partner: Indices
    is_synthetic: Mask

    def take(self, rows: Indices) -> "NewRows":
        return NewRows._make(part[rows] for part in self)


@dataclass(frozen=True)
class SamplerOutput:
    """The positions of the rows that stay, ascending, and the rows that follow them."""

    kept: Indices
    added: list[NewRows] = field(default_factory=list)
    withheld: Indices = field(default_factory=lambda: np.arange(0))

    @cached_property
    def parent(self) -> Indices:
        return np.concatenate([self.kept, *(new.parent for new in self.added)])

    @cached_property
    def partner(self) -> Indices:
        return np.concatenate([np.full(len(self.kept), -1), *(new.partner for new in self.added)])

    @property
    def origin(self) -> NDArray[np.uint8]:
        """Positions in `ORIGINS`."""
        added = (new.is_synthetic + np.uint8(1) for new in self.added)
        return np.concatenate([np.zeros(len(self.kept), dtype=np.uint8), *added])

    @property
    def has_synthetic(self) -> bool:
        return any(new.is_synthetic.any() for new in self.added)

    def targets(self, y: NDArray[Any]) -> NDArray[Any]:
        return np.concatenate([y[self.kept], *(new.y for new in self.added)])

    def matrix(self, X: Matrix, n_jobs: int | None) -> Matrix:
        """The resampled rows, in the dtype of `X`."""
        if sparse.issparse(X):
            parts = [X[self.kept], *(new.X for new in self.added)]
            return sparse.vstack(parts, format="csr", dtype=X.dtype)
        shape = (len(self.parent), X.shape[1])
        # A single block of synthetic rows may already be the tail of an array of this size.
        out: Any = self.added[0].X.base if len(self.added) == 1 else None
        if out is None or out.shape != shape or out.dtype != X.dtype:
            out = np.empty(shape, dtype=X.dtype)
        kept, *added = np.split(out, np.cumsum([len(self.kept), *(len(n.y) for n in self.added)]))

        def copy(task: slice) -> None:
            # Any mode but "raise" spares NumPy a buffer the size of the result.
            np.take(X, self.kept[task], axis=0, out=kept[task], mode="clip")
            for new, place in zip(self.added, added, strict=False):
                if new.X.base is not out:
                    place[task] = new.X[task]

        longest = max(map(len, [kept, *added]))
        for_slices(copy, longest, TASK_CELLS // max(X.shape[1], 1) + 1, n_jobs)
        return out


@dataclass(frozen=True, eq=False)
class SamplerInput:
    """Checked input: float64 `X`, and `y` as numbers or as positions in `labels`.

    `held_back` counts, for each class, rows that are absent but count towards its ratio.
    """

    X: Matrix
    y: NDArray[Any]
    labels: list[Label]
    categorical: Indices
    integers: Indices
    rng: np.random.RandomState
    n_jobs: int | None
    warnings: list[str]
    held_back: Indices | int = 0

    def __len__(self) -> int:
        return len(self.y)

    @cached_property
    def counts(self) -> Indices:
        return np.bincount(self.y, minlength=len(self.labels))

    @cached_property
    def one_hot(self) -> OneHot:
        return find_one_hot(self.X, self.integers)

    @property
    def classes(self) -> list[int]:
        """The codes that have rows. A training fold can lack a class."""
        return np.flatnonzero(self.counts).tolist()

    @property
    def rarest(self) -> int:
        return min(self.classes, key=lambda code: self.counts[code])

    def of_class(self, code: int) -> Indices:
        return np.flatnonzero(self.y == code)

    def describe(self, code: int) -> str:
        """The opening of a warning, such as "Class 'yes' (3 rows)"."""
        count = self.counts[code]
        return f"Class {self.labels[code]!r} ({count:,} row{'s' * int(count != 1)})"

    def capped(self, k: int, code: int, available: int) -> int:
        """`k`, lowered with a warning if the class offers fewer neighbours."""
        if available < k:
            self.warnings.append(
                Notice(
                    "class_too_small_for_k",
                    f"{self.describe(code)} is too small for k={k}; k={available} was used.",
                    label=self.labels[code],
                    k=int(available),
                )
            )
        return min(k, available)

    def space(self, metric: Metric) -> Space:
        y = self.y if self.labels else None
        return Space.fit(self.X, self.categorical.tolist(), metric, y, self.n_jobs)

    def after(self, outcome: SamplerOutput) -> Self:
        """The rows as `outcome` leaves them, for a further stage."""
        return replace(self, X=outcome.matrix(self.X, self.n_jobs), y=outcome.targets(self.y))


def cells_a_row(X: Matrix) -> int:
    """How many cells a row stores on average."""
    return -(-X.size // max(X.shape[0], 1))

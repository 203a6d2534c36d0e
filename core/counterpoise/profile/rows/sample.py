"""Samples drawn class by class, with the weights that undo their bias."""

from dataclasses import dataclass

import numpy as np

from counterpoise.types import Codes, Floats, Indices, Mask


@dataclass(frozen=True)
class ClassSample:
    """Some rows of each class, in the table's order."""

    rows: Indices
    y: Codes
    counts: Indices
    table_counts: Indices

    @classmethod
    def draw(cls, y: Codes, size: int, rng: np.random.Generator) -> "ClassSample":
        """At most `size` rows, shared equally; a class smaller than its share is kept whole."""
        return cls.with_quotas(y, equal_quotas(np.bincount(y), size), rng)

    @classmethod
    def with_quotas(cls, y: Codes, quotas: Indices, rng: np.random.Generator) -> "ClassSample":
        table_counts = np.bincount(y, minlength=len(quotas))
        counts = np.minimum(quotas, table_counts)
        drawn = [
            rng.choice(np.flatnonzero(y == code), count, replace=False)
            for code, count in enumerate(counts)
        ]
        rows = np.sort(np.concatenate(drawn))
        return cls(rows, y[rows], counts, table_counts)

    @property
    def is_whole(self) -> bool:
        return bool((self.counts == self.table_counts).all())

    @property
    def weights(self) -> Floats:
        """How many rows of the table each sampled row stands for."""
        return self.table_counts[self.y] / self.counts[self.y]

    def class_means(self, values: Floats) -> Floats:
        return np.bincount(self.y, values, len(self.counts)) / np.maximum(self.counts, 1)

    def mean(self, values: Floats) -> float:
        """The estimate of a per-row value's mean over the whole table."""
        return float(np.average(values, weights=self.weights))

    def standard_error(self, values: Floats) -> float:
        """The standard error of `mean`. A class that was kept whole adds nothing."""
        deviations = values - self.class_means(values)[self.y]
        variances = self.class_means(deviations**2) / np.maximum(self.counts - 1, 1)
        unseen = 1 - self.counts / np.maximum(self.table_counts, 1)
        shares = self.table_counts / self.table_counts.sum()
        return float(np.sqrt(shares**2 @ (variances * unseen)))


def is_minority(counts: Indices) -> Mask:
    """Which classes have less than an equal share of the rows."""
    return counts * len(counts) < counts.sum()


def equal_quotas(counts: Indices, size: int) -> Indices:
    """Share `size` equally among classes, passing on what the small ones cannot use."""
    quotas = np.zeros_like(counts)
    for done, code in enumerate(np.argsort(counts, kind="stable")):
        quotas[code] = min(counts[code], max(2, (size - quotas.sum()) // (len(counts) - done)))
    return quotas


def at_most(rows: Indices, size: int, rng: np.random.Generator) -> Indices:
    """A uniform sample of `rows`, or all of them, in their order."""
    return rows if len(rows) <= size else np.sort(rng.choice(rows, size, replace=False))

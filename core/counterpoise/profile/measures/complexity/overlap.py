"""F1 to F4 and T2 to T4: what single columns and their correlations show. They use every row."""

from dataclasses import dataclass

import numpy as np

from counterpoise.profile.measures.complexity.peeling import Box, peel
from counterpoise.profile.rows.numeric_view import Numbers, row_blocks
from counterpoise.types import Floats, Indices

# Relative variance below which a direction is taken for rounding error in single precision.
RANK_TOLERANCE = 1e-10


@dataclass(frozen=True)
class ClassSummary:
    """One class's rows and the statistics of its columns."""

    rows: Indices
    mean: Floats
    scatter: Floats
    box: Box

    @classmethod
    def of(cls, view: Numbers, rows: Indices) -> "ClassSummary":
        width = view.shape[1]
        total, products = np.zeros(width), np.zeros((width, width))
        origin = view[rows[0]].astype(float)
        for block in row_blocks(len(rows), width):
            shifted = view[rows[block]] - origin
            total += shifted.sum(axis=0)
            products += shifted.T @ shifted
        scatter = products - np.outer(total, total) / len(rows)
        return cls(rows, origin + total / len(rows), scatter, Box.of(view, rows, np.arange(width)))


def fisher_ratio(classes: list[ClassSummary]) -> float:
    """F1: near 0 when one column alone keeps the class means far apart."""
    between = np.diag(_between_scatter(classes))
    within = sum(np.diag(summary.scatter) for summary in classes)
    total = within + between
    return float(np.min(np.divide(within, total, out=np.ones_like(total), where=total > 0)))


def pair_overlap(view: Numbers, first: ClassSummary, second: ClassSummary) -> dict[str, float]:
    """F1v and F2 to F4 for two classes."""
    n_rows = len(first.rows) + len(second.rows)
    inside_best, inside_all = peel(view, first.box, second.box, counts_both=True)
    return {
        "F1v": _directional_fisher_ratio(first, second),
        "F2": _volume(first.box.overlap(second.box), Box.around([first.box, second.box]).ends),
        "F3": inside_best / n_rows,
        "F4": inside_all / n_rows,
    }


def class_overlap(view: Numbers, own: ClassSummary, others: list[ClassSummary]) -> dict[str, float]:
    """F2 to F4 for one class against the rest, counting that class's rows only."""
    rest = Box.around([other.box for other in others])
    inside_best, inside_all = peel(view, own.box, rest, counts_both=False)
    return {
        "F2": _volume(own.box.overlap(rest), own.box.ends),
        "F3": inside_best / len(own.rows),
        "F4": inside_all / len(own.rows),
    }


def dimensionality(classes: list[ClassSummary], n_features: int) -> dict[str, float]:
    """T2 to T4: columns and principal components, against rows and each other."""
    n_rows = sum(len(summary.rows) for summary in classes)
    scatter = _between_scatter(classes) + sum(summary.scatter for summary in classes)
    explained = np.cumsum(np.linalg.eigvalsh(scatter)[::-1])
    n_components = int(np.argmax(explained >= 0.95 * explained[-1])) + 1
    return {
        "T2": n_features / n_rows,
        "T3": n_components / n_rows,
        "T4": n_components / len(scatter),
    }


def _between_scatter(classes: list[ClassSummary]) -> Floats:
    counts = np.array([len(summary.rows) for summary in classes])
    means = np.array([summary.mean for summary in classes])
    offsets = means - np.average(means, axis=0, weights=counts)
    return offsets.T * counts @ offsets


def _directional_fisher_ratio(first: ClassSummary, second: ClassSummary) -> float:
    n_rows = len(first.rows) + len(second.rows)
    within = sum(
        len(side.rows) / n_rows * side.scatter / max(len(side.rows) - 1, 1)
        for side in (first, second)
    )
    difference = first.mean - second.mean
    # A faint ridge equals the pseudo-inverse, except that it does not overlook a direction
    # in which the classes differ while neither varies.
    ridge = RANK_TOLERANCE * max(np.trace(within), 1) * np.eye(len(difference))
    return float(1 / (1 + difference @ np.linalg.solve(within + ridge, difference)))


def _volume(shared_ends: Numbers, ends: Numbers) -> float:
    """The product of the overlapping shares. A single value overlaps wholly or not at all."""
    overlap, span = (high.astype(float) - low for low, high in (shared_ends, ends))
    shares = np.divide(overlap, span, out=(overlap >= 0).astype(float), where=span > 0)
    return float(np.prod(np.maximum(shares, 0)))

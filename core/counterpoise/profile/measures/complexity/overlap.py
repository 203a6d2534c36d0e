"""F1 to F4 and T2 to T4: what single columns and their correlations show. They use every row."""

from dataclasses import dataclass

import numpy as np
from numba import njit
from numpy.typing import NDArray

from counterpoise.profile.rows.numeric_view import Numbers, row_blocks
from counterpoise.types import Floats, Indices, Mask

# Relative variance below which a direction is taken for rounding error in single precision.
RANK_TOLERANCE = 1e-10


@dataclass(frozen=True)
class ClassSummary:
    """One class's rows and the statistics of its columns."""

    rows: Indices
    mean: Floats
    scatter: Floats
    low: Floats
    high: Floats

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
        low, high = _bounds(view, rows)
        return cls(rows, origin + total / len(rows), scatter, low.astype(float), high.astype(float))


def fisher_ratio(classes: list[ClassSummary]) -> float:
    """F1: near 0 when one column alone keeps the class means far apart."""
    between = np.diag(_between_scatter(classes))
    within = sum(np.diag(summary.scatter) for summary in classes)
    total = within + between
    return float(np.min(np.divide(within, total, out=np.ones_like(total), where=total > 0)))


def pair_overlap(view: Numbers, first: ClassSummary, second: ClassSummary) -> dict[str, float]:
    """F1v and F2 to F4 for two classes."""
    rows = np.concatenate([first.rows, second.rows])
    is_first = np.arange(len(rows)) < len(first.rows)
    inside_best, inside_all = _peel(view, rows, is_first, np.ones(len(rows), dtype=bool))
    span = np.maximum(first.high, second.high) - np.minimum(first.low, second.low)
    overlap = np.minimum(first.high, second.high) - np.maximum(first.low, second.low)
    return {
        "F1v": _directional_fisher_ratio(first, second),
        "F2": _volume(overlap, span),
        "F3": inside_best / len(rows),
        "F4": inside_all / len(rows),
    }


def class_overlap(view: Numbers, own: ClassSummary, others: list[ClassSummary]) -> dict[str, float]:
    """F2 to F4 for one class against the rest, counting that class's rows only."""
    is_own = np.zeros(len(view), dtype=bool)
    is_own[own.rows] = True
    inside_best, inside_all = _peel(view, np.arange(len(view)), is_own, is_own)
    low = np.maximum(own.low, np.min([other.low for other in others], axis=0))
    high = np.minimum(own.high, np.max([other.high for other in others], axis=0))
    return {
        "F2": _volume(high - low, own.high - own.low),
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
    gap = first.mean - second.mean
    # A faint ridge equals the pseudo-inverse, except that it does not overlook a direction
    # in which the classes differ while neither varies.
    ridge = RANK_TOLERANCE * max(np.trace(within), 1) * np.eye(len(gap))
    return float(1 / (1 + gap @ np.linalg.solve(within + ridge, gap)))


def _volume(overlap: Floats, span: Floats) -> float:
    """The product of the overlapping shares. A single value overlaps wholly or not at all."""
    shares = np.divide(overlap, span, out=(overlap >= 0).astype(float), where=span > 0)
    return float(np.prod(np.maximum(shares, 0)))


def _peel(view: Numbers, rows: Indices, side: Mask, counted: Mask) -> tuple[int, int]:
    """Counted rows in the overlap of the best column, and after using every column in turn."""
    first, second, counted_rows = rows[side], rows[~side], rows[counted]
    unused, remaining = np.ones(view.shape[1], dtype=bool), [len(counted_rows)]
    while unused.any():
        lows, highs = zip(_bounds(view, first), _bounds(view, second), strict=True)
        low, high = np.maximum(*lows), np.minimum(*highs)
        inside = np.zeros(len(low), dtype=np.int32)
        _count_inside(view, counted_rows, low, high, inside)
        best = np.flatnonzero(unused)[inside[unused].argmin()]
        remaining.append(int(inside[best]))
        if remaining[-1] in (0, remaining[-2]):
            break
        unused[best] = False
        column = np.ascontiguousarray(view[:, best])
        passes = (column >= low[best]) & (column <= high[best])
        first, second, counted_rows = (some[passes[some]] for some in (first, second, counted_rows))
    return remaining[1], remaining[-1]


def _bounds(view: Numbers, rows: Indices) -> tuple[Numbers, Numbers]:
    low = np.full(view.shape[1], np.inf, dtype=np.float32)
    high = -low
    _widen(view, rows, low, high)
    return low, high


@njit(cache=True, nogil=True)
def _widen(view: Numbers, rows: Indices, low: Numbers, high: Numbers) -> None:
    for row in rows:
        cells = view[row]
        for j in range(len(cells)):
            low[j] = cells[j] if cells[j] < low[j] else low[j]
            high[j] = cells[j] if cells[j] > high[j] else high[j]


@njit(cache=True, nogil=True)
def _count_inside(
    view: Numbers, rows: Indices, low: Numbers, high: Numbers, inside: NDArray[np.int32]
) -> None:
    for row in rows:
        cells = view[row]
        for j in range(len(cells)):
            inside[j] += (cells[j] >= low[j]) & (cells[j] <= high[j])

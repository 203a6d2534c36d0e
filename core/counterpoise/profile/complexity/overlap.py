"""F1 to F4 and T2 to T4: what single columns and their correlations show. They use every row."""

from dataclasses import dataclass

import numpy as np
from numba import njit

from counterpoise.profile.numeric_view import Numbers, row_blocks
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
        low, high = np.full(width, np.inf), np.full(width, -np.inf)
        origin = view[rows[0]].astype(float)
        for block in row_blocks(len(rows), width):
            cells = view[rows[block]]
            low, high = np.minimum(low, cells.min(axis=0)), np.maximum(high, cells.max(axis=0))
            shifted = cells - origin
            total += shifted.sum(axis=0)
            products += shifted.T @ shifted
        scatter = products - np.outer(total, total) / len(rows)
        return cls(rows, origin + total / len(rows), scatter, low, high)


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


@njit(cache=True, nogil=True)
def _peel(view: Numbers, rows: Indices, side: Mask, counted: Mask) -> tuple[int, int]:
    """Counted rows in the overlap of the best column, and after using every column in turn."""
    width = view.shape[1]
    left = np.arange(len(rows))
    unused = np.ones(width, dtype=np.bool_)
    inside_best, n_inside = -1, int(counted.sum())
    for _ in range(width):
        low, high = _overlap_bounds(view, rows, side, left)
        inside = np.zeros(width, dtype=np.int32)
        for i in left:
            if counted[i]:
                cells = view[rows[i]]
                for j in range(width):
                    inside[j] += (cells[j] >= low[j]) & (cells[j] <= high[j])
        best = -1
        for j in range(width):
            if unused[j] and (best < 0 or inside[j] < inside[best]):
                best = j
        is_stuck = inside[best] == n_inside
        n_inside = inside[best]
        if inside_best < 0:
            inside_best = n_inside
        if is_stuck or n_inside == 0:
            break
        unused[best] = False
        n_left = 0
        for i in left:
            if low[best] <= view[rows[i], best] <= high[best]:
                left[n_left] = i
                n_left += 1
        left = left[:n_left]
    return inside_best, n_inside


@njit(cache=True, nogil=True)
def _overlap_bounds(
    view: Numbers, rows: Indices, side: Mask, left: Indices
) -> tuple[Numbers, Numbers]:
    lows = np.full((2, view.shape[1]), np.inf, dtype=np.float32)
    highs = np.full((2, view.shape[1]), -np.inf, dtype=np.float32)
    for i in left:
        cells, low, high = view[rows[i]], lows[int(side[i])], highs[int(side[i])]
        for j in range(len(cells)):
            low[j] = cells[j] if cells[j] < low[j] else low[j]
            high[j] = cells[j] if cells[j] > high[j] else high[j]
    for j in range(view.shape[1]):
        lows[0, j], highs[0, j] = max(lows[0, j], lows[1, j]), min(highs[0, j], highs[1, j])
    return lows[0], highs[0]

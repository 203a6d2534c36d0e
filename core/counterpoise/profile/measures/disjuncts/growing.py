"""Grows one unpruned tree by entropy. The kernels allocate nothing, so they compile sooner."""

from math import log
from typing import NamedTuple

import numpy as np
from numba import njit
from numpy.typing import NDArray

from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.types import Codes, Floats, Indices, Mask

MAX_BINS = 64
# A node with more rows than this for a class picks its cut from an even sample of them.
MAX_ROWS_A_CLASS = 2_000

_inner = njit(no_cpython_wrapper=True, no_cfunc_wrapper=True, error_model="numpy")


class _Scratch(NamedTuple):
    """Room to work in. `by_class` and `by_feature` hold three vectors each."""

    rows: Indices
    node_ends: Indices
    counts: Indices
    by_class: Floats
    by_feature: Floats
    histogram: NDArray[np.int32]


def grow_tree(X: Numbers, y: Codes, rows: Indices, trains: Mask, is_watched: Mask) -> Indices:
    """The id, size and class of each watched row's leaf, shape (n_rows, 3). `rows` is reordered."""
    n_classes, width = int(y.max()) + 1, X.shape[1]
    scratch = _Scratch(
        np.empty_like(rows),
        np.empty_like(rows),
        np.empty(n_classes, dtype=np.intp),
        np.empty((3, n_classes)),
        np.empty((3, width)),
        np.zeros((width, MAX_BINS, n_classes), dtype=np.int32),
    )
    leaves = np.zeros((len(y), 3), dtype=np.intp)
    _grow(X, y, rows, trains, is_watched, scratch, leaves)
    return leaves


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    X: Numbers,
    y: Codes,
    rows: Indices,
    trains: Mask,
    is_watched: Mask,
    scratch: _Scratch,
    leaves: Indices,
) -> None:
    """A node is a run of `rows`. Nodes are visited left to right, so a stack of ends is enough."""
    counts, ends = scratch.counts, scratch.node_ends
    start, depth, ends[0] = 0, 0, len(rows)
    while depth >= 0:
        node = rows[start : ends[depth]]
        for code in range(len(counts)):
            counts[code] = 0
        n_trained = n_watched = winner = n_left = 0
        for row in node:
            counts[y[row]] += trains[row]
            n_trained += trains[row]
            n_watched += is_watched[row]
        for code in range(len(counts)):
            winner = code if counts[code] > counts[winner] else winner
        if n_watched and counts[winner] < n_trained:
            feature, cut = _best_cut(X, y, _draw(node, y, trains, scratch), scratch)
            n_left = _partition(X, node, feature, cut, scratch.rows) if feature >= 0 else 0
        if 0 < n_left < len(node):
            depth += 1
            ends[depth] = start + n_left
            continue
        for row in node:
            if is_watched[row]:
                leaves[row, 0], leaves[row, 1], leaves[row, 2] = start, counts[winner], winner
        start, depth = ends[depth], depth - 1


@_inner
def _draw(node: Indices, y: Codes, trains: Mask, scratch: _Scratch) -> Indices:
    """The training rows that choose the cut. Each class's weight is left in `by_class[0]`."""
    weights, credit = scratch.by_class[0], scratch.by_class[1]
    for code in range(len(weights)):
        excess = scratch.counts[code] / MAX_ROWS_A_CLASS
        weights[code], credit[code] = excess if excess > 1 else 1.0, 0.0
    n_drawn = 0
    for row in node:
        credit[y[row]] += trains[row]
        if trains[row] and credit[y[row]] >= weights[y[row]]:
            credit[y[row]] -= weights[y[row]]
            scratch.rows[n_drawn] = row
            n_drawn += 1
    return scratch.rows[:n_drawn]


@_inner
def _partition(X: Numbers, node: Indices, feature: int, cut: float, spare: Indices) -> int:
    n_left = n_right = 0
    for row in node:
        if X[row, feature] < cut:
            node[n_left] = row
            n_left += 1
        else:
            spare[n_right] = row
            n_right += 1
    for i in range(n_right):
        node[n_left + i] = spare[i]
    return n_left


@_inner
def _best_cut(X: Numbers, y: Codes, rows: Indices, scratch: _Scratch) -> tuple[int, float]:
    """The cut that leaves the least entropy, or feature -1 when the rows are all alike."""
    weights, totals, left = scratch.by_class[0], scratch.by_class[1], scratch.by_class[2]
    low, high, per_unit = scratch.by_feature[0], scratch.by_feature[1], scratch.by_feature[2]
    histogram, width, n_classes = scratch.histogram, X.shape[1], len(weights)
    n_bins = 4 * len(rows) if 4 * len(rows) < MAX_BINS else MAX_BINS
    for code in range(n_classes):
        totals[code] = 0
    for j in range(width):
        low[j] = high[j] = X[rows[0], j]
    for row in rows:
        totals[y[row]] += weights[y[row]]
        for j in range(width):
            low[j] = X[row, j] if X[row, j] < low[j] else low[j]
            high[j] = X[row, j] if X[row, j] > high[j] else high[j]
    for j in range(width):
        per_unit[j] = (n_bins - 1) / (high[j] - low[j]) if high[j] > low[j] else 0.0
    for row in rows:
        for j in range(width):
            histogram[j, int((X[row, j] - low[j]) * per_unit[j] + 0.5), y[row]] += 1
    least, best_feature, best_cut = np.inf, -1, 0.0
    for j in range(width):
        for code in range(n_classes):
            left[code] = 0
        previous = -1
        for b in range(n_bins if per_unit[j] else 1):
            n_in_bin = 0
            for code in range(n_classes):
                n_in_bin += histogram[j, b, code]
            if n_in_bin == 0:
                continue
            entropy = _entropy(left, totals) if previous >= 0 else np.inf
            if entropy < least:
                least, best_feature = entropy, j
                best_cut = low[j] + (previous + b) / 2 / per_unit[j]
            # Emptying each bin as it is read readies the histogram for the next node.
            for code in range(n_classes):
                left[code] += histogram[j, b, code] * weights[code]
                histogram[j, b, code] = 0
            previous = b
    return best_feature, best_cut


@_inner
def _entropy(left: Floats, totals: Floats) -> float:
    """The entropy of both sides of a cut, each times its weight."""
    entropy = n_left = n_right = 0.0
    for code in range(len(left)):
        right = totals[code] - left[code]
        entropy -= _times_log(left[code]) + _times_log(right)
        n_left, n_right = n_left + left[code], n_right + right
    return entropy + _times_log(n_left) + _times_log(n_right)


@_inner
def _times_log(weight: float) -> float:
    return weight * log(weight) if weight > 1 else 0.0

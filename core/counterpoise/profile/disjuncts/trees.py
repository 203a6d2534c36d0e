"""Unpruned trees under cross-validation, grown on every row but only where a watched row goes.

Leaf sizes depend on the number of rows, so a tree on a sample would find other disjuncts.
Skipping the branches that no watched row takes saves time and changes nothing.
"""

from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass

import numpy as np
from joblib import cpu_count
from numba import njit

from counterpoise.profile.numeric_view import Numbers
from counterpoise.types import Codes, Floats, Indices, Mask

N_FOLDS = 5
MAX_BINS = 64
# A node with more rows than this for a class picks its cut from an even sample of them.
MAX_ROWS_A_CLASS = 2_000


@dataclass(frozen=True)
class Leaves:
    """Where the watched rows end up. All but `folds` have shape (n_folds, n_watched).

    A leaf's size is the number of training rows that it classifies correctly.
    """

    folds: Indices
    ids: Indices
    sizes: Indices
    predictions: Codes

    def first(self, n_rows: int) -> "Leaves":
        return Leaves(*(values[..., :n_rows] for values in vars(self).values()))

    def held_out(self, values: Indices) -> Indices:
        """Each row's value in the tree that did not see it."""
        return values[self.folds, np.arange(len(self.folds))]


def grow_leaves(view: Numbers, y: Codes, watched: Indices, rng: np.random.Generator) -> Leaves:
    shuffled = rng.permutation(len(y))
    by_class = shuffled[np.argsort(y[shuffled], kind="stable")]
    folds = np.empty_like(y)
    folds[by_class] = np.arange(len(y)) % N_FOLDS
    # Cuts are evenly spaced, so long tails are pulled in first.
    tamed = view * np.float32(4)
    np.arcsinh(tamed, out=tamed)
    is_watched = np.zeros(len(y), dtype=bool)
    is_watched[watched] = True

    def grow(fold: int) -> Indices:
        rows = np.flatnonzero((folds != fold) | is_watched)
        return _grow(tamed, y, int(y.max()) + 1, rows, folds != fold, is_watched)[watched]

    with ThreadPoolExecutor(min(cpu_count(), N_FOLDS)) as pool:
        grown = np.array(list(pool.map(grow, range(N_FOLDS))))
    return Leaves(folds[watched], *grown.transpose(2, 0, 1))


@njit(cache=True, nogil=True)
def _grow(
    X: Numbers, y: Codes, n_classes: int, rows: Indices, trains: Mask, is_watched: Mask
) -> Indices:
    """The id, size and class of each watched row's leaf. A node is a run of `rows`."""
    leaves = np.zeros((len(y), 3), np.intp)
    scratch = np.empty(len(rows), np.intp)
    pending = [(0, len(rows))]
    while pending:
        start, end = pending.pop()
        node = rows[start:end]
        counts, n_watched = np.zeros(n_classes, np.intp), 0
        for row in node:
            counts[y[row]] += trains[row]
            n_watched += is_watched[row]
        if n_watched == 0:
            continue
        winner = np.argmax(counts)
        feature, cut = -1, 0.0
        if counts[winner] < counts.sum():
            n_drawn, weights = _draw(node, y, trains, counts, scratch)
            feature, cut = _best_cut(X, y, scratch[:n_drawn], weights)
        n_left = _partition(X, node, feature, cut, scratch) if feature >= 0 else 0
        if 0 < n_left < len(node):
            pending.append((start, start + n_left))
            pending.append((start + n_left, end))
        else:
            for row in node:
                leaves[row, 0], leaves[row, 1], leaves[row, 2] = start, counts[winner], winner
    return leaves


@njit(cache=True, nogil=True)
def _draw(
    node: Indices, y: Codes, trains: Mask, counts: Indices, drawn: Indices
) -> tuple[int, Floats]:
    """Fill `drawn` with the training rows that choose the cut; weights are by class."""
    weights, credit = np.ones(len(counts)), np.zeros(len(counts))
    for code in range(len(counts)):
        weights[code] = max(1.0, counts[code] / MAX_ROWS_A_CLASS)
    n_drawn = 0
    for row in node:
        if trains[row]:
            credit[y[row]] += 1
            if credit[y[row]] >= weights[y[row]]:
                credit[y[row]] -= weights[y[row]]
                drawn[n_drawn] = row
                n_drawn += 1
    return n_drawn, weights


@njit(cache=True, nogil=True)
def _partition(X: Numbers, node: Indices, feature: int, cut: float, scratch: Indices) -> int:
    n_left = n_right = 0
    for row in node:
        if X[row, feature] < cut:
            node[n_left] = row
            n_left += 1
        else:
            scratch[n_right] = row
            n_right += 1
    for i in range(n_right):
        node[n_left + i] = scratch[i]
    return n_left


@njit(cache=True, nogil=True)
def _best_cut(X: Numbers, y: Codes, rows: Indices, weights: Floats) -> tuple[int, float]:
    """The cut that leaves the least entropy, or feature -1 when the rows are all alike."""
    width, n_classes = X.shape[1], len(weights)
    n_bins = min(MAX_BINS, 4 * len(rows))
    low, high, totals = X[rows[0]].copy(), X[rows[0]].copy(), np.zeros(n_classes)
    for row in rows:
        totals[y[row]] += weights[y[row]]
        for j in range(width):
            low[j], high[j] = min(low[j], X[row, j]), max(high[j], X[row, j])
    per_unit = np.zeros(width)
    for j in range(width):
        if high[j] > low[j]:
            per_unit[j] = (n_bins - 1) / (float(high[j]) - float(low[j]))
    histogram = np.zeros((width, n_bins, n_classes), np.int32)
    for row in rows:
        for j in range(width):
            histogram[j, int((float(X[row, j]) - float(low[j])) * per_unit[j] + 0.5), y[row]] += 1
    least, best_feature, best_cut, left = np.inf, -1, 0.0, np.zeros(n_classes)
    for j in range(width):
        left[:] = 0
        previous = -1
        for b in range(n_bins if per_unit[j] else 0):
            n_in_bin = 0
            for code in range(n_classes):
                n_in_bin += histogram[j, b, code]
            if n_in_bin == 0:
                continue
            if previous >= 0:
                entropy = _entropy(left, totals)
                if entropy < least:
                    least, best_feature = entropy, j
                    best_cut = low[j] + (previous + b) / 2 / per_unit[j]
            for code in range(n_classes):
                left[code] += histogram[j, b, code] * weights[code]
            previous = b
    return best_feature, best_cut


@njit(cache=True, nogil=True)
def _entropy(left: Floats, totals: Floats) -> float:
    """The entropy of both sides of a cut, each times its weight."""
    entropy = n_left = n_right = 0.0
    for code in range(len(left)):
        right = totals[code] - left[code]
        entropy -= _times_log(left[code]) + _times_log(right)
        n_left, n_right = n_left + left[code], n_right + right
    return entropy + _times_log(n_left) + _times_log(n_right)


@njit(cache=True, nogil=True)
def _times_log(weight: float) -> float:
    return weight * np.log(weight) if weight > 1 else 0.0

"""Grows one unpruned tree by entropy."""

import numpy as np
from numpy.typing import NDArray
from scipy.special import xlogy

from counterpoise.compiling import helper, kernel, trailing_zeros
from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.types import Codes, Floats, Indices, Mask

# As many as a word has bits, so that one word says which of a column's bins are filled.
MAX_BINS = 64
# A node with more rows than this for a class picks its cut from an even sample of them.
MAX_ROWS_A_CLASS = 2_000


def grow_tree(X: Numbers, y: Codes, rows: Indices, trains: Mask, is_watched: Mask) -> Indices:
    """The id, size and class of each watched row's leaf, shape (n_rows, 3). `rows` is reordered."""
    n_classes, width, sizes = int(y.max()) + 1, X.shape[1], np.arange(len(rows) + 1)
    leaves = np.zeros((len(y), 3), dtype=np.intp)
    scratch = (
        *np.empty((2, len(rows)), dtype=np.intp),
        *np.zeros((3, n_classes), dtype=np.intp),
        *np.empty((2, width), dtype=np.float32),
        np.zeros(width, dtype=np.intp),
        np.zeros((width, MAX_BINS, n_classes), dtype=np.int32),
    )
    _grow(X, y, rows, trains, is_watched, xlogy(sizes, sizes), leaves, *scratch)
    return leaves


@kernel
def _grow(
    X: Numbers,
    y: Codes,
    rows: Indices,
    trains: Mask,
    is_watched: Mask,
    times_log: Floats,
    leaves: Indices,
    spare: Indices,
    ends: Indices,
    counts: Indices,
    strides: Indices,
    totals: Indices,
    low: Numbers,
    high: Numbers,
    filled: Indices,
    histogram: NDArray[np.int32],
) -> None:
    """A node is a run of `rows`. Nodes are visited left to right, so a stack of ends is enough."""
    start, depth, ends[0] = 0, 0, len(rows)
    while depth >= 0:
        node = rows[start : ends[depth]]
        n_watched = n_drawn = n_trained = n_left = n_right = winner = size = 0
        for row in node:
            counts[y[row]] += trains[row]
            n_watched += is_watched[row]
        for code in range(len(counts)):
            count = counts[code]
            if count > size:
                winner, size = code, count
            stride = count // (MAX_ROWS_A_CLASS + 1) + 1
            strides[code], totals[code], counts[code] = stride, count - count % stride, 0
            n_trained += count
        if n_watched and size < n_trained:
            for row in node:
                code = y[row]
                seen = counts[code] + trains[row]
                is_drawn = seen == strides[code]
                counts[code], spare[n_drawn] = 0 if is_drawn else seen, row
                n_drawn += is_drawn
            n_steps = 4 * n_drawn - 1 if 4 * n_drawn < MAX_BINS else MAX_BINS - 1
            _count(X, y, spare[:n_drawn], strides, n_steps, low, high, filled, histogram)
            feature, step = _best_cut(histogram, filled, totals, counts, times_log)
            cut = low[feature] + step * (high[feature] - low[feature]) / n_steps
            for row in node:
                goes_left = X[row, feature] < cut
                node[n_left] = spare[n_right] = row
                n_left, n_right = n_left + goes_left, n_right + 1 - goes_left
            for at in range(n_right):
                node[n_left + at] = spare[at]
            if step and n_left and n_right:
                depth += 1
                ends[depth] = start + n_left
                continue
        for row in node:
            if is_watched[row]:
                leaves[row, 0], leaves[row, 1], leaves[row, 2] = start, size, winner
        start, depth = ends[depth], depth - 1


@helper
def _count(
    X: Numbers,
    y: Codes,
    rows: Indices,
    weights: Indices,
    n_steps: int,
    low: Numbers,
    high: Numbers,
    filled: Indices,
    histogram: NDArray[np.int32],
) -> None:
    """Count the cells above each column's lowest bin, where most of an indicator's lie."""
    for j in range(len(low)):
        low[j], high[j] = np.inf, -np.inf
    for row in rows:
        for j in range(len(low)):
            value, least, most = X[row, j], low[j], high[j]
            low[j], high[j] = value if value < least else least, value if value > most else most
    for row in rows:
        code = y[row]
        for j in range(len(low)):
            rise = X[row, j] - low[j]
            if rise:
                step = np.intp(rise / (high[j] - low[j]) * n_steps + 0.5)
                if step:
                    histogram[j, step, code] += weights[code]
                    filled[j] |= 1 << (MAX_BINS - 1 - step)


@helper
def _best_cut(
    histogram: NDArray[np.int32],
    filled: Indices,
    totals: Indices,
    above: Indices,
    times_log: Floats,
) -> tuple[int, float]:
    """The column and the place among its bins that leave the least entropy; place 0 for none.

    Each bin is emptied as it is read, which readies it for the next node.
    """
    least, best_feature, best_step = np.inf, 0, 0.0
    for j in range(len(filled)):
        bins, filled[j], keeps = filled[j], 0, 0
        while bins:
            step = MAX_BINS - 1 - trailing_zeros(bins)
            bins &= bins - 1
            entropy, n_above, n_below = 0.0, 0, 0
            for code in range(len(totals)):
                upper = above[code] = keeps * above[code] + histogram[j, step, code]
                lower, histogram[j, step, code] = totals[code] - upper, 0
                entropy -= times_log[upper] + times_log[lower]
                n_above, n_below = n_above + upper, n_below + lower
            entropy, keeps = entropy + times_log[n_above] + times_log[n_below], 1
            if entropy < least:
                next_step = MAX_BINS - 1 - trailing_zeros(bins) if bins else 0
                least, best_feature, best_step = entropy, j, (step + next_step) / 2
    for code in range(len(above)):
        above[code] = 0
    return best_feature, best_step

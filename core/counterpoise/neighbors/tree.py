"""A k-d tree over a float32 sketch of the rows, whose leaves are tiles of 32 rows.

Nodes are numbered in preorder. A node over the tiles [first, stop) splits them in the middle.
"""

from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import helper, kernel
from counterpoise.neighbors.simd import SIMD_WIDTH
from counterpoise.neighbors.space import MetricWeights
from counterpoise.threads import for_slices
from counterpoise.types import Floats, Indices

Singles: TypeAlias = NDArray[np.float32]

# Where a missing value lies in a capped column: more than 1 from any value that float32 resolves.
MISSING = -3e7
LARGEST = 1e30
SAMPLE = 24
TASK_TILES = 512
MIXER = 0x2545F4914F6CDD1D


class Sketch(NamedTuple):
    """Maps rows to centred, scaled float32, with constant columns dropped and capped ones last."""

    columns: Indices
    centre: Floats
    scale: Floats
    fill: Floats
    n_plain: int


class Tree(NamedTuple):
    rows: Indices
    tiles: Singles
    low: Singles
    high: Singles
    spans: Indices
    axes: Indices
    cuts: Singles


def fit_sketch(X: Floats, metric_weights: MetricWeights) -> Sketch:
    used = metric_weights.scale > 0
    plain = np.flatnonzero(used & ~metric_weights.capped)
    columns = np.concatenate([plain, np.flatnonzero(used & metric_weights.capped)])
    # A median keeps most rows near zero, where float32 is precise, whatever the outliers.
    sample = np.sort(X[:: max(1, len(X) // 15), columns], axis=0)
    median, fill = sample[len(sample) // 2], metric_weights.fill[columns]
    centre = np.where(np.isnan(median), fill, median)
    return Sketch(columns, centre, metric_weights.scale[columns], fill, len(plain))


def build_tree(
    X: Floats, rows: Indices, sketch: Sketch, max_copies: int, n_jobs: int | None
) -> Tree:
    """Index `rows`, which ascend. Of identical rows only the first `max_copies` can be found."""
    slots = np.full(1 << (2 * len(rows)).bit_length(), -1)
    earlier = np.zeros_like(rows)
    _count_copies(X.view(np.int64), rows, slots, earlier)
    rows = rows[earlier < max_copies]
    n_tiles, width = -(-len(rows) // SIMD_WIDTH), len(sketch.columns)
    points = np.empty((len(rows), width), dtype=np.float32)

    def draw(part: slice) -> None:
        draw_sketch(X, rows[part], *sketch, points[part], np.empty(len(rows[part])))

    for_slices(draw, len(rows), TASK_TILES * SIMD_WIDTH, n_jobs)
    n_nodes = 2 * n_tiles - 1
    tree = Tree(
        np.arange(len(rows)),
        np.empty((n_tiles, width, SIMD_WIDTH), dtype=np.float32),
        np.empty((n_nodes, width), dtype=np.float32),
        np.empty((n_nodes, width), dtype=np.float32),
        np.full((n_nodes, 2), (0, n_tiles)),
        np.zeros(n_nodes, dtype=np.intp),
        np.zeros(n_nodes, dtype=np.float32),
    )
    _grow(tree, points, sketch.n_plain, n_jobs)
    return tree._replace(rows=rows[tree.rows])


def _grow(tree: Tree, points: Singles, n_plain: int, n_jobs: int | None) -> None:
    """Split the top nodes one by one, and then finish the subtrees below them side by side."""
    keys = np.empty(len(points), dtype=np.float32)
    subtrees: list[Indices] = []
    top, waiting = [], [0]

    def split(nodes: Indices) -> None:
        spread = np.empty(points.shape[1])
        _split(nodes, points, n_plain, tree.rows, tree.spans, tree.axes, tree.cuts, keys, spread)

    def fill(nodes: Indices) -> None:
        _fill(nodes[::-1].copy(), points, tree.rows, tree.spans, tree.tiles, tree.low, tree.high)

    def finish(part: slice) -> None:
        split(subtrees[part.start])
        fill(subtrees[part.start])

    for node in waiting:
        n_tiles = tree.spans[node, 1] - tree.spans[node, 0]
        if n_tiles > max(TASK_TILES, len(tree.tiles) // 7):
            split(np.array([node]))
            top.append(node)
            waiting += [node + 1, node + n_tiles // 2 * 2]
        else:
            subtrees.append(np.arange(node, node + 2 * n_tiles - 1))
    for_slices(finish, len(subtrees), 1, n_jobs)
    fill(np.array(top, dtype=np.intp))


@kernel
def draw_sketch(
    X: Floats,
    rows: Indices,
    columns: Indices,
    centre: Floats,
    scale: Floats,
    fill: Floats,
    n_plain: int,
    out: Singles,
    sizes: Floats,
) -> None:
    """Sketch `rows` into `out`. `sizes` gets their L1 norms, which bound the rounding error."""
    for at in range(len(rows)):
        row, size = rows[at], 0.0
        for j in range(len(columns)):
            value = X[row, columns[j]]
            if value != value and j >= n_plain:
                out[at, j] = MISSING
                continue
            value = ((fill[j] if value != value else value) - centre[j]) * scale[j]
            size += abs(value)
            out[at, j] = LARGEST if value > LARGEST else -LARGEST if value < -LARGEST else value
        sizes[at] = size


@kernel
def _count_copies(bits: Indices, rows: Indices, slots: Indices, earlier: Indices) -> None:
    """Count the identical rows `earlier` than each row, by open addressing in `slots`."""
    for at in range(len(rows)):
        row, digest = rows[at], 0
        for j in range(bits.shape[1]):
            digest = (digest ^ bits[row, j] ^ (bits[row, j] >> 32)) * MIXER
        digest = (digest ^ (digest >> 31)) * MIXER
        slot = (digest >> 24) & (len(slots) - 1)
        while slots[slot] >= 0:
            other, j = rows[slots[slot]], 0
            while j < bits.shape[1] and bits[row, j] == bits[other, j]:
                j += 1
            if j == bits.shape[1]:
                earlier[at] = earlier[slots[slot]] + 1
                break
            slot = (slot + 1) & (len(slots) - 1)
        slots[slot] = at


@kernel
def _split(
    nodes: Indices,
    points: Singles,
    n_plain: int,
    order: Indices,
    spans: Indices,
    axes: Indices,
    cuts: Singles,
    keys: Singles,
    spread: Floats,
) -> None:
    """Halve each node along the column in which a sample of its rows differs most."""
    for node in nodes:
        first, stop = spans[node, 0], spans[node, 1]
        if stop - first == 1:
            continue
        half = (stop - first) // 2
        spans[node + 1, 0], spans[node + 1, 1] = first, first + half
        spans[node + 2 * half, 0], spans[node + 2 * half, 1] = first + half, stop
        start, end, middle = (
            first * SIMD_WIDTH,
            min(stop * SIMD_WIDTH, len(order)),
            (first + half) * SIMD_WIDTH,
        )
        for j in range(len(spread)):
            spread[j] = 0.0
        stride = (end - start) // (2 * SAMPLE) + 1
        for at in range(start, (start + end) // 2, stride):
            a, b = order[at], order[at + (end - start) // 2]
            for j in range(len(spread)):
                size = abs(points[a, j] - points[b, j])
                spread[j] += 1.0 if j >= n_plain and size > 1.0 else size
        axis = 0
        for j in range(len(spread)):
            axis = j if spread[j] > spread[axis] else axis
        for at in range(start, end):
            keys[at] = points[order[at], axis]
        _partition(keys, order, start, end, middle)
        axes[node], cuts[node] = axis, keys[middle]


@helper
def _partition(keys: Singles, order: Indices, start: int, end: int, middle: int) -> None:
    """Quickselect without branches on the keys, which the processor could not predict."""
    luck = start + end
    while end - start > 1:
        luck = (luck * 1103515245 + 12345) & 0x7FFFFFFF
        pivot, edge = keys[start + luck % (end - start)], start
        for take_equal in range(2):
            for at in range(start, end):
                key = keys[at]
                keys[at], keys[edge] = keys[edge], key
                order[at], order[edge] = order[edge], order[at]
                edge += (key < pivot) | ((key == pivot) & (take_equal == 1))
            if edge > start:
                break
        if edge <= middle:
            start = edge
        elif take_equal:
            return
        else:
            end = edge


@kernel
def _fill(
    nodes: Indices,
    points: Singles,
    order: Indices,
    spans: Indices,
    tiles: Singles,
    low: Singles,
    high: Singles,
) -> None:
    """Write the tiles, and the bounding boxes from the leaves up."""
    for node in nodes:
        first, stop = spans[node, 0], spans[node, 1]
        if stop - first > 1:
            left, right = node + 1, node + (stop - first) // 2 * 2
            for j in range(points.shape[1]):
                low[node, j] = min(low[left, j], low[right, j])
                high[node, j] = max(high[left, j], high[right, j])
            continue
        for j in range(points.shape[1]):
            low[node, j], high[node, j] = np.inf, -np.inf
        for lane in range(SIMD_WIDTH):
            row = order[min(first * SIMD_WIDTH + lane, len(order) - 1)]
            for j in range(points.shape[1]):
                value = tiles[first, j, lane] = points[row, j]
                low[node, j], high[node, j] = min(low[node, j], value), max(high[node, j], value)


@kernel
def find_leaves(
    points: Singles, spans: Indices, axes: Indices, cuts: Singles, leaves: Indices
) -> None:
    """The tile that each point falls in."""
    for at in range(len(points)):
        node = 0
        while spans[node, 1] - spans[node, 0] > 1:
            to_right = (spans[node, 1] - spans[node, 0]) // 2 * 2
            node += 1 if points[at, axes[node]] < cuts[node] else to_right
        leaves[at] = spans[node, 0]

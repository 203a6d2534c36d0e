"""Search a tree with packets of 32 nearby queries, which share each tile while it is in cache.

Float32 only shortlists. Every row that rounding could have put among the k nearest is measured
again in float64, and that measure decides.
"""

import numpy as np

from counterpoise.compiling import helper, kernel, trailing_zeros
from counterpoise.neighbors.exact import keep_best, term
from counterpoise.neighbors.simd import SIMD_WIDTH, measure_tile, reach_box
from counterpoise.neighbors.space import MetricWeights
from counterpoise.neighbors.tree import Singles, Tree
from counterpoise.types import Floats, Indices

EPSILON = 2.0**-23
MAX_DEPTH = 64


def walk(
    tree: Tree,
    n_plain: int,
    metric_weights: MetricWeights,
    X: Floats,
    source: Floats,
    rows: Indices,
    own: Indices,
    points: Singles,
    sizes: Floats,
    homes: Indices,
    max_tiles: int,
    found: Indices,
    sums: Floats,
) -> None:
    """Fill `found` and `sums` for `source[rows]`, whose sketch is `points`.

    `sums` arrives holding each query's greatest sum of interest. A packet starts from the leaf
    `homes` of its middle query, and gives up after `max_tiles` tiles.
    """
    k, width = found.shape[1], points.shape[1]
    room = 4 * k + 2 * SIMD_WIDTH
    _walk(
        *tree[:5],
        n_plain,
        metric_weights,
        X,
        source,
        rows,
        own,
        points,
        4 * EPSILON * sizes + 1e-18,
        homes,
        max_tiles,
        found,
        sums,
        np.zeros((width, SIMD_WIDTH), dtype=np.float32),
        np.empty(SIMD_WIDTH, dtype=np.float32),
        np.empty((SIMD_WIDTH, k), dtype=np.float32),
        np.empty(2 * SIMD_WIDTH, dtype=np.float32),
        np.empty((SIMD_WIDTH, room), dtype=np.intp),
        np.empty((SIMD_WIDTH, room), dtype=np.float32),
        np.zeros(SIMD_WIDTH, dtype=np.intp),
        np.empty(MAX_DEPTH, dtype=np.intp),
    )


@helper
def _widen(total: float, slack: float, width: int, squared: bool) -> float:
    """The greatest float32 sum that a row as near as one at `total` can show."""
    growth = 1.0 + 2 * (width + 8) * EPSILON
    if squared:
        reach = np.sqrt(total) + slack
        return reach * reach * growth
    return (total + slack) * growth


@kernel
def _walk(
    tree_rows: Indices,
    tiles: Singles,
    low: Singles,
    high: Singles,
    spans: Indices,
    n_plain: int,
    metric_weights: MetricWeights,
    X: Floats,
    source: Floats,
    rows: Indices,
    own: Indices,
    points: Singles,
    slack: Floats,
    homes: Indices,
    max_tiles: int,
    found: Indices,
    sums: Floats,
    packet: Singles,
    limits: Singles,
    least: Singles,
    measured: Singles,
    listed: Indices,
    listed_sums: Singles,
    n_listed: Indices,
    stack: Indices,
) -> None:
    # One function, with its scratch passed in: calls that take arrays cost more than a tile does.
    scale, fill, capped, squared = metric_weights
    k, width = found.shape[1], points.shape[1]
    for base in range(0, len(rows), SIMD_WIDTH):
        n_queries = min(SIMD_WIDTH, len(rows) - base)
        queries = points[base : base + n_queries]
        for q in range(n_queries):
            limits[q] = _widen(sums[base + q, k - 1], slack[base + q], width, squared)
            for j in range(width):
                packet[j, q] = queries[q, j]
            for rank in range(k):
                least[q, rank] = np.inf
        everyone, home = (1 << n_queries) - 1, homes[base + n_queries // 2]
        stack[0], depth, tiles_left = 0, 1, max_tiles
        while depth > 0:
            depth -= 1
            node = stack[depth]
            first, stop = spans[node, 0], spans[node, 1]
            active = everyone & reach_box(packet, low, high, node, limits, n_plain, squared)
            if active and stop - first > 1:
                half = (stop - first) // 2
                left_first = home < first + half
                stack[depth + left_first], stack[depth + 1 - left_first] = node + 1, node + 2 * half
                depth += 2
                continue
            tiles_left -= active != 0
            depth = depth if tiles_left else 0

            to_settle = 0 if depth else everyone
            while active:
                one = trailing_zeros(active)
                active &= active - 1
                two = trailing_zeros(active) if active else one
                active &= active - 1
                hits = measure_tile(
                    tiles, first, queries, one, two, limits, n_plain, squared, measured
                )
                hits = hits & 0xFFFFFFFF if one == two else hits
                while hits:
                    lane = trailing_zeros(hits)
                    hits &= hits - 1
                    q, total = one if lane < SIMD_WIDTH else two, measured[lane]
                    at = first * SIMD_WIDTH + (lane & (SIMD_WIDTH - 1))
                    if total > limits[q] or at >= len(tree_rows) or tree_rows[at] == own[base + q]:
                        continue
                    listed[q, n_listed[q]], listed_sums[q, n_listed[q]] = tree_rows[at], total
                    n_listed[q] += 1
                    to_settle |= (n_listed[q] + SIMD_WIDTH > listed.shape[1]) << q
                    for rank in range(k):
                        ahead = least[q, rank]
                        least[q, rank], total = min(ahead, total), max(ahead, total)
                    reach = _widen(least[q, k - 1] + 0.0, slack[base + q], width, squared)
                    limits[q] = reach if reach < limits[q] else limits[q]

            while to_settle:
                q = trailing_zeros(to_settle)
                to_settle &= to_settle - 1
                query = rows[base + q]
                for entry in range(n_listed[q]):
                    if listed_sums[q, entry] <= limits[q]:
                        row, exact = listed[q, entry], 0.0
                        for j in range(X.shape[1]):
                            a, b = source[query, j], X[row, j]
                            exact += term(a, b, scale[j], fill[j], capped[j], squared)
                        keep_best(found, sums, base + q, row, exact)
                n_listed[q] = 0

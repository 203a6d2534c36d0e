"""The kernel that sums the leaves of many trees, on the tables that `layout` arranges.

Few rows walk all trees side by side, so that memory reads overlap. More rows go through each
tree's crown a block at a time, in vector registers. Either way a row's leaves are added in the
same order, so its sum is the same to the last bit.
"""

from typing import Any, NamedTuple, TypeAlias

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic
from numpy.typing import NDArray

from counterpoise.compiling import cgutils, helper, kernel, trailing_zeros
from counterpoise.scoring.predictors.trees.nodes import Ints, Words
from counterpoise.scoring.predictors.vectors import CACHE_LINE, aligned, spread
from counterpoise.types import Floats, Indices

Bytes: TypeAlias = NDArray[np.int8]

SIMD_WIDTH = 128
RANKS_PER_PLANE = 255
# Below this many rows, most of a block's lanes would be idle.
LEAST_BLOCK = 8
MAX_BLOCKS = 8
FEW_CUTS = 48
# So many pairs of a tree and a row walk side by side. A multiple of 64.
WALKERS = 2048
UNKNOWN_CODE = 1 << 30
# Rows visit most of a tree that has at most so many splits for each of them.
SPLITS_A_ROW = 4
ROOT, FIRST_STEP, LAST_STEP, FIRST_EXIT, IS_WHOLE = range(5)
FIRST_SCORE, WIDTH, END_OF_RUN, N_SPLITS, FIRST_VALUE = range(5, 10)

# Unsigned indexes spare Numba's test for negative ones, which would double the inner loops.
u = np.uint64
_NO_BYTES = np.empty((1, 0, SIMD_WIDTH), np.int8)


class TreeLayout(NamedTuple):
    """The tables of `lay_out`."""

    channels: Indices
    trees: Ints
    sections: Indices
    cuts: Floats
    splits: Ints
    sets: Words
    planes: Indices
    plane_tables: Bytes
    steps: Ints
    exits: Ints
    exit_values: Floats
    values: Floats


def add_leaves(X: Floats, layout: TreeLayout, n_scores: int) -> Floats:
    """The sums, of shape (rows, n_scores)."""
    is_block = len(X) >= LEAST_BLOCK
    lanes = SIMD_WIDTH if is_block else len(X)
    n_blocks = MAX_BLOCKS if len(X) > SIMD_WIDTH and len(layout.sections) > 1 else 1
    bytes_shape = (n_blocks, len(layout.planes) + 4, SIMD_WIDTH)
    scores = np.empty((len(X), n_scores))
    _add_leaves(
        X,
        *layout,
        np.empty((n_blocks, len(layout.channels), lanes), np.int32),
        aligned(bytes_shape, np.int8) if is_block else _NO_BYTES,
        np.empty((3, WALKERS), np.int32),
        np.empty((n_blocks, n_scores + 1, lanes)),
        scores,
    )
    return scores


@kernel
def _add_leaves(
    X: Floats,
    channels: Indices,
    trees: Ints,
    sections: Indices,
    cuts: Floats,
    splits: Ints,
    sets: Words,
    planes: Indices,
    plane_tables: Bytes,
    steps: Ints,
    exits: Ints,
    exit_values: Floats,
    values: Floats,
    all_ranks: Ints,
    all_bytes: Bytes,
    work: Ints,
    all_sums: Floats,
    scores: Floats,
) -> None:
    """Several blocks pass one section of the trees while it is in the cache.

    The last row of a block's `sums` is room for one column of `X`.
    """
    n_blocks = len(all_sums)
    n_sections = len(sections) if n_blocks > 1 else 1
    tables = trees, splits, sets, steps, exits, exit_values, values
    for start in range(0, len(X), n_blocks * SIMD_WIDTH):
        rows = X[start : start + n_blocks * SIMD_WIDTH]
        _rank(rows, channels, cuts, all_sums, all_ranks)
        for section in range(n_sections):
            is_last = section == n_sections - 1
            last = len(trees) if is_last else sections[section + 1]
            if n_blocks > 1:
                work[0, 0] = _read_ahead(trees[sections[section] : last], len(rows), splits, values)
            for block in range(n_blocks):
                first = start + block * SIMD_WIDTH
                if first >= len(X):
                    break
                n = len(X) - first if len(X) - first < SIMD_WIDTH else SIMD_WIDTH
                ranks, bytes_, sums = all_ranks[block], all_bytes[block], all_sums[block]
                if section == 0:
                    if n >= LEAST_BLOCK:
                        _fill_planes(n, ranks, planes, plane_tables, bytes_)
                    for score in range(len(sums)):
                        for lane in range(n):
                            sums[score, lane] = 0.0
                _add_trees(sections[section], last, n, tables, ranks, bytes_, work, sums)
                if is_last:
                    for lane in range(n):
                        for score in range(len(sums) - 1):
                            scores[first + lane, score] = sums[score, lane]


@helper
def _read_ahead(trees: Ints, n_rows: int, splits: Ints, values: Floats) -> int:
    """Bring trees into the cache in order, which is far quicker than as the walkers reach them.

    The result means nothing, but the compiler drops the reading unless it is stored.
    """
    seen = 0
    for tree in trees:
        root, n_splits, first = tree[ROOT], tree[N_SPLITS], tree[FIRST_VALUE]
        if not tree[IS_WHOLE] and n_splits <= SPLITS_A_ROW * n_rows:
            for at in range(4 * root, 4 * (root + n_splits), CACHE_LINE // 4):
                seen += splits[u(at)]
            for at in range(first, first + (n_splits + 1) * tree[WIDTH], CACHE_LINE // 8):
                seen += values[u(at)] > 0
    return seen


@helper
def _add_trees(
    tree: int, last: int, n: int, tables: Any, ranks: Ints, bytes_: Bytes, work: Ints, sums: Floats
) -> None:
    """A walker is a tree and a row, numbered by the tree's place in its group and then the lane.

    `nodes` has the node that each has reached, and `walking` lists those that are at no leaf yet.
    """
    trees, splits, sets, steps, exits, exit_values, values = tables
    walking, nodes, children, spare = work[0], work[1], work[2], len(bytes_) - 4
    is_block, lane_bits = n >= LEAST_BLOCK, np.int64(0)
    while 1 << lane_bits < n:
        lane_bits += 1
    while tree < last:
        end = trees[tree, END_OF_RUN] if is_block and trees[tree, END_OF_RUN] < last else last
        if is_block and tree + 4 <= end and trees[tree + 3, IS_WHOLE]:
            _add_whole(tree, n, bytes_, trees, steps, exit_values, sums)
            tree += 4
            continue
        stop = tree + int(WALKERS >> lane_bits)
        stop = stop if stop < end else end
        n_walkers = u(stop - tree << lane_bits)
        for each in range(n_walkers):
            walking[each], nodes[each] = each, -1
        for at in range(tree, stop):
            walker, first_exit = u(at - tree << lane_bits), u(trees[at, FIRST_EXIT])
            if is_block:
                if not (at - tree) & 1:
                    _cross_crowns(bytes_, steps, trees, at, at + (at + 1 < stop), spare)
                own = u(spare + ((at - tree) & 1))
                for lane in range(u(n)):
                    nodes[walker + lane] = exits[first_exit + np.uint8(bytes_[own, lane])]
            else:
                for lane in range(u(n)):
                    nodes[walker + lane] = trees[at, ROOT]
        n_walking = _keep_walking(n_walkers, nodes, walking)
        while n_walking:
            _step(n_walking, lane_bits, ranks, splits, sets, walking, nodes, children)
            n_walking = _keep_walking(n_walking, children, walking)
        _add_reached(tree, stop, n, lane_bits, trees, nodes, values, sums)
        tree = stop


@helper
def _rank(X: Floats, channels: Indices, cuts: Floats, all_sums: Floats, all_ranks: Ints) -> None:
    """All blocks pass a channel's cuts while they are in the cache."""
    for channel in range(len(channels)):
        feature, start, n_cuts = channels[channel, 0], channels[channel, 1], channels[channel, 2]
        own = cuts[u(start) : u(start + n_cuts)]
        for first in range(0, len(X), SIMD_WIDTH):
            n, block = min(len(X) - first, SIMD_WIDTH), u(first) // u(SIMD_WIDTH)
            column, ranks = all_sums[block, -1], all_ranks[block, channel]
            if channel == 0 or feature != channels[channel - 1, 0]:
                for lane in range(n):
                    column[lane] = X[u(first + lane), u(feature)]
            if n_cuts:
                _count_below(own, n, column, channels[channel, 3], ranks)
                continue
            for lane in range(n):
                x = column[lane]
                ranks[lane] = np.int64(x) if -1 < x < UNKNOWN_CODE else UNKNOWN_CODE


@helper
def _count_below(cuts: Floats, n: int, column: Floats, missing_rank: int, ranks: Ints) -> None:
    """Count the cuts below each value: few by comparing with all, many by a binary search."""
    span = len(cuts)
    for lane in range(n):
        ranks[lane] = 0
    if span <= FEW_CUTS and n >= LEAST_BLOCK:
        for at in range(0, span, 4):
            a, left = cuts[u(at)], span - at
            b = cuts[u(at + 1)] if left > 1 else np.inf
            c = cuts[u(at + 2)] if left > 2 else np.inf
            d = cuts[u(at + 3)] if left > 3 else np.inf
            for lane in range(n):
                x = column[lane]
                ranks[lane] += (x > a) + (x > b) + (x > c) + (x > d)
        span = 0
    while span > 0:
        half = span >> 1 if span > 1 else 1
        for lane in range(n):
            rank = ranks[lane]
            ranks[lane] = rank + half * (column[lane] > cuts[u(half - 1 + rank)])
        span -= half
    for lane in range(n):
        ranks[lane] += missing_rank * np.isnan(column[lane])


@helper
def _step(
    n_walking: np.uint64,
    lane_bits: int,
    ranks: Ints,
    splits: Ints,
    sets: Words,
    walking: Ints,
    nodes: Ints,
    children: Ints,
) -> None:
    """Lead each walker to a child. No step waits for another, so their memory reads overlap."""
    for at in range(n_walking):
        walker = walking[at]
        split = 4 * nodes[u(walker)]
        rank = ranks[u(splits[u(split)]), u(walker & (1 << lane_bits) - 1)]
        test = splits[u(split + 1)]
        if test >= 0:
            side = np.int64(rank > test)
        else:
            is_within = np.int64(rank >> 5 < sets[u(~test)])
            word = sets[u(-test + (rank >> 5) * is_within)]
            side = 1 - (word >> (rank & 31) & is_within)
        children[at] = nodes[u(walker)] = splits[u(split + 2 + side)]


@helper
def _keep_walking(n_walking: np.uint64, reached: Ints, walking: Ints) -> np.uint64:
    """Drop the walkers that have `reached` a leaf, and count the others."""
    kept = u(0)
    for first in range(u(0), n_walking, u(64)):
        goes_on = u(0)
        for bit in range(u(64)):
            goes_on |= u(reached[first + bit] >= 0) << bit
        if n_walking - first < u(64):
            goes_on &= (u(1) << n_walking - first) - u(1)
        while goes_on:
            walking[kept] = walking[first + trailing_zeros(goes_on)]
            kept, goes_on = kept + u(1), goes_on & goes_on - u(1)
    return kept


@helper
def _add_reached(
    first: int,
    stop: int,
    n: int,
    lane_bits: int,
    trees: Ints,
    nodes: Ints,
    values: Floats,
    sums: Floats,
) -> None:
    """Trees come in runs that add to the same scores.

    A block passes a tree's leaves while they are in the cache. Few rows keep a sum in a register.
    """
    tree = first
    while tree < stop:
        end = trees[tree, END_OF_RUN] if trees[tree, END_OF_RUN] < stop else stop
        for k in range(trees[tree, WIDTH]):
            score = u(trees[tree, FIRST_SCORE] + k)
            if n >= LEAST_BLOCK:
                for at in range(tree - first, end - first):
                    reached = nodes[u(at << lane_bits) :]
                    for lane in range(n):
                        sums[score, lane] += values[u(k + ~reached[lane])]
                continue
            for lane in range(n):
                total = sums[score, lane]
                for at in range(tree - first, end - first):
                    total += values[u(k + ~nodes[u((at << lane_bits) + lane)])]
                sums[score, lane] = total
        tree = end


@helper
def _fill_planes(n: int, ranks: Ints, planes: Indices, tables: Bytes, bytes_: Bytes) -> None:
    for plane in range(len(planes)):
        channel, start, length = u(planes[plane, 0]), planes[plane, 1], planes[plane, 2]
        if length:
            for lane in range(n):
                code = ranks[channel, lane]
                bytes_[plane, lane] = tables[u(start + (code if code < length else length - 1))]
        else:
            for lane in range(n):
                level = np.int32(ranks[channel, lane] - start)
                level = level if level > 0 else np.int32(0)
                level = level if level < RANKS_PER_PLANE else np.int32(RANKS_PER_PLANE)
                bytes_[plane, lane] = level - 128


@helper
def _add_whole(
    tree: int, n: int, bytes_: Bytes, trees: Ints, steps: Ints, exit_values: Floats, sums: Floats
) -> None:
    """Add four trees that are all crown and add to the same one score."""
    score, spare = trees[tree, FIRST_SCORE], len(bytes_) - 4
    for k in range(0, 4, 2):
        _cross_crowns(bytes_, steps, trees, tree + k, tree + k + 1, spare + k)
    a, b = u(trees[tree, FIRST_EXIT]), u(trees[tree + 1, FIRST_EXIT])
    c, d = u(trees[tree + 2, FIRST_EXIT]), u(trees[tree + 3, FIRST_EXIT])
    for lane in range(n):
        total = sums[u(score), lane] + exit_values[a + np.uint8(bytes_[u(spare), lane])]
        total += exit_values[b + np.uint8(bytes_[u(spare + 1), lane])]
        total += exit_values[c + np.uint8(bytes_[u(spare + 2), lane])]
        sums[u(score), lane] = total + exit_values[d + np.uint8(bytes_[u(spare + 3), lane])]


@helper
def _cross_crowns(bytes_: Bytes, steps: Ints, trees: Ints, a: int, b: int, to: int) -> None:
    """Write each lane's exits from the crowns of two trees into `bytes_[to : to + 2]`."""
    first_a, first_b = trees[a, FIRST_STEP], trees[b, FIRST_STEP]
    n_a, n_b = trees[a, LAST_STEP] - first_a, trees[b, LAST_STEP] - first_b
    _take_steps(bytes_, steps, first_a, n_a, first_b, n_b, to)


@intrinsic
def _take_steps(
    _: Any, bytes_: Any, steps: Any, first_a: Any, n_a: Any, first_b: Any, n_b: Any, to: Any
) -> Any:
    """For each of two crowns, in NumPy's terms:

        exit = zeros(SIMD_WIDTH)
        for plane, mask, level, here, right in steps[first : first + n]:
            exit[(bytes_[plane] & mask > level) & (exit == here)] = right

    It is spelt in LLVM's portable vectors, as only then `exit` stays in registers throughout.
    A step waits for the one before, so the crowns take turns.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        planes, table = (
            context.make_array(signature.args[at])(context, builder, arguments[at]).data
            for at in (0, 1)
        )
        int64, lanes = ir.IntType(64), ir.VectorType(ir.IntType(8), SIMD_WIDTH)

        def plane(number: Any) -> Any:
            start = builder.gep(planes, [builder.mul(number, int64(SIMD_WIDTH))])
            return builder.bitcast(start, lanes.as_pointer())

        def broadcast(word: Any) -> Any:
            return builder.bitcast(spread(builder, word, SIMD_WIDTH // 4), lanes)

        def take(step: Any, exits: Any) -> None:
            row = builder.gep(table, [builder.mul(step, int64(5))])
            number, *rest = (builder.load(builder.gep(row, [int64(k)])) for k in range(5))
            mask, level, here, right = map(broadcast, rest)
            masked = builder.and_(builder.load(plane(builder.sext(number, int64)), align=1), mask)
            current = builder.load(exits)
            moves = builder.and_(
                builder.icmp_signed(">", masked, level), builder.icmp_signed("==", current, here)
            )
            builder.store(builder.select(moves, right, current), exits)

        firsts, counts = arguments[2:6:2], arguments[3:6:2]
        both = [cgutils.alloca_once_value(builder, lanes(None)) for _ in firsts]
        n_shared = builder.select(builder.icmp_signed("<", *counts), *counts)
        with cgutils.for_range(builder, n_shared) as loop:
            for first, exits in zip(firsts, both, strict=True):
                take(builder.add(first, loop.index), exits)
        for k, (first, count, exits) in enumerate(zip(firsts, counts, both, strict=True)):
            with cgutils.for_range(builder, count, start=n_shared) as loop:
                take(builder.add(first, loop.index), exits)
            builder.store(builder.load(exits), plane(builder.add(arguments[6], int64(k))), align=1)
        return context.get_dummy_value()

    return types.void(bytes_, steps, *[types.int64] * 5), generate

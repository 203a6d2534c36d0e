"""The kernel that sums the leaves of many trees, on the tables that `layout` arranges.

Few rows walk all trees side by side, so that memory reads overlap. More rows go through each
tree's crown a block at a time, in vector registers. Either way a row's leaves are added in the
same order, so its sum is the same to the last bit.
"""

from typing import Any, TypeAlias

import numpy as np
from llvmlite import ir
from numba import njit, types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import NDArray

from counterpoise.scoring.predictors.trees.nodes import Ints, Words
from counterpoise.types import Floats, Indices

Bytes: TypeAlias = NDArray[np.int8]

LANES = 128
RANKS_PER_PLANE = 255
# Below this many rows, most of a block's lanes would be idle.
LEAST_BLOCK = 12
FEW_CUTS = 48
UNKNOWN_CODE = 1 << 30
ROOT, FIRST_STEP, LAST_STEP, FIRST_EXIT, IS_WHOLE, FIRST_SCORE, WIDTH, END_OF_RUN = range(8)

# Unsigned indexes spare Numba's test for negative ones, which would double the inner loops.
u = np.uint64
helper = njit(nogil=True, no_cpython_wrapper=True, no_cfunc_wrapper=True)


@njit(cache=True, nogil=True)
def add_leaves(
    X: Floats,
    channels: Indices,
    trees: Ints,
    cuts: Floats,
    splits: Ints,
    sets: Words,
    planes: Indices,
    plane_tables: Bytes,
    steps: Ints,
    exits: Ints,
    exit_values: Floats,
    values: Floats,
    n_scores: int,
) -> Floats:
    """The sums, of shape (rows, n_scores)."""
    scores = np.empty((len(X), n_scores))
    lanes = LANES if len(X) >= LEAST_BLOCK else len(X)
    ranks = np.empty((len(channels), lanes), np.int32)
    sums, column = np.empty((n_scores, lanes)), np.empty(lanes)
    work = np.empty((3, len(trees) + LANES), np.int32)
    bytes_ = np.empty((len(planes) + 4, LANES), np.int8)
    for first in range(0, len(X), LANES):
        n = len(X) - first if len(X) - first < LANES else LANES
        _rank(X, first, n, channels, cuts, column, ranks)
        for score in range(n_scores):
            for lane in range(lanes):
                sums[score, lane] = 0.0
        if n < LEAST_BLOCK:
            for lane in range(n):
                _add_row(lane, ranks, trees, splits, sets, values, work, sums)
        else:
            _fill_planes(n, ranks, planes, plane_tables, bytes_)
            tree = 0
            while tree < len(trees):
                taken = _add_whole(tree, n, bytes_, trees, steps, exit_values, sums)
                if not taken:
                    _add_deep(
                        tree,
                        n,
                        bytes_,
                        ranks,
                        trees,
                        steps,
                        exits,
                        splits,
                        sets,
                        values,
                        work,
                        sums,
                    )
                tree += taken if taken else 1
        for lane in range(n):
            for score in range(n_scores):
                scores[first + lane, score] = sums[score, lane]
    return scores


@helper
def _rank(
    X: Floats, first: int, n: int, channels: Indices, cuts: Floats, column: Floats, ranks: Ints
) -> None:
    """Count the cuts below each value: few by comparing with all, many by a binary search."""
    for channel in range(len(channels)):
        feature, start, span = channels[channel, 0], channels[channel, 1], channels[channel, 2]
        if channel == 0 or feature != channels[channel - 1, 0]:
            for lane in range(n):
                column[lane] = X[u(first + lane), u(feature)]
        if span == 0:
            for lane in range(n):
                x = column[lane]
                ranks[channel, lane] = int(x) if -1 < x < UNKNOWN_CODE else UNKNOWN_CODE
            continue
        for lane in range(n):
            ranks[channel, lane] = 0
        if span <= FEW_CUTS and n >= LEAST_BLOCK:
            for at in range(start, start + span, 4):
                a, left = cuts[u(at)], start + span - at
                b = cuts[u(at + 1)] if left > 1 else np.inf
                c = cuts[u(at + 2)] if left > 2 else np.inf
                d = cuts[u(at + 3)] if left > 3 else np.inf
                for lane in range(n):
                    x = column[lane]
                    ranks[channel, lane] += (x > a) + (x > b) + (x > c) + (x > d)
            span = 0
        while span > 0:
            half = span >> 1 if span > 1 else 1
            for lane in range(n):
                rank = ranks[channel, lane]
                is_above = column[lane] > cuts[u(start + half - 1 + rank)]
                ranks[channel, lane] = rank + half * is_above
            span -= half
        gap = channels[channel, 3]
        for lane in range(n):
            ranks[channel, lane] += gap * np.isnan(column[lane])


@helper
def _walk(n_walkers: int, lane: int, ranks: Ints, splits: Ints, sets: Words, work: Ints) -> None:
    """Lead the walkers listed in `work[0]` from their splits in `work[1]` to leaves in `work[2]`.

    They are trees of the row in `lane` or, if that is -1, lanes of one tree.
    """
    while n_walkers:
        kept = 0
        for at in range(n_walkers):
            walker, split = work[0, at], u(work[1, at])
            rank = ranks[u(splits[split, 0]), u(walker if lane < 0 else lane)]
            test = splits[split, 1]
            if test >= 0:
                side = np.int64(rank > test)
            else:
                is_within = np.int64(rank >> 5 < sets[u(~test)])
                word = sets[u(-test + (rank >> 5) * is_within)]
                side = 1 - (word >> (rank & 31) & is_within)
            child = splits[split, u(2 + side)]
            work[0, u(kept)], work[1, u(kept)], work[2, u(walker)] = walker, child, child
            kept += child >= 0
        n_walkers = kept


@helper
def _add_row(
    lane: int,
    ranks: Ints,
    trees: Ints,
    splits: Ints,
    sets: Words,
    values: Floats,
    work: Ints,
    sums: Floats,
) -> None:
    n_walkers = 0
    for tree in range(len(trees)):
        root = trees[tree, ROOT]
        work[0, u(n_walkers)], work[1, u(n_walkers)], work[2, tree] = tree, root, root
        n_walkers += root >= 0
    _walk(n_walkers, lane, ranks, splits, sets, work)
    # Trees come in runs that add to the same scores, so a sum can stay in a register.
    first = 0
    while first < len(trees):
        last = int(trees[first, END_OF_RUN])
        for k in range(trees[first, WIDTH]):
            score = u(trees[first, FIRST_SCORE] + k)
            total = sums[score, u(lane)]
            for tree in range(u(first), u(last)):
                total += values[u(~work[2, tree] + k)]
            sums[score, u(lane)] = total
        first = last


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
) -> int:
    """Add the next four trees, if each is all crown and adds to the same one score."""
    if tree + 4 > len(trees):
        return 0
    score, spare = trees[tree, FIRST_SCORE], len(bytes_) - 4
    for at in range(tree, tree + 4):
        if not trees[at, IS_WHOLE] or trees[at, WIDTH] != 1 or trees[at, FIRST_SCORE] != score:
            return 0
    for k in range(4):
        _cross_crown(
            bytes_, steps, trees[tree + k, FIRST_STEP], trees[tree + k, LAST_STEP], spare + k
        )
    a, b = u(trees[tree, FIRST_EXIT]), u(trees[tree + 1, FIRST_EXIT])
    c, d = u(trees[tree + 2, FIRST_EXIT]), u(trees[tree + 3, FIRST_EXIT])
    for lane in range(n):
        total = sums[u(score), lane] + exit_values[a + np.uint8(bytes_[u(spare), lane])]
        total += exit_values[b + np.uint8(bytes_[u(spare + 1), lane])]
        total += exit_values[c + np.uint8(bytes_[u(spare + 2), lane])]
        sums[u(score), lane] = total + exit_values[d + np.uint8(bytes_[u(spare + 3), lane])]
    return 4


@helper
def _add_deep(
    tree: int,
    n: int,
    bytes_: Bytes,
    ranks: Ints,
    trees: Ints,
    steps: Ints,
    exits: Ints,
    splits: Ints,
    sets: Words,
    values: Floats,
    work: Ints,
    sums: Floats,
) -> None:
    spare, first_exit, n_walkers = len(bytes_) - 1, u(trees[tree, FIRST_EXIT]), 0
    _cross_crown(bytes_, steps, trees[tree, FIRST_STEP], trees[tree, LAST_STEP], spare)
    for lane in range(n):
        node = exits[first_exit + np.uint8(bytes_[u(spare), lane])]
        work[0, u(n_walkers)], work[1, u(n_walkers)], work[2, lane] = lane, node, node
        n_walkers += node >= 0
    _walk(n_walkers, np.int64(-1), ranks, splits, sets, work)
    for k in range(trees[tree, WIDTH]):
        score = u(trees[tree, FIRST_SCORE] + k)
        for lane in range(n):
            sums[score, lane] += values[u(~work[2, lane] + k)]


@intrinsic
def _cross_crown(_: Any, bytes_: Any, steps: Any, first: Any, last: Any, to: Any) -> Any:
    """Write each lane's exit from a crown into `bytes_[to]`. In NumPy's terms:

        exit = zeros(LANES)
        for plane, mask, level, here, right in steps[first:last]:
            exit[(bytes_[plane] & mask > level) & (exit == here)] = right

    It is spelt in LLVM's portable vectors, as only then `exit` stays in registers throughout.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        planes, table = (
            context.make_array(signature.args[at])(context, builder, arguments[at]).data
            for at in (0, 1)
        )
        int32, int64 = ir.IntType(32), ir.IntType(64)
        lanes, words = ir.VectorType(ir.IntType(8), LANES), ir.VectorType(int32, LANES // 4)

        def plane(number: Any) -> Any:
            start = builder.gep(planes, [builder.mul(number, int64(LANES))])
            return builder.bitcast(start, lanes.as_pointer())

        def broadcast(word: Any) -> Any:
            vector = builder.insert_element(words(ir.Undefined), word, int32(0))
            return builder.bitcast(builder.shuffle_vector(vector, vector, words(None)), lanes)

        exits = cgutils.alloca_once_value(builder, lanes(None))
        with cgutils.for_range_slice(builder, arguments[2], arguments[3], int64(1)) as (step, _):
            row = builder.gep(table, [builder.mul(step, int64(5))])
            number, *rest = (builder.load(builder.gep(row, [int64(k)])) for k in range(5))
            mask, level, here, right = map(broadcast, rest)
            masked = builder.and_(builder.load(plane(builder.sext(number, int64)), align=1), mask)
            current = builder.load(exits)
            moves = builder.and_(
                builder.icmp_signed(">", masked, level), builder.icmp_signed("==", current, here)
            )
            builder.store(builder.select(moves, right, current), exits)
        builder.store(builder.load(exits), plane(arguments[4]), align=1)
        return context.get_dummy_value()

    return types.void(bytes_, steps, types.int64, types.int64, types.int64), generate

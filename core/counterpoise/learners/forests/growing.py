"""Grow one tree of a forest on binned features.

A node counts its rows into bins instead of sorting them, and visits only the bins that are
filled. Between two bins that hold nothing but the largest class no cut can be the best (Fayyad
and Irani, 1992), so with a rare class few cuts are tried at all.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import allocating_kernel, helper, summing_helper, trailing_zeros
from counterpoise.learners.forests.binning import MISSING_BIN, N_BINS, Binned, Bins
from counterpoise.scoring.predictors.trees.nodes import LEAF, Ints
from counterpoise.types import Floats, Indices

Bits: TypeAlias = NDArray[np.int64]

# One row past the bins sums up the left side of a cut.
SIDE = N_BINS
# What is summed over rows. From AMOUNTS on: the weight of each class but the largest or, for
# regression, the weighted target.
COUNT, WEIGHT, AMOUNTS = range(3)
SQUARED_ERROR, GINI, ENTROPY = range(3)
# The columns of a grown tree's table. Its right child follows a node's left one.
FEATURE, LAST_LEFT_BIN, GAPS_LEFT, LEFT_CHILD, START, STOP, DEPTH = range(7)

u = np.uint64


class Growth(NamedTuple):
    """What limits a tree, and how it picks its splits."""

    n_sums: int
    criterion: int
    n_tried: int
    min_leaf: int
    max_depth: int
    max_nodes: int
    random_cuts: bool


@allocating_kernel
def grow(
    bins: Bins, rows: Indices, weights: Floats, amounts: Floats, slots: Ints, how: Growth, seed: int
) -> tuple[Ints, Floats, int]:
    """A table of nodes, level by level, each node's sums, and how many nodes there are.

    Row `rows[i]` weighs `weights[i]`, and adds `amounts[i]` to the sum `slots[i]`. These four
    arrays are reordered.
    """
    nodes = np.empty((how.max_nodes, DEPTH + 1), np.int32)
    sums = np.empty((how.max_nodes, how.n_sums))
    counted = np.empty((SIDE + 1, how.n_sums))
    filled = np.empty(N_BINS // 64, np.int64)
    listed = np.empty(N_BINS, np.int64)
    seen = np.empty(len(rows), np.uint16)
    features = np.empty(len(bins.codes), np.int64)
    for feature in range(len(features)):
        features[feature] = feature
    for at in range(N_BINS):
        filled[at >> 6] = 0
        _clear(counted, at)
    nodes[0, START], nodes[0, STOP], nodes[0, DEPTH] = 0, len(rows), 0
    node, n_nodes, typical = np.int64(0), 1, bins.typical
    while node < n_nodes:
        start, stop = np.int64(nodes[node, START]), np.int64(nodes[node, STOP])
        is_mixed = _sum_up(start, stop, weights, amounts, slots, sums, node)
        nodes[node, FEATURE] = LEAF
        best, is_varied = -np.inf, False
        may_split = stop - start >= 2 * how.min_leaf and nodes[node, DEPTH] < how.max_depth
        for tried in range(len(features) * (is_mixed and may_split and n_nodes + 2 <= len(nodes))):
            if tried >= how.n_tried and is_varied:
                break
            seed, chance = _draw(seed)
            pick = tried + int(chance * (len(features) - tried))
            feature = features[pick]
            features[pick], features[tried] = features[tried], feature
            if how.random_cuts:
                seed, chance = _draw(seed)
                cut, has_missing = _random_cut(bins, feature, rows, start, stop, chance, seen)
                for last_bin in range(MISSING_BIN if has_missing else cut, cut + 1, cut):
                    _count_up_to(seen, last_bin, start, stop, weights, amounts, slots, counted)
                for k in range(how.n_sums):
                    counted[cut + 1, k] = sums[node, k] - counted[cut, k]
                    counted[cut, k] -= counted[MISSING_BIN, k]
                for side in range(cut, cut + 2):
                    if counted[side, COUNT]:
                        filled[side >> 6] |= 1 << (side & 63)
                    else:
                        _clear(counted, side)
            else:
                for at in range(u(start), u(stop)):
                    code = bins.codes[u(feature), u(rows[at])]
                    counted[code, COUNT] += 1
                    counted[code, WEIGHT] += weights[at]
                    counted[code, u(slots[at])] += amounts[at]
                    filled[code >> 6] |= 1 << (code & 63)
            n_listed = _list_filled(filled, listed)
            has_missing = counted[MISSING_BIN, COUNT] > 0
            is_varied |= n_listed + has_missing > 1
            for gaps_left in range(1 + has_missing):
                gain, at = _best_cut(counted, listed, n_listed, gaps_left, how, sums, node)
                if gain > best:
                    best, cut = gain, N_BINS - 1
                    if at + 1 < n_listed:
                        below, above = listed[at], listed[at + 1]
                        halfway = (typical[feature, below] + typical[feature, above]) / 2
                        cut = _bin_of(typical, feature, below, above, halfway)
                    nodes[node, FEATURE], nodes[node, LAST_LEFT_BIN] = feature, cut
                    # A missing value that training never brought here goes where the median would.
                    nodes[node, GAPS_LEFT] = (
                        gaps_left if has_missing else cut >= bins.median_bin[feature]
                    )
            _clear(counted, np.int64(MISSING_BIN))
            for at in range(n_listed):
                _clear(counted, listed[at])
        if nodes[node, FEATURE] != LEAF:
            middle = _partition(bins.codes, nodes, node, rows, weights, amounts, slots)
            nodes[node, LEFT_CHILD] = n_nodes
            nodes[n_nodes, START], nodes[n_nodes, STOP] = start, middle
            nodes[n_nodes + 1, START], nodes[n_nodes + 1, STOP] = middle, stop
            nodes[n_nodes, DEPTH] = nodes[n_nodes + 1, DEPTH] = nodes[node, DEPTH] + 1
            n_nodes += 2
        node += 1
    return nodes, sums, n_nodes


@helper
def _draw(seed: int) -> tuple[int, float]:
    """The next state of a linear congruential generator, and a number in [0, 1)."""
    seed = seed * 6364136223846793005 + 1442695040888963407
    return seed, (seed >> 32 & 0xFFFFFFFF) / 2.0**32


@helper
def _clear(table: Floats, row: int) -> None:
    for k in range(table.shape[1]):
        table[u(row), k] = 0.0


@helper
def _sum_up(
    start: int,
    stop: int,
    weights: Floats,
    amounts: Floats,
    slots: Ints,
    sums: Floats,
    node: int,
) -> bool:
    """Fill in a node's sums, and say whether its rows differ in their target."""
    _clear(sums, node)
    first, is_mixed, weight = amounts[start] / weights[start], False, 0.0
    for at in range(u(start), u(stop)):
        weight += weights[at]
        sums[node, u(slots[at])] += amounts[at]
        is_mixed |= (abs(amounts[at] - first * weights[at]) > 1e-12 * weights[at]) | (
            slots[at] != slots[start]
        )
    sums[node, COUNT], sums[node, WEIGHT] = stop - start, weight
    return is_mixed


@helper
def _random_cut(
    bins: Bins, feature: int, rows: Indices, start: int, stop: int, chance: float, seen: Binned
) -> tuple[int, bool]:
    """A bin at random within a node's values, and whether it has NaN. `seen` gets its bins."""
    for at in range(u(start), u(stop)):
        seen[at] = bins.codes[u(feature), u(rows[at])]
    before_low, high, has_missing = np.uint16(N_BINS - 2), np.uint16(0), False
    for at in range(u(start), u(stop)):
        # A missing value wraps around to the greatest number, and so is never the least.
        before = np.uint16(seen[at] - 1)
        before_low = before if before < before_low else before_low
        high = seen[at] if seen[at] > high else high
        has_missing |= seen[at] == MISSING_BIN
    low = np.int64(before_low) + 1
    least, greatest = bins.typical[feature, low], bins.typical[feature, high]
    value = least + chance * (greatest - least)
    return _bin_of(bins.typical, feature, low, np.int64(high), value), has_missing


@summing_helper
def _count_up_to(
    seen: Binned,
    last_bin: int,
    start: int,
    stop: int,
    weights: Floats,
    amounts: Floats,
    slots: Ints,
    counted: Floats,
) -> None:
    """Count the rows of all bins up to one, that of NaN included, as if they were in that one."""
    for k in range(AMOUNTS, counted.shape[1]):
        count, weight, amount = 0, 0.0, 0.0
        for at in range(u(start), u(stop)):
            is_in = seen[at] <= last_bin
            count += is_in
            weight += weights[at] * is_in
            amount += amounts[at] * (is_in & (slots[at] == k))
        counted[last_bin, COUNT], counted[last_bin, WEIGHT] = count, weight
        counted[last_bin, k] = amount


@helper
def _list_filled(filled: Bits, listed: Bits) -> int:
    """Move the numbers of the filled bins, but for that of NaN, from bits to a list."""
    n_listed = 0
    filled[0] &= ~1
    for word in range(len(filled)):
        bits, filled[word] = filled[word], 0
        while bits:
            listed[u(n_listed)] = word * 64 + trailing_zeros(bits)
            bits &= bits - 1
            n_listed += 1
    return n_listed


@helper
def _best_cut(
    counted: Floats,
    listed: Bits,
    n_listed: int,
    gaps_left: int,
    how: Growth,
    sums: Floats,
    node: int,
) -> tuple[float, int]:
    """The purity after the best cut, and the position in `listed` of the bin before it."""
    for k in range(how.n_sums):
        counted[SIDE, k] = counted[MISSING_BIN, k] * gaps_left
    count, weight = counted[SIDE, COUNT], counted[SIDE, WEIGHT]
    best, best_at, most = -np.inf, 0, sums[node, COUNT] - how.min_leaf
    may_skip, last = False, n_listed - (counted[MISSING_BIN, COUNT] == 0)
    for at in range(last):
        code, has_rare = u(listed[at]), False
        count += counted[code, COUNT]
        weight += counted[code, WEIGHT]
        following = u(listed[at + 1]) if at + 1 < n_listed else u(MISSING_BIN)
        for k in range(u(AMOUNTS), u(how.n_sums)):
            counted[SIDE, k] += counted[code, k]
            has_rare |= (counted[code, k] != 0) | (counted[following, k] != 0)
        if count < how.min_leaf or count > most:
            continue
        if (
            may_skip
            and not has_rare
            and at + 1 < last
            and count + counted[following, COUNT] <= most
        ):
            continue
        may_skip = how.criterion != SQUARED_ERROR
        other_weight = sums[node, WEIGHT] - weight
        largest, other_largest, purity, other_purity = weight, other_weight, 0.0, 0.0
        for k in range(u(AMOUNTS), u(how.n_sums)):
            amount, other = counted[SIDE, k], sums[node, k] - counted[SIDE, k]
            largest, other_largest = largest - amount, other_largest - other
            purity += _term(amount, weight, how.criterion)
            other_purity += _term(other, other_weight, how.criterion)
        if how.criterion != SQUARED_ERROR:
            purity += _term(largest, weight, how.criterion)
            other_purity += _term(other_largest, other_weight, how.criterion)
        if purity + other_purity > best:
            best, best_at = purity + other_purity, at
    return best, best_at


@helper
def _term(amount: float, weight: float, criterion: int) -> float:
    """One sum's part in the weighted purity of a side."""
    if criterion != ENTROPY:
        return amount * amount / weight if weight > 0 else 0.0
    return amount * math.log(amount / weight) if 0 < amount < weight else 0.0


@helper
def _bin_of(typical: Floats, feature: int, low: int, high: int, value: float) -> int:
    """The last bin from `low` up to, but not including, `high` that is typically below a value."""
    while high - low > 1:
        middle = (low + high) >> 1
        low, high = (middle, high) if typical[feature, middle] <= value else (low, middle)
    return low


@helper
def _partition(
    codes: Binned,
    nodes: Ints,
    node: int,
    rows: Indices,
    weights: Floats,
    amounts: Floats,
    slots: Ints,
) -> np.int64:
    """Move the rows that go left to the front of their node, and return where the others start."""
    feature, last_left = u(nodes[node, FEATURE]), nodes[node, LAST_LEFT_BIN]
    first_left, middle = 1 - nodes[node, GAPS_LEFT], u(nodes[node, START])
    for at in range(u(nodes[node, START]), u(nodes[node, STOP])):
        code = codes[feature, u(rows[at])]
        # Swapping every row costs less than a branch that cannot be foreseen.
        rows[at], rows[middle] = rows[middle], rows[at]
        weights[at], weights[middle] = weights[middle], weights[at]
        amounts[at], amounts[middle] = amounts[middle], amounts[at]
        slots[at], slots[middle] = slots[middle], slots[at]
        middle += u((first_left <= code) & (code <= last_left))
    return np.int64(middle)

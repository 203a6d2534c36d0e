"""Arrange trees for the kernel.

A *channel* is a feature as the splits of one sort see it: by rank among their cut points with
missing values first, by rank with missing values last, or by category code. Rows are first turned
into one integer for each channel, which loses nothing, so the result is exactly that of comparing
the numbers.

The *crown* of a tree is the splits that most rows pass. Those are evaluated for a whole block
of rows at once, on *planes* of one byte for each row. Below the crown a row walks.
"""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import kernel
from counterpoise.scoring.blocks import Scorer, dense_columns
from counterpoise.scoring.predictors.trees.kernel import (
    IS_WHOLE,
    RANKS_PER_PLANE,
    SIMD_WIDTH,
    TreeLayout,
    add_leaves,
)
from counterpoise.scoring.predictors.trees.nodes import LEAF, Ints, Nodes, add_children, starts_of
from counterpoise.types import Floats, Indices, Mask, Matrix

# A crown's exits are numbered in one byte.
MAX_CROWN = 255
# In a tree with more splits, walking is cheaper at one that fewer rows than this reach.
LEAST_CROWN_SHARE = 1 / 300
# The sign bit is left out, as bytes are compared with their sign.
SETS_PER_PLANE = 7
MAX_CROWN_SET_WORDS = 128
# The tables of so many nodes fit a core's own cache.
SECTION_NODES = 24_000


def lay_out(
    nodes: Nodes,
    feature: Indices,
    values: Floats,
    cover: NDArray[np.float32],
    first_score: Indices,
    width: Indices,
    n_scores: int,
) -> Scorer:
    """A scorer in which tree t adds `width[t]` of the flat `values` from `first_score[t]` on."""
    is_split = feature != LEAF
    # Where the kernel finds a node: a split's row in the table, or ~(a leaf's first value).
    value_starts = starts_of(nodes.per_node(width) * ~is_split)[:-1]
    address = np.where(is_split, np.cumsum(is_split) - 1, ~value_starts).astype(np.int32)
    channels, cuts, splits, sets = _splits(nodes, feature, address)
    in_crown = _crowns(nodes, cover)
    planes, plane_tables, tests = _planes(nodes, in_crown, splits[address[in_crown]])
    steps, exits, trees = _steps(nodes, in_crown, tests, address)
    exit_values = values[np.maximum(~exits, 0)]
    run = first_score * (n_scores + 1) + width
    end_of_run = np.searchsorted(np.sort(run), run, side="right")
    # Trees that are all crown and have one score lead their run, to be added four at a time.
    trees[:, IS_WHOLE] &= width == 1
    order = np.lexsort((-trees[:, IS_WHOLE], run))
    extent = nodes.tree_size // 2, value_starts[nodes.tree_starts[:-1]]
    trees = np.column_stack([trees, first_score, width, end_of_run, *extent])
    trees = trees[order].astype(np.int32, "C")
    tables = cuts, splits.ravel(), sets, planes, plane_tables, steps, exits, exit_values, values
    layout = TreeLayout(channels, trees, _sections(nodes.tree_size[order]), *tables)
    used, position = np.unique(channels[:, 0], return_inverse=True)
    compact = layout._replace(channels=np.column_stack([position, channels[:, 1:]]))

    def score(X: Matrix) -> Floats:
        if isinstance(X, np.ndarray):
            return add_leaves(X, layout, n_scores)
        # Text can bring thousands of used columns, so few rows are made dense at a time.
        starts = range(0, X.shape[0], SIMD_WIDTH)
        parts = [X] if len(starts) <= 1 else (X[at : at + SIMD_WIDTH] for at in starts)
        blocks = (dense_columns(part, used) for part in parts)
        return np.vstack([add_leaves(block, compact, n_scores) for block in blocks])

    return score


def _sections(tree_size: Ints) -> Indices:
    """The first tree of each group of about `SECTION_NODES`. The kernel adds trees in fours."""
    section = np.cumsum(tree_size)[::4] // SECTION_NODES
    return 4 * np.flatnonzero(np.diff(section, prepend=-1))


def _splits(
    nodes: Nodes, feature: Indices, address: Ints
) -> tuple[Indices, Floats, Ints, NDArray[np.uint32]]:
    """The channels (feature, first cut, cuts, NaN's integer), their cuts, splits and sets.

    A split is (channel, rank or ~set, left, right). A set is its length followed by its words.
    """
    at = np.flatnonzero(feature != LEAF)
    by_set, gaps_left = nodes.set_size[at] > 0, nodes.gaps_left[at]
    keys, channel = np.unique(feature[at] * 4 + by_set * 2 + gaps_left, return_inverse=True)
    distinct, cut_number = np.unique(nodes.cut[at], return_inverse=True)
    pairs, rank = np.unique(channel * len(distinct) + cut_number, return_inverse=True)
    first_cut = np.searchsorted(pairs, np.arange(len(keys) + 1) * len(distinct))
    n_cuts = np.where(keys & 2, 0, np.diff(first_cut))
    missing_rank = np.where(keys & 1, 0, n_cuts)
    channels = np.column_stack([keys >> 2, first_cut[:-1], n_cuts, missing_rank])

    test = rank - first_cut[channel]
    set_starts = nodes.set_starts[at[by_set]]
    test[by_set] = ~(set_starts + np.arange(len(set_starts)))
    sets = np.insert(nodes.set_words, set_starts, nodes.set_size[at[by_set]])
    left, right = address[at + nodes.left[at]], address[at + nodes.right[at]]
    splits = np.column_stack([channel, test, left, right]).astype(np.int32)
    # One spare word lets the kernel read before it knows whether a code is within its set.
    return channels, distinct[pairs % max(len(distinct), 1)], splits, np.append(sets, np.uint32(0))


def _crowns(nodes: Nodes, cover: NDArray[np.float32]) -> Mask:
    """Mark the splits of the crowns. A marked split's parent is always marked too."""
    reach = nodes.sum_up(cover[:, None].astype(np.float64))[:, 0]
    share = reach / np.repeat(reach[nodes.tree_starts[:-1]], nodes.tree_size)
    is_small = np.repeat(nodes.tree_size <= 2 * MAX_CROWN + 1, nodes.tree_size)
    wanted = (nodes.feature != LEAF) & (is_small | (share >= LEAST_CROWN_SHARE))
    candidates = np.flatnonzero(wanted & (nodes.set_size <= MAX_CROWN_SET_WORDS))
    tree = np.searchsorted(nodes.tree_starts, candidates, side="right")
    candidates = candidates[np.lexsort((-share[candidates], tree))]
    place = np.arange(len(tree)) - np.searchsorted(tree, tree)
    in_crown = np.zeros(len(share), dtype=bool)
    in_crown[candidates[place < MAX_CROWN]] = True
    _unmark_orphans(nodes.left, nodes.right, in_crown)
    return in_crown


def _planes(
    nodes: Nodes, in_crown: Mask, splits: Ints
) -> tuple[Indices, NDArray[np.int8], Indices]:
    """The planes (channel, first rank or table start, table length), their tables, and tests.

    A test (plane, mask, level) sends a row right when its byte & mask is above the level.
    """
    channel, rank = splits[:, 0].astype(np.intp), splits[:, 1]
    tests = np.zeros((len(splits), 3), dtype=np.intp)
    by_rank = rank >= 0
    page, level = np.divmod(rank[by_rank], RANKS_PER_PLANE)
    keys, plane = np.unique(channel[by_rank] << 32 | page, return_inverse=True)
    tests[by_rank] = np.column_stack([plane, np.full(len(plane), -1), level - 128])
    planes = [np.column_stack([keys >> 32, (keys & 0xFFFFFFFF) * RANKS_PER_PLANE, 0 * keys])]
    tables, n_planes, n_bytes = [np.empty(0, dtype=np.int8)], len(keys), 0
    crown = np.flatnonzero(in_crown)
    for own in np.unique(channel[~by_rank]):
        members = np.flatnonzero(channel == own)
        table, set_number = _set_tables(nodes, crown[members])
        plane, bit = np.divmod(set_number, SETS_PER_PLANE)
        tests[members, 0], tests[members, 1] = n_planes + plane, 1 << bit
        starts = n_bytes + np.arange(len(table)) * table.shape[1]
        planes.append(np.column_stack(np.broadcast_arrays(own, starts, table.shape[1])))
        tables.append(table.ravel())
        n_planes, n_bytes = n_planes + len(table), n_bytes + table.size
    return np.ascontiguousarray(np.vstack(planes)), np.concatenate(tables), tests


def _set_tables(nodes: Nodes, members: Indices) -> tuple[NDArray[np.int8], Indices]:
    """For each plane and code a byte, with a bit for each distinct set that sends the code right.

    Also which of those sets each member has.
    """
    sizes = nodes.set_size[members]
    words = np.zeros((len(members), sizes.max() + 1), dtype="<u4")
    member, word = np.nonzero(np.arange(sizes.max()) < sizes[:, None])
    words[member, word] = nodes.set_words[nodes.set_starts[members][member] + word]
    distinct, set_number = np.unique(words, axis=0, return_inverse=True)
    distinct = np.pad(distinct, [(0, -len(distinct) % SETS_PER_PLANE), (0, 0)])
    right = np.unpackbits((~distinct).view(np.uint8), axis=1, bitorder="little")
    by_plane = right.reshape(-1, SETS_PER_PLANE, right.shape[1])
    return np.packbits(by_plane, axis=1, bitorder="little")[:, 0].view(np.int8), set_number


def _steps(
    nodes: Nodes, in_crown: Mask, tests: Indices, address: Ints
) -> tuple[Ints, Ints, NDArray[Any]]:
    """The crowns' steps, their exits, and trees as (root, steps from, to, first exit, is whole).

    Exits are numbered from left to right, and a row carries the first exit it can still reach.
    A step (plane, mask, level, first exit, first exit of the right child) moves that on.
    """
    n_exits = np.ones((len(in_crown), 1))
    left, right = nodes.left * in_crown, nodes.right * in_crown
    add_children(left, right, n_exits)
    first_exit = np.full(len(in_crown), -1)
    roots, crown = nodes.tree_starts[:-1], np.flatnonzero(in_crown)
    first_exit[roots] = 0
    _number_exits(left, right, n_exits, first_exit)

    bytes_ = np.column_stack([tests[:, 1:], first_exit[crown], first_exit[crown + right[crown]]])
    # Each byte fills a whole word, which the processor can broadcast as it loads it.
    words = ((bytes_ & 0xFF) * 0x01010101).astype(np.uint32).view(np.int32)
    steps = np.column_stack([tests[:, 0].astype(np.int32), words])

    exit_starts = starts_of(n_exits[roots, 0].astype(np.intp))
    at = np.flatnonzero((first_exit >= 0) & ~in_crown)
    exits = np.empty(len(at), dtype=np.int32)
    exits[nodes.per_node(exit_starts[:-1])[at] + first_exit[at]] = address[at]
    step_starts = np.searchsorted(crown, nodes.tree_starts)
    is_whole = 2 * np.diff(step_starts) + 1 == nodes.tree_size
    columns = (address[roots], step_starts[:-1], step_starts[1:], exit_starts[:-1], is_whole)
    return np.ascontiguousarray(steps), exits, np.column_stack(columns)


@kernel
def _unmark_orphans(left: Ints, right: Ints, in_crown: Mask) -> None:
    for node in range(len(left)):
        if not in_crown[node]:
            in_crown[node + left[node]] = in_crown[node + right[node]] = False


@kernel
def _number_exits(left: Ints, right: Ints, n_exits: Floats, first_exit: Indices) -> None:
    for node in range(len(left)):
        if left[node]:
            first_exit[node + left[node]] = first_exit[node]
            first_exit[node + right[node]] = first_exit[node] + n_exits[node + left[node], 0]

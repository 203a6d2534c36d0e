"""The nodes of any number of trees, as columns."""

from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Self, TypeAlias

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import kernel
from counterpoise.scoring.storage.checks import (
    require,
    require_array,
    require_range,
    require_starts,
)
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Indices, Mask

Ints: TypeAlias = NDArray[np.int32]
Words: TypeAlias = NDArray[np.uint32]

LEAF = -1


@dataclass(frozen=True, eq=False)
class Nodes(Record, kind="nodes"):
    """Tree after tree, each with its root first and every parent before its children.

    A row goes left when its `feature` is at most `cut`, or is missing and `gaps_left` is set. A
    node whose `set_size` is not 0 owns that many of `set_words`, in node order, and sends left
    the codes whose bit is set. `left` and `right` are distances to the children, so that the
    nodes of two ensembles join by concatenation.
    """

    feature: Ints
    cut: Floats
    gaps_left: Mask
    left: Ints
    right: Ints
    set_size: Ints
    set_words: Words
    tree_size: Ints

    @classmethod
    def join(cls, parts: Sequence[Self]) -> Self:
        if len(parts) == 1:
            return parts[0]
        return cls(*(np.concatenate([getattr(p, f.name) for p in parts]) for f in fields(cls)))

    @cached_property
    def tree_starts(self) -> Indices:
        return starts_of(self.tree_size)

    @cached_property
    def set_starts(self) -> Indices:
        return starts_of(self.set_size)

    @property
    def n_leaves(self) -> int:
        return int(np.count_nonzero(self.feature == LEAF))

    def per_node(self, per_tree: NDArray[np.generic]) -> Indices:
        return np.repeat(per_tree, self.tree_size).astype(np.intp, copy=False)

    def codes(self, node: int) -> Indices:
        """The categories that a node sends left."""
        words = self.set_words[self.set_starts[node] : self.set_starts[node + 1]]
        return np.flatnonzero(words[:, None] >> np.arange(32, dtype=np.uint32) & 1)

    def sum_up(self, per_leaf: Floats) -> Floats:
        """For each node, the column sums over the leaves below it."""
        totals = np.zeros((len(self.feature), per_leaf.shape[1]))
        totals[self.feature == LEAF] = per_leaf
        add_children(self.left, self.right, totals)
        return totals

    def check(self) -> None:
        require_array(self.feature, "the features of the trees", np.int32, (None,))
        shape = self.feature.shape
        require_array(self.cut, "the cut points", np.float64, shape, finite=False)
        require(not np.isnan(self.cut).any(), "a cut point is no number")
        require_array(self.gaps_left, "the sides of missing values", np.bool_, shape)
        require_range(self.gaps_left.view(np.uint8), "the side of missing values", 0, 2)
        for name in ("left", "right", "set_size"):
            require_array(getattr(self, name), f"the trees' {name}", np.int32, shape)
        require_array(self.set_words, "the category sets", np.uint32, (None,))
        require_array(self.tree_size, "the sizes of the trees", np.int32, (None,))
        require(len(self.tree_size) and self.tree_size.min() > 0, "a tree has no nodes")
        require_starts(self.tree_starts, "the bounds of the trees", len(self.feature))
        require_starts(starts_of(self.set_size), "the bounds of the sets", len(self.set_words))
        require(
            not self.gaps_left[self.set_size > 0].any(), "a category set cannot hold missing values"
        )
        self._check_links()

    def _check_links(self) -> None:
        """Links that point forward within a tree cannot loop or lead astray."""
        is_split = self.feature != LEAF
        require(
            not (self.left | self.right | self.set_size)[~is_split].any(), "a leaf has children"
        )
        splits = np.flatnonzero(is_split)
        ends = self.per_node(self.tree_starts[1:])[splits]
        reached = np.zeros(len(self.feature), dtype=bool)
        reached[self.tree_starts[:-1]] = True
        for distances in (self.left, self.right):
            children = splits + distances[splits]
            require(((splits < children) & (children < ends)).all(), "a link leaves its tree")
            reached[children] = True
        require(
            reached.all() and 2 * len(splits) + len(self.tree_size) == len(reached),
            "a node must have exactly one parent",
        )


def starts_of(sizes: NDArray[np.integer]) -> Indices:
    """The bounds of consecutive slices of these sizes."""
    starts = np.zeros(len(sizes) + 1, dtype=np.intp)
    np.cumsum(sizes, out=starts[1:])
    return starts


@kernel
def add_children(left: Ints, right: Ints, totals: Floats) -> None:
    """Set each node that has children to the sum of theirs, from the leaves up."""
    for node in range(len(left) - 1, -1, -1):
        if left[node]:
            for k in range(totals.shape[1]):
                totals[node, k] = totals[node + left[node], k] + totals[node + right[node], k]

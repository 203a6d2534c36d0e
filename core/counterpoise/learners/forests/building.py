"""The work around the kernel that grows a tree: draw its rows, and join the trees as `Trees`."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from counterpoise.learners.forests import growing
from counterpoise.learners.forests.binning import Bins
from counterpoise.learners.forests.growing import AMOUNTS, WEIGHT, Growth
from counterpoise.learners.preparing import mean_and_spread
from counterpoise.scoring.predictors.trees.imports import mean_of_trees
from counterpoise.scoring.predictors.trees.nodes import LEAF, Ints, Nodes, starts_of
from counterpoise.scoring.predictors.trees.trees import Trees
from counterpoise.types import Floats

# The classes' shares get this much of a vote: that no tree chose a class does not rule it out.
PRIOR_VOTES = 0.5


class Grown(NamedTuple):
    nodes: Ints
    leaf_sums: Floats


class ForestBuilder:
    """The training rows of one forest. Trees with random cuts take all, and others a bootstrap."""

    def __init__(self, bins: Bins, y: NDArray[Any], weights: Floats, how: Growth) -> None:
        self.bins, self.weights, self.how = bins, weights, how
        self.is_regression = how.criterion == growing.SQUARED_ERROR
        if self.is_regression:
            self.centre, self.scale = mean_and_spread(y)
            self.targets = (y - self.centre) / self.scale
            self.slots = np.full(len(y), AMOUNTS, dtype=np.int32)
        else:
            self.class_shares = np.bincount(y, weights) / weights.sum()
            self.largest = np.bincount(y).argmax()
            self.targets = (y != self.largest).astype(np.float64)
            self.slots = (AMOUNTS + (y - (y > self.largest)) * (y != self.largest)).astype(np.int32)

    def grow(self, seed: int) -> Grown:
        n_rows, weights = len(self.weights), self.weights
        if not self.how.random_cuts:
            drawn = np.random.default_rng(seed).integers(n_rows, size=n_rows)
            weights = weights * np.bincount(drawn, minlength=n_rows)
        return self.grow_on(weights, seed)

    def grow_on(self, weights: Floats, seed: int) -> Grown:
        rows = np.flatnonzero(weights > 0)
        weights = weights[rows]
        nodes, sums, n_nodes = growing.grow(
            self.bins, rows, weights, weights * self.targets[rows], self.slots[rows], self.how, seed
        )
        nodes = nodes[:n_nodes, : growing.START].copy()
        return Grown(nodes, sums[:n_nodes][nodes[:, growing.FEATURE] == LEAF])

    def export(self, grown: Sequence[Grown], prior_votes: float = PRIOR_VOTES) -> Trees:
        sums = np.concatenate([tree.leaf_sums for tree in grown])
        values = sums[:, AMOUNTS:] / sums[:, WEIGHT, None]
        if self.is_regression:
            values = values * self.scale + self.centre
        else:
            values = np.insert(values, self.largest, 1 - values.sum(axis=1), axis=1).clip(0, 1)
            values += (self.class_shares - values) * prior_votes / (len(grown) + prior_votes)
        return mean_of_trees(len(self.bins.codes), self._nodes(grown), values, sums[:, WEIGHT])

    def _nodes(self, grown: Sequence[Grown]) -> Nodes:
        table = np.concatenate([tree.nodes for tree in grown])
        sizes = np.array([len(tree.nodes) for tree in grown], dtype=np.int32)
        position = np.arange(len(table)) - np.repeat(starts_of(sizes)[:-1], sizes)
        feature = table[:, growing.FEATURE].copy()
        is_split = feature != LEAF
        left = ((table[:, growing.LEFT_CHILD] - position) * is_split).astype(np.int32)
        cuts = self.bins.cuts[feature, table[:, growing.LAST_LEFT_BIN] * is_split]
        return Nodes(
            feature=feature,
            cut=np.where(is_split, cuts, 0.0),
            gaps_left=is_split & (table[:, growing.GAPS_LEFT] != 0),
            left=left,
            right=left + is_split,
            set_size=np.zeros(len(table), dtype=np.int32),
            set_words=np.empty(0, dtype=np.uint32),
            tree_size=sizes,
        )

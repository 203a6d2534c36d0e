"""Boosted trees, forests and single trees."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
from numpy.typing import NDArray

from counterpoise.scoring.blocks import Scorer
from counterpoise.scoring.explaining.readable import FeatureCondition, FeatureRule, merged
from counterpoise.scoring.outputs import (
    Output,
    output_codes,
    output_width,
    require_output,
    to_outputs,
)
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.predictors.trees.layout import lay_out
from counterpoise.scoring.predictors.trees.nodes import LEAF, Ints, Nodes, starts_of
from counterpoise.scoring.storage.checks import (
    MAX_OUTPUTS,
    require,
    require_array,
    require_count,
    require_range,
)
from counterpoise.types import Floats, Indices


@dataclass(frozen=True, eq=False)
class Trees(Predictor, kind="trees"):
    """`output` of the sum of the leaves that a row reaches, one in each tree.

    `values` has a row for each leaf, which is added to the scores from its tree's `first_score`
    on. `cover` is the training weight in each leaf. A tree that is meant to be read also has
    `counts`, the training rows of each class in each leaf.
    """

    n_features: int
    nodes: Nodes
    values: Floats
    cover: NDArray[np.float32]
    first_score: Ints
    n_scores: int
    output: Output
    counts: Floats | None = None

    @property
    def n_outputs(self) -> int:
        return output_width(self.output, self.n_scores)

    def check(self) -> None:
        require(isinstance(self.nodes, Nodes), "trees need nodes")
        require_count(self.n_scores, "the number of scores", MAX_OUTPUTS)
        require_output(self.output, self.n_scores)
        require_range(self.nodes.feature, "the feature of a split", LEAF, self.n_features)
        n_leaves, n_trees = self.nodes.n_leaves, len(self.nodes.tree_size)
        require_array(self.values, "the leaf values", np.float64, (n_leaves, None))
        require(self.values.size, "leaves need values")
        require_array(self.cover, "the leaf weights", np.float32, (n_leaves,))
        require(self.cover.min() > 0, "leaf weights must be positive")
        require_array(self.first_score, "the scores of the trees", np.int32, (n_trees,))
        stop = self.n_scores - self.values.shape[1] + 1
        require_range(self.first_score, "the score of a tree", 0, stop)
        if self.counts is not None:
            require_array(self.counts, "the leaf counts", np.float64, (n_leaves, self.n_outputs))

    @classmethod
    def fuse(cls, parts: Sequence[Self], columns: Sequence[Indices]) -> Scorer:
        score_starts = starts_of(np.array([part.n_scores for part in parts]))
        add_leaves = lay_out(
            nodes=Nodes.join([part.nodes for part in parts]),
            # LEAF picks the appended LEAF.
            feature=np.concatenate(
                [np.append(c, LEAF)[p.nodes.feature] for p, c in zip(parts, columns, strict=True)]
            ),
            values=np.concatenate([part.values.ravel() for part in parts]),
            cover=np.concatenate([part.cover for part in parts]),
            first_score=np.concatenate(
                [p.first_score + at for p, at in zip(parts, score_starts, strict=False)]
            ),
            width=np.concatenate([np.full(len(p.first_score), p.values.shape[1]) for p in parts]),
            n_scores=int(score_starts[-1]),
        )
        codes, width = output_codes([part.output for part in parts]), parts[0].n_outputs
        return lambda X: to_outputs(add_leaves(X), codes, width)

    def rules(self) -> list[FeatureRule]:
        if self.counts is None:
            return []
        leaf_of = np.cumsum(self.nodes.feature == LEAF) - 1
        scores = np.zeros((len(self.values), self.n_scores))
        scores[:, : self.values.shape[1]] = self.values
        outputs = to_outputs(scores, output_codes([self.output]), self.n_outputs)
        predictions = outputs[:, 0] if self.n_outputs == 1 else outputs.argmax(axis=1)
        return [
            FeatureRule(
                path, predictions[leaf_of[node]].item(), self.counts[leaf_of[node]].tolist()
            )
            for node, path in _leaf_paths(self.nodes)
        ]


def _leaf_paths(nodes: Nodes) -> Iterator[tuple[int, list[FeatureCondition]]]:
    pending: list[tuple[int, list[FeatureCondition]]] = [(0, [])]
    while pending:
        node, path = pending.pop()
        if nodes.feature[node] == LEAF:
            yield node, path
            continue
        left = FeatureCondition(int(nodes.feature[node]), or_missing=bool(nodes.gaps_left[node]))
        right = replace(left, or_missing=not left.or_missing)
        if nodes.set_size[node]:
            codes = frozenset(nodes.codes(node).tolist())
            left, right = replace(left, codes=codes), replace(right, codes=codes, negated=True)
        else:
            cut = float(nodes.cut[node])
            left, right = replace(left, high=cut), replace(right, low=cut)
        pending.append((node + nodes.right[node], merged([*path, right])))
        pending.append((node + nodes.left[node], merged([*path, left])))

"""Fitted scikit-learn trees and LightGBM boosters as `Trees` that give the same answers."""

import re
from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from counterpoise.errors import InputError
from counterpoise.scoring.outputs import Output
from counterpoise.scoring.predictors.trees.nodes import LEAF, Nodes, starts_of
from counterpoise.scoring.predictors.trees.trees import Trees
from counterpoise.types import Floats

_LEAST_COVER = np.finfo(np.float32).tiny
_OBJECTIVES: dict[str, Output] = {
    "binary": "sigmoid",
    "cross_entropy": "sigmoid",
    "multiclass": "softmax",
    **dict.fromkeys(["regression", "regression_l1", "huber", "fair", "quantile"], "identity"),
}
# The bits of LightGBM's `decision_type`, and the size under which it reads a number as zero.
_CATEGORICAL, _DEFAULT_LEFT, _ZERO_IS_MISSING, _NAN_IS_MISSING = 1, 2, 4, 8
_LIGHTGBM_ZERO = float(np.float32(1e-35))


def from_sklearn(estimators: Sequence[Any]) -> Trees:
    """The mean of fitted decision trees, all classifiers or all regressors."""
    trees = [estimator.tree_ for estimator in estimators]

    def column(name: str) -> NDArray[Any]:
        return np.concatenate([getattr(tree, name) for tree in trees])

    sizes = np.array([tree.node_count for tree in trees], dtype=np.int32)
    position = np.arange(sizes.sum()) - np.repeat(starts_of(sizes)[:-1], sizes)
    left = column("children_left")
    is_split = left >= 0
    nodes = Nodes(
        feature=np.where(is_split, column("feature"), LEAF).astype(np.int32),
        cut=np.where(is_split, _float64_cuts(column("threshold")), 0.0),
        gaps_left=is_split & (column("missing_go_to_left") != 0),
        left=((left - position) * is_split).astype(np.int32),
        right=((column("children_right") - position) * is_split).astype(np.int32),
        set_size=np.zeros(len(left), dtype=np.int32),
        set_words=np.empty(0, dtype=np.uint32),
        tree_size=sizes,
    )
    values, cover = column("value")[~is_split, 0], column("weighted_n_node_samples")[~is_split]
    return mean_of_trees(int(trees[0].n_features), nodes, values, cover)


def mean_of_trees(n_features: int, nodes: Nodes, values: Floats, cover: Floats) -> Trees:
    """A forest whose leaves hold the probabilities of all classes, or one value."""
    n_trees = len(nodes.tree_size)
    output: Output = "complement" if values.shape[1] == 2 else "identity"
    values = (values[:, 1:] if output == "complement" else values) / n_trees
    shares = np.maximum(cover / cover.max(), _LEAST_COVER).astype(np.float32)
    first_score = np.zeros(n_trees, dtype=np.int32)
    return Trees(n_features, nodes, values, shares, first_score, values.shape[1], output)


def _float64_cuts(thresholds: Floats) -> Floats:
    """The greatest numbers that scikit-learn, which rounds rows to float32, sends left."""
    with np.errstate(over="ignore"):
        below = thresholds.astype(np.float32)
        below = np.where(below > thresholds, np.nextafter(below, np.float32(-np.inf)), below)
        halfway = (below.astype(np.float64) + np.nextafter(below, np.float32(np.inf))) / 2
        return np.where(
            halfway.astype(np.float32) == below, halfway, np.nextafter(halfway, -np.inf)
        )


def from_lightgbm(booster: Any) -> Trees:
    """A `lightgbm.Booster`, up to its best iteration if it stopped early."""
    text = booster.model_to_string().partition("\nend of trees")[0]
    top, _, trees = text.partition("\nTree=")
    header = dict(line.partition("=")[::2] for line in top.splitlines())
    objective, *options = header.get("objective", "custom").split()
    if (
        objective not in _OBJECTIVES
        or "sqrt" in options
        or "average_output" in header
        or _numbers(trees, "is_linear", np.intp).any()
    ):
        raise InputError(
            "Only boosted trees with constant leaves can be imported, for these objectives: "
            f"{', '.join(_OBJECTIVES)}."
        )
    steepness = float(dict(option.split(":") for option in options).get("sigmoid", 1))
    n_scores = int(header["num_tree_per_iteration"])
    nodes = _lightgbm_nodes(trees)
    return Trees(
        n_features=int(header["max_feature_idx"]) + 1,
        nodes=nodes,
        values=steepness * _numbers(trees, "leaf_value", np.float64)[:, None],
        cover=np.maximum(_numbers(trees, "leaf_count", np.float32), 1),
        first_score=np.arange(len(nodes.tree_size), dtype=np.int32) % n_scores,
        n_scores=n_scores,
        output=_OBJECTIVES[objective],
    )


def _numbers(trees: str, key: str, dtype: DTypeLike) -> NDArray[Any]:
    """The numbers on every tree's line of this key, end to end."""
    return np.array(" ".join(re.findall(f"\n{key}=(.*)", trees)).split(), dtype=dtype)


def _lightgbm_nodes(trees: str) -> Nodes:
    """Each tree's splits in LightGBM's order, which has parents first, and then its leaves."""
    n_splits = _numbers(trees, "num_leaves", np.int32) - 1
    sizes = 2 * n_splits + 1
    position = np.arange(n_splits.sum()) - np.repeat(starts_of(n_splits)[:-1], n_splits)
    splits = position + np.repeat(starts_of(sizes)[:-1], n_splits)

    def spread(per_split: Any, dtype: DTypeLike, at_leaves: int = 0) -> NDArray[Any]:
        per_node = np.full(sizes.sum(), at_leaves, dtype=dtype)
        per_node[splits] = per_split
        return per_node

    def distances(key: str) -> NDArray[Any]:
        child = _numbers(trees, key, np.intp)
        child = np.where(child < 0, np.repeat(n_splits, n_splits) + ~child, child)
        return spread(child - position, np.int32)

    decision, cut = _numbers(trees, "decision_type", np.intp), _numbers(trees, "threshold", float)
    if (decision & _ZERO_IS_MISSING).any():
        raise InputError("A booster fitted with zero_as_missing cannot be imported.")
    by_set = decision & _CATEGORICAL != 0
    # A feature that had no missing values in training reads a missing value as zero.
    gaps_left = np.where(decision & _NAN_IS_MISSING, decision & _DEFAULT_LEFT != 0, cut >= 0)
    cut = np.where(cut == -_LIGHTGBM_ZERO, np.nextafter(-_LIGHTGBM_ZERO, -1), cut)
    set_sizes = np.diff(_numbers(trees, "cat_boundaries", np.intp))
    set_size = np.zeros(len(cut), dtype=np.int32)
    set_size[by_set] = set_sizes[set_sizes > 0]
    return Nodes(
        feature=spread(_numbers(trees, "split_feature", np.int32), np.int32, LEAF),
        cut=spread(np.where(by_set, 0, cut), np.float64),
        gaps_left=spread(gaps_left & ~by_set, np.bool_),
        left=distances("left_child"),
        right=distances("right_child"),
        set_size=spread(set_size, np.int32),
        set_words=_numbers(trees, "cat_threshold", np.uint32),
        tree_size=sizes,
    )

"""A part of a fitted forest, for a mean of forests that has trees to spare."""

import math
from dataclasses import replace

from counterpoise.scoring import Predictor, Prepared, Trees


def truncate_forest(forest: Predictor, share: float) -> Predictor:
    """The mean of the first trees of what a forest exported."""
    assert isinstance(forest, Prepared)
    trees = forest.predictor
    assert isinstance(trees, Trees)
    nodes, n_all = trees.nodes, len(trees.first_score)
    n_trees = math.ceil(share * n_all)
    n_nodes = nodes.tree_starts[n_trees]
    columns = ("feature", "cut", "gaps_left", "left", "right", "set_size")
    kept = replace(
        nodes,
        tree_size=nodes.tree_size[:n_trees],
        **{column: getattr(nodes, column)[:n_nodes] for column in columns},
    )
    fewer = replace(
        trees,
        nodes=kept,
        values=trees.values[: kept.n_leaves] * (n_all / n_trees),
        cover=trees.cover[: kept.n_leaves],
        first_score=trees.first_score[:n_trees],
    )
    return replace(forest, predictor=fewer)

"""The one neighbour search: exact, threaded, over numbers, categories, NaN and sparse text."""

from counterpoise.neighbors.blocks import distance_blocks, distances, pair_sums
from counterpoise.neighbors.search import Index, compile_search, contested, nearest
from counterpoise.neighbors.space import Metric, Points, Space, as_dense, moments, plain_columns

__all__ = [
    "Index",
    "Metric",
    "Points",
    "Space",
    "as_dense",
    "compile_search",
    "contested",
    "distance_blocks",
    "distances",
    "moments",
    "nearest",
    "pair_sums",
    "plain_columns",
]

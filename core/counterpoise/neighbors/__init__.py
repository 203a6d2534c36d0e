"""The one neighbour search: exact, threaded, over numbers, categories, gaps and sparse text."""

from counterpoise.neighbors.blocks import distance_blocks, distances, pair_sums
from counterpoise.neighbors.rivals import contested
from counterpoise.neighbors.search import Index, nearest
from counterpoise.neighbors.space import Metric, Points, Space, as_dense, moments, plain_columns
from counterpoise.neighbors.threads import for_slices, time_limit

__all__ = [
    "Index",
    "Metric",
    "Points",
    "Space",
    "as_dense",
    "contested",
    "distance_blocks",
    "distances",
    "for_slices",
    "moments",
    "nearest",
    "pair_sums",
    "plain_columns",
    "time_limit",
]

"""The one neighbour search: exact, threaded, over numbers, categories, gaps and sparse text."""

from counterpoise.neighbors.blocks import distance_blocks, distances
from counterpoise.neighbors.rivals import contested
from counterpoise.neighbors.search import nearest
from counterpoise.neighbors.space import Metric, Points, Space

__all__ = ["Metric", "Points", "Space", "contested", "distance_blocks", "distances", "nearest"]

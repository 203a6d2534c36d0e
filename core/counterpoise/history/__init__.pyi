from .definition import Definition, Feature, Span
from .events import Events
from .specs import HistorySpec
from .state import FeatureValues, State

__all__ = ["Definition", "Events", "Feature", "FeatureValues", "HistorySpec", "Span", "State"]

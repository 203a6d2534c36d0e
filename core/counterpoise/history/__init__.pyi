from .definition import Definition, Feature, Span
from .events import Events
from .specs import HistorySpec
from .state import Features, State

__all__ = ["Definition", "Events", "Feature", "Features", "HistorySpec", "Span", "State"]

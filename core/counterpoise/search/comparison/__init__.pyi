from .results import Analysis, Comparison, Friedman, PairTest, Score
from .running import check_comparison, compare
from .specs import CompareSpec, Entrant, Protocol

__all__ = [
    "Analysis",
    "CompareSpec",
    "Comparison",
    "Entrant",
    "Friedman",
    "PairTest",
    "Protocol",
    "Score",
    "check_comparison",
    "compare",
]

from .groups_and_times import GroupsAndTimes
from .labels import Labels
from .log import Log, find_log
from .plan import SplitPlan
from .results import SubjectScores, Validation
from .specs import StructureSpec
from .structure import Structure, find_structure

__all__ = [
    "GroupsAndTimes",
    "Labels",
    "Log",
    "SplitPlan",
    "Structure",
    "StructureSpec",
    "SubjectScores",
    "Validation",
    "find_log",
    "find_structure",
]

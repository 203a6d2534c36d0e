from .groups_and_times import GroupsAndTimes
from .plan import SplitPlan
from .results import SubjectScores, Validation
from .specs import StructureSpec
from .structure import Structure, find_structure
from .survey import LogStructure, find_log
from .target import EncodedTarget

__all__ = [
    "EncodedTarget",
    "GroupsAndTimes",
    "LogStructure",
    "SplitPlan",
    "Structure",
    "StructureSpec",
    "SubjectScores",
    "Validation",
    "find_log",
    "find_structure",
]

from .checks import check_outliers, check_profile
from .measures.complexity import MEASURES, measure_complexity
from .measures.quick import QUICK_MEASURES, quick_measures
from .outliers import find_outliers
from .report.classes import profile
from .report.projection import project_resampling
from .results import BeforeAfter, Outliers, Profile
from .specs import OutlierSpec, ProfileSpec

__all__ = [
    "MEASURES",
    "QUICK_MEASURES",
    "BeforeAfter",
    "OutlierSpec",
    "Outliers",
    "Profile",
    "ProfileSpec",
    "check_outliers",
    "check_profile",
    "find_outliers",
    "measure_complexity",
    "profile",
    "project_resampling",
    "quick_measures",
]

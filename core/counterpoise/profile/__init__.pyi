from .checks import check_outliers, check_profile
from .complexity import MEASURES, measure_complexity
from .outliers import find_outliers
from .projection import project_resampling
from .quick import QUICK_MEASURES, quick_measures
from .regression import profile_values
from .report import profile
from .results import BeforeAfter, Outliers, Profile
from .specs import OutlierSpec, ProfileSpec
from .traps import find_traps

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
    "find_traps",
    "measure_complexity",
    "profile",
    "profile_values",
    "project_resampling",
    "quick_measures",
]

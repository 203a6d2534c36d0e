"""The 22 measures of how hard a classification problem is. Higher is harder."""

from counterpoise.profile.measures.complexity.summary import (
    CLASS_MEASURES,
    MEASURES,
    Complexity,
    measure_complexity,
)

__all__ = ["CLASS_MEASURES", "MEASURES", "Complexity", "measure_complexity"]

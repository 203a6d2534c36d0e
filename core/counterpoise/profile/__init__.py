"""Says why a table is hard, which rows are odd, and why."""

from counterpoise.profile.quick import QUICK_MEASURES, quick_measures

__all__ = ["QUICK_MEASURES", "quick_measures"]

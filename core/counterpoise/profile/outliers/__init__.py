"""Rows that are unusual for their own class or, with no target, for the table."""

from counterpoise.profile.outliers.ranking import find_outliers

__all__ = ["find_outliers"]

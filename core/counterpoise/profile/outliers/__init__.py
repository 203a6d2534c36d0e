"""Rows that are unusual for their own class, even if they are ordinary in the table."""

from counterpoise.profile.outliers.ranking import find_outliers

__all__ = ["find_outliers"]

"""Rows that are unusual for their own class."""

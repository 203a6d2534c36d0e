"""Rows that are unusual for their own class, or for the table."""

"""Mistakes in a table that would mislead whoever trains on it."""

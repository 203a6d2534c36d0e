"""Learners for categories of many values, and for the combinations of columns that act together."""

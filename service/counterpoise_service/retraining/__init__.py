"""Repeat a model's request on newer rows, and judge the result against the live version."""

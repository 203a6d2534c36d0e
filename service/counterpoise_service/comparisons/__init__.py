"""Pipelines compared across datasets on shared folds."""

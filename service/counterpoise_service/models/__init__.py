"""Trained models, with their names, versions, metrics and decisions."""

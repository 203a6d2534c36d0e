"""Runs a grid of pipelines over many tables, from which the recommender learns."""

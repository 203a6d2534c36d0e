"""Aliases of model versions, their lineage, and their export and import."""

"""Samplers that add rows."""

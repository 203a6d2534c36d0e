"""Samplers that remove rows."""

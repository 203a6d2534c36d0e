"""Scoring rows, with no SQL on the way."""

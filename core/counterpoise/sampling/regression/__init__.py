"""Resamplers for a numeric target, whose rare rows are those of high relevance."""

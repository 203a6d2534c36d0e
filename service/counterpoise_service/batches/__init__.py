"""Scoring a stored dataset into a new one, as a job."""

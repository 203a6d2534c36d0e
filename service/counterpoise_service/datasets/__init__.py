"""Uploaded tables, stored as Parquet chunks. A dataset never changes."""

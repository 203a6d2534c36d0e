"""Uploaded tables, stored as Parquet chunks. Their types can change, their cells never."""

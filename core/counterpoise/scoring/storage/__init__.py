"""The model file: records, their checks, and the archive that holds them."""

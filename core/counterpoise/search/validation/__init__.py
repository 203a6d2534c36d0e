"""Which rows each fit may learn from, and which test it."""

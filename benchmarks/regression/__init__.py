"""Error on rare extremes, against other tools."""

"""Rough seconds of one core for (rows, features), for a table whose rare class is a twentieth."""

from counterpoise.method import Cost

SECONDS_A_CELL = 1e-8
SECONDS_A_TERM = 4e-11


def cost(passes: float, pairs: float = 0.0) -> Cost:
    """For a method that makes `passes` over the cells and measures that share of all `pairs`."""
    return lambda rows, width: (
        rows * width * (passes * SECONDS_A_CELL + pairs * rows * SECONDS_A_TERM)
    )

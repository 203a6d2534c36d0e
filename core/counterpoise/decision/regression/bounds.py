"""The limits that a target's values keep to."""

import math

from counterpoise.types import Floats, Mask

# A limit shows as this share of the rows, and this many of them, at or just under it.
PILE_SHARE, PILE_ROWS = 0.01, 5
# The ends of proportions and percentages, and what counts as just under them.
ROUND_CEILINGS, NEAR = (1.0, 100.0), 0.98


def find_bounds(y: Floats) -> tuple[float, float]:
    """The floor and the ceiling, each infinite where the values show none.

    A bound is an end value at which rows pile up, 0 for a target that has one sign, or the 1 or
    100 that a share runs up against.

    Examples
    --------
    >>> find_bounds(np.array([3.0, 1.5, 8.0]))
    (0.0, inf)
    """
    least, most = float(y.min()), float(y.max())
    floor = least if is_pile(y == least) else 0.0 if least >= 0 else -math.inf
    if is_pile(y == most):
        return floor, most
    for end in ROUND_CEILINGS:
        if least >= 0 and most <= end and is_pile(y >= NEAR * end):
            return floor, end
    return floor, 0.0 if least < 0 >= most else math.inf


def is_pile(is_there: Mask) -> bool:
    """Whether these rows are too many to lie at one end by chance. All of them are no pile."""
    return bool(max(PILE_ROWS, PILE_SHARE * len(is_there)) <= is_there.sum() < len(is_there))

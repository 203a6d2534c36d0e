"""Making and mutating the condition on one feature. Each result lets the present level pass."""

import numpy as np

from counterpoise.compiling import helper, leading_zeros, trailing_zeros
from counterpoise.learners.evolved.state import Alphabet
from counterpoise.scoring.predictors.levels import MISSING_LEVEL, N_BITS

# Shares of a feature's levels.
MAX_EXTENSION = 0.6
MAX_SHIFT = 0.1


@helper
def below(stop: float) -> int:
    """A random whole number from 0 up to `stop`."""
    return int(np.random.random() * stop)


@helper
def _interval(low: int, high: int, highest: int) -> int:
    return (2 << (high if high < highest else highest)) - (1 << (low if low > 1 else 1))


@helper
def specific(alphabet: Alphabet, at: int, level: int) -> int:
    """The level alone or, for a number, an interval around it."""
    if level == MISSING_LEVEL or not alphabet.is_ordered[at]:
        return 1 << level | alphabet.always[at]
    highest = alphabet.highest[at]
    reach = MAX_EXTENSION * highest
    return _interval(level - below(reach), level + below(reach), highest) | alphabet.always[at]


@helper
def mutated(alphabet: Alphabet, at: int, level: int, bits: int) -> int:
    anything, highest = alphabet.anything[at], alphabet.highest[at]
    if bits == anything:
        return specific(alphabet, at, level)
    choice = np.random.random()
    is_ternary = highest <= 2 and alphabet.always[at] == 1
    if choice < 0.4 or is_ternary or level == MISSING_LEVEL:
        return anything
    if not alphabet.is_ordered[at]:
        return bits ^ 1 << below(highest + 1.0) | 1 << level | alphabet.always[at]
    if choice < 0.55 and not alphabet.always[at]:
        return bits ^ 1 << MISSING_LEVEL
    low, high = trailing_zeros(bits & -2), N_BITS - 1 - leading_zeros(bits)
    shift = (1 + below(MAX_SHIFT * highest)) * (2 * below(2.0) - 1)
    if below(2.0):
        low = low + shift if low + shift < level else level
    else:
        high = high + shift if high + shift > level else level
    return _interval(low, high, highest) | bits & 1 << MISSING_LEVEL

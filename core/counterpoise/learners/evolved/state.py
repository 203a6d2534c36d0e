"""A population while it evolves, in the plain arrays that the kernels work on."""

from typing import NamedTuple

import numpy as np

from counterpoise.scoring.predictors.levels import (
    MISSING_LEVEL,
    N_BITS,
    Bits,
    Discretization,
    LevelRows,
)
from counterpoise.types import Codes, Floats, Indices, Mask

REWARD = 1000.0
# The rows of `Rules.figures`. In UCS a rule's prediction is its accuracy times the reward.
PREDICTION, ERROR, FITNESS, EXPERIENCE, NUMEROSITY, NICHE_SIZE, LAST_BRED = range(7)
# The entries of `Rules.status`. Slots from `REACH` on have never been used.
STEPS, COPIES, N_RULES, REACH, IMBALANCE = range(5)


class EvolutionSettings(NamedTuple):
    """With `is_supervised` the system is UCS. `imbalance_limit` bounds its adaptation."""

    is_supervised: bool
    is_adapted: bool
    by_roulette: bool
    size: int
    generality: float
    mutation: float
    tolerance: float
    imbalance_limit: float


class Rules(NamedTuple):
    """Each rule has a slot, which is free while its numerosity is 0.

    `allowed` (slots, features) holds the conditions. `by_level` (features, levels, words) holds the
    same with one bit for each slot, so that one operation matches 64 rules, and `advocates`
    (classes, words) the slots of each class. `seen` (slots, classes) is experience by class.
    """

    allowed: Bits
    by_level: Bits
    advocates: Bits
    classes: Codes
    figures: Floats
    seen: Floats
    status: Floats


class Alphabet(NamedTuple):
    """What a condition on each feature can be. `always` lets NaN pass where none was seen."""

    highest: Indices
    is_ordered: Mask
    anything: Bits
    always: Bits


class Scratch(NamedTuple):
    """Room for one step's matched slots, niche, a number for each slot and two new conditions."""

    matched: Bits
    niche: Indices
    numbers: Floats
    children: Bits


def empty_rules(size: int, n_features: int, n_classes: int) -> tuple[Rules, Scratch]:
    # Within a step, covering and breeding come before deletion.
    n_words = (size + n_classes + 2) // N_BITS + 1
    n_slots = n_words * N_BITS
    rules = Rules(
        allowed=np.zeros((n_slots, n_features), dtype=np.int64),
        by_level=np.zeros((n_features, N_BITS, n_words), dtype=np.int64),
        advocates=np.zeros((n_classes, n_words), dtype=np.int64),
        classes=np.zeros(n_slots, dtype=np.intp),
        figures=np.zeros((LAST_BRED + 1, n_slots)),
        seen=np.zeros((n_slots, n_classes)),
        status=np.array([0.0, 0.0, 0.0, 0.0, 1.0]),
    )
    scratch = Scratch(
        matched=np.zeros(n_words, dtype=np.int64),
        niche=np.zeros(n_slots, dtype=np.intp),
        numbers=np.zeros(n_slots),
        children=np.zeros((2, n_features), dtype=np.int64),
    )
    return rules, scratch


def alphabet_of(levels: Discretization, rows: LevelRows) -> Alphabet:
    is_ordered = ~levels.is_category & (levels.highest > 2)
    always = (rows.min(axis=0) != MISSING_LEVEL).astype(np.int64)
    return Alphabet(levels.highest, is_ordered, levels.anything, always)

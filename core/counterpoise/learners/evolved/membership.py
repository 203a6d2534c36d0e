"""Adding rules to a population and deleting them."""

import numpy as np

from counterpoise.compiling import helper, summing_helper, trailing_zeros
from counterpoise.learners.evolved.state import (
    COPIES,
    EXPERIENCE,
    FITNESS,
    LAST_BRED,
    N_RULES,
    NICHE_SIZE,
    NUMEROSITY,
    REACH,
    STEPS,
    Rules,
    Scratch,
)
from counterpoise.scoring.predictors.levels import N_BITS
from counterpoise.types import Floats

# A rule this experienced, with under this share of the mean fitness, is deleted sooner.
DELETION_EXPERIENCE = 20
WEAK_SHARE = 0.1


@helper
def insert(rules: Rules, scratch: Scratch, child: int, action: int) -> int:
    """Give a child, which matches the present row, the first free slot, and return that."""
    word, taken = -1, -1
    while taken == -1:
        word, taken = word + 1, 0
        for k in range(len(rules.advocates)):
            taken |= rules.advocates[k, word]
    bit = ~taken & (taken + 1)
    slot = word * N_BITS + trailing_zeros(bit)
    for at in range(len(rules.by_level)):
        changed = rules.allowed[slot, at] ^ scratch.children[child, at]
        rules.allowed[slot, at] = scratch.children[child, at]
        while changed:
            rules.by_level[at, trailing_zeros(changed), word] ^= bit
            changed &= changed - 1
    rules.advocates[action, word] |= bit
    scratch.matched[word] |= bit
    rules.classes[slot] = action
    for k in range(len(rules.advocates)):
        rules.seen[slot, k] = 0.0
    rules.figures[EXPERIENCE, slot] = 0.0
    rules.figures[NUMEROSITY, slot] = 1.0
    rules.figures[LAST_BRED, slot] = rules.status[STEPS]
    rules.status[COPIES] += 1
    rules.status[N_RULES] += 1
    if slot >= rules.status[REACH]:
        rules.status[REACH] = (word + 1) * N_BITS
    return slot


@helper
def shrink(rules: Rules, votes: Floats, size: int) -> None:
    """Delete copies until `size` are left, mostly from crowded niches and of unfit rules."""
    figures, reach = rules.figures, int(rules.status[REACH])
    mean = _total(figures[FITNESS], np.int64(0), reach) / rules.status[COPIES]
    for slot in range(reach):
        copies, fitness = figures[NUMEROSITY, slot], figures[FITNESS, slot]
        is_tried = figures[EXPERIENCE, slot] > DELETION_EXPERIENCE
        is_weak = is_tried & (fitness < WEAK_SHARE * mean * copies)
        votes[slot] = (
            figures[NICHE_SIZE, slot] * copies * (mean * copies / fitness if is_weak else 1)
        )
    while rules.status[COPIES] > size:
        slot = spin(votes, reach)
        copies = figures[NUMEROSITY, slot]
        if not copies:
            continue
        votes[slot] *= (copies - 1) / copies
        figures[NUMEROSITY, slot] -= 1
        rules.status[COPIES] -= 1
        if copies == 1:
            rules.status[N_RULES] -= 1
            figures[FITNESS, slot] = 0.0
            rules.advocates[rules.classes[slot], slot // N_BITS] ^= 1 << slot % N_BITS


@helper
def spin(votes: Floats, reach: int) -> int:
    """A slot at random, in proportion to its vote: first a block of slots, then one in it."""
    point, slot = np.random.random() * _total(votes, np.int64(0), reach), np.int64(0)
    while slot + N_BITS < reach:
        block = _total(votes, slot, slot + N_BITS)
        if point < block:
            break
        point, slot = point - block, slot + N_BITS
    while slot + 1 < reach and point >= votes[slot]:
        point, slot = point - votes[slot], slot + 1
    return int(slot)


@summing_helper
def _total(values: Floats, start: int, stop: int) -> float:
    total = 0.0
    for at in range(np.uint64(start), np.uint64(stop)):
        total += values[at]
    return total

"""The training loop of XCS (Butz and Wilson 2001) and UCS (Orriols-Puig, Bernadó-Mansilla 2008)."""

import numpy as np

from counterpoise.compiling import helper, kernel, trailing_zeros
from counterpoise.learners.evolved.breeding import breed
from counterpoise.learners.evolved.conditions import below, specific
from counterpoise.learners.evolved.credit import adapt, credit
from counterpoise.learners.evolved.membership import insert, shrink
from counterpoise.learners.evolved.state import (
    COPIES,
    ERROR,
    EXPERIENCE,
    FITNESS,
    IMBALANCE,
    LAST_BRED,
    N_RULES,
    NICHE_SIZE,
    NUMEROSITY,
    PREDICTION,
    REACH,
    STEPS,
    Alphabet,
    EvolutionSettings,
    Rules,
    Scratch,
)
from counterpoise.scoring.predictors.levels import N_BITS, LevelRows
from counterpoise.scoring.predictors.population import match
from counterpoise.types import Codes, Indices

LEARNING_RATE = 0.2
BREEDING_INTERVAL = 25.0
# The guideline: beyond these ratios, learn that much slower and breed that much less often.
LEARNING_IMBALANCE = 6.4
BREEDING_IMBALANCE = 4.0
NEWBORN = 0.01
LEADING_SHARE = 0.1


@kernel
def evolve(
    rules: Rules,
    scratch: Scratch,
    alphabet: Alphabet,
    settings: EvolutionSettings,
    levels: LevelRows,
    y: Codes,
    rows: Indices,
    seed: int,
) -> None:
    """Take one step for each of `rows`."""
    np.random.seed(seed)  # Numba's own generator, which is private to the thread.
    status, n_classes = rules.status, len(rules.advocates)
    for row in rows:
        status[STEPS] += 1
        rate, interval = LEARNING_RATE, BREEDING_INTERVAL
        if status[IMBALANCE] > LEARNING_IMBALANCE:
            rate *= LEARNING_IMBALANCE / status[IMBALANCE]
        if status[IMBALANCE] > BREEDING_IMBALANCE:
            interval *= status[IMBALANCE] / BREEDING_IMBALANCE
        action = y[row] if settings.is_supervised else below(float(n_classes))
        match(rules.by_level, levels, row, int(status[REACH]) // N_BITS, scratch.matched)

        # The niche comes first. In UCS the other rules that match follow it, to be updated too.
        n_niche = n_updated = np.int64(0)
        for offset in range(n_classes):
            k = (action + offset) % n_classes
            if (offset == 0 or not settings.is_supervised) and not _has_rule(rules, scratch, k):
                _cover(rules, scratch, alphabet, settings, levels[row], k)
            if offset == 0 or settings.is_supervised:
                n_updated = _list_rules(rules, scratch, k, n_updated)
                n_niche = n_niche or n_updated
        credit(rules, scratch, settings, n_updated, y[row], rate)
        accuracy = _measure_niche(rules, scratch, n_niche, rate)
        if settings.is_adapted:
            mean_copies = status[COPIES] / status[N_RULES]
            adapt(rules, scratch, n_updated, mean_copies, settings.imbalance_limit)
        bar = LEADING_SHARE * accuracy if settings.is_adapted else 0.0
        if _claim_turn(rules, scratch, n_niche, interval, bar):
            breed(rules, scratch, alphabet, settings, levels[row], n_niche)
        if status[COPIES] > settings.size:
            shrink(rules, scratch.numbers, settings.size)


@helper
def _has_rule(rules: Rules, scratch: Scratch, action: int) -> bool:
    found = 0
    for word in range(len(scratch.matched)):
        found |= scratch.matched[word] & rules.advocates[action, word]
    return found != 0


@helper
def _list_rules(rules: Rules, scratch: Scratch, action: int, n_listed: int) -> int:
    for word in range(len(scratch.matched)):
        bits = scratch.matched[word] & rules.advocates[action, word]
        while bits:
            scratch.niche[n_listed] = word * N_BITS + trailing_zeros(bits)
            n_listed += 1
            bits &= bits - 1
    return n_listed


@helper
def _cover(
    rules: Rules,
    scratch: Scratch,
    alphabet: Alphabet,
    settings: EvolutionSettings,
    levels: LevelRows,
    action: int,
) -> None:
    for at in range(len(levels)):
        bits = alphabet.anything[at]
        if np.random.random() >= settings.generality:
            bits = specific(alphabet, at, np.int64(levels[at]))
        scratch.children[0, at] = bits
    slot = insert(rules, scratch, np.int64(0), action)
    for figure in (PREDICTION, ERROR, FITNESS):
        rules.figures[figure, slot] = NEWBORN
    rules.figures[NICHE_SIZE, slot] = 1.0


@helper
def _measure_niche(rules: Rules, scratch: Scratch, n_niche: int, learning_rate: float) -> float:
    """Tell the niche's rules its size, and return the mean accuracy of its copies."""
    figures, copies, accuracy = rules.figures, 0.0, 0.0
    for at in range(n_niche):
        copies += figures[NUMEROSITY, scratch.niche[at]]
        accuracy += scratch.numbers[at]
    for at in range(n_niche):
        slot = scratch.niche[at]
        rate = 1 / figures[EXPERIENCE, slot]
        rate = rate if rate > learning_rate else learning_rate
        figures[NICHE_SIZE, slot] += rate * (copies - figures[NICHE_SIZE, slot])
    return accuracy / copies


@helper
def _claim_turn(rules: Rules, scratch: Scratch, n_niche: int, interval: float, bar: float) -> bool:
    """Whether the niche is due to breed, by the clocks of its rules that are as accurate as `bar`.

    With a bar of 0, an overgeneral rule has its clock reset by common niches, so that a rare
    niche which holds nothing better may never breed.
    """
    figures, now, overdue = rules.figures, rules.status[STEPS], 0.0
    for at in range(n_niche):
        slot = scratch.niche[at]
        copies = figures[NUMEROSITY, slot]
        counts = scratch.numbers[at] >= bar * copies
        overdue += counts * copies * (now - figures[LAST_BRED, slot] - interval)
    if overdue <= 0:
        return False
    for at in range(n_niche):
        slot = scratch.niche[at]
        if scratch.numbers[at] >= bar * figures[NUMEROSITY, slot]:
            figures[LAST_BRED, slot] = now
    return True

"""Boil thousands of overlapping rules down to the few that a person would read."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.learners.evolved.state import EXPERIENCE, FITNESS, NUMEROSITY, Rules
from counterpoise.scoring import CompactRules
from counterpoise.scoring.predictors.levels import N_BITS, Bits, LevelRows
from counterpoise.scoring.predictors.population import DETAILS
from counterpoise.types import Codes, Floats, Indices, Mask

MAX_CANDIDATES = 400
MAX_RULES_PER_CLASS = 12
MAX_CONDITIONS = 6
# A further rule must cover this share of its class anew, and two rows.
LEAST_NEWS = 0.01
# A higher power prefers pure rules to broad ones.
PURITY_POWER = 8
# A condition is dropped if the rule is nearly as pure without it.
PURITY_SLACK = 0.005


def compact_rules(
    rules: Rules, anything: Bits, levels: LevelRows, y: Codes, sample: Indices
) -> CompactRules:
    """For each class, rarest first, the fit rules that best cover its rows in `sample`."""
    live = np.flatnonzero(rules.figures[NUMEROSITY])
    fittest = live[np.argsort(-rules.figures[FITNESS, live], kind="stable")[:MAX_CANDIDATES]]
    sampled, sizes = np.ascontiguousarray(levels[sample].T), np.bincount(y)
    covers = np.array([_covered(rules.allowed[slot], anything, sampled) for slot in fittest])
    slots, classes, allowed = [], [], []
    for code in np.argsort(sizes, kind="stable"):
        is_own = y[sample] == code
        purity = _purity(covers, is_own)
        open_rows, own_covers = np.ones(is_own.sum(), dtype=bool), covers[:, is_own]
        least = min(max(LEAST_NEWS * len(open_rows), 2), len(open_rows))
        for _ in range(MAX_RULES_PER_CLASS):
            news = np.count_nonzero(own_covers[:, open_rows], axis=1)
            is_useful = (purity > 0.5) & (news >= least)
            if not is_useful.any():
                break
            slot = fittest[np.argmax(is_useful * news * purity**PURITY_POWER)]
            bits = _simplified(rules.allowed[slot], anything, sampled, is_own)
            open_rows &= ~_covered(bits, anything, sampled)[is_own]
            slots.append(slot)
            classes.append(code)
            allowed.append(bits)
    counts = [np.bincount(y, _covered(bits, anything, levels.T), len(sizes)) for bits in allowed]
    return CompactRules(
        np.array(allowed, dtype=np.int64).reshape(-1, len(anything)),
        np.array(classes, dtype=np.intp),
        np.reshape(counts, (-1, len(sizes))),
        np.reshape([_details(rules, slot) for slot in slots], (-1, len(DETAILS))),
    )


def _covered(allowed: Bits, anything: Bits, by_feature: LevelRows) -> Mask:
    covered = np.ones(by_feature.shape[1], dtype=bool)
    for at in np.flatnonzero(allowed != anything):
        covered &= (allowed[at] >> np.arange(N_BITS) & 1).astype(bool).take(by_feature[at])
    return covered


def _purity(covered: Mask, is_own: Mask) -> NDArray[Any]:
    """The precision of a rule, were its class as large as all others together."""
    n_own = np.count_nonzero(covered & is_own, axis=-1)
    own = n_own / np.count_nonzero(is_own)
    others = (np.count_nonzero(covered, axis=-1) - n_own) / np.count_nonzero(~is_own)
    return own / (own + others + 1e-12)


def _simplified(allowed: Bits, anything: Bits, by_feature: LevelRows, is_own: Mask) -> Bits:
    """Drop the least useful condition, for as long as that is harmless or the rule is too long."""
    kept = np.flatnonzero(allowed != anything)
    fails = (allowed[kept, None] >> by_feature[kept] & 1) == 0
    enough = _purity(~fails.any(axis=0), is_own) - PURITY_SLACK
    while len(kept):
        without = _purity(fails.sum(axis=0) == fails, is_own)
        if without.max() < enough and len(kept) <= MAX_CONDITIONS:
            break
        kept, fails = np.delete(kept, without.argmax()), np.delete(fails, without.argmax(), axis=0)
    simple = anything.copy()
    simple[kept] = allowed[kept]
    return simple


def _details(rules: Rules, slot: int) -> Floats:
    seen = rules.seen[slot][rules.seen[slot] > 0]
    ratio = seen.max() / seen.min() if len(seen) > 1 else np.nan
    return np.append(rules.figures[[FITNESS, NUMEROSITY, EXPERIENCE], slot], ratio)

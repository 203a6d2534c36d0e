"""How one row changes the figures of the rules that match it."""

from counterpoise.compiling import helper
from counterpoise.learners.evolved.state import (
    ERROR,
    EXPERIENCE,
    FITNESS,
    IMBALANCE,
    NUMEROSITY,
    PREDICTION,
    REWARD,
    EvolutionSettings,
    Rules,
    Scratch,
)

# An inaccurate rule counts for at most this share of an accurate one.
INACCURATE_SHARE = 0.1
# Keeps figures that decay for ever from becoming denormal numbers, which are slow.
TRACE = 1e-20
WITNESS_EXPERIENCE = 200
ADAPTATION_RATE = 0.001


@helper
def reinforce(rules: Rules, slot: int, truth: int, learning_rate: float, tolerance: float) -> float:
    """XCS: move a rule's prediction and error towards its reward, and return its accuracy."""
    figures = rules.figures
    reward = REWARD if rules.classes[slot] == truth else TRACE
    rate = 1 / figures[EXPERIENCE, slot]
    rate = rate if rate > learning_rate else learning_rate
    figures[PREDICTION, slot] += rate * (reward - figures[PREDICTION, slot])
    miss = abs(reward - figures[PREDICTION, slot]) + TRACE
    figures[ERROR, slot] += rate * (miss - figures[ERROR, slot])
    error = figures[ERROR, slot]
    return 1.0 if error < tolerance else INACCURATE_SHARE * (tolerance / error) ** 5


@helper
def supervise(rules: Rules, slot: int, truth: int, tolerance: float) -> float:
    """UCS: note how often a rule has been right, and return its accuracy on this row."""
    figures, own = rules.figures, rules.classes[slot]
    right = REWARD * rules.seen[slot, own] / figures[EXPERIENCE, slot]
    figures[PREDICTION, slot], figures[ERROR, slot] = right, REWARD - right
    if own != truth:
        return 0.0
    enough = REWARD - tolerance
    return 1.0 if right > enough else INACCURATE_SHARE * (right / enough) ** 10


@helper
def credit(
    rules: Rules,
    scratch: Scratch,
    settings: EvolutionSettings,
    n_niche: int,
    truth: int,
    learning_rate: float,
) -> None:
    """Update the rules in `scratch.niche`, which then share one unit of fitness by accuracy."""
    figures, total = rules.figures, 0.0
    for at in range(n_niche):
        slot = scratch.niche[at]
        figures[EXPERIENCE, slot] += 1
        rules.seen[slot, truth] += 1
        if settings.is_supervised:
            accuracy = supervise(rules, slot, truth, settings.tolerance)
        else:
            accuracy = reinforce(rules, slot, truth, learning_rate, settings.tolerance)
        scratch.numbers[at] = accuracy * figures[NUMEROSITY, slot]
        total += scratch.numbers[at]
    scale = 1 / total
    for at in range(n_niche):
        slot, share = scratch.niche[at], scratch.numbers[at] * scale + TRACE
        figures[FITNESS, slot] += learning_rate * (share - figures[FITNESS, slot])


@helper
def adapt(rules: Rules, scratch: Scratch, n_niche: int, mean_copies: float, limit: float) -> None:
    """Move the estimate of the imbalance towards what the niche's overgeneral rules have seen."""
    largest = 0.0
    for at in range(n_niche):
        slot = scratch.niche[at]
        experience = rules.figures[EXPERIENCE, slot]
        if experience > WITNESS_EXPERIENCE and rules.figures[NUMEROSITY, slot] > mean_copies:
            most, least = 0.0, experience
            for k in range(len(rules.advocates)):
                seen = rules.seen[slot, k]
                most = seen if seen > most else most
                least = seen if 0 < seen < least else least
            if most < experience and largest < most / least < limit:
                largest = most / least
    if largest:
        rules.status[IMBALANCE] += ADAPTATION_RATE * (largest - rules.status[IMBALANCE])

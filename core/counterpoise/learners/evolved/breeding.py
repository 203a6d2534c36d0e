"""The genetic algorithm, which runs within the niche of one row."""

import numpy as np

from counterpoise.compiling import helper, trailing_zeros
from counterpoise.learners.evolved.conditions import below, mutated
from counterpoise.learners.evolved.membership import insert, spin
from counterpoise.learners.evolved.state import (
    COPIES,
    ERROR,
    EXPERIENCE,
    FITNESS,
    NICHE_SIZE,
    NUMEROSITY,
    PREDICTION,
    Alphabet,
    EvolutionSettings,
    Rules,
    Scratch,
)
from counterpoise.scoring.predictors.levels import N_BITS, LevelRows

CROSSOVER = 0.8
TOURNAMENT_SHARE = 0.4
CHILD_FITNESS = 0.1
SUBSUMPTION_EXPERIENCE = 200


@helper
def breed(
    rules: Rules,
    scratch: Scratch,
    alphabet: Alphabet,
    settings: EvolutionSettings,
    levels: LevelRows,
    n_niche: int,
) -> None:
    """Add two children of two fit rules of the niche. `levels` is the present row."""
    figures, children, n_classes = rules.figures, scratch.children, len(rules.advocates)
    if settings.by_roulette:
        parents = (_roulette(rules, scratch, n_niche), _roulette(rules, scratch, n_niche))
    else:
        parents = (_tournament(rules, scratch, n_niche), _tournament(rules, scratch, n_niche))
    is_crossed = np.random.random() < CROSSOVER
    for at in range(len(levels)):
        swap = below(2.0) if is_crossed else 0
        for child in range(2):
            bits = rules.allowed[parents[child ^ swap], at]
            if np.random.random() < settings.mutation:
                bits = mutated(alphabet, at, np.int64(levels[at]), bits)
            children[child, at] = bits
    for child in range(2):
        parent, other = parents[child], parents[child ^ is_crossed]
        action = rules.classes[parent]
        if np.random.random() < settings.mutation:
            action = (action + 1 + below(n_classes - 1.0)) % n_classes
        keeper = _keeper(rules, scratch, settings, parents, child, action)
        if keeper >= 0:
            figures[NUMEROSITY, keeper] += 1
            rules.status[COPIES] += 1
            continue
        slot = insert(rules, scratch, child, action)
        for figure in (PREDICTION, ERROR, NICHE_SIZE):
            figures[figure, slot] = (figures[figure, parent] + figures[figure, other]) / 2
        own, others = _fitness_of_one(rules, parent), _fitness_of_one(rules, other)
        figures[FITNESS, slot] = CHILD_FITNESS * (own + others) / 2


@helper
def _fitness_of_one(rules: Rules, slot: int) -> float:
    return rules.figures[FITNESS, slot] / rules.figures[NUMEROSITY, slot]


@helper
def _roulette(rules: Rules, scratch: Scratch, n_niche: int) -> int:
    """A rule of the niche at random, in proportion to its fitness."""
    for at in range(n_niche):
        scratch.numbers[at] = rules.figures[FITNESS, scratch.niche[at]]
    return scratch.niche[spin(scratch.numbers, n_niche)]


@helper
def _tournament(rules: Rules, scratch: Scratch, n_niche: int) -> int:
    """The fittest of a random share of the niche's copies."""
    winner, best = -1, -1.0
    while winner < 0:
        for at in range(n_niche):
            slot = scratch.niche[at]
            fitness, copies = _fitness_of_one(rules, slot), rules.figures[NUMEROSITY, slot]
            if fitness > best and np.random.random() > (1 - TOURNAMENT_SHARE) ** copies:
                winner, best = slot, fitness
    return winner


@helper
def _keeper(
    rules: Rules,
    scratch: Scratch,
    settings: EvolutionSettings,
    parents: tuple[int, int],
    child: int,
    action: int,
) -> int:
    """The proven parent that subsumes a child, or else the rule that equals it, or else -1."""
    n_features = len(rules.by_level)
    for parent in parents:
        if (
            rules.classes[parent] == action
            and rules.figures[EXPERIENCE, parent] > SUBSUMPTION_EXPERIENCE
            and rules.figures[ERROR, parent] < settings.tolerance
        ):
            beyond = 0
            for at in range(n_features):
                beyond |= scratch.children[child, at] & ~rules.allowed[parent, at]
            if not beyond:
                return parent
    for word in range(len(scratch.matched)):
        bits = scratch.matched[word] & rules.advocates[action, word]
        while bits:
            slot, at = word * N_BITS + trailing_zeros(bits), 0
            while at < n_features and rules.allowed[slot, at] == scratch.children[child, at]:
                at += 1
            if at == n_features:
                return slot
            bits &= bits - 1
    return -1

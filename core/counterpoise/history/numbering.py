"""A hash table that numbers 64-bit keys from 0, in the order in which they first come."""

import numpy as np

from counterpoise.compiling import helper, kernel
from counterpoise.history.events import MISSING, Integers
from counterpoise.history.prefetching import AHEAD, prefetch

ABSENT = -1


class Numbering:
    """`slots` holds pairs of a key and its number, and stays at most half full."""

    def __init__(self) -> None:
        self.slots, self.size = np.full((64, 2), ABSENT, np.int64), 0

    def add(self, keys: Integers) -> Integers:
        """Each key's number, which is new if the key is. `MISSING` gets `ABSENT`."""
        numbers, done = np.empty(len(keys), np.int64), 0
        while True:
            done, self.size = _add(self.slots, self.size, keys, done, numbers)
            if done == len(keys):
                return numbers
            grown = np.full((4 * len(self.slots), 2), ABSENT, np.int64)
            _move(self.slots, grown)
            self.slots = grown

    def find(self, keys: Integers) -> Integers:
        numbers = np.empty(len(keys), np.int64)
        _find(self.slots, keys, numbers)
        return numbers


@helper
def mix_bits(key: int) -> int:
    """The finalizer of SplitMix64, a bijection in which every bit affects every other."""
    bits = np.uint64(key)
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return np.int64(bits ^ (bits >> np.uint64(31)))  # type: ignore[return-value]


@helper
def number_of(slots: Integers, key: int) -> int:
    return ABSENT if key == MISSING else slots[_slot(slots, key), 1]


@helper
def _prefetch_slot(slots: Integers, keys: Integers, row: int) -> None:
    prefetch(slots, 2 * (mix_bits(keys[min(row + AHEAD, len(keys) - 1)]) & (len(slots) - 1)))


@helper
def _slot(slots: Integers, key: int) -> int:
    mask = len(slots) - 1
    at = mix_bits(key) & mask
    while slots[at, 1] != ABSENT and slots[at, 0] != key:
        at = (at + 1) & mask
    return at


@kernel
def _add(
    slots: Integers, size: int, keys: Integers, first: int, numbers: Integers
) -> tuple[int, int]:
    """Stops early where the table must grow."""
    for row in range(first, len(keys)):
        _prefetch_slot(slots, keys, row)
        if keys[row] == MISSING:
            numbers[row] = ABSENT
            continue
        at = _slot(slots, keys[row])
        if slots[at, 1] == ABSENT:
            if 2 * size >= len(slots):
                return row, size
            slots[at, 0], slots[at, 1] = keys[row], size
            size += 1
        numbers[row] = slots[at, 1]
    return len(keys), size


@helper
def number_all(slots: Integers, keys: Integers) -> None:
    """Replace each key by its number. `MISSING` stays."""
    for row in range(len(keys)):
        _prefetch_slot(slots, keys, row)
        if keys[row] != MISSING:
            keys[row] = slots[_slot(slots, keys[row]), 1]


@kernel
def _find(slots: Integers, keys: Integers, numbers: Integers) -> None:
    for row in range(len(keys)):
        numbers[row] = number_of(slots, keys[row])


@kernel
def _move(slots: Integers, grown: Integers) -> None:
    for old in range(len(slots)):
        if slots[old, 1] != ABSENT:
            at = _slot(grown, slots[old, 0])
            grown[at, 0], grown[at, 1] = slots[old, 0], slots[old, 1]

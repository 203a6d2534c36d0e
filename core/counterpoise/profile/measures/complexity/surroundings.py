"""What a row's distances to all other rows say about it."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from counterpoise.compiling import kernel
from counterpoise.profile.measures.complexity.graph import LINK_DISTANCE
from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.types import Codes, Floats, Indices, Mask

FAR = np.float32(np.inf)


@dataclass(frozen=True)
class Surroundings:
    """What lies around each of some rows."""

    to_friend: Floats
    to_enemy: Floats
    enemies: Indices
    is_misled: Mask
    local_sizes: Indices
    degrees: Indices
    picked_links: Indices

    @classmethod
    def read(cls, distances: Numbers, rows: Indices, y: Codes, draws: Floats) -> "Surroundings":
        """Each uniform number in a row's `draws` picks one of its links, or -1 for none."""
        found, picks = np.empty((len(rows), 4), dtype=np.intp), np.full(draws.shape, -1)
        _scan(distances, rows, y, draws, np.empty(len(y) + 1, dtype=np.intp), found, picks)
        friends, enemies, local_sizes, degrees = found.T
        lines = np.arange(len(rows))
        to_enemy = distances[lines, enemies].astype(float)
        to_friend = np.where(friends < 0, to_enemy, distances[lines, friends])
        is_tie_lost = (to_enemy == to_friend) & ((enemies < friends) | (friends < 0))
        is_misled = (to_enemy < to_friend) | is_tie_lost
        return cls(to_friend, to_enemy, enemies, is_misled, local_sizes, degrees, picks)

    @classmethod
    def join(cls, parts: Sequence["Surroundings"]) -> "Surroundings":
        columns = zip(*(vars(part).values() for part in parts), strict=True)
        return cls(*(np.concatenate(column) for column in columns))


@kernel
def _scan(
    distances: Numbers,
    rows: Indices,
    y: Codes,
    draws: Floats,
    linked: Indices,
    found: Indices,
    picks: Indices,
) -> None:
    """Find each row's nearest classmate and enemy, the rows closer than that enemy, and its links.

    `linked` is scratch.
    """
    for query in range(len(rows)):
        row, line = rows[query], distances[query]
        own, to_friend, to_enemy = y[row], FAR, FAR
        friend, enemy, closer, degree = -1, -1, 0, 0
        for other in range(len(y)):
            distance, is_enemy = line[other], y[other] != own
            is_friend = (not is_enemy) & (other != row)
            linked[degree] = other
            degree += is_friend & (distance < LINK_DISTANCE)
            if (distance < to_friend) & is_friend:
                to_friend, friend = distance, other
            if (distance < to_enemy) & is_enemy:
                to_enemy, enemy = distance, other
        for other in range(len(y)):
            closer += line[other] < to_enemy
        found[query, 0], found[query, 1] = friend, enemy
        found[query, 2], found[query, 3] = closer, degree
        for pick in range(draws.shape[1] if degree else 0):
            picks[query, pick] = linked[np.intp(draws[query, pick] * degree)]

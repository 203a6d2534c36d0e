"""Which held-out rows are not independent of each other."""

from typing import NamedTuple

from counterpoise.types import Indices, Mask


class Clusters(NamedTuple):
    """The sets of rows that err together, each numbered from 0. None means independent rows."""

    groups: Indices | None = None
    periods: Indices | None = None

    def take(self, rows: Indices | Mask) -> "Clusters":
        return Clusters(*(None if codes is None else codes[rows] for codes in self))


INDEPENDENT = Clusters()

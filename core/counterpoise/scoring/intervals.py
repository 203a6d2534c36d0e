"""What a predicted value says about the true one: an interval, and a chance of passing a level."""

from dataclasses import dataclass
from typing import Literal

import numpy as np

from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats


@dataclass(frozen=True, eq=False)
class PredictionInterval(Record, kind="outlook"):
    """Three broken lines over the predicted value, level beyond the `knots`.

    The interval reaches `down` and `up` from the value, but not below `floor`. `chances` are those
    of a true value at `level` or on that `side` of it.
    """

    knots: Floats
    down: Floats
    up: Floats
    floor: float | None
    coverage: float
    chances: Floats
    level: float
    side: Literal["above", "below"]

    def check(self) -> None:
        require_array(self.knots, "the outlook's knots", np.float64, (None,))
        for line in (self.down, self.up, self.chances):
            require_array(line, "a line of the outlook", np.float64, self.knots.shape)
        require(len(self.knots) and (np.diff(self.knots) > 0).all(), "the knots must rise")
        require(((self.chances >= 0) & (self.chances <= 1)).all(), "a chance is from 0 to 1")
        require(
            isinstance(self.floor, float | None)
            and isinstance(self.coverage, float)
            and isinstance(self.level, float)
            and self.side in ("above", "below"),
            "the outlook's floor, coverage, level or side is of the wrong kind",
        )

    def interval(self, values: Floats) -> tuple[Floats, Floats]:
        low = values - np.interp(values, self.knots, self.down)
        if self.floor is not None:
            low = np.minimum(np.maximum(low, self.floor), values)
        return low, values + np.interp(values, self.knots, self.up)

    def probabilities(self, values: Floats) -> Floats:
        """Of not passing the level and of passing it, in the shape (rows, 2)."""
        chances = np.interp(values, self.knots, self.chances)
        return np.column_stack([1 - chances, chances])

"""What a row's scores say of its true value: an interval, and a chance of passing a level."""

from dataclasses import dataclass
from typing import TYPE_CHECKING, Literal

import numpy as np

from counterpoise.errors import InputError
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats

# It loads Numba, without which the server starts.
if TYPE_CHECKING:
    from counterpoise.scoring.distribution import Distribution


@dataclass(frozen=True, eq=False)
class PredictionInterval(Record):
    """Intervals that hold the share `coverage`, and chances of a value on a `side` of `level`.

    `scores` are those of `Model.score_matrix`, or the values alone.
    """

    coverage: float
    level: float
    side: Literal["above", "below"]

    def check(self) -> None:
        require(
            isinstance(self.coverage, float)
            and 0 < self.coverage < 1
            and isinstance(self.level, float)
            and self.side in ("above", "below"),
            "the outlook's coverage, level or side is of the wrong kind",
        )

    def summarize(self, scores: Floats) -> Floats:
        """The intervals' low ends, their high ends and the chances, of shape (3, rows)."""
        raise NotImplementedError

    def means_by_side(self, scores: Floats) -> Floats:
        """The expected value of a row that does not pass, and of one that does: (2, rows)."""
        raise InputError("This model has no distributions, so no cost can come from its target.")

    def probabilities(self, scores: Floats) -> Floats:
        """Of not passing the level and of passing it, in the shape (rows, 2)."""
        chances = self.summarize(scores)[2]
        return np.column_stack([1 - chances, chances])


@dataclass(frozen=True, eq=False)
class RowInterval(PredictionInterval, kind="row_interval"):
    """From each row's own distribution.

    Under monotone constraints the chances come from `ordered`, a piecewise-linear function of the
    predicted value, of shape (2, points), that keeps the values' order.
    """

    distribution: "Distribution"
    ordered: Floats | None = None

    def check(self) -> None:
        from counterpoise.scoring.distribution import Distribution

        super().check()
        require(isinstance(self.distribution, Distribution), "the outlook has no distribution")
        if self.ordered is not None:
            require_array(self.ordered, "the outlook's chances", np.float64, (2, None))
            knots, chances = self.ordered
            require(len(knots) and (np.diff(knots) > 0).all(), "the knots must rise")
            require(((chances >= 0) & (chances <= 1)).all(), "a chance is from 0 to 1")

    def summarize(self, scores: Floats) -> Floats:
        found = self.distribution.summarize(scores, self.coverage, self.level, self.side)
        if self.ordered is not None:
            found[2] = np.interp(_values(scores), self.ordered[0], self.ordered[1])
        return found

    def means_by_side(self, scores: Floats) -> Floats:
        means = self.distribution.means_by_side(scores, self.level, self.side)
        return means if self.side == "above" else means[::-1]


@dataclass(frozen=True, eq=False)
class ValueInterval(PredictionInterval, kind="outlook"):
    """For a model with no `ErrorModel`: three piecewise-linear functions of the predicted value.

    They are level beyond the `knots`. The interval reaches `down` and `up` from the value, but not
    below `floor`.
    """

    knots: Floats
    down: Floats
    up: Floats
    floor: float | None
    chances: Floats

    def check(self) -> None:
        super().check()
        require_array(self.knots, "the outlook's knots", np.float64, (None,))
        for line in (self.down, self.up, self.chances):
            require_array(line, "a line of the outlook", np.float64, self.knots.shape)
        require(len(self.knots) and (np.diff(self.knots) > 0).all(), "the knots must rise")
        require(((self.chances >= 0) & (self.chances <= 1)).all(), "a chance is from 0 to 1")
        require(isinstance(self.floor, float | None), "the outlook's floor is of the wrong kind")

    def summarize(self, scores: Floats) -> Floats:
        values = _values(scores)
        down, up, chances = (
            np.interp(values, self.knots, line) for line in (self.down, self.up, self.chances)
        )
        low = values - down
        if self.floor is not None:
            low = np.minimum(np.maximum(low, self.floor), values)
        return np.array([low, values + up, chances])


def _values(scores: Floats) -> Floats:
    return scores if scores.ndim == 1 else scores[:, 0]

"""A resolved decision as plain data: how probabilities become labels."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.errors import InputError
from counterpoise.scoring.intervals import PredictionInterval
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Codes, Floats


@dataclass(frozen=True, eq=False)
class Policy(Record, kind="policy"):
    """Either a `threshold` on the class `positive`, or `costs` by [true, predicted] class.

    `shift` multiplies the probabilities for traffic with other class shares, and `rule` is the
    request that all this came from. For regression the `outlook` turns scores into the
    probabilities of two classes, of which the positive one is passing a level.
    """

    n_classes: int
    positive: int
    threshold: float | None = None
    costs: Floats | None = None
    shift: Floats | None = None
    rule: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    outlook: PredictionInterval | None = None

    def check(self) -> None:
        require(
            type(self.n_classes) is int
            and type(self.positive) is int
            and 0 <= self.positive < self.n_classes,
            "the decision's positive class is out of range",
        )
        require(
            (self.threshold is None) != (self.costs is None),
            "a decision has either a threshold or costs",
        )
        require(self.threshold is None or 0 <= self.threshold <= 1, "a threshold is from 0 to 1")
        require(isinstance(self.rule, dict), "the decision's rule must be an object")
        require(
            isinstance(self.outlook, PredictionInterval | None), "the outlook is of the wrong kind"
        )
        if self.costs is not None:
            require_array(self.costs, "the decision's costs", np.float64, (self.n_classes,) * 2)
        if self.shift is not None:
            require_array(self.shift, "the decision's shift", np.float64, (self.n_classes,))
            require((self.shift > 0).all(), "the decision's shift must be positive")

    def describe(self) -> dict[str, Any]:
        """The rule together with the threshold that it came to, as JSON."""
        event = ("level", "side", "coverage") if self.outlook else ()
        settled = {name: getattr(self.outlook, name) for name in event}
        return {**self.rule, **settled, "threshold": self.threshold}

    def assess(self, scores: Floats) -> dict[str, NDArray[Any]]:
        """The columns `low`, `high`, `probability` and `alert`.

        `scores` are those of `Model.score_matrix`. Bare values are given the typical spread.
        """
        if self.outlook is None:
            raise InputError("This decision is for classes, not for values.")
        low, high, passing = self.outlook.summarize(scores)
        chances = self.adjust(np.column_stack([1 - passing, passing]))
        is_alert = self.decide(chances) == 1
        return {"low": low, "high": high, "probability": chances[:, 1].copy(), "alert": is_alert}

    def adjust(self, probabilities: Floats) -> Floats:
        """The probabilities (rows, classes) at the prevalence that the rule named."""
        return shifted(probabilities, self.shift)

    def decide(self, adjusted: Floats) -> Codes:
        """The class of each row, from the probabilities that `adjust` returned."""
        if self.threshold is None:
            # A matrix product may round differently with the number of rows, and so break a tie.
            return np.einsum("ij,jk->ik", adjusted, np.asarray(self.costs)).argmin(axis=1)
        is_flagged = adjusted[:, self.positive] >= self.threshold
        if self.n_classes == 2:
            return (is_flagged if self.positive else ~is_flagged).astype(np.intp)
        others = adjusted.copy()
        others[:, self.positive] = -1.0
        return np.where(is_flagged, self.positive, others.argmax(axis=1))


def shifted(probabilities: Floats, shift: Floats | None) -> Floats:
    """Bayes' rule for class shares that are `shift` times those of the training rows."""
    if shift is None:
        return probabilities
    scaled = probabilities * shift
    return scaled / scaled.sum(axis=1, keepdims=True)

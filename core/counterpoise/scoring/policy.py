"""A resolved decision as plain data: how probabilities become labels."""

from dataclasses import dataclass, field
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.errors import InputError
from counterpoise.scoring.amounts import Amounts
from counterpoise.scoring.intervals import PredictionInterval
from counterpoise.scoring.prices import FALSE_NEGATIVE, FALSE_POSITIVE, Prices
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.scoring.storage.record import Record
from counterpoise.tables import Column
from counterpoise.types import Codes, Floats


@dataclass(frozen=True, eq=False)
class Policy(Record, kind="policy"):
    """Either a `threshold` on the class `positive`, or `costs` by [true, predicted] class.

    `shift` multiplies the probabilities for traffic with other class shares, and `rule` is the
    request that all this came from. For regression the `outlook` turns scores into the
    probabilities of two classes, of which the positive one is passing a level. Where `prices` come
    from a column, each row has a threshold of its own in place of both.
    """

    n_classes: int
    positive: int
    threshold: float | None = None
    costs: Floats | None = None
    shift: Floats | None = None
    rule: dict[str, Any] = field(default_factory=dict)
    warnings: tuple[str, ...] = ()
    outlook: PredictionInterval | None = None
    prices: Prices | None = None

    def check(self) -> None:
        require(
            type(self.n_classes) is int
            and type(self.positive) is int
            and 0 <= self.positive < self.n_classes,
            "the decision's positive class is out of range",
        )
        require(isinstance(self.prices, Prices | None), "the prices are of the wrong kind")
        require(
            (self.threshold is not None) + (self.costs is not None) + self.is_by_row == 1,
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

    @property
    def is_by_row(self) -> bool:
        """Whether each row's costs, and so its threshold, are its own."""
        return self.prices is not None and bool(self.prices.columns or self.prices.follows_target)

    @property
    def columns(self) -> list[Column]:
        """The columns that the decision reads from rows."""
        return self.prices.columns if self.prices else []

    def describe(self) -> dict[str, Any]:
        """The rule together with the threshold that it came to, as JSON."""
        event = ("level", "side", "coverage") if self.outlook else ()
        settled = {name: getattr(self.outlook, name) for name in event}
        return {**self.rule, **settled, "threshold": self.threshold}

    def assess(self, scores: Floats, amounts: Amounts | None = None) -> dict[str, NDArray[Any]]:
        """The columns `low`, `high`, `probability`, `alert` and, with prices, `expected_cost`.

        `scores` are those of `Model.score_matrix`. Bare values are given the typical spread.
        """
        if self.outlook is None:
            raise InputError("This decision is for classes, not for values.")
        low, high, passing = self.outlook.summarize(scores)
        chances = self.adjust(np.column_stack([1 - passing, passing]))
        costs = None
        if self.prices is not None:
            targets = self.outlook.means_by_side(scores) if self.prices.follows_target else None
            costs = self.prices.costs(len(passing), amounts, targets)
        codes = self.decide(chances, costs)
        found = {"low": low, "high": high, "probability": chances[:, 1].copy(), "alert": codes == 1}
        return found | self.expected_cost(chances, codes, costs)

    def expected_cost(
        self, adjusted: Floats, codes: Codes, costs: Floats | None
    ) -> dict[str, Floats]:
        """The column of what each row's decision is expected to cost, if there are `costs`."""
        if costs is None:
            return {}
        chances = adjusted[:, self.positive]
        if_flagged, if_not = (1 - chances) * costs[FALSE_POSITIVE], chances * costs[FALSE_NEGATIVE]
        return {"expected_cost": np.where(codes == self.positive, if_flagged, if_not)}

    def adjust(self, probabilities: Floats) -> Floats:
        """The probabilities (rows, classes) at the prevalence that the rule named."""
        return shifted(probabilities, self.shift)

    def decide(self, adjusted: Floats, costs: Floats | None = None) -> Codes:
        """The class of each row, from the probabilities that `adjust` returned.

        A decision that `is_by_row` needs the rows' `costs`, from `prices.costs`.
        """
        if self.costs is not None:
            # A matrix product may round differently with the number of rows, and so break a tie.
            return np.einsum("ij,jk->ik", adjusted, self.costs).argmin(axis=1)
        if self.threshold is not None:
            is_flagged = adjusted[:, self.positive] >= self.threshold
        elif costs is None:
            raise InputError("Costs from a column need the rows themselves, to decide on each.")
        else:
            alarms, misses = costs
            is_at_stake = misses > 0
            thresholds = alarms / np.where(is_at_stake, alarms + misses, 1.0)
            is_flagged = is_at_stake & (adjusted[:, self.positive] >= thresholds)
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

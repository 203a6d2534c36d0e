"""What a model's held-out rows lead one to expect of live traffic, and whether a share differs."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from counterpoise.evaluation.scored import as_classes
from counterpoise.notices import Notice
from counterpoise.scoring import Answers, HeldOutPredictions, Model
from counterpoise.types import Codes, Floats, Indices, Mask
from counterpoise.wording import percent

# A model that flags this much less than it did has as good as stopped.
SILENT_FACTOR = 10


class Mean(NamedTuple):
    """A weighted mean, the variance of one row, and how many equal rows the weights are worth."""

    value: float
    spread: float
    size: float

    @classmethod
    def of(cls, values: NDArray[Any], weights: NDArray[Any]) -> Self:
        if not (total := weights.sum()):
            return cls(0.0, 0.0, 0.0)
        shares = weights / total
        value = float(shares @ values)
        return cls(value, float(shares @ (values - value) ** 2), float(1 / (shares @ shares)))

    @property
    def variance(self) -> float:
        return self.spread / self.size if self.size else math.inf

    def z_above(self, other: "Mean") -> float:
        """For two shares: the signed root of the likelihood ratio, which holds for few events."""
        table = np.array([[m.size * m.value, m.size * (1 - m.value)] for m in (self, other)])
        return math.copysign(math.sqrt(g_statistic(table)), self.value - other.value)


def g_statistic(table: Floats) -> float:
    """Twice the log-likelihood ratio against two rows of counts having one distribution."""
    is_seen = table > 0
    expected = np.outer(table.sum(axis=1), table.sum(axis=0))[is_seen] / (table.sum() or 1.0)
    return max(2 * float(table[is_seen] @ np.log(table[is_seen] / expected)), 0.0)


def uncorrected_design_effect(
    values: NDArray[Any], weights: Floats, groups: Indices | None
) -> float:
    """How many times more a mean varies because the rows of a group are alike."""
    if groups is None:
        return 1.0
    moves = weights * (values - Mean.of(values, weights).value)
    together, apart = np.bincount(groups, moves), float(moves @ moves)
    return max(float(together @ together) / apart, 1.0) if apart > 1e-20 else 1.0


@dataclass(frozen=True)
class Baseline:
    """The held-out rows under the model's decision, weighted to its prevalence.

    `chances` are the positive class's probabilities as they are served.
    """

    rows: HeldOutPredictions
    weights: Floats
    decided: Codes
    chances: Floats
    is_rare: Mask
    positive: int

    @classmethod
    def of(cls, model: Model) -> Self | None:
        if (rows := model.held_out) is None or (policy := model.policy) is None:
            return None
        if (answers := Answers.for_held_out(model, policy)) is None:
            return None
        events = as_classes(model, rows)
        weights = rows.weights * (1.0 if policy.shift is None else policy.shift[events.y])
        decided = answers.codes
        chances = policy.adjust(events.predictions)[:, policy.positive]
        return cls(rows, weights, decided, chances, events.y == policy.positive, policy.positive)

    @cached_property
    def design_effect(self) -> float:
        return uncorrected_design_effect(self.chances, self.weights, self.rows.groups)

    @cached_property
    def rare_share(self) -> Mean:
        return self._share(self.is_rare)

    @cached_property
    def alert_rate(self) -> Mean:
        return self._share(self.decided == self.positive)

    @cached_property
    def chances_by_class(self) -> tuple[Mean, Mean]:
        """Of the ordinary rows and of the rare ones."""
        ordinary, rare = self.weights * ~self.is_rare, self.weights * self.is_rare
        return Mean.of(self.chances, ordinary), Mean.of(self.chances, rare)

    def decision_shares(self, n_classes: int) -> Floats:
        return np.bincount(self.decided, self.weights, n_classes) / self.weights.sum()

    def _share(self, is_in: Mask) -> Mean:
        share = Mean.of(is_in, self.weights)
        effect = uncorrected_design_effect(is_in, self.weights, self.rows.groups)
        return share._replace(size=share.size / effect)

    def is_silent(self, alert_rate: Mean, z: float) -> bool:
        baseline = self.alert_rate
        if not baseline.value:
            return not alert_rate.value
        return (
            alert_rate.value < baseline.value / SILENT_FACTOR and baseline.z_above(alert_rate) > z
        )


def silence(n_flagged: int, n_rows: int, baseline: Baseline | None, n_missed: int = 0) -> Notice:
    flagged = f"only {n_flagged:,}" if n_flagged else "none"
    rate = baseline.alert_rate.value if baseline else 0
    before = f", against {percent(rate)} in training" if rate else ""
    missed = f" It misses {n_missed:,} that turned out rare." if n_missed else ""
    return Notice(
        "model_silent",
        f"The model has gone silent: it flags {flagged} of these {n_rows:,} rows{before}."
        f"{missed} Check its threshold, and the columns that it is sent.",
        n_flagged=n_flagged,
        n_rows=n_rows,
    )

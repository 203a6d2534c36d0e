"""Rows in the order of one class's score, which is all that a threshold sees."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from counterpoise.scoring.clusters import INDEPENDENT, Clusters
from counterpoise.types import Floats, Indices, Mask


@dataclass(frozen=True)
class Ranking:
    """The rows that have weight, the highest score first. `rows` are their former positions.

    A cut flags every row down to one distinct score, and the other attributes have one item for
    each cut.
    """

    rows: Indices
    scores: Floats
    is_positive: Mask
    weights: Floats
    clusters: Clusters = INDEPENDENT

    @classmethod
    def of(
        cls, scores: Floats, is_positive: Mask, weights: Floats, clusters: Clusters = INDEPENDENT
    ) -> Self:
        order = np.argsort(-scores)
        if not weights.all():
            order = order[weights[order] > 0]
        return cls(np.arange(len(scores)), scores, is_positive, weights, clusters).take(order)

    def take(self, kept: Indices | Mask) -> Self:
        return type(self)(
            self.rows[kept],
            self.scores[kept],
            self.is_positive[kept],
            self.weights[kept],
            self.clusters.take(kept),
        )

    @cached_property
    def ends(self) -> Indices:
        """The last row that is flagged."""
        return np.flatnonzero(np.append(self.scores[1:] != self.scores[:-1], True))

    @cached_property
    def levels(self) -> Floats:
        """The lowest score that is flagged."""
        return self.scores[self.ends]

    @cached_property
    def flagged(self) -> Floats:
        return self.running(self.weights)

    @cached_property
    def hits(self) -> Floats:
        return self.running(self.weights * self.is_positive)

    @cached_property
    def false_alarms(self) -> Floats:
        return self.running(self.weights * ~self.is_positive)

    @cached_property
    def expected_hits(self) -> Floats:
        """What `hits` is on average if the scores are true probabilities."""
        return self.running(self.weights * self.scores)

    @property
    def has_both_sides(self) -> bool:
        return bool(self.is_positive.any() and not self.is_positive.all())

    def running(self, values: Floats) -> Floats:
        totals = np.cumsum(values)
        return totals if len(self.ends) == len(totals) else totals[self.ends]

    def by_row(self, values: Floats) -> Floats:
        """For each row the value of the first cut that flags it."""
        if len(values) == len(self.rows):
            return values
        return np.repeat(values, np.diff(self.ends, prepend=-1))

    def threshold(self, cut: int) -> float:
        """Halfway from the lowest flagged score to the next, so that rounding moves no row."""
        above = self.levels[cut] if cut >= 0 else 1.0
        below = self.levels[cut + 1] if cut + 1 < len(self.levels) else 0.0
        middle = (above + below) / 2
        return float(middle if middle > below else above)

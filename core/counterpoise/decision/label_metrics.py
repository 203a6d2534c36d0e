"""Metrics of predicted labels. Each is a function of three totals for every class."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from counterpoise.decision.estimates import Measure
from counterpoise.decision.statistics import sums_by
from counterpoise.types import Codes, Floats, Indices


class Totals(NamedTuple):
    """Weights by class, along the last axis: rightly labelled, truly of it, labelled as it."""

    hits: Floats
    actual: Floats
    predicted: Floats

    @property
    def others(self) -> Floats:
        return self.actual.sum(axis=-1, keepdims=True) - self.actual


def _ratio(top: Floats, bottom: Floats) -> Floats:
    return top / np.where(bottom > 0, bottom, np.inf)


def _precision(totals: Totals, scored: Indices) -> Floats:
    return _ratio(totals.hits, totals.predicted)[..., scored].mean(axis=-1)


def _recall(totals: Totals, scored: Indices) -> Floats:
    return _ratio(totals.hits, totals.actual)[..., scored].mean(axis=-1)


def _specificity(totals: Totals, scored: Indices) -> Floats:
    return 1 - _ratio(totals.predicted - totals.hits, totals.others)[..., scored].mean(axis=-1)


def _f1(totals: Totals, scored: Indices) -> Floats:
    return _ratio(2 * totals.hits, totals.actual + totals.predicted)[..., scored].mean(axis=-1)


def _g_mean(totals: Totals, scored: Indices) -> Floats:
    return (_ratio(totals.hits, totals.actual)[..., scored] ** (1 / len(scored))).prod(axis=-1)


def _mcc(totals: Totals, scored: Indices) -> Floats:
    hits, actual, predicted = totals
    n = actual.sum(axis=-1)
    agreement = hits.sum(axis=-1) * n - (actual * predicted).sum(axis=-1)
    unflagged = predicted.sum(axis=-1, keepdims=True) - predicted
    spread = (actual * totals.others).sum(axis=-1) * (predicted * unflagged).sum(axis=-1)
    return _ratio(agreement, np.sqrt(np.maximum(spread, 0)))


FORMULAS: dict[str, Callable[[Totals, Indices], Floats]] = {
    "precision": _precision,
    "recall": _recall,
    "specificity": _specificity,
    "f1": _f1,
    "g_mean": _g_mean,
    "mcc": _mcc,
    "balanced_accuracy": _recall,
}
# With two classes the other metrics are the positive class's alone.
OF_ALL_CLASSES = ("g_mean", "mcc", "balanced_accuracy")


@dataclass(frozen=True)
class Confusion:
    """Each row's cell, and the cells' total weights by [true, predicted] class."""

    cells: Indices
    weights: Floats
    matrix: Floats

    @classmethod
    def of(cls, y: Codes, labels: Codes, weights: Floats, n_classes: int) -> Self:
        cells = y * n_classes + labels
        matrix = sums_by(cells, weights, n_classes**2)
        return cls(cells, weights, matrix.reshape(n_classes, n_classes))

    @property
    def totals(self) -> Totals:
        return Totals(self.matrix.diagonal(), self.matrix.sum(axis=1), self.matrix.sum(axis=0))

    def value(self, metric: str, scored: Indices) -> float:
        return float(FORMULAS[metric](self.totals, scored))

    def measure(self, metric: str, scored: Indices) -> Measure:
        n = len(self.matrix)
        totals, value = self.totals, self.value(metric, scored)
        squares = sums_by(self.cells // n, self.weights**2, n)
        one_row = _ratio(squares, totals.actual)
        slopes = self._slopes(metric, scored)
        influence = self.weights * slopes.ravel()[self.cells]
        # A surprise is one more row of a class, labelled as that class or its likeliest mix-up.
        true = np.tile(np.arange(n), 2)
        mixed_up = np.where(np.eye(n, dtype=bool), np.inf, slopes).argmin(axis=1)
        labelled = np.append(np.arange(n), mixed_up)
        added = np.eye(n)[true] * one_row[true, None]
        surprised = Totals(
            totals.hits + added * (true == labelled)[:, None],
            totals.actual + added,
            totals.predicted + np.eye(n)[labelled] * one_row[true, None],
        )
        changes = FORMULAS[metric](surprised, scored) - value
        return Measure(value, influence, -float(changes.min()), float(changes.max()))

    def _slopes(self, metric: str, scored: Indices) -> Floats:
        """The metric's change with the weight of each cell, by central differences."""
        totals, n = np.array(self.totals), len(self.matrix)
        steps = np.diag(1e-5 * totals.ravel()).reshape(3 * n, 3, n).swapaxes(0, 1)
        above, below = (
            FORMULAS[metric](Totals(*(totals[:, None] + sign * steps)), scored) for sign in (1, -1)
        )
        of_hit, of_actual, of_predicted = _ratio((above - below).reshape(3, n), 2e-5 * totals)
        return np.diag(of_hit) + of_actual[:, None] + of_predicted

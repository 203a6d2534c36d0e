"""Metrics of predicted values."""

import math
from dataclasses import replace
from itertools import groupby
from typing import Literal, TypeAlias, get_args

import numpy as np

from counterpoise.decision.estimates import Measure, mean_measure
from counterpoise.decision.regression.relevance import Relevance
from counterpoise.types import Floats

ValueMetric: TypeAlias = Literal["sera", "rmse", "mae", "precision", "recall", "f1"]
VALUE_METRICS: tuple[ValueMetric, ...] = get_args(ValueMetric)
WORSE_SURPRISE = 2.5


def sera(
    y: Floats, predicted: Floats, relevance: Relevance, weights: Floats | None = None
) -> float:
    """The area under the squared error of the rows at or above each relevance: Σ φ(y) (ŷ - y)²."""
    errors = relevance(y) * (predicted - y) ** 2
    return float(errors.sum() if weights is None else errors @ weights)


def score_values(
    metric: str, y: Floats, predicted: Floats, relevance: Relevance, weights: Floats | None = None
) -> float:
    """One metric, or NaN where no row is rare or predicted to be."""
    weights = np.ones(len(y)) if weights is None else weights
    if metric == "sera":
        return sera(y, predicted, relevance, weights)
    if metric == "rmse":
        return math.sqrt(np.average((predicted - y) ** 2, weights=weights))
    if metric == "mae":
        return float(np.average(np.abs(predicted - y), weights=weights))
    found = utility_measures(y, predicted, relevance, weights)
    return found[metric].value if metric in found else math.nan


def error_measure(errors: Floats, weights: Floats) -> Measure:
    """A mean error, whose long tail may hold a surprise well beyond the worst so far."""
    return mean_measure(errors, weights, 0.0, WORSE_SURPRISE * float(errors[weights > 0].max()))


def total_ratio_measure(y: Floats, predicted: Floats, weights: Floats) -> Measure | None:
    """The predicted total over the true one, for values of one sign."""
    counted = y[weights > 0]
    if counted.min() < 0 < counted.max() or not counted.any():
        return None
    shares = weights / weights.sum()
    mean = float(shares @ y)
    ratio, one_row = float(shares @ predicted) / mean, float(shares @ shares)
    fall = one_row * abs(ratio) * WORSE_SURPRISE * float(np.abs(counted).max()) / abs(mean)
    return Measure(ratio, shares * (predicted - ratio * y) / mean, fall, one_row * abs(ratio))


def interval_losses(y: Floats, low: Floats, high: Floats, coverage: float) -> Floats:
    """Winkler's interval score: the width, and a price for the distance of a value outside."""
    return high - low + 2 / (1 - coverage) * np.maximum(np.maximum(low - y, y - high), 0.0)


def sera_measure(y: Floats, predicted: Floats, relevance: Relevance, weights: Floats) -> Measure:
    mean, total = error_measure(relevance(y) * (predicted - y) ** 2, weights), float(weights.sum())
    return Measure(mean.value * total, mean.influence * total, mean.fall * total, mean.rise * total)


def utility_measures(
    y: Floats, predicted: Floats, relevance: Relevance, weights: Floats
) -> dict[str, Measure]:
    """Those of precision, recall and F1 that are defined."""
    gained = 1 + utility(y, predicted, relevance)
    found = {}
    for metric, values in (("precision", predicted), ("recall", y)):
        counted = weights * relevance.is_rare(values)
        if counted.any():
            possible = 1 + relevance(values)
            mean = mean_measure(gained / possible, counted * possible, 0.0, 1.0)
            # Rows that turn out more relevant than predicted can gain more than was claimed.
            found[metric] = replace(mean, value=min(mean.value, 1.0))
    if len(found) == 2:
        precision, recall = found["precision"], found["recall"]
        total = precision.value + recall.value or 1.0
        of_precision, of_recall = (
            2 * (recall.value / total) ** 2,
            2 * (precision.value / total) ** 2,
        )
        found["f1"] = Measure(
            2 * precision.value * recall.value / total,
            of_precision * precision.influence + of_recall * recall.influence,
            max(of_precision * precision.fall, of_recall * recall.fall),
            max(of_precision * precision.rise, of_recall * recall.rise),
        )
    return found


def utility(y: Floats, predicted: Floats, relevance: Relevance) -> Floats:
    """A prediction's benefit less its cost, from -1 to 1 (Ribeiro, 2011).

    Benefit fades towards the edge of the true value's bump; cost grows towards the next peak.
    """
    edges, peaks, tolerances = _bumps(relevance)
    bump = np.searchsorted(edges[1:-1], y, "right")
    is_above, loss = predicted > y, np.abs(predicted - y)
    edge = edges[bump + is_above]
    next_peak = np.concatenate([[np.inf], peaks, [np.inf]])[bump + 2 * is_above]

    def way_to(limit: Floats) -> Floats:
        allowed = np.minimum(tolerances[bump], np.abs(limit - y))
        return np.divide(loss, allowed, out=np.ones(len(y)), where=loss < allowed)

    true, claimed = relevance(y), relevance(predicted)
    return true * (1 - way_to(edge)) - (true + claimed) / 2 * way_to(next_peak)


def _bumps(relevance: Relevance) -> tuple[Floats, Floats, Floats]:
    """The curve cut at its minima: the edges, and each bump's peak (or infinity) and tolerance."""
    runs = [
        (height, np.mean([point[0] for point in run]))
        for height, run in groupby(relevance.points, key=lambda point: point[1])
    ]
    heights, places = np.array(runs).T
    rises = np.diff(heights) > 0
    is_minimum = np.append(True, ~rises) & np.append(rises, True)
    is_peak = np.append(True, rises) & np.append(~rises, True)
    edges = np.concatenate([[-np.inf], places[is_minimum], [np.inf]])
    tops = places[is_peak]
    owners = np.searchsorted(edges, tops) - 1
    peaks, tolerances = np.full((2, len(edges) - 1), np.inf)
    peaks[owners] = tops
    tolerances[owners] = 2 * np.minimum(tops - edges[owners], edges[owners + 1] - tops)
    # An end bump without a peak borrows its neighbour's tolerance.
    return edges, peaks, tolerances[np.clip(np.arange(len(peaks)), owners[0], owners[-1])]

"""Thresholds whose recall or precision holds on new rows with a stated confidence."""

import math

import numpy as np

from counterpoise.decision.ranking import Ranking
from counterpoise.decision.rules import MinPrecision, MinRecall
from counterpoise.decision.statistics import (
    design_effect,
    evenly_spaced,
    period_effect,
    unit_weight,
)
from counterpoise.errors import InputError
from counterpoise.types import Floats, Indices, Mask

MAX_TESTS = 1024
# The scorer and the fitting library may round a probability differently, which must not drop ties.
TIE_MARGIN = 1e-9


def recall_threshold(ranking: Ranking, rule: MinRecall) -> float:
    """The highest positive score at which an exact binomial bound on recall reaches the rule's.

    Below the k-th lowest of n positives lies a Beta(k, n - k + 1) share of all positives,
    whatever the scores' distribution.
    """
    positives = ranking.take(ranking.is_positive)
    weights, ranks = positives.weights, np.cumsum(positives.weights)
    unit = unit_weight(weights) * design_effect(ranks, weights, positives.clusters.groups)
    later = period_effect(ranks, weights, positives.clusters)
    caught = ranks / unit
    total = float(caught[-1])

    def is_enough(rows: Indices) -> Mask:
        missed = total - caught[rows] + 1
        return _beta_cdf(rule.value, caught[rows] / later, missed / later) <= 1 - rule.confidence

    if not is_enough(np.array([-1]))[0]:
        raise InputError(_too_few_for_recall(rule, total))
    rows = np.arange(len(caught))
    while len(rows) > 1:
        tried = evenly_spaced(len(rows), 32)
        first = int(is_enough(rows[tried]).argmax())
        rows = rows[tried[first - 1] + 1 if first else 0 : tried[first] + 1]
    return float(positives.scores[rows[0]]) * (1 - TIE_MARGIN)


def precision_threshold(ranking: Ranking, rule: MinPrecision) -> float:
    """Lower the threshold for as long as an exact binomial test says that precision is enough.

    Tests in a fixed order that stop at the first failure share one error rate. They start where
    the probabilities, rather than the labels, promise the clearest pass: the top few rows are too
    few to prove anything.
    """
    hit_unit = unit_weight(ranking.weights[ranking.is_positive])
    alarm_unit = unit_weight(ranking.weights[~ranking.is_positive])
    promising = np.flatnonzero(ranking.expected_hits >= rule.value * ranking.flagged)
    near = ranking.take(np.arange(ranking.ends[promising[-1] if len(promising) else 0] + 1))
    alike = design_effect(near.is_positive.astype(float), near.weights, near.clusters.groups)
    later = period_effect(near.is_positive.astype(float), near.weights, near.clusters)
    # In units of whole rows, hits and false alarms have these odds at the wanted precision.
    share = rule.value * alarm_unit / (rule.value * alarm_unit + (1 - rule.value) * hit_unit)

    def doubt(hits: Floats, alarms: Floats) -> Floats:
        n_hits, n_alarms = hits / (hit_unit * alike), alarms / (alarm_unit * alike)
        return _beta_cdf(
            share, np.maximum(n_hits, 1e-9) / later, (np.maximum(n_alarms, 0) + 1) / later
        )

    n_possible = int(np.searchsorted(ranking.flagged, ranking.hits[-1] / rule.value, "right"))
    cuts = evenly_spaced(max(n_possible, 1), MAX_TESTS)
    hoped = ranking.expected_hits[cuts]
    cuts = cuts[doubt(hoped, ranking.flagged[cuts] - hoped).argmin() :]
    passes = doubt(ranking.hits[cuts], ranking.false_alarms[cuts]) <= 1 - rule.confidence
    if not passes[0]:
        raise InputError(
            f"The held-out rows cannot show a precision of {rule.value:g} with confidence "
            f"{rule.confidence:g}: where the evidence is strongest, "
            f"{ranking.hits[cuts[0]] / ranking.flagged[cuts[0]]:.0%} of "
            f"{ranking.ends[cuts[0]] + 1:,} flagged rows are positive. Lower `value` or "
            "`confidence`, or train on more positive rows."
        )
    last = cuts[-1] if passes.all() else cuts[passes.argmin() - 1]
    return float(ranking.levels[last]) * (1 - TIE_MARGIN)


def _beta_cdf(x: float, a: Floats, b: Floats) -> Floats:
    """P(Binomial(a + b - 1, x) >= a), for fractional counts too."""
    from scipy.special import betainc  # Slow to import, and most predictions need no guarantee.

    return betainc(a, b, x)


def _too_few_for_recall(rule: MinRecall, n_rows: float) -> str:
    reachable = math.floor(1000 * (1 - rule.confidence) ** (1 / n_rows)) / 1000
    needs = "cannot be promised from any number of"
    if rule.value < 1:
        needs = f"needs {math.ceil(math.log1p(-rule.confidence) / math.log(rule.value)):,}"
    return (
        f"A recall of {rule.value:g} with confidence {rule.confidence:g} {needs} positive rows, "
        f"and the held-out ones count as {n_rows:,.0f}. They support a `value` up to "
        f"{reachable:g}; or lower `confidence`."
    )

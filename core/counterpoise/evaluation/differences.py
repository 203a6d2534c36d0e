"""Two models on the same rows. What both get wrong cancels, so the intervals are narrow."""

import math

import numpy as np

from counterpoise.decision.estimates import Estimate, Measure
from counterpoise.decision.evaluation import class_measures
from counterpoise.decision.metrics import CLASS_METRICS
from counterpoise.decision.models import relevance_of
from counterpoise.decision.money import money_measures
from counterpoise.decision.regression.evaluation import EVENT_METRICS, error_measures
from counterpoise.evaluation.metrics import top_measures
from counterpoise.evaluation.scored import ScoredRows
from counterpoise.scoring.clusters import Clusters

UNDEFINED = "These rows leave it undefined for one of the models."


def paired_differences(scored: ScoredRows, baseline: ScoredRows) -> dict[str, Estimate]:
    """Each metric of `scored` less that of `baseline`, which has the same rows in the same order.

    For a numeric target, the baseline's relevance says which values are rare for both.
    """
    ours, theirs = (_measures(each, baseline) for each in (scored, baseline))
    names = [*(CLASS_METRICS if scored.model.classes else theirs)]
    if _costs(scored) == _costs(baseline) and np.array_equal(
        scored.reweighted.y, baseline.reweighted.y
    ):
        for measures, each in ((ours, scored), (theirs, baseline)):
            if (prices := each.policy.prices) and prices.can_price(each.rows.amounts):
                measures |= money_measures(prices, each.reweighted, each.decided, each.rows)
        names += ["money_saved"] if "money_saved" in theirs else []
    ours, theirs = ours | top_measures(scored), theirs | top_measures(baseline)
    names += top_measures(baseline)
    return {
        name: _difference(ours[name], theirs[name], scored.rows.clusters)
        if name in ours and name in theirs
        else Estimate(reason=UNDEFINED)
        for name in names
    }


def _costs(scored: ScoredRows) -> list[object]:
    return [scored.policy.rule.get(name) for name in ("false_positive", "false_negative")]


def _measures(scored: ScoredRows, baseline: ScoredRows) -> dict[str, Measure]:
    found = class_measures(scored.reweighted, scored.decided)
    if scored.model.classes:
        return found
    errors = error_measures(scored.rows, relevance_of(baseline.model))
    errors["rmse"] = _root(errors.pop("mse"))
    if not np.array_equal(scored.reweighted.y, baseline.reweighted.y):
        return errors  # They alert on different levels.
    return errors | {f"alert_{name}": found[name] for name in EVENT_METRICS if name in found}


def _root(squared: Measure) -> Measure:
    slope = 0.5 / math.sqrt(squared.value) if squared.value else 0.0
    return Measure(math.sqrt(squared.value), slope * squared.influence, 0.0, 0.0)


def _difference(ours: Measure, theirs: Measure, clusters: Clusters) -> Estimate:
    influence = ours.influence - theirs.influence
    # Where few rows tell the models apart, the next such row may well favour the other.
    surprise = float(np.abs(influence).max())
    measure = Measure(ours.value - theirs.value, influence, surprise, surprise)
    return measure.estimate(clusters, -math.inf, math.inf)

"""Decisions on a regression model: passing a level is an event, to which every rule applies."""

from dataclasses import replace

import numpy as np

from counterpoise.decision.policies import policy_in
from counterpoise.decision.regression.distribution import fit_distribution
from counterpoise.decision.regression.relevance import Relevance
from counterpoise.decision.regression.residuals import ResidualModel, isotonic, passes
from counterpoise.decision.reweighting import ReweightedRows
from counterpoise.decision.rules import Rule, Side
from counterpoise.errors import InputError
from counterpoise.scoring.distribution import values_of
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.scoring.intervals import PredictionInterval, RowInterval, ValueInterval
from counterpoise.scoring.policy import Policy
from counterpoise.types import Floats

DEFAULT_COVERAGE = 0.9
ORDERED_POINTS = 400
EVENT_CLASSES = ("ordinary", "passing")


def resolve_level(
    rule: Rule, held_out: HeldOutPredictions, relevance: Relevance, *, is_monotone: bool = False
) -> Policy:
    """A policy of two classes, not passing and passing, with the `outlook` that feeds it."""
    return policy_on(
        fit_interval(held_out, rule, relevance, is_monotone=is_monotone), rule, held_out
    )


def policy_on(outlook: PredictionInterval, rule: Rule, held_out: HeldOutPredictions) -> Policy:
    reweighted = ReweightedRows.of(events(held_out, outlook), 1, EVENT_CLASSES, rule.prevalence)
    return replace(policy_in(reweighted, rule, held_out.amounts), outlook=outlook)


def fit_interval(
    held_out: HeldOutPredictions, rule: Rule, relevance: Relevance, *, is_monotone: bool = False
) -> PredictionInterval:
    """From each row's distribution or, where the scores hold no spread, from its value alone.

    If the model `is_monotone`, a higher value never has a lower chance of being above the level.
    """
    y, scores, weights = held_out.y, held_out.predictions, held_out.weights
    coverage, (level, side) = rule.coverage or DEFAULT_COVERAGE, _event(rule, relevance)
    if scores.size > len(y):
        outlook = RowInterval(coverage, level, side, fit_distribution(y, scores, weights))
        return _ordered(outlook, values_of(scores)) if is_monotone else outlook
    rows = np.flatnonzero(weights)
    residuals = ResidualModel.fit(y[rows], values_of(scores)[rows], weights[rows])
    down, up = residuals.reach(coverage, relevance.is_rare(residuals.y))
    floor, chances = 0.0 if y.min() >= 0 else None, residuals.chances(level, side)
    return ValueInterval(coverage, level, side, residuals.knots, down, up, floor, chances)


def events(held_out: HeldOutPredictions, outlook: PredictionInterval) -> HeldOutPredictions:
    """The held-out rows as those of a classifier of passing the outlook's level."""
    return replace(
        held_out,
        y=passes(held_out.y, outlook.level, outlook.side).astype(np.intp),
        predictions=outlook.probabilities(held_out.predictions),
    )


def _ordered(outlook: RowInterval, values: Floats) -> RowInterval:
    """The outlook with its chances made monotone in the value, by isotonic regression."""
    first, last = values.min(), values.max()
    beyond = ((last - first) or 1.0) * np.geomspace(0.01, 100, 40)
    within = np.quantile(values, np.linspace(0, 1, ORDERED_POINTS))
    evenly = np.linspace(first, last, ORDERED_POINTS)
    knots = np.unique(np.concatenate([first - beyond, within, evenly, last + beyond]))
    sign = 1 if outlook.side == "above" else -1
    chances = isotonic(outlook.summarize(knots)[2][::sign], np.ones(len(knots)))[::sign]
    return replace(outlook, ordered=np.array([knots, chances.clip(0.0, 1.0)]))


def _event(rule: Rule, relevance: Relevance) -> tuple[float, Side]:
    onsets = relevance.onsets()
    side = rule.side or next(iter(onsets))
    if rule.level is None and side not in onsets:
        raise InputError(f"The model has no rare values on the side {side!r}. Give a `level`.")
    return onsets[side] if rule.level is None else rule.level, side

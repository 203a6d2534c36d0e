"""From a rule and held-out predictions to a policy."""

from collections.abc import Sequence
from typing import assert_never

import numpy as np

from counterpoise.decision import optima
from counterpoise.decision.guarantees import precision_threshold, recall_threshold
from counterpoise.decision.money import cost_columns, not_priced, price_warnings, prices_for
from counterpoise.decision.ranking import Ranking
from counterpoise.decision.reweighting import ReweightedRows, class_code
from counterpoise.decision.rules import (
    AlertRate,
    Cost,
    FBeta,
    GMean,
    MinPrecision,
    MinRecall,
    Rule,
    Threshold,
)
from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise.scoring.amounts import Amounts
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.scoring.policy import Policy
from counterpoise.types import Codes, Floats, Label

FEW_POSITIVES = 20


def resolve(
    rule: Rule, held_out: HeldOutPredictions, positive: int, classes: Sequence[Label] | None = None
) -> Policy:
    """The policy that `rule` comes to for a classifier, or an `InputError` if there is none."""
    for name in ("level", "side", "coverage"):
        if getattr(rule, name) is not None:
            raise InputError(f"`{name}` is for regression, and this model predicts classes.")
    reweighted = ReweightedRows.of(held_out, positive, classes, rule.prevalence)
    return policy_in(reweighted, rule, held_out.amounts)


def policy_in(reweighted: ReweightedRows, rule: Rule, amounts: Amounts | None = None) -> Policy:
    """`amounts` are those of the traffic's rows."""
    prices = prices_for(rule, amounts, reweighted.weights)
    choice = None if cost_columns(rule) else _choose(reweighted, rule)
    return Policy(
        reweighted.n_classes,
        reweighted.positive,
        threshold=None if isinstance(choice, np.ndarray | None) else min(max(choice, 0.0), 1.0),
        costs=choice if isinstance(choice, np.ndarray) else None,
        shift=reweighted.shift,
        rule={"rule": rule.rule, **rule.model_dump(exclude_none=True)},
        warnings=(*_warnings(reweighted, rule, choice), *price_warnings(prices, amounts)),
        prices=prices,
    )


def least_cost_labels(reweighted: ReweightedRows, rule: Rule, amounts: Amounts | None) -> Codes:
    """The labels under costs from a column, which depend on no other row."""
    policy = policy_in(reweighted, rule, amounts)
    assert policy.prices is not None
    if not policy.prices.can_price(amounts):
        raise InputError(not_priced(policy.prices))
    return policy.decide(reweighted.probabilities, policy.prices.costs(len(reweighted.y), amounts))


def rule_not_met(error: InputError) -> Notice:
    """The warning of a training that fell back on the default rule."""
    return Notice("rule_not_met", f"The decision is the best F1, not the one asked for. {error}")


def _choose(reweighted: ReweightedRows, rule: Rule) -> float | Floats:
    """A threshold, or a matrix of costs."""
    is_binary = reweighted.n_classes == 2
    match rule:
        case Threshold():
            return rule.value
        case Cost():
            return _least_cost(reweighted, rule)
        case FBeta() if is_binary:
            return optima.f_beta_threshold(reweighted.ranking, rule.beta)
        case FBeta():
            return optima.macro_f_beta_costs(
                reweighted.probabilities, reweighted.weights, rule.beta
            )
        case GMean() if is_binary:
            return optima.g_mean_threshold(reweighted.ranking)
        case GMean():
            return optima.g_mean_costs(reweighted.probabilities, reweighted.weights)
        case AlertRate():
            return reweighted.ranking.threshold(_alert_cut(reweighted.ranking, rule))
        case MinRecall():
            return recall_threshold(_evidence(reweighted, rule), rule)
        case MinPrecision():
            return precision_threshold(_evidence(reweighted, rule), rule)
    assert_never(rule)


def _evidence(reweighted: ReweightedRows, rule: Rule) -> Ranking:
    if not reweighted.ranking.has_both_sides:
        raise InputError(
            f"The rule {rule.rule!r} needs held-out rows both with and without "
            f"{reweighted.classes[reweighted.positive]!r}. Choose another, or train on more rows."
        )
    return reweighted.ranking


def _alert_cut(ranking: Ranking, rule: AlertRate) -> int:
    """The last cut within the rate, or -1 if even the first flags too many."""
    allowed = rule.value * ranking.flagged[-1] * (1 + 1e-12)
    return int(np.searchsorted(ranking.flagged, allowed, "right")) - 1


def _least_cost(reweighted: ReweightedRows, rule: Cost) -> float | Floats:
    if isinstance(rule.false_positive, float) and isinstance(rule.false_negative, float):
        return rule.false_positive / (rule.false_positive + rule.false_negative)
    costs = _cost_matrix(rule, reweighted.classes)
    if reweighted.n_classes == 2:
        yes, no = reweighted.positive, 1 - reweighted.positive
        alarm, miss = costs[no, yes] - costs[no, no], costs[yes, no] - costs[yes, yes]
        if alarm > 0 and miss > 0:
            return float(alarm / (alarm + miss))
    return costs


def _cost_matrix(rule: Cost, classes: Sequence[Label]) -> Floats:
    n = len(classes)
    if isinstance(rule.matrix, dict):
        costs = 1 - np.eye(n)
        for true, row in rule.matrix.items():
            at = class_code(true, classes, "matrix")
            for predicted, cost in row.items():
                costs[at, class_code(predicted, classes, "matrix")] = cost
        return costs
    if [len(row) for row in rule.matrix or ()] != [n] * n:
        raise InputError(
            f"`matrix` needs {n} rows of {n} costs: a row for each true class and a column for "
            f"each predicted one, in the order {', '.join(map(repr, classes[:20]))}."
        )
    return np.array(rule.matrix, dtype=float)


def _warnings(reweighted: ReweightedRows, rule: Rule, choice: float | Floats | None) -> list[str]:
    if isinstance(rule, FBeta | GMean):
        n_positive = np.count_nonzero(reweighted.weights[reweighted.y == reweighted.positive])
        if n_positive < FEW_POSITIVES:
            sentence = (
                f"The decision is uncertain: only {n_positive} of the held-out rows are "
                f"{reweighted.classes[reweighted.positive]!r}."
            )
            return [Notice("decision_uncertain", sentence, n_rows=int(n_positive))]
    if isinstance(rule, AlertRate) and choice is not None:
        is_flagged = reweighted.probabilities[:, reweighted.positive] >= choice
        rate = np.average(is_flagged, weights=reweighted.weights)
        if abs(rate - rule.value) > 0.1 * rule.value:
            sentence = (
                f"The threshold flags {rate:.2%} of the held-out rows rather than "
                f"{rule.value:.2%}, because they are few or share their probabilities."
            )
            return [Notice("alert_rate_missed", sentence, rate=float(rate))]
    return []

"""Costs from a column, and the money that a decision saves."""

import math
from collections.abc import Sequence
from dataclasses import replace
from typing import TYPE_CHECKING

import numpy as np

from counterpoise.decision.estimates import Estimate, Measure
from counterpoise.decision.ranking import Ranking
from counterpoise.decision.reweighting import ReweightedRows
from counterpoise.decision.rules import ColumnCost, Cost, Rule
from counterpoise.decision.statistics import unit_weight
from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise.scoring.amounts import USUAL_REFUNDS, Amounts, holds_numbers
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.scoring.prices import FALSE_NEGATIVE, FALSE_POSITIVE, Price, Prices
from counterpoise.tables import Column, match_names
from counterpoise.types import Codes, Floats
from counterpoise.wording import listed, percent

if TYPE_CHECKING:
    from counterpoise.scoring.model import Model

MONEY_METRICS = ("cost", "money_saved", "money_saved_over_threshold")


def cost_columns(rule: Rule | None) -> list[str]:
    """The columns that a rule's costs come from."""
    costs = (rule.false_positive, rule.false_negative) if isinstance(rule, Cost) else ()
    return list(dict.fromkeys(cost.column for cost in costs if isinstance(cost, ColumnCost)))


def prices_for(rule: Rule, amounts: Amounts | None, weights: Floats) -> Prices | None:
    """A rule's two prices, if it has them. `amounts` and `weights` are the held-out rows'."""
    if not isinstance(rule, Cost) or rule.false_positive is None or rule.false_negative is None:
        return None
    costs = (rule.false_positive, rule.false_negative)
    return Prices(*(_price(cost, amounts, weights) for cost in costs))


def check_cost_columns(
    rule: Rule | None, columns: Sequence[Column], target: str | None, *, are_all: bool = True
) -> None:
    """Raise an `InputError` unless the rule's costs come from numbers that rows will have.

    `target` names a target that no cost can come from. Unless the `columns` `are_all` that rows
    may have, a name outside them passes.
    """
    by_name = {column.name: column for column in columns}
    for name in cost_columns(rule):
        if target is not None and match_names([name], [target]):
            raise InputError(
                f"A cost cannot come from the target {target!r}, which is unknown when this "
                "model decides. Name another column."
            )
        found = match_names([name], by_name).get(name)
        if (found is None and are_all) or (found and not holds_numbers(by_name[found])):
            usable = [c.name for c in columns if holds_numbers(c) and c.name != target]
            raise InputError(
                f"A cost comes from a column of numbers, and {name!r} is none of the model's: "
                f"{listed(usable, 20) if usable else 'it has none'}."
            )


def priceable(
    model: "Model", rows: HeldOutPredictions, rule: Rule, *, is_default: bool = False
) -> HeldOutPredictions:
    """The model's held-out `rows`, with amounts that describe the rule's columns, if it has any.

    One request may name a column that training never saw. A rule that `is_default` may not, since
    a misspelt name would make every prediction fail.
    """
    if not cost_columns(rule):
        return rows
    target = model.target if model.spread else None
    columns = [*model.columns, *(rows.amounts.described.values() if rows.amounts else ())]
    columns += [Column(name=target, type="number")] if target else []
    are_all = is_default and rows.amounts is not None
    columns = list({column.name: column for column in columns}.values())
    check_cost_columns(rule, columns, None if target else model.target, are_all=are_all)
    if rows.amounts is not None:
        return rows
    described = [column.model_dump() for column in columns if holds_numbers(column)]
    return replace(rows, amounts=Amounts(described, np.zeros((0, len(rows.y))), target))


def money_metrics(
    prices: Prices | None,
    reweighted: ReweightedRows,
    decided: Codes | None,
    rows: HeldOutPredictions,
    if_undecided: str | None = None,
) -> dict[str, Estimate]:
    """What the decisions cost over all these rows, and what they saved.

    Parameters
    ----------
    prices : a policy's `prices`. Without any, there are no metrics.
    reweighted : the rows' classes, weights and served probabilities.
    decided : each row's decided class, of shape (rows,).
    rows : the same rows, for their `amounts` and, of a numeric target, their true values.
    if_undecided : the reason to give where `decided` is None.

    Returns
    -------
    `cost`, the errors' total; `money_saved`, against flagging nothing; and
    `money_saved_over_threshold`, against the one threshold that is best on these very rows.
    """
    if prices is None:
        return {}
    if not prices.can_price(rows.amounts):
        return dict.fromkeys(MONEY_METRICS, Estimate(reason=not_priced(prices)))
    if decided is None:
        return dict.fromkeys(MONEY_METRICS, Estimate(reason=if_undecided))
    return {
        name: total.estimate(reweighted.clusters, 0.0 if name == "cost" else -math.inf, math.inf)
        for name, total in money_measures(prices, reweighted, decided, rows).items()
    }


def money_measures(
    prices: Prices, reweighted: ReweightedRows, decided: Codes, rows: HeldOutPredictions
) -> dict[str, Measure]:
    """The same totals with each row's part in them, as paired differences need."""
    costs = prices.costs(len(rows.y), rows.amounts, np.broadcast_to(rows.y, (2, len(rows.y))))
    is_positive, is_flagged = reweighted.y == reweighted.positive, decided == reweighted.positive
    # What flagging each row gains.
    gains = np.where(is_positive, costs[FALSE_NEGATIVE], -costs[FALSE_POSITIVE])
    threshold = _best_threshold(reweighted.ranking, gains)
    is_over = reweighted.probabilities[:, reweighted.positive] >= threshold
    by_row = (
        np.abs(gains) * (is_positive != is_flagged),
        gains * is_flagged,
        gains * (1.0 * is_flagged - is_over),
    )
    weights = reweighted.weights
    # One more row could go wrong with the largest amount at stake, though against the threshold
    # only among the rows on which the two differ.
    stakes = (gains, gains, by_row[2])
    found = {}
    for name, values, stake in zip(MONEY_METRICS, by_row, stakes, strict=True):
        surprise = unit_weight(weights) * float(np.abs(stake).max())
        influence = weights * (values - np.average(values, weights=weights))
        found[name] = Measure(float(weights @ values), influence, surprise, surprise)
    return found


def not_priced(prices: Prices) -> str:
    names = listed([column.name for column in prices.columns])
    return f"The values of {names} were not kept for these rows. Evaluate the model on a file."


def price_warnings(prices: Prices | None, amounts: Amounts | None) -> list[str]:
    """An amount with the other sign, as debits often have, would make an error free."""
    warnings = list[str]()
    for price in prices.both if prices else ():
        name = price.source.name if price.source else None
        values = amounts.get(name) if amounts and name else None
        if values is None:
            continue
        if (share := float(np.mean(price.plus + price.times * values < 0))) > USUAL_REFUNDS:
            sentence = (
                f"{name!r} gives a negative cost, which counts as 0, for {percent(share)} of the "
                "held-out rows. If losses are written as negative, make `times` negative."
            )
            warnings.append(Notice("cost_negative", sentence, column=name, share=share))
    return warnings


def _price(cost: float | ColumnCost, amounts: Amounts | None, weights: Floats) -> Price:
    if not isinstance(cost, ColumnCost):
        return Price(float(cost))
    if amounts and amounts.target and match_names([cost.column], [amounts.target]):
        return Price(cost.plus, cost.times, is_target=True)
    column, typical = Column(name=cost.column, type="number"), None
    if amounts and (name := match_names([cost.column], amounts.described).get(cost.column)):
        column, values = amounts.described[name], amounts.get(name)
        if values is not None and (known := weights * ~np.isnan(values)).any():
            typical = float(np.average(np.nan_to_num(values), weights=known))
    return Price(cost.plus, cost.times, column.model_dump(), typical)


def _best_threshold(ranking: Ranking, gains: Floats) -> float:
    saved = ranking.running(gains[ranking.rows] * ranking.weights)
    return float(ranking.levels[saved.argmax()]) if saved.max() > 0 else math.inf

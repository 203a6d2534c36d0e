"""Wider intervals for held-out rows that were chosen for labelling, and weighted afterwards.

An ordinary interval takes the weights for true. These are estimates, and they cannot show rare rows
of a kind that nobody has labelled. So an interval must also span those of other likely tables.
"""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from counterpoise.decision.estimates import Estimate
from counterpoise.decision.policies import policy_in
from counterpoise.decision.reweighting import ReweightedRows
from counterpoise.decision.rules import DEFAULT_RULE
from counterpoise.decision.statistics import sums_by, unit_weight
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.types import Codes

# How far the log weight of the mistakes may be off, times the root of the effective sample size.
# Rows are chosen for being hard, so they mostly overstate the mistakes. Set for 95% coverage.
FEWER_MISTAKES, MORE_MISTAKES = -14.0, 5.0


def other_tables(
    held_out: HeldOutPredictions, positive: int, labels: Codes | None
) -> Iterator[tuple[HeldOutPredictions, Codes | None]]:
    """What else the rows may stand for, each with its `labels`. Nothing, unless they are chosen."""
    if not held_out.are_chosen:
        return
    rows = replace(held_out, are_chosen=False)
    y, weights = rows.y.astype(np.intp), rows.weights
    policy = policy_in(ReweightedRows.of(rows, positive), DEFAULT_RULE)
    is_mistake = policy.decide(rows.predictions) != y
    n_effective = weights.sum() / unit_weight(weights)
    for reach in (FEWER_MISTAKES, MORE_MISTAKES):
        factors = np.exp(is_mistake * reach / np.sqrt(n_effective))
        yield replace(rows, weights=weights * factors), labels

    # Rare rows that look ordinary: as many as the next ordinary label would have stood for.
    sizes = sums_by(y, weights)
    ordinary = np.flatnonzero(y == sizes.argmax())
    rare = np.setdiff1d(y, sizes.argmax())
    both = np.r_[np.arange(len(y)), ordinary]
    hidden = replace(
        rows.take(both),
        y=np.r_[y, np.resize(rare, len(ordinary))],
        weights=np.r_[weights, weights[ordinary] ** 2 / sizes.max()],
    )
    yield hidden, None if labels is None else labels[both]


def widen(estimate: Estimate, other: Estimate) -> None:
    """Make the first interval span the second."""
    if estimate.low is not None and other.low is not None:
        estimate.low = min(estimate.low, other.low)
    if estimate.high is not None and other.high is not None:
        estimate.high = max(estimate.high, other.high)

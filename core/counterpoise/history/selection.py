"""Choose among the proposed features with a quick booster."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.history.definition import Feature
from counterpoise.history.events import MISSING, combined
from counterpoise.history.plan import plan_of
from counterpoise.history.proposal import Proposal
from counterpoise.history.state import State
from counterpoise.history.statistics import STATISTICS
from counterpoise.types import Floats, Indices, Mask

MAX_FEATURES = 48
# Where too few rows can say which features help, the learners are left to choose among more.
MAX_UNPROVEN_FEATURES, LEAST_RARE_ROWS = 96, 40
# Features are kept until they hold this share of the gain.
KEPT_GAIN = 0.98
# What one second of choosing affords.
CELLS_A_SECOND, ENTRIES_A_SECOND = 1_500_000, 15_000_000
MAX_ENTRIES = 150_000_000
# A count that follows the time this closely is a calendar, and later rows lie beyond its values.
MAX_TREND = 0.6

_BOOSTER = {
    "learning_rate": 0.12,
    "num_leaves": 15,
    "min_data_in_leaf": 20,
    "feature_fraction": 0.3,
    "lambda_l2": 10.0,
    "max_bin": 63,
    "verbose": -1,
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
}


@dataclass(frozen=True)
class LabelledExamples:
    """The table's `rows` that have a target, and what a quick model knows of them.

    Attributes
    ----------
    targets : list of ndarray of shape (n,)
        The values, or for each class of interest whether a row has it.
    is_rare : ndarray of shape (n,)
    own : callable
        From positions among `rows` to the features that those rows have without history.
    categorical : list of int
        Which of those hold codes.
    """

    rows: Indices
    targets: Sequence[NDArray[Any]]
    is_rare: Mask
    own: Callable[[Indices], Floats]
    categorical: Sequence[int] = ()

    def draw(self, among: Indices, most: int, order: NDArray[Any]) -> tuple[Indices, Floats]:
        """Positions, of which up to a quarter are rare, and how many rows each stands for.

        `order` has a pseudo-random number for each row of the table.
        """
        among = among[np.argsort(order[self.rows[among]], kind="stable")]
        rare, usual = among[self.is_rare[among]], among[~self.is_rare[among]]
        n_rare = min(len(rare), max(most // 4, most * len(rare) // max(len(among), 1)))
        parts = [(rare, n_rare), (usual, min(len(usual), most - n_rare))]
        weights = [np.full(n, len(part) / max(n, 1)) for part, n in parts]
        return np.concatenate([part[:n] for part, n in parts]), np.concatenate(weights)

    def fit(self, X: Floats, y: NDArray[Any], n_trees: int, weights: Floats | None = None) -> Any:
        """`X` starts with the rows' own features."""
        import lightgbm

        objective = {"objective": "binary" if y.dtype == bool else "l2"}
        data = lightgbm.Dataset(X, y, weight=weights, categorical_feature=list(self.categorical))
        wide = {"feature_fraction": max(0.3, min(8 / X.shape[1], 1.0))}
        return lightgbm.train(_BOOSTER | objective | wide, data, n_trees)

    def gains(self, X: Floats, drawn: Indices, n_trees: int = 80) -> Floats:
        """Each column's share of what the splits of a quick model gain."""
        total = np.zeros(X.shape[1])
        for target in self.targets:
            if np.ptp(target[drawn].astype(float)):
                gains = self.fit(X, target[drawn], n_trees).feature_importance("gain")
                total += gains / (gains.sum() or 1.0)
        return total / (total.sum() or 1.0)


class Candidates:
    """The proposed features on as much of a log as the time allows.

    Parameters
    ----------
    proposal : Proposal
    examples : LabelledExamples
    among : ndarray
        Positions among the examples that features will be asked for.
    seconds : float
        This sets sizes and is no deadline, so that every machine makes the same choice.
    """

    def __init__(
        self, proposal: Proposal, examples: LabelledExamples, among: Indices, seconds: float
    ):
        self.examples, self.events = examples, proposal.events
        self.features = _interleaved(proposal.groups)
        self.n_rows = int(np.clip(CELLS_A_SECOND * seconds / len(self.features), 2_000, 80_000))
        self.order = self.events.fingerprints()
        definition = proposal.definition.changed(features=self.features)
        plan = plan_of(definition, self.features)
        width = 2 * len(plan.indexes) + len(plan.totals)
        most = int(min(ENTRIES_A_SECOND * seconds, MAX_ENTRIES) / width) + 20_000
        times, is_held = self.events.times, self.events.times != MISSING
        if owner := definition.own_clock:
            keys = self.events.keys[:, definition.key_names.index(owner)]
            shares = combined([keys]) % (len(keys) // most + 1)
            is_held &= shares == np.bincount(shares[examples.rows[among]]).argmax()
        else:
            is_held &= times <= times[examples.rows[among]].max()
            if is_held.sum() > most:
                is_held &= times >= np.partition(times[is_held], -most)[-most]
        self.among = among[is_held[examples.rows[among]]]
        self._state = State(definition, self.events[is_held])
        self._is_shared = definition.own_clock is None

    def of(self, positions: Indices) -> Floats:
        return self._state.measure(self.events[self.examples.rows[positions]])

    def usable(self, X: Floats, positions: Indices) -> Indices:
        """The features that vary, are no copy of an earlier one and do not just tell the time."""
        step = len(X) // 4_000 + 1
        X, times = X[::step], self.events.times[self.examples.rows[positions[::step]]]
        is_usable, seen = np.zeros(X.shape[1], bool), set()
        for at, (feature, column) in enumerate(zip(self.features, X.T, strict=True)):
            cells = np.where(np.isnan(column), -np.inf, column)
            is_usable[at] = cells.min() < cells.max() and cells.tobytes() not in seen
            is_growing = STATISTICS[feature.statistic].grows and not feature.span.last
            if is_usable[at] and is_growing and self._is_shared and np.ptp(times):
                is_usable[at] = _rank_correlation(cells, times) < MAX_TREND
            if is_usable[at]:
                seen.add(cells.tobytes())
        return np.flatnonzero(is_usable)


def select_features(
    proposal: Proposal, examples: LabelledExamples, untested: Indices, seconds: float
) -> list[Feature]:
    """The features worth keeping, the best first.

    Only the targets of the examples `untested` are read, so that the choice flatters no metric.
    """
    is_rare = examples.is_rare[untested]
    n_informative = min(is_rare.sum(), (~is_rare).sum()) if is_rare.any() else len(untested) // 10
    can_judge = n_informative >= LEAST_RARE_ROWS and _has_due_labels(
        proposal, examples.rows[untested]
    )
    among = untested if can_judge else np.arange(len(examples.rows))
    candidates = Candidates(proposal, examples, among, seconds)
    if not can_judge:
        drawn = candidates.among[np.argsort(candidates.order[examples.rows[candidates.among]])]
        usable = candidates.usable(candidates.of(drawn[:4_000]), drawn[:4_000])
        return [candidates.features[at] for at in usable[:MAX_UNPROVEN_FEATURES]]
    drawn, _ = examples.draw(candidates.among, candidates.n_rows, candidates.order)
    X, own = candidates.of(drawn), examples.own(drawn)
    if not len(usable := candidates.usable(X, drawn)):
        return []
    gains = examples.gains(np.hstack([own, X[:, usable]]), drawn)[own.shape[1] :]
    best = np.argsort(-gains, kind="stable")
    n_kept = np.searchsorted(np.cumsum(gains[best]), KEPT_GAIN * gains.sum()) + 1
    return [candidates.features[at] for at in usable[best[: min(n_kept, MAX_FEATURES)]]]


def _has_due_labels(proposal: Proposal, rows: Indices) -> bool:
    """Whether the rows reach a few moments past the first at which a label was due."""
    definition, times = proposal.definition, proposal.events.times
    known = times[times != MISSING]
    ready = known.min() + definition.ticks(definition.label_delay or 0.0)
    return len(np.unique(times[rows][times[rows] > ready])) >= 3


def _interleaved(groups: Sequence[Sequence[Feature]]) -> list[Feature]:
    """Any first part of the result has the same share of every group."""
    placed = [(at / len(group), f) for group in groups for at, f in enumerate(group)]
    return list(dict.fromkeys(feature for _, feature in sorted(placed, key=lambda pair: pair[0])))


def _rank_correlation(first: NDArray[Any], second: NDArray[Any]) -> float:
    ranks = [np.searchsorted(np.sort(values), values) for values in (first, second)]
    return float(np.corrcoef(ranks[0], ranks[1])[0, 1])

"""Shapley values of any scorer, against background rows.

A coalition of columns is worth the mean score of the background rows once those columns are
replaced by the explained row's. Few columns allow every coalition to be scored. Otherwise each
background row *walks* to the explained row, a column at a time, and a column is credited with the
change that its step made. Every walk has an order of its own, so their errors cancel far sooner
than if all background rows shared each order, and the credits still add up exactly.
"""

from dataclasses import dataclass
from functools import cached_property, lru_cache
from math import comb
from typing import Any

import numpy as np

from counterpoise.scoring.blocks import Scorer
from counterpoise.types import Floats, Indices, Mask, Matrix

# Scorings for each background row. They pay for every coalition of 6 columns, or for one walk and
# its reverse through 33. More columns still get that one pair.
SCORINGS = 64
CELLS_AT_ONCE = 1 << 20
TRIED_ORDERS, MOST_HERDED_ORDERS, MOST_HERDED_COLUMNS = 32, 320, 62


@dataclass(frozen=True, eq=False)
class Shapley:
    """Splits the outputs of `score` among columns. `sources` has each feature's column, rising."""

    score: Scorer
    background: Matrix
    sources: Indices

    @property
    def n_columns(self) -> int:
        return int(self.sources[-1]) + 1

    @cached_property
    def background_scores(self) -> Floats:
        return self.score(self.background)

    def values(self, row: Matrix, own: Floats, scorings: int = SCORINGS) -> Floats:
        """For one row (1, features) that scores `own`, an array (columns, outputs).

        It adds up to `own` less the mean background score, and depends on no other row.
        """
        n_columns, n_background = self.n_columns, self.background.shape[0]
        if n_columns < (scorings + 2).bit_length():
            return self._enumerated(row, own)
        n_walks = 2 * max(scorings // (2 * n_columns - 2), 1)
        starts = np.arange(n_background).repeat(n_walks)
        return self.walked(row, own, starts, *column_orders(n_background, n_walks, n_columns))

    def walked(
        self, row: Matrix, own: Floats, starts: Indices, orders: Indices, turns: Indices
    ) -> Floats:
        """The mean credits of walks from the background rows `starts`, by `column_orders`."""
        # A column in which both rows agree changes nothing, and needs no scoring.
        used, places = np.unique(starts, return_inverse=True)
        walk, turn = np.nonzero(self._differences(row, used)[places[:, None], orders])
        is_first, is_last = np.diff(walk, prepend=-1) > 0, np.diff(walk, append=len(starts)) > 0
        after = np.tile(own, (len(walk), 1))
        inner = walk[~is_last]
        if len(inner):
            after[~is_last] = self._score_mixed(row, starts[inner], turns, inner, turn[~is_last])
        before = np.roll(after, 1, axis=0)
        before[is_first] = self.background_scores[starts[walk[is_first]]]
        columns = orders[walk, turn]
        credits = [np.bincount(columns, change, self.n_columns) for change in (after - before).T]
        return np.column_stack(credits) / len(starts)

    def _enumerated(self, row: Matrix, own: Floats) -> Floats:
        n_columns, n_background = self.n_columns, self.background.shape[0]
        coalitions, bits = np.arange(1 << n_columns), 1 << np.arange(n_columns)
        scores = np.empty((len(coalitions), n_background, len(own)))
        scores[0], scores[-1] = self.background_scores, own
        if n_columns > 1:
            # As a walk, a coalition's members have turn 0 and all others turn 1.
            turns = (coalitions[:, None] & bits == 0).astype(np.intp)
            inner, starts = np.indices(scores[1:-1].shape[:2]).reshape(2, -1)
            mixed = self._score_mixed(row, starts, turns, inner + 1, np.zeros_like(inner))
            scores[1:-1] = mixed.reshape(scores[1:-1].shape)
        worth = scores.mean(axis=1)
        by_size = [1 / (n_columns * comb(n_columns - 1, size)) for size in range(n_columns)]
        weights = np.array([*by_size, 0.0])[np.bitwise_count(coalitions), None]
        return ((worth[coalitions | bits[:, None]] - worth) * weights).sum(axis=1)

    def _differences(self, row: Matrix, used: Indices) -> Mask:
        """Of shape (the `used` background rows, columns)."""
        background = self.background[used]
        if isinstance(background, np.ndarray):
            is_same = (background == row) | (np.isnan(background) & np.isnan(row))
            rows, features = np.nonzero(~is_same)
        else:
            rows, features = (background - row[np.zeros(background.shape[0], np.intp)]).nonzero()
        differs = np.zeros((background.shape[0], self.n_columns), dtype=bool)
        differs[rows, self.sources[features]] = True
        return differs

    def _score_mixed(
        self, row: Matrix, starts: Indices, turns: Indices, walks: Indices, reached: Indices
    ) -> Floats:
        """Score background rows in which `row` replaced the columns whose turn was `reached`."""
        width = max(row.size, self.background.size // self.background.shape[0], self.n_columns)
        step = max(CELLS_AT_ONCE // width, 128)
        parts = (slice(at, at + step) for at in range(0, len(starts), step))
        mixed = (
            self._mixed(row, starts[at], turns[walks[at]] <= reached[at, None]) for at in parts
        )
        return np.concatenate([self.score(X) for X in mixed])

    def _mixed(self, row: Matrix, starts: Indices, is_replaced: Mask) -> Matrix:
        others: Any = self.background[starts]
        if isinstance(self.background, np.ndarray):
            if len(self.sources) > self.n_columns:
                is_replaced = is_replaced[:, self.sources]
            return np.where(is_replaced, row, others)
        copies: Any = row[np.zeros_like(starts)]
        for part, is_dropped in ((others, is_replaced), (copies, ~is_replaced)):
            rows = np.arange(len(starts)).repeat(np.diff(part.indptr))
            part.data[is_dropped[rows, self.sources[part.indices]]] = 0.0
        return others + copies


@lru_cache(maxsize=16)
def column_orders(n_rows: int, n_walks: int, n_columns: int) -> tuple[Indices, Indices]:
    """For an even number of walks a row, the column of each turn and the turn of each column.

    Each order is followed by its reverse, which splits the joint effect of any two columns
    exactly. What is left cancels sooner the more the orders differ.
    """
    rng, n_pairs = np.random.default_rng(0), n_rows * n_walks // 2
    if 1 < n_columns <= MOST_HERDED_COLUMNS and n_pairs <= MOST_HERDED_ORDERS:
        forward = _herded(rng.random((n_pairs, TRIED_ORDERS, n_columns)).argsort(), n_walks // 2)
    else:
        forward = rng.random((n_pairs, n_columns)).argsort()
    orders = np.stack([forward, forward[:, ::-1]], axis=1).reshape(-1, n_columns)
    return orders, orders.argsort()


def _herded(tried: Indices, pairs_a_row: int) -> Indices:
    """Of each (tries, columns), the order least like those before it, above all its row's own.

    Two orders are alike if they put the same columns, or all the others, before each column.
    """
    n_columns, bits = tried.shape[2], 1 << tried
    earlier = np.take_along_axis(bits.cumsum(axis=2) - bits, tried.argsort(), axis=2)
    likeness = np.cosh(np.linspace(-2, 2, n_columns))
    chosen, taken = np.zeros(len(tried), np.intp), np.empty_like(earlier[:, 0])
    for at, own in enumerate(earlier):
        alike = likeness[np.bitwise_count(own[:, None] ^ taken[:at])].sum(axis=2)
        alike[:, at - at % pairs_a_row :] *= 3
        # Rounded, so that a tie falls the same way on every processor.
        chosen[at] = alike.sum(axis=1).round(6).argmin()
        taken[at] = own[chosen[at]]
    return tried[np.arange(len(tried)), chosen]

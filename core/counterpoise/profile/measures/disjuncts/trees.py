"""Unpruned trees under cross-validation, grown on every row but only where a watched row goes.

Leaf sizes depend on the number of rows, so a tree on a sample would find other disjuncts.
Skipping the branches that no watched row takes saves time and changes nothing.
"""

from dataclasses import dataclass

import numpy as np

from counterpoise.profile.measures.disjuncts.growing import grow_tree
from counterpoise.profile.rows.numeric_view import Numbers
from counterpoise.threads import in_threads
from counterpoise.types import Codes, Indices
from counterpoise.validation.folds import stratified_folds

N_FOLDS = 5


@dataclass(frozen=True)
class Leaves:
    """Where the watched rows end up. All but `folds` have shape (n_folds, n_watched).

    A leaf's size is the number of training rows that it classifies correctly.
    """

    folds: Indices
    ids: Indices
    sizes: Indices
    predictions: Codes

    def first(self, n_rows: int) -> "Leaves":
        return Leaves(*(values[..., :n_rows] for values in vars(self).values()))

    def held_out(self, values: Indices) -> Indices:
        """Each row's value in the tree that did not see it."""
        return values[self.folds, np.arange(len(self.folds))]


def grow_leaves(
    view: Numbers,
    y: Codes,
    watched: Indices,
    rng: np.random.Generator,
    given: Indices | None = None,
) -> Leaves:
    """`view` is overwritten, as a copy would be the largest array of a profile.

    Folds are `given` where rows are related.
    """
    folds = stratified_folds(y, N_FOLDS, rng) if given is None else given
    # Cuts are evenly spaced, so long tails are pulled in first.
    tamed = np.arcsinh(np.multiply(view, 4, out=view), out=view)
    is_watched = np.zeros(len(y), dtype=bool)
    is_watched[watched] = True

    def grow(fold: int) -> Indices:
        rows = np.flatnonzero((folds != fold) | is_watched)
        return grow_tree(tamed, y, rows, folds != fold, is_watched)[watched]

    grown = np.array(in_threads(grow, N_FOLDS))
    return Leaves(folds[watched], *grown.transpose(2, 0, 1))

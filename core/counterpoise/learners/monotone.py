"""What learners share to keep their output rising or falling with some features.

`monotone` holds 1, -1 or 0 for each of the first features, as in scikit-learn's `monotonic_cst`.
With two classes it is about the second.
"""

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import NDArray
from scipy import sparse

from counterpoise.errors import InputError
from counterpoise.scoring import Preparation
from counterpoise.scoring.predictors.preparation import Operation
from counterpoise.types import Indices, Matrix

Monotone: TypeAlias = Sequence[int]


def unconstrained(categorical: Sequence[int], monotone: Monotone) -> list[int]:
    """A constrained boolean is learnt as the numbers 0 and 1."""
    return [at for at in categorical if at >= len(monotone) or not monotone[at]]


def directions(
    monotone: Monotone, n_features: int, n_classes: int, preparation: Preparation | None
) -> Indices:
    """One for each feature that the learner reads. Preparing a number keeps its order."""
    if any(monotone) and n_classes > 2:
        raise InputError("Monotone constraints need two classes, or a numeric target.")
    found = np.zeros(n_features, dtype=np.intp)
    found[: len(monotone)] = monotone
    if preparation is None:
        return found
    found = found[preparation.origins]
    for at in np.flatnonzero(found[: len(preparation.sources)]).tolist():
        _, operation, table = preparation.step(at)
        # A flag for missing values is the same for all numbers, so a missing value may have any
        # effect.
        found[at] *= operation != Operation.CLIP or table[1] != table[2]
    return found


def lightgbm_constraints(signs: Indices, objective: str) -> dict[str, Any]:
    # Its other methods fit a little better, but can break the constraints.
    settings = {"monotone_constraints": signs.tolist(), "monotone_constraints_method": "basic"}
    # LightGBM refits the leaves of the absolute loss, and so refuses to constrain it.
    return settings | ({"objective": "huber", "alpha": 0.1} if objective == "regression_l1" else {})


def sign_layers(layers: list[NDArray[np.float32]], signs: Indices) -> None:
    """Fill each (inputs, units) with the signs that keep a ReLU network monotone.

    Half of the hidden units rise with the constraints and half fall, so that the output can bend
    either way. The one output rises.
    """
    for layer in layers:
        own = 1 - 2 * (np.arange(layer.shape[1]) % 2)
        layer[:], signs = np.outer(signs, own), own


def with_signs(solve: Callable[[Matrix], Any], rows: Matrix, signs: Indices) -> Any:
    """A linear model of `solve`, fitted again without each feature whose sign came out wrong."""
    model, is_kept = solve(rows), np.ones(len(signs))
    while signs.any() and (is_wrong := signs * model.coef_.ravel() < 0).any():
        is_kept[is_wrong] = 0.0
        model = solve(
            rows @ sparse.diags_array(is_kept) if sparse.issparse(rows) else rows * is_kept
        )
        model.coef_ *= is_kept
    return model

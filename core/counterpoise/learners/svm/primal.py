"""Newton's method for a linear model under the squared hinge loss.

Only rows outside their margin shape a step, and with a rare class most rows soon are inside.
"""

from typing import Any

import numpy as np
from scipy.optimize import brentq
from scipy.sparse.linalg import LinearOperator, cg

from counterpoise.learners.base import Deadline
from counterpoise.types import Floats

MAX_STEPS = 50
TOLERANCE = 1e-4
# Wider or sparse rows are solved by conjugate gradients, which never form the Hessian.
MAX_DIRECT_FEATURES = 1000


def solve_primal(
    rows: Any, low: Floats, high: Floats, costs: Floats, deadline: Deadline
) -> tuple[Floats, float, bool]:
    """Minimize |w|^2 + the sum of cost * (how far `rows @ w + b` is outside [low, high])^2.

    Returns w, b and whether it converged.
    """
    w, b, scores = np.zeros(rows.shape[1]), 0.0, np.zeros(len(costs))
    before = np.inf
    for _ in range(MAX_STEPS):
        excess = scores - np.clip(scores, low, high)
        objective = w @ w + costs @ excess**2
        outside = np.flatnonzero(excess)
        if before - objective <= TOLERANCE * objective or not len(outside):
            return w, b, True
        if before < np.inf and deadline.has_passed():
            break
        before = objective
        step, step_b = _newton_step(rows[outside], excess[outside], costs[outside], w)
        change = rows @ step.astype(rows.dtype) + step_b
        size = _best_size(w, step, scores, change, low, high, costs)
        w, b, scores = w + size * step, b + size * step_b, scores + size * change
    return w, b, False


def _newton_step(rows: Any, excess: Floats, costs: Floats, w: Floats) -> tuple[Floats, float]:
    """A ridge regression of the excess, in which centring takes care of the intercept."""
    shares = costs / costs.sum()
    centre, mean_excess = shares.astype(rows.dtype) @ rows, shares @ excess
    gradient = w + (costs * (excess - mean_excess)).astype(rows.dtype) @ rows
    if isinstance(rows, np.ndarray) and len(w) <= MAX_DIRECT_FEATURES:
        rows -= centre
        rows *= np.sqrt(costs, dtype=rows.dtype)[:, None]
        step = np.linalg.solve(rows.T @ rows + np.eye(len(w)), -gradient)
    else:

        def curvature(v: Floats) -> Floats:
            return v + (costs * (rows @ v - centre @ v)) @ rows

        hessian = LinearOperator((len(w), len(w)), curvature, dtype=np.float64)
        step = cg(hessian, -gradient, rtol=0.01, maxiter=100)[0]
    return step, float(-mean_excess - centre @ step)


def _best_size(
    w: Floats,
    step: Floats,
    scores: Floats,
    change: Floats,
    low: Floats,
    high: Floats,
    costs: Floats,
) -> float:
    def slope(size: float) -> float:
        moved = scores + size * change
        excess = moved - np.clip(moved, low, high)
        return float((w + size * step) @ step + (costs * change) @ excess)

    longest = 4.0
    if slope(0.0) >= 0:
        return 0.0
    return longest if slope(longest) <= 0 else brentq(slope, 0.0, longest, xtol=1e-6)

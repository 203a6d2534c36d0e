"""One kernel for networks and Gaussian kernel machines, which both are layers of weighted sums."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from counterpoise.compiling import kernel, summing_helper
from counterpoise.scoring.predictors.vectors import TILE, in_tiles, sum_products
from counterpoise.types import Floats, Indices

# So many rows pass a tile while it is in the nearest cache.
ROWS = 16
# exp(-40) is 4e-18, which no sum notices.
FARTHEST = 40.0
# A layer in the plan. Only a first one has columns and only a last one scores; others have -1.
FIRST_COLUMN, N_INPUTS, N_UNITS, FIRST_WEIGHT, FIRST_UNIT, FIRST_SCORE = range(6)

u = np.uint64


class Layer(NamedTuple):
    """The sums `s = x @ weights + intercepts`, of which a hidden layer gives `maximum(s, 0)`.

    With a `gamma` it gives `exp(-s - gamma * x @ x)` instead.
    """

    weights: Floats
    intercepts: Floats
    gamma: float = 0.0


def stack_scorer(
    stacks: Sequence[Sequence[Layer]], columns: Sequence[Indices]
) -> Callable[[Floats], Floats]:
    """The sums of each stack's last layer, side by side. Stack i reads `X[:, columns[i]]`."""
    plan, hidden, last = [], [], []
    n_columns = n_lines = n_last = n_units = n_scores = 0
    for stack, own in zip(stacks, columns, strict=True):
        for depth, (weights, _, _) in enumerate(stack):
            (n_inputs, width), first_column = weights.shape, -1 if depth else n_columns
            if depth < len(stack) - 1:
                plan.append((first_column, n_inputs, width, n_lines, n_units, -1))
                hidden.append(weights)
                n_lines += n_inputs * -(-width // TILE)
            else:
                plan.append((first_column, n_inputs, width, n_last, n_units, n_scores))
                last.append(weights.T.ravel())
                n_last, n_scores = n_last + weights.size, n_scores + width
            n_units += width
        n_columns += len(own)
    layers = [layer for stack in stacks for layer in stack]
    tables = (
        np.array(plan, dtype=np.intp),
        np.concatenate(columns),
        in_tiles(*hidden),
        np.concatenate(last),
        np.concatenate([layer.intercepts for layer in layers]),
        np.array([layer.gamma for layer in layers]),
    )
    room = max(len(layer.weights) for layer in layers) + TILE

    def score(X: Floats) -> Floats:
        scores, shape = np.empty((len(X), n_scores)), (min(len(X), ROWS), room)
        _pass_layers(X, *tables, np.empty(shape), np.empty(shape), np.empty(shape, np.intp), scores)
        return scores

    return score


@kernel
def _pass_layers(
    X: Floats,
    plan: Indices,
    columns: Indices,
    tiles: Floats,
    last_weights: Floats,
    intercepts: Floats,
    gammas: Floats,
    units: Floats,
    xs: Floats,
    places: Indices,
    scores: Floats,
) -> None:
    """`units` holds each row's latest layer. Those that are not 0 are listed in `xs` and `places`,
    whose last entry is their number: most indicators and half of the hidden units can be skipped.
    """
    for first in range(0, len(X), ROWS):
        n = len(X) - first if len(X) - first < ROWS else ROWS
        for layer in range(len(plan)):
            n_inputs, n_units = plan[layer, N_INPUTS], plan[layer, N_UNITS]
            column, score = plan[layer, FIRST_COLUMN], plan[layer, FIRST_SCORE]
            weight, unit = plan[layer, FIRST_WEIGHT], plan[layer, FIRST_UNIT]
            if column >= 0:
                for row in range(n):
                    for at in range(n_inputs):
                        units[row, at] = X[u(first + row), u(columns[u(column + at)])]
            if score >= 0:
                for k in range(n_units):
                    for row in range(n):
                        total = _dot(units[row], last_weights[weight + k * n_inputs :], n_inputs)
                        scores[first + row, score + k] = total + intercepts[unit + k]
                continue
            for row in range(n):
                n_filled = u(0)
                for at in range(n_inputs):
                    xs[row, n_filled], places[row, n_filled] = units[row, at], at
                    n_filled += u(abs(units[row, at]) > 0)
                places[row, -1] = n_filled
            for at in range(0, n_units, TILE):
                tile = tiles[weight + at // TILE * n_inputs :]
                for row in range(n):
                    sum_products(tile, places[row], xs[row], places[row, -1], units[row, at:])
            for row in range(n):
                if gammas[layer]:
                    length = gammas[layer] * _dot(xs[row], xs[row], places[row, -1])
                    for at in range(n_units):
                        units[row, at] = _decay(units[row, at] + intercepts[u(unit + at)] + length)
                else:
                    for at in range(n_units):
                        total = units[row, at] + intercepts[u(unit + at)]
                        units[row, at] = total if total > 0 else 0.0


@summing_helper
def _dot(a: Floats, b: Floats, n: int) -> float:
    total = 0.0
    for at in range(n):
        total += a[at] * b[at]
    return total


@summing_helper
def _decay(z: float) -> float:
    """exp(-z) within 1e-12, as the 256th power of a series, which unlike `exp` is vectorized."""
    r = (z if z < FARTHEST else FARTHEST) * (-1 / 256)
    tail = 1 / 24 + r * (1 / 120 + r * (1 / 720))
    root = 1 + r * (1 + r * (1 / 2 + r * (1 / 6 + r * tail)))
    for _ in range(8):
        root *= root
    return root

"""One kernel for networks and Gaussian kernel machines, which both are layers of weighted sums."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np

from counterpoise.compiling import helper, kernel, summing_helper
from counterpoise.scoring.predictors.vectors import (
    GROUP,
    TILE,
    aligned,
    in_tiles,
    sum_products,
    sum_products_of_group,
)
from counterpoise.types import Floats, Indices

# So many rows pass a tile while it is in the nearest cache.
ROWS = 3 * GROUP
# Among so few inputs, looking for zeros costs more than it saves.
FEW_INPUTS = 48
# exp(-40) is 4e-18, which no sum notices.
FARTHEST = 40.0
# A layer in the plan. The columns begin with 0, 1, 2 and so on, which all but a first layer read.
# Only a last one has a score; others have -1.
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
    room = -(-max(len(layer.weights) for stack in stacks for layer in stack) // TILE) * TILE
    n_columns, n_lines, n_last, n_units, n_scores = room, 0, 0, 0, 0
    for stack, own in zip(stacks, columns, strict=True):
        for depth, (weights, _, _) in enumerate(stack):
            (n_inputs, width), first_column = weights.shape, 0 if depth else n_columns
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
        np.concatenate([np.arange(room), *columns]),
        in_tiles(*hidden),
        np.concatenate(last),
        np.concatenate([*(layer.intercepts for layer in layers), np.zeros(TILE)]),
        np.array([layer.gamma for layer in layers]),
    )

    def score(X: Floats) -> Floats:
        scores, shape = np.empty((len(X), n_scores)), (2, min(len(X), ROWS), room)
        units = aligned(shape) if len(X) >= GROUP else np.empty(shape)
        _pass_layers(X, *tables, units, np.empty((2, room), np.intp), scores)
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
    listed: Indices,
    scores: Floats,
) -> None:
    """The layers write to the two halves of `units` in turn."""
    for first in range(0, len(X), ROWS):
        rows = X[first : first + ROWS]
        for layer in range(len(plan)):
            n_inputs, n_units = plan[layer, N_INPUTS], plan[layer, N_UNITS]
            column, score = plan[layer, FIRST_COLUMN], plan[layer, FIRST_SCORE]
            weight, starts = plan[layer, FIRST_WEIGHT], intercepts[plan[layer, FIRST_UNIT] :]
            before, after = units[layer & 1, : len(rows)], units[~layer & 1]
            read = columns[column : column + n_inputs]
            if score < 0:
                xs = rows if column else before
                _pass_hidden(
                    xs, read, columns, tiles[weight:], starts, n_units, gammas[layer], listed, after
                )
                continue
            if column:
                for row in range(len(rows)):
                    for at in range(n_inputs):
                        before[row, at] = rows[row, u(read[at])]
            for k in range(n_units):
                weights = last_weights[weight + k * n_inputs :]
                for row in range(len(rows)):
                    scores[u(first + row), u(score + k)] = (
                        _dot(before[row], weights, n_inputs) + starts[k]
                    )


@helper
def _pass_hidden(
    xs: Floats,
    read: Indices,
    counting: Indices,
    tiles: Floats,
    starts: Floats,
    n_units: int,
    gamma: float,
    listed: Indices,
    units: Floats,
) -> None:
    """Rows pass in groups, and the last few alone. Input i is `xs[:, read[i]]`.

    Inputs that are 0 in a whole group are skipped, which is most indicators and changes no sum.
    `listed` is room for the others, and `counting` is 0, 1, 2 and so on.
    """
    first, least = 0, -np.inf if gamma else 0.0
    lines, places, n = counting, read, len(read)
    while first < len(xs):
        size = GROUP if first + GROUP <= len(xs) else 1
        group, out = xs[u(first) :], units[u(first) :]
        if len(read) > FEW_INPUTS:
            lines, places = listed[0], listed[1]
            n = _list_filled(group[:size], read, lines, places)
        for at in range(0, n_units, TILE):
            tile, own = tiles[u(at // TILE * len(read)) :], starts[u(at) :]
            width, to = min(n_units - at, TILE), out[:, u(at) :]
            if size == GROUP:
                sum_products_of_group(tile, own, group, lines, places, n, width, least, to)
            else:
                sum_products(tile, own, group, lines, places, n, width, least, to)
        for row in range(size if gamma else 0):
            length = 0.0
            for at in range(n):
                length += group[row, u(places[at])] ** 2
            for at in range(n_units):
                out[row, at] = _decay(out[row, at] + gamma * length)
        first += size


@helper
def _list_filled(xs: Floats, read: Indices, lines: Indices, places: Indices) -> int:
    """List and count the inputs that are not 0 in some row, with their places in a row."""
    n, last = 0, len(xs) - 1
    for line in range(len(read)):
        place, is_filled = u(read[line]), False
        # A loop of fixed length is unrolled.
        for row in range(GROUP):
            is_filled |= xs[u(min(row, last)), place] != 0
        lines[u(n)], places[u(n)] = line, place
        n += is_filled
    return n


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

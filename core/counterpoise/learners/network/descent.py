"""Adam on the layers of a small network. It is compiled so that folds can train in threads."""

import math
from typing import TypeAlias

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import allocating_kernel, helper
from counterpoise.types import Floats, Indices

Singles: TypeAlias = NDArray[np.float32]

# The rows of a network's state. Each holds, layer by layer, the intercepts and then the weights.
# A value cannot pass 0 against its entry in `SIGNS`.
VALUES, PENALTIES, SIGNS, GRADIENT, MEAN, SQUARE = range(6)
# The memory of Adam's mean gradient and of its mean square.
MOMENTUM, SQUARE_MOMENTUM = 0.9, 0.98

single = np.float32


@allocating_kernel
def descend(
    state: Singles, sizes: Indices, batches: Singles, goals: Singles, rates: Floats, is_odds: bool
) -> None:
    """One step for each batch of (steps, rows, features), at its rate.

    The last layer gives values, or with `is_odds` one class's log-odds or every class's logarithm.
    """
    n_layers, n_rows = len(sizes) - 1, batches.shape[1]
    for step in range(len(batches)):
        inputs, end = [batches[step]], 0
        for layer in range(n_layers):
            n_in, n_out = sizes[layer], sizes[layer + 1]
            start, end = end, end + (n_in + 1) * n_out
            found = inputs[layer] @ state[VALUES, start + n_out : end].reshape(n_in, n_out)
            intercepts, floor = (
                state[VALUES, start:],
                single(0 if layer < n_layers - 1 else -np.inf),
            )
            for row in range(n_rows):
                for unit in range(n_out):
                    found[row, unit] = max(found[row, unit] + intercepts[unit], floor)
            inputs.append(found)
        errors = inputs[n_layers]
        to_errors(errors, goals[step], is_odds)
        for layer in range(n_layers - 1, -1, -1):
            n_in, n_out, below = sizes[layer], sizes[layer + 1], inputs[layer]
            start = end - (n_in + 1) * n_out
            np.dot(below.T, errors, state[GRADIENT, start + n_out : end].reshape(n_in, n_out))
            sums = state[GRADIENT, start:]
            for unit in range(n_out):
                sums[unit] = 0
            for row in range(n_rows):
                for unit in range(n_out):
                    sums[unit] += errors[row, unit]
            if layer:
                errors = errors @ state[VALUES, start + n_out : end].reshape(n_in, n_out).T
                for row in range(n_rows):
                    for unit in range(n_in):
                        errors[row, unit] *= single(below[row, unit] > 0)
            end = start
        _update(state, single(rates[step]))


@helper
def to_errors(found: Singles, goals: Singles, is_odds: bool) -> None:
    """Turn the last layer's sums into the gradient of the mean loss."""
    n_rows, n_out = found.shape
    for row in range(n_rows):
        top, total = 0.0, 1.0
        if is_odds:
            # A lone score stands against a second one of 0.
            top = 0.0 if n_out == 1 else -np.inf
            for unit in range(n_out):
                top = max(top, float(found[row, unit]))
            total = math.exp(-top) if n_out == 1 else 0.0
            for unit in range(n_out):
                found[row, unit] = math.exp(found[row, unit] - top)
                total += found[row, unit]
        for unit in range(n_out):
            error = found[row, unit] / total - goals[row, unit]
            # Tiny errors would become denormal numbers, on which a processor crawls.
            found[row, unit] = error / n_rows if abs(error) > 1e-6 else 0.0


@helper
def _update(state: Singles, rate: np.float32) -> None:
    values, means, squares = state[VALUES], state[MEAN], state[SQUARE]
    gradients, penalties, signs = state[GRADIENT], state[PENALTIES], state[SIGNS]
    for at in range(len(values)):
        # The small terms keep denormal numbers away here too.
        gradient = gradients[at] + penalties[at] * values[at] + single(1e-12)
        means[at] += single(1 - MOMENTUM) * (gradient - means[at])
        squares[at] += single(1 - SQUARE_MOMENTUM) * (
            gradient * gradient + single(1e-20) - squares[at]
        )
        value = values[at] - rate * means[at] / (np.sqrt(squares[at]) + single(1e-6))
        values[at] = single(0) if signs[at] * value < 0 else value

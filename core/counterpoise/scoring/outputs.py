"""From scores to probabilities and back."""

import math
from typing import Literal, TypeAlias, get_args

import numpy as np

from counterpoise.compiling import kernel
from counterpoise.scoring.storage.checks import require
from counterpoise.types import Floats, Indices, Task

# `sigmoid` and `complement` turn one score, the second class's log-odds or probability, into two.
Output: TypeAlias = Literal["identity", "sigmoid", "complement", "softmax"]
OUTPUTS: tuple[Output, ...] = get_args(Output)
IDENTITY, SIGMOID, COMPLEMENT, SOFTMAX = range(4)

# Forests give probabilities of exactly 0 and 1, whose logarithms would outvote every other member.
PROBABILITY_FLOOR = 1e-7


def require_output(output: Output, n_scores: int) -> None:
    require(output in OUTPUTS, f"{output!r} is no known output")
    require(n_scores == 1 or output in ("identity", "softmax"), f"{output} takes one score")


def output_width(output: Output, n_scores: int) -> int:
    return 2 if output in ("sigmoid", "complement") else n_scores


def output_codes(outputs: list[Output]) -> Indices:
    return np.array([OUTPUTS.index(output) for output in outputs], dtype=np.intp)


def to_outputs(scores: Floats, codes: Indices, width: int) -> Floats:
    """Turn the scores of several parts, side by side, into `width` outputs for each."""
    result = np.empty((len(scores), len(codes) * width))
    _to_outputs(scores, codes, width, result)
    return result


@kernel
def _to_outputs(scores: Floats, codes: Indices, width: int, result: Floats) -> None:
    for row in range(len(scores)):
        at = 0
        for part in range(len(codes)):
            code, to = codes[part], part * width
            if SIGMOID <= code <= COMPLEMENT:
                second = scores[row, at]
                if code == SIGMOID:
                    second = 1.0 / (1.0 + math.exp(-second))
                result[row, to], result[row, to + 1] = 1.0 - second, second
                at += 1
                continue
            top, total = -np.inf, 0.0
            for k in range(width):
                result[row, to + k] = scores[row, at + k]
                top = scores[row, at + k] if scores[row, at + k] > top else top
            at += width
            if code == SOFTMAX:
                for k in range(to, to + width):
                    result[row, k] = math.exp(result[row, k] - top)
                    total += result[row, k]
                for k in range(to, to + width):
                    result[row, k] /= total


def link(predictions: Floats, task: Task) -> Floats:
    """The scale on which members are blended, of shape (rows, scores).

    Two classes have one score, the second's log-odds. More have a logarithm each, and a value
    is its own score.
    """
    if task == "regression":
        return predictions.reshape(len(predictions), 1)
    return logit(predictions[:, 1:]) if predictions.shape[1] == 2 else floored_log(predictions)


def weighted_links(outputs: Floats, weights: Floats, bias: Floats, width: int) -> Floats:
    """`link`, weighted and summed over the members, in one pass."""
    scores = np.empty((len(outputs), len(bias)))
    _weighted_links(outputs, weights, bias, width, scores)
    return scores


@kernel
def _weighted_links(
    outputs: Floats, weights: Floats, bias: Floats, width: int, scores: Floats
) -> None:
    for row in range(len(outputs)):
        for k in range(len(bias)):
            total = bias[k]
            for part in range(len(weights)):
                value = outputs[row, part * width + (1 if width == 2 else k)]
                if width > 1 and value < PROBABILITY_FLOOR:
                    value = PROBABILITY_FLOOR
                if width == 2:
                    value = 1.0 - PROBABILITY_FLOOR if value > 1.0 - PROBABILITY_FLOOR else value
                    value /= 1.0 - value
                total += weights[part] * (value if width == 1 else math.log(value))
            scores[row, k] = total


def floored_log(probability: Floats) -> Floats:
    return np.log(np.maximum(probability, PROBABILITY_FLOOR))


def logit(probability: Floats) -> Floats:
    clipped = np.clip(probability, PROBABILITY_FLOOR, 1.0 - PROBABILITY_FLOOR)
    return np.log(clipped / (1.0 - clipped))

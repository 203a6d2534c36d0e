"""Shares: a number split into one part for each column of the table, and a baseline.

An array of shares has the shape (rows, outputs, columns + 1). The baseline comes last, and the
last axis adds up to the number.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np

from counterpoise.scoring.blocks import Scorer
from counterpoise.types import Floats, Indices, Matrix


@dataclass(frozen=True)
class Sources:
    """The column that each feature comes from, and the value that says nothing about it."""

    of_feature: Indices
    n_columns: int
    neutral: float = np.nan

    def derived(self, origins: Indices) -> "Sources":
        """The sources of features made from these ones, which are centred on zero."""
        return replace(self, of_feature=self.of_feature[origins], neutral=0.0)

    def no_shares(self, n_rows: int, n_outputs: int) -> Floats:
        return np.zeros((n_rows, n_outputs, self.n_columns + 1))


def through(function: Callable[[Floats], Floats], shares: Floats) -> Floats:
    """The shares of `function(number)`: each part grows by the slope from baseline to number."""
    baseline, number = shares[..., -1], shares.sum(axis=-1)
    # Parts that cancel leave no distance to measure the slope over, so take it nearby.
    least = 1e-9 * np.maximum(np.abs(baseline), 1e-100)
    step = np.where(np.abs(number - baseline) < least, least, number - baseline)
    start = function(baseline)
    result = shares * ((function(baseline + step) - start) / step)[..., None]
    result[..., -1] = start
    return result


def log_sum_exp(shares: Floats) -> Floats:
    """The shares of log(sum(exp(number))) over the outputs."""
    # The slope towards each output is its softmax, averaged on the way from baseline to number.
    baseline, number = shares[..., -1], shares.sum(axis=-1)
    slopes = np.zeros_like(number)
    for fraction in np.linspace(0.0625, 0.9375, 8):
        point = baseline + fraction * (number - baseline)
        slopes += np.exp(point - np.logaddexp.reduce(point, axis=1, keepdims=True)) / 8
    result = (shares * slopes[..., None]).sum(axis=1, keepdims=True)
    result[:, 0, -1] = np.logaddexp.reduce(baseline, axis=1)
    return completed(result, np.logaddexp.reduce(number, axis=1, keepdims=True))


def completed(shares: Floats, number: Floats) -> Floats:
    """Spread what the shares lack of `number` over the parts, by their size."""
    sizes = np.abs(shares[..., :-1])
    total = np.maximum(sizes.sum(axis=-1, keepdims=True), 1e-300)
    shares[..., :-1] += sizes / total * (number - shares.sum(axis=-1))[..., None]
    return shares


def revealed_shares(score: Scorer, X: Matrix, sources: Sources) -> Floats:
    """Shares of any scorer: what each column changes as the columns are revealed in turn.

    Averaging one order with its reverse splits the joint effect of any two columns equally.
    """
    reveal = _revealer(X, sources)
    hidden = np.zeros(sources.n_columns, dtype=bool)
    baseline = score(reveal(hidden[sources.of_feature]))
    shares = sources.no_shares(*baseline.shape)
    shares[..., -1] = baseline
    columns = np.unique(sources.of_feature)
    for order in (columns, columns[::-1]):
        shown, before = hidden.copy(), baseline
        for column in order:
            shown[column] = True
            after = score(reveal(shown[sources.of_feature]))
            shares[..., column] += (after - before) / 2
            before = after
    return shares


def _revealer(X: Matrix, sources: Sources) -> Callable[[Floats], Matrix]:
    if isinstance(X, np.ndarray):
        return lambda shown: np.where(shown, X, sources.neutral)

    def reveal_entries(shown: Floats) -> Matrix:
        revealed = X.copy()
        revealed.data[~shown[X.indices]] = 0.0
        return revealed

    return reveal_entries

"""From a ratio to exact numbers of rows."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from counterpoise.errors import InputError
from counterpoise.sampling.params import Shares
from counterpoise.tables import Codebook
from counterpoise.types import Floats, Indices, Label


def grown_sizes(ratio: Shares, counts: Indices, labels: list[Label]) -> Indices:
    """Each class's size once it has grown to its ratio. None shrinks."""
    wanted = _rounded(np.nan_to_num(_by_class(ratio, labels)) * counts.max())
    return np.maximum(counts, wanted) * (counts > 0)


def past_ratio(ratio: Shares, counts: Indices, labels: list[Label]) -> list[int]:
    """The classes that a mapping names with a ratio below the one they have."""
    if not isinstance(ratio, Mapping):
        return []
    shares = np.nan_to_num(_by_class(ratio, labels), nan=1)
    return np.flatnonzero(_rounded(shares * counts.max()) < counts).tolist()


def shrunk_sizes(ratio: Shares, counts: Indices, labels: list[Label]) -> Indices:
    """Each class's size once the largest is small enough for every class to reach its ratio."""
    shares = _by_class(ratio, labels)
    with np.errstate(over="ignore"):
        allowed = np.where(counts > 0, counts / shares, np.nan)
    largest = _rounded(np.fmin.reduce(allowed, initial=counts.max()))
    if isinstance(ratio, Mapping):
        return np.minimum(counts, np.maximum(_rounded(np.nan_to_num(shares, nan=1) * largest), 1))
    return np.minimum(counts, largest)


def quotas(weights: Floats, total: int, rng: np.random.RandomState) -> Indices:
    """Whole shares of `total` by largest remainder. Equal remainders draw lots."""
    exact = weights * (total / weights.sum())
    whole = exact.astype(np.intp)
    lots = rng.permutation(len(weights))
    by_remainder = lots[np.argsort((whole - exact)[lots], kind="stable")]
    whole[by_remainder[: total - whole.sum()]] += 1
    return whole


def share_out(
    rows: Indices, total: int, rng: np.random.RandomState, weights: Floats | None = None
) -> Indices:
    """`total` picks from `rows`, each as often as its weight says; evenly by default."""
    return np.repeat(rows, quotas(np.ones(len(rows)) if weights is None else weights, total, rng))


def _rounded(sizes: Floats) -> Indices:
    # Halves go up, also when the product falls a rounding error short of one.
    return np.floor(sizes + 0.5 + 1e-9).astype(np.intp)


def _by_class(ratio: Shares, labels: list[Label]) -> Floats:
    """One ratio for each class, NaN where a mapping leaves the class out."""
    if not isinstance(ratio, Mapping):
        return np.full(len(labels), ratio)
    shares = np.full(len(labels), np.nan)
    for key, share in ratio.items():
        shares[_find_class(key, labels)] = share
    return shares


def _find_class(key: Any, labels: list[Label]) -> int:
    # JSON has only text for keys, so 1, 2.0 and True arrive as "1", "2" and "true".
    code = labels.index(key) if key in labels else Codebook(labels).code(key)
    if code is None:
        known = ", ".join(map(repr, labels[:20]))
        raise InputError(f"Parameter 'ratio' names the class {key!r}, but the classes are {known}.")
    return code

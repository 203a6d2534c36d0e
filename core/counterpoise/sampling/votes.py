"""What a row's nearest rows say about its class."""

import numpy as np

from counterpoise.neighbors import Space, nearest
from counterpoise.notices import Notice
from counterpoise.sampling.rows import SamplerInput
from counterpoise.types import Codes, Indices, Mask


def neighbours(rows: SamplerInput, space: Space, k: int, queries: Indices) -> Indices:
    """The `k` nearest rows of any class, or all other rows where there are fewer."""
    if k >= len(rows):
        rows.warnings.append(
            Notice(
                "table_too_small_for_k",
                f"{len(rows)} rows are too few for {k} neighbours; all were used.",
                k=len(rows) - 1,
            )
        )
    return nearest(space, min(k, len(rows) - 1), queries)[0]


def count_other_class(y: Codes, code: int, near: Indices) -> Indices:
    return (y[near] != code).sum(axis=1)


def is_outvoted(y: Codes, queries: Indices, near: Indices) -> Mask:
    """Whether another class is commonest among each query's neighbours. A tie goes to the first."""
    votes, own = y[near], y[queries, None]
    support = (votes == own).sum(axis=1, keepdims=True)
    tallies = np.zeros_like(votes)
    for rank in range(votes.shape[1]):
        tallies += votes == votes[:, rank, None]
    return ((tallies > support) | ((tallies == support) & (votes < own))).any(axis=1)

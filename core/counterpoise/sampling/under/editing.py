"""Cleaning methods that remove the rows at odds with their neighbours."""

from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from counterpoise.method import declare
from counterpoise.neighbors import Index, Space, contested
from counterpoise.sampling.base import cost, parameters
from counterpoise.sampling.params import Voters
from counterpoise.sampling.rows import SamplerInput
from counterpoise.sampling.under.cleaner import Cleaner, ExtremeClasses
from counterpoise.sampling.votes import is_outvoted, neighbours
from counterpoise.types import Codes, Indices

Vote: TypeAlias = Annotated[
    Literal["all", "mode"],
    Field(
        description="`all` removes a row if any neighbour is of another class, and `mode` if "
        "another class is the commonest among them."
    ),
]


@parameters
class Editor(Cleaner):
    clean: Annotated[
        Literal["auto", "common", "all"],
        Field(
            description="`common` spares the rarest class and `all` does not. `auto` is `all` "
            "after an oversampler, and otherwise `common`."
        ),
    ] = "auto"

    def among_cleaned(
        self, rows: SamplerInput, chosen: Indices, extremes: ExtremeClasses
    ) -> Indices:
        if self.clean == "all" or (self.clean == "auto" and self.first_stage()):
            return chosen
        return chosen[rows.y[chosen] != extremes.rarest]


@declare("resampler", "tomek", cost=cost(3, 0.07), family="cleaner")
@parameters
class TomekLinks(Editor):
    """Remove the common end of each pair of mutually nearest rows of different classes.

    References
    ----------
    Tomek (1976).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import TomekLinks
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = TomekLinks().fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({0: 173, 1: 20})
    """

    def unwanted(self, rows: SamplerInput, space: Space, extremes: ExtremeClasses) -> Indices:
        # Every link has an end outside the largest class, so only those rows are searched from.
        starts = contested(space, rows.y, np.flatnonzero(rows.y != extremes.largest), 1)
        return self.among_cleaned(rows, linked(Index(space, 1), rows.y, starts), extremes)


@declare("resampler", "enn", cost=cost(10, 0.1), family="cleaner")
@parameters
class ENN(Editor):
    """Edited nearest neighbours: remove the common rows whose neighbours disagree with them.

    References
    ----------
    Wilson (1972).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import ENN
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = ENN().fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({0: 158, 1: 20})
    """

    k: Voters = 3
    vote: Vote = "all"

    def unwanted(self, rows: SamplerInput, space: Space, extremes: ExtremeClasses) -> Indices:
        judged = self.among_cleaned(rows, np.arange(len(rows)), extremes)
        k = min(self.k, len(rows) - 1)
        judged = contested(space, rows.y, judged, k, 1 if self.vote == "all" else (k + 1) // 2)
        near = neighbours(rows, space, self.k, judged)
        if self.vote == "all":
            return judged[(rows.y[near] != rows.y[judged, None]).any(axis=1)]
        return judged[is_outvoted(rows.y, judged, near)]


@declare("resampler", "ncr", cost=cost(10, 0.15), family="cleaner")
@parameters
class NCR(Cleaner):
    """Neighbourhood cleaning: remove outvoted common rows, and those that outvote a rare row.

    References
    ----------
    Laurikkala (2001).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import NCR
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = NCR().fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({0: 155, 1: 20})
    """

    k: Voters = 3

    def unwanted(self, rows: SamplerInput, space: Space, extremes: ExtremeClasses) -> Indices:
        k = min(self.k, len(rows) - 1)
        judged = contested(space, rows.y, np.arange(len(rows)), k, (k + 1) // 2)
        near = neighbours(rows, space, self.k, judged)
        outvoted, is_rare = is_outvoted(rows.y, judged, near), rows.y == extremes.rarest
        suspects = np.append(judged[outvoted], near[outvoted & is_rare[judged]])
        return suspects[~is_rare[suspects]]


def linked(index: Index, y: Codes, starts: Indices) -> Indices:
    """Both ends of each Tomek link that one of `starts` is in."""
    found, sums = index.search(starts)
    ends, lengths = found[:, 0], sums[:, 0]
    pairs = np.flatnonzero(y[starts] != y[ends])
    # Most ends have a nearer row than their start, and an approximate search finds one.
    for max_rows in (len(index.among) // 16 + 1, None):
        nearer = index.search(ends[pairs], lengths[pairs], max_rows)[0][:, 0]
        pairs = pairs[(nearer == starts[pairs]) | (nearer < 0)]
    return np.append(starts[pairs], ends[pairs])

"""NearMiss."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from counterpoise.method import declare
from counterpoise.neighbors import Index, Space, distance_blocks, nearest
from counterpoise.notices import Notice
from counterpoise.sampling.base import cost, parameters
from counterpoise.sampling.params import MAX_NEIGHBOURS, Distance
from counterpoise.sampling.rows import SamplerInput, SamplerOutput
from counterpoise.sampling.under.base import Undersampler
from counterpoise.types import Floats, Indices

STRIDE = 50


@declare("resampler", "near_miss", cost=cost(2, 0.05), family="undersampler")
@parameters
class NearMiss(Undersampler):
    """Keep the common rows that lie closest to the rarest class.

    References
    ----------
    Zhang and Mani (2003).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import NearMiss
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = NearMiss().fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 20, 0: 20})
    """

    version: Annotated[
        Literal[1, 2, 3],
        Field(
            description="1 keeps the rows closest to their nearest rare rows, and 2 those closest "
            "to their farthest. 3 shortlists each rare row's `m` nearest and keeps the farthest."
        ),
    ] = 1
    k: Annotated[
        int,
        Field(ge=1, le=MAX_NEIGHBOURS, description="How many rare rows the distance averages."),
    ] = 3
    m: Annotated[
        int,
        Field(
            ge=1, le=MAX_NEIGHBOURS, description="Rows that each rare row shortlists (version 3)."
        ),
    ] = 3
    metric: Distance = "scaled"

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        space, rare = rows.space(self.metric), rows.of_class(rows.rarest)
        k = rows.capped(self.k, rows.rarest, len(rare))
        is_kept = np.ones(len(rows), dtype=bool)
        for code, size in self.surpluses(rows):
            members = rows.of_class(code)
            is_kept[members] = False
            if self.version == 1:
                is_kept[_closest(space, k, members, rare, size)] = True
            elif self.version == 2:
                is_kept[_least(members, _farthest_sums(space, k, members, rare), size)] = True
            else:
                is_kept[self._from_shortlist(rows, space, k, code, size)] = True
        return SamplerOutput(np.flatnonzero(is_kept))

    def _from_shortlist(
        self, rows: SamplerInput, space: Space, k: int, code: int, size: int
    ) -> Indices:
        members, rare = rows.of_class(code), rows.of_class(rows.rarest)
        found = nearest(space, self.m, rare, members)[0]
        shortlist = np.unique(found[found >= 0])
        if len(shortlist) >= size:
            return _least(shortlist, -nearest(space, k, shortlist, rare)[1].sum(axis=1), size)
        rows.warnings.append(
            Notice(
                "shortlist_too_short",
                f"{rows.describe(code)} has {len(shortlist):,} shortlisted, short of the {size:,} "
                "to keep; version 1 chose the rest.",
                label=rows.labels[code],
            )
        )
        others = np.setdiff1d(members, shortlist)
        return np.append(shortlist, _closest(space, k, others, rare, size - len(shortlist)))


def _closest(space: Space, k: int, members: Indices, rare: Indices, size: int) -> Indices:
    def scores(chosen: Indices) -> Floats:
        return nearest(space, k, chosen, rare)[1].sum(axis=1)

    sample, rank = members[::STRIDE], 2 * size // STRIDE + 10
    if 10 * rank < len(sample):
        # A row under the bar has a rare row within bar / k, which is quicker to rule out.
        bar = np.partition(scores(sample), rank)[rank]
        within = np.full(len(members), space.sum_at(bar / k) * (1 + 1e-9))
        hopeful = members[Index(space, 1, rare).search(members, within)[0][:, 0] >= 0]
        if np.count_nonzero((found := scores(hopeful)) <= bar) >= size:
            return _least(hopeful, found, size)
    return _least(members, scores(members), size)


def _farthest_sums(space: Space, k: int, members: Indices, rare: Indices) -> Floats:
    sums = np.empty(len(members))
    for part, block in distance_blocks(space, members, rare):
        block.partition(-k, axis=1)
        sums[part] = np.sort(block[:, -k:], axis=1).sum(axis=1)
    return sums


def _least(members: Indices, scores: Floats, size: int) -> Indices:
    """The `size` members of least score. Ties go to the earlier row."""
    within = np.flatnonzero(scores <= np.partition(scores, size - 1)[size - 1])
    return members[within[np.argsort(scores[within], kind="stable")[:size]]]

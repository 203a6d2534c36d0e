"""Cleaning methods that remove the common rows which 1-NN does not need."""

import numpy as np

from counterpoise.method import declare
from counterpoise.neighbors import Index, Space, pair_sums
from counterpoise.sampling.base import cost, parameters
from counterpoise.sampling.rows import SamplerInput
from counterpoise.sampling.under.cleaner import Cleaner, ExtremeClasses
from counterpoise.sampling.under.editing import linked
from counterpoise.types import Floats, Indices

ONE_BY_ONE = 192


@declare("resampler", "cnn", cost=cost(10, 0.15), family="cleaner")
@parameters
class CNN(Cleaner):
    """Condensed nearest neighbour: keep enough common rows for 1-NN to get all the others right.

    References
    ----------
    Hart (1968).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import CNN
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = CNN(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({0: 25, 1: 20})
    """

    def unwanted(self, rows: SamplerInput, space: Space, extremes: ExtremeClasses) -> Indices:
        seeds = _seeds(rows, extremes.rarest)
        is_kept = rows.y == extremes.rarest
        is_kept[list(seeds.values())] = True
        # A class needs another pass only for the rows that other classes gained since its last.
        threat, kept = np.full(len(rows), np.inf), np.flatnonzero(is_kept)
        waiting, n_seen = list(seeds), dict.fromkeys(seeds, 0)
        while waiting:
            code = waiting.pop(0)
            in_class = rows.y == code
            unseen, n_seen[code] = kept[n_seen[code] :], len(kept)
            other_class = unseen[~in_class[unseen]]
            dropped = np.flatnonzero(in_class & ~is_kept)
            nearer = Index(space, 1, other_class).search(dropped, within=threat[dropped])[1][:, 0]
            is_threatened = nearer < threat[dropped]
            dropped = dropped[is_threatened]
            threat[dropped] = nearer[is_threatened]
            wrong = _still_wrong(space, dropped, kept[in_class[kept]], threat)
            if len(wrong):
                kept = np.append(kept, _condense(space, wrong, threat))
                is_kept[kept] = True
                waiting += [other for other in seeds if other != code and other not in waiting]
        return np.flatnonzero(~is_kept)


@declare("resampler", "oss", cost=cost(5, 0.1), family="cleaner")
@parameters
class OSS(Cleaner):
    """One-sided selection: one round of condensing from a single row, and then Tomek links.

    References
    ----------
    Kubat and Matwin (1997).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import OSS
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = OSS(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({0: 88, 1: 20})
    """

    def unwanted(self, rows: SamplerInput, space: Space, extremes: ExtremeClasses) -> Indices:
        is_kept = rows.y == extremes.rarest
        rare = Index(space, 1, np.flatnonzero(is_kept))
        for code, seed in _seeds(rows, extremes.rarest).items():
            members = rows.of_class(code)
            to_seed = pair_sums(space, np.array([seed]), members)[0]
            is_kept[members] = rare.search(members, within=to_seed)[0][:, 0] >= 0
            is_kept[seed] = True
        starts = np.flatnonzero(is_kept & (rows.y != extremes.largest))
        ends = linked(Index(space, 1, np.flatnonzero(is_kept)), rows.y, starts)
        is_kept[ends[rows.y[ends] != extremes.rarest]] = False
        return np.flatnonzero(~is_kept)


def _seeds(rows: SamplerInput, rarest: int) -> dict[int, int]:
    """One random row of each class but the rarest."""
    return {code: rows.rng.choice(rows.of_class(code)) for code in rows.classes if code != rarest}


def _still_wrong(space: Space, rows: Indices, kept: Indices, threat: Floats) -> Indices:
    """The `rows` with no `kept` row nearer than the nearest kept other-class row."""
    reach = Index(space, 1, kept).search(rows, within=threat[rows])[1][:, 0]
    return rows[reach >= threat[rows]]


def _condense(space: Space, wrong: Indices, threat: Floats) -> Indices:
    """Go through `wrong` in order, and keep each row that those kept before it do not put right.

    A row that is right stays right, so each half's rows can be applied to the next half at once.
    """
    if len(wrong) > ONE_BY_ONE:
        first, second = np.array_split(wrong, 2)
        kept = _condense(space, first, threat)
        return np.append(kept, _condense(space, _still_wrong(space, second, kept, threat), threat))
    leaves_wrong = pair_sums(space, wrong, wrong) >= threat[wrong]
    is_wrong = np.ones(len(wrong), dtype=bool)
    for at in range(len(wrong)):
        if is_wrong[at]:
            is_wrong[at + 1 :] &= leaves_wrong[at, at + 1 :]
    return wrong[is_wrong]

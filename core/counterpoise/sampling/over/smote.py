"""SMOTE, and the variants that choose its parents or its steps differently."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from counterpoise.method import declare
from counterpoise.neighbors import Space, nearest
from counterpoise.notices import Notice
from counterpoise.sampling.base import cost, parameters
from counterpoise.sampling.over.base import Oversampler
from counterpoise.sampling.params import MAX_NEIGHBOURS, Distance, Partners, Voters
from counterpoise.sampling.ratios import quotas, share_out
from counterpoise.sampling.rows import NewRows, SamplerInput, SamplerOutput
from counterpoise.sampling.synthesis import copies, interpolate
from counterpoise.sampling.votes import count_other_class, neighbours
from counterpoise.types import Floats, Indices


@declare("resampler", "smote", cost=cost(1.5, 0.0025), family="oversampler")
@parameters
class SMOTE(Oversampler):
    """Add rows on the line between a rare row and one of its nearest classmates.

    References
    ----------
    Chawla, Bowyer, Hall and Kegelmeyer (2002).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import SMOTE
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = SMOTE(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 180, 0: 180})
    """

    k: Partners = 5
    metric: Distance = "scaled"

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        space = rows.space(self.metric)
        added = [
            self.grow(rows, space, code, n_new)
            if rows.counts[code] > 1
            else copies(rows, rows.of_class(code).repeat(n_new))
            for code, n_new in self.shortfalls(rows)
        ]
        return SamplerOutput(np.arange(len(rows)), added)

    def grow(self, rows: SamplerInput, space: Space, code: int, n_new: int) -> NewRows:
        """New rows for a class of two rows or more."""
        return self.grow_by_weight(rows, space, code, n_new, np.ones(rows.counts[code]))

    def grow_by_weight(
        self, rows: SamplerInput, space: Space, code: int, n_new: int, weights: Floats
    ) -> NewRows:
        shares = quotas(weights, n_new, rows.rng)
        bases, shares = rows.of_class(code)[shares > 0], shares[shares > 0]
        near = self.partners(rows, space, code, bases)
        firsts = np.arange(0, near.size, near.shape[1]).repeat(shares)
        parents = bases.repeat(shares)
        partners = near.take(firsts + rows.rng.randint(near.shape[1], size=n_new))
        steps = rows.rng.random_sample(n_new)
        if (rows.y[near] != code).any():
            # A step towards another class stops halfway.
            steps[rows.y[partners] != code] /= 2
        return interpolate(rows, parents, partners, steps)

    def partners(self, rows: SamplerInput, space: Space, code: int, bases: Indices) -> Indices:
        k = rows.capped(self.k, code, rows.counts[code] - 1)
        return nearest(space, k, bases, rows.of_class(code))[0]

    def fall_back(
        self, rows: SamplerInput, space: Space, code: int, n_new: int, cause: str
    ) -> NewRows:
        rows.warnings.append(
            Notice(
                "plain_smote_used",
                f"{rows.describe(code)} has {cause}, so its {n_new:,} new rows come from plain "
                "SMOTE.",
                label=rows.labels[code],
            )
        )
        return SMOTE(k=self.k).grow(rows, space, code, n_new)


@declare("resampler", "borderline_smote", cost=cost(3, 0.05), family="oversampler")
@parameters
class BorderlineSMOTE(SMOTE):
    """SMOTE from the rare rows whose neighbours are at least half, but not all, of other classes.

    References
    ----------
    Han, Wang and Mao (2005).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import BorderlineSMOTE
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = BorderlineSMOTE(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 180, 0: 180})
    """

    m: Voters = 10
    variant: Annotated[
        Literal[1, 2],
        Field(description="2 also steps towards neighbours of other classes, at most halfway."),
    ] = 1

    def grow(self, rows: SamplerInput, space: Space, code: int, n_new: int) -> NewRows:
        near = neighbours(rows, space, self.m, rows.of_class(code))
        other_class, m = count_other_class(rows.y, code, near), near.shape[1]
        on_border = (2 * other_class >= m) & (other_class < m)
        if not on_border.any():
            return self.fall_back(rows, space, code, n_new, "no borderline row")
        return self.grow_by_weight(rows, space, code, n_new, on_border.astype(float))

    def partners(self, rows: SamplerInput, space: Space, code: int, bases: Indices) -> Indices:
        if self.variant == 2:
            return neighbours(rows, space, self.k, bases)
        return super().partners(rows, space, code, bases)


@declare("resampler", "adasyn", cost=cost(3, 0.05), family="oversampler")
@parameters
class ADASYN(SMOTE):
    """SMOTE that gives each rare row new rows in proportion to its neighbours of other classes.

    References
    ----------
    He, Bai, Garcia and Li (2008).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import ADASYN
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = ADASYN(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 180, 0: 180})
    """

    k: Annotated[
        int,
        Field(
            ge=1,
            le=MAX_NEIGHBOURS,
            description="How many nearest rows judge each row, and a partner is drawn from.",
        ),
    ] = 5

    def grow(self, rows: SamplerInput, space: Space, code: int, n_new: int) -> NewRows:
        other_class = count_other_class(
            rows.y, code, neighbours(rows, space, self.k, rows.of_class(code))
        )
        if not other_class.any():
            return self.fall_back(rows, space, code, n_new, "no neighbour of another class")
        return self.grow_by_weight(rows, space, code, n_new, other_class.astype(float))


@declare("resampler", "safe_level_smote", cost=cost(3, 0.05), family="oversampler")
@parameters
class SafeLevelSMOTE(SMOTE):
    """SMOTE that places each new row nearer the parent with more classmates around it.

    References
    ----------
    Bunkhumpornpat, Sinapiromsaran and Lursinsap (2009).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import SafeLevelSMOTE
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = SafeLevelSMOTE(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 180, 0: 180})
    """

    m: Voters = 5

    def grow(self, rows: SamplerInput, space: Space, code: int, n_new: int) -> NewRows:
        members, levels = rows.of_class(code), np.zeros(len(rows))
        levels[members] = (rows.y[neighbours(rows, space, self.m, members)] == code).sum(axis=1)
        if not levels.any():
            return self.fall_back(rows, space, code, n_new, "no row with a classmate near it")
        near = self.partners(rows, space, code, members)
        pairs = share_out(np.flatnonzero(levels[near]), n_new, rows.rng)
        parents, partners = members[pairs // near.shape[1]], near.take(pairs)
        safety = levels[parents] / levels[partners]
        steps = rows.rng.uniform(1 - np.minimum(safety, 1), 1 / np.maximum(safety, 1))
        return interpolate(rows, parents, partners, steps)

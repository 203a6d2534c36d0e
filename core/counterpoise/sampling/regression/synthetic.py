"""Samplers that make new rows with rare values, and drop ordinary rows to make room."""

from typing import Annotated, Literal, TypeAlias

import numpy as np
from pydantic import Field

from counterpoise.decision.statistics import evenly_spaced
from counterpoise.method import declare
from counterpoise.neighbors import Space, distance_blocks, nearest
from counterpoise.notices import Notice
from counterpoise.sampling.base import cost, parameters
from counterpoise.sampling.params import Distance, Partners
from counterpoise.sampling.ratios import quotas
from counterpoise.sampling.regression.base import Bin, BinSampler, RelevanceRows
from counterpoise.sampling.rows import NewRows, SamplerInput
from counterpoise.sampling.synthesis import interpolate, jitter
from counterpoise.types import Floats, Indices, Mask

Perturbation: TypeAlias = Annotated[
    float, Field(ge=0, le=1, description="The noise, in deviations of a column among rare rows.")
]
# The median distance to a larger bin is that to so many of its rows.
MEDIAN_ROWS = 512


@parameters
class Synthesizer(BinSampler):
    """Keeps the number of rows. A sampler implements `synthesize`."""

    strategy: Annotated[
        Literal["balance", "extreme"],
        Field(
            description="`balance` makes the ordinary values and each rare range equally common; "
            "`extreme` inverts their frequencies."
        ),
    ] = "balance"

    def sizes(self, counts: Indices, is_rare: Mask, rng: np.random.RandomState) -> Indices:
        shares = np.ones(len(counts)) if self.strategy == "balance" else 1 / counts
        return quotas(shares, counts.sum(), rng)

    def grow(self, rated: RelevanceRows, part: Bin, n_new: int) -> list[NewRows]:
        if len(part) > 1:
            return self.synthesize(rated, part, part.parents(n_new, rated.rows.rng))
        rated.rows.warnings.append(
            Notice(
                "lone_value_copied",
                f"The rare value {rated.rows.y[part.members[0]]:g} has no other near it, so its "
                f"{n_new:,} new rows are copies.",
            )
        )
        return super().grow(rated, part, n_new)

    def synthesize(self, rated: RelevanceRows, part: Bin, bases: Indices) -> list[NewRows]:
        """One new row for each of `bases`, which are positions in a bin of two rows or more."""
        raise NotImplementedError


@declare("resampler", "gaussian_noise", cost=cost(2), tasks=("regression",), family="combined")
@parameters
class GaussianNoise(Synthesizer):
    """Add rare rows with a little noise on their numbers and their target.

    References
    ----------
    Branco, Torgo and Ribeiro (2019).

    Examples
    --------
    >>> import numpy as np
    >>> from counterpoise.sampling import GaussianNoise
    >>> X = np.linspace(0, 1, 200).reshape(-1, 1)
    >>> y = 1 / (1.05 - X[:, 0])  # 30 of the 200 values are above 5
    >>> X_new, y_new = GaussianNoise(random_state=0).fit_resample(X, y)
    >>> len(y_new), int((y_new > 5).sum())
    (200, 78)
    """

    perturbation: Perturbation = 0.1

    def synthesize(self, rated: RelevanceRows, part: Bin, bases: Indices) -> list[NewRows]:
        return [_noisy(rated.rows, part, part.members[bases], self.perturbation)]


@declare("resampler", "smoter", cost=cost(1.5, 0.01), tasks=("regression",), family="combined")
@parameters
class SmoteR(Synthesizer):
    """Add rows between a rare row and a neighbour, with a target between theirs.

    References
    ----------
    Torgo, Ribeiro, Pfahringer and Branco (2013); Moniz, Branco and Torgo (2017) for `recency`.

    Examples
    --------
    >>> import numpy as np
    >>> from counterpoise.sampling import SmoteR
    >>> X = np.linspace(0, 1, 200).reshape(-1, 1)
    >>> y = 1 / (1.05 - X[:, 0])  # 30 of the 200 values are above 5
    >>> X_new, y_new = SmoteR(random_state=0).fit_resample(X, y)
    >>> len(y_new), int((y_new > 5).sum())
    (200, 77)
    """

    k: Partners = 5
    metric: Distance = "scaled"

    def synthesize(self, rated: RelevanceRows, part: Bin, bases: Indices) -> list[NewRows]:
        space = rated.rows.space(self.metric)
        partners, _ = self.partners(rated, space, part, bases)
        return [_between(rated.rows, space, part.members[bases], partners)]

    def partners(
        self, rated: RelevanceRows, space: Space, part: Bin, bases: Indices
    ) -> tuple[Indices, Floats]:
        """For each base a neighbour and its distance: any, or with `recency` the latest."""
        k = min(self.k, len(part) - 1)
        if k < self.k:
            rated.rows.warnings.append(
                Notice(
                    "range_too_small_for_k",
                    f"The {len(part)} rare rows around {np.median(rated.rows.y[part.members]):g} "
                    f"are too few for k={self.k}; k={k} was used.",
                    k=k,
                )
            )
        distinct, at = np.unique(bases, return_inverse=True)
        near, distances = nearest(space, k, part.members[distinct], part.members)
        if part.draw_weights is None:
            ranks = rated.rows.rng.randint(k, size=len(bases))
        else:
            ranks = part.draw_weights[np.searchsorted(part.members, near)].argmax(axis=1)[at]
        return near[at, ranks], distances[at, ranks]


@declare("resampler", "smogn", cost=cost(2, 0.01), tasks=("regression",), family="combined")
@parameters
class SMOGN(SmoteR):
    """SmoteR where the neighbour is close enough to trust, and Gaussian noise where it is not.

    References
    ----------
    Branco, Torgo and Ribeiro (2017).

    Examples
    --------
    >>> import numpy as np
    >>> from counterpoise.sampling import SMOGN
    >>> X = np.linspace(0, 1, 200).reshape(-1, 1)
    >>> y = 1 / (1.05 - X[:, 0])  # 30 of the 200 values are above 5
    >>> X_new, y_new = SMOGN(random_state=0).fit_resample(X, y)
    >>> len(y_new), int((y_new > 5).sum())
    (200, 77)
    """

    perturbation: Perturbation = 0.02

    def synthesize(self, rated: RelevanceRows, part: Bin, bases: Indices) -> list[NewRows]:
        rows, space = rated.rows, rated.rows.space(self.metric)
        partners, distances = self.partners(rated, space, part, bases)
        parents, safe = part.members[bases], _safe_distances(space, part)[bases]
        is_near, added = distances < safe, []
        if is_near.any():
            added.append(_between(rows, space, parents[is_near], partners[is_near]))
        if not is_near.all():
            factors = np.minimum(safe[~is_near], self.perturbation)
            added.append(_noisy(rows, part, parents[~is_near], factors))
        return added


def _safe_distances(space: Space, part: Bin) -> Floats:
    """Half of each member's median distance to the others."""
    others, medians = part.members[evenly_spaced(len(part), MEDIAN_ROWS)], np.empty(len(part))
    middle = [len(others) // 2, (len(others) + 1) // 2]
    for rows, block in distance_blocks(space, part.members, others):
        # The nearest is the row itself, which the middle ranks allow for.
        block.sort(axis=1)
        medians[rows] = block[:, middle].mean(axis=1)
    return medians / 2


def _between(rows: SamplerInput, space: Space, parents: Indices, partners: Indices) -> NewRows:
    """The target divides its parents' as the new row divides the distance between them."""
    steps = rows.rng.random_sample(len(parents))
    new = interpolate(rows, parents, partners, steps)
    if len(rows.categorical):
        points = space.place(new.X).dense
        near, far = (_apart(space, points, space.points.dense[end]) for end in (parents, partners))
        steps = np.divide(near, near + far, out=np.full(len(near), 0.5), where=near + far > 0)
    return new._replace(y=new.y + steps * (rows.y[partners] - new.y))


def _apart(space: Space, points: Floats, others: Floats) -> Floats:
    """Row by row, the distance over the columns that both know."""
    terms = np.nan_to_num(np.abs(points - others) * space.metric_weights.scale)
    np.minimum(terms, np.where(space.metric_weights.capped, 1.0, np.inf), out=terms)
    return space.finish((terms * terms if space.metric_weights.squared else terms).sum(axis=1))


def _noisy(rows: SamplerInput, part: Bin, parents: Indices, factors: float | Floats) -> NewRows:
    """The targets stay within their bin, so that they remain rare and possible."""
    new, targets = jitter(rows, parents, part.members, factors, redraw=True), rows.y[part.members]
    noise = rows.rng.standard_normal(len(parents)) * factors * targets.std(ddof=1)
    return new._replace(y=np.clip(new.y + noise, targets.min(), targets.max()))

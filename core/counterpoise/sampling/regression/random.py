"""Samplers that copy and drop rows, and so look at the target alone."""

from typing import Annotated

import numpy as np
from pydantic import Field

from counterpoise.method import declare
from counterpoise.sampling.base import cost, parameters
from counterpoise.sampling.ratios import quotas
from counterpoise.sampling.regression.base import BinSampler, RelevanceRows, RelevanceSampler
from counterpoise.sampling.rows import SamplerOutput
from counterpoise.sampling.synthesis import copies
from counterpoise.types import Floats, Indices, Mask

RareRatio = Annotated[
    float, Field(gt=0, le=1, description="Rare rows over ordinary ones after resampling.")
]


@declare("resampler", "random_over", cost=cost(0.5), tasks=("regression",), family="oversampler")
@parameters
class RandomOverRegression(BinSampler):
    """Add copies of the rows with rare values.

    Examples
    --------
    >>> import numpy as np
    >>> from counterpoise.sampling import RandomOverRegression
    >>> X = np.linspace(0, 1, 200).reshape(-1, 1)
    >>> y = 1 / (1.05 - X[:, 0])  # 30 of the 200 values are above 5
    >>> X_new, y_new = RandomOverRegression(random_state=0).fit_resample(X, y)
    >>> len(y_new), int((y_new > 5).sum())
    (322, 124)
    """

    reads_cells = False
    ratio: RareRatio = 1.0

    def sizes(self, counts: Indices, is_rare: Mask, rng: np.random.RandomState) -> Indices:
        wanted = quotas(1.0 * counts * is_rare, round(self.ratio * counts[~is_rare].sum()), rng)
        return np.where(is_rare, wanted, counts)


@declare("resampler", "random_under", cost=cost(0.1), tasks=("regression",), family="undersampler")
@parameters
class RandomUnderRegression(BinSampler):
    """Keep the rows with rare values, and a random part of the others.

    Examples
    --------
    >>> import numpy as np
    >>> from counterpoise.sampling import RandomUnderRegression
    >>> X = np.linspace(0, 1, 200).reshape(-1, 1)
    >>> y = 1 / (1.05 - X[:, 0])  # 30 of the 200 values are above 5
    >>> X_new, y_new = RandomUnderRegression(random_state=0).fit_resample(X, y)
    >>> len(y_new), int((y_new > 5).sum())
    (78, 30)
    """

    reads_cells = False
    ratio: RareRatio = 1.0

    def sizes(self, counts: Indices, is_rare: Mask, rng: np.random.RandomState) -> Indices:
        total = round(min(counts[is_rare].sum() / self.ratio, counts.sum()))
        return np.where(is_rare, counts, quotas(1.0 * counts * ~is_rare, total, rng))


@declare("resampler", "wercs", cost=cost(0.5), tasks=("regression",), family="combined")
@parameters
class WERCS(RelevanceSampler):
    """Copy rows in proportion to their relevance and drop them in proportion to its lack.

    References
    ----------
    Branco, Torgo and Ribeiro (2019).

    Examples
    --------
    >>> import numpy as np
    >>> from counterpoise.sampling import WERCS
    >>> X = np.linspace(0, 1, 200).reshape(-1, 1)
    >>> y = 1 / (1.05 - X[:, 0])  # 30 of the 200 values are above 5
    >>> X_new, y_new = WERCS(random_state=0).fit_resample(X, y)
    >>> len(y_new), int((y_new > 5).sum())
    (220, 100)
    """

    reads_cells = False
    over: Annotated[float, Field(ge=0, le=10, description="Copies to add for each row.")] = 0.5
    under: Annotated[
        float, Field(ge=0, le=10, description="Draws for each row; a row that is hit is dropped.")
    ] = 0.5

    def resample_rated(self, rated: RelevanceRows) -> SamplerOutput:
        rows, everyone = rated.rows, np.arange(len(rated.rows))

        def draw(share: float, weights: Floats) -> Indices:
            n_draws = round(share * len(rows)) if weights.any() else 0
            return np.repeat(
                everyone, rows.rng.multinomial(n_draws, weights / (weights.sum() or 1))
            )

        draw_weights = rated.draw_weights(everyone)
        wanted, unwanted = rated.relevance, 1 - rated.relevance
        if draw_weights is not None:
            wanted, unwanted = wanted * draw_weights, unwanted * (1 - draw_weights + 1 / len(rows))
        kept = np.setdiff1d(everyone, draw(self.under, unwanted))
        added = draw(self.over, wanted)
        return SamplerOutput(
            kept if len(kept) else everyone, [copies(rows, added)] if len(added) else []
        )

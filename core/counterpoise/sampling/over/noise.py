"""Oversamplers that add Gaussian noise to single rows."""

from typing import Annotated

import numpy as np
from pydantic import Field

from counterpoise.method import declare
from counterpoise.sampling.base import cost, parameters
from counterpoise.sampling.over.base import Oversampler
from counterpoise.sampling.ratios import share_out
from counterpoise.sampling.rows import SamplerInput, SamplerOutput
from counterpoise.sampling.synthesis import jitter


@declare("resampler", "rwo", cost=cost(2), family="oversampler")
@parameters
class RWO(Oversampler):
    """Add rare rows moved by a random walk, of the size of their class mean's standard error.

    References
    ----------
    Zhang and Li (2014).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import RWO
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = RWO(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 180, 0: 180})
    """

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        added = []
        for code, n_new in self.shortfalls(rows):
            members = rows.of_class(code)
            parents = share_out(members, n_new, rows.rng)
            added.append(jitter(rows, parents, members, len(members) ** -0.5, redraw=True))
        return SamplerOutput(np.arange(len(rows)), added)


@declare("resampler", "rose", cost=cost(4), family="oversampler")
@parameters
class ROSE(Oversampler):
    """Replace every class by draws from a Gaussian kernel estimate of its density.

    References
    ----------
    Menardi and Torelli (2014).

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import ROSE
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = ROSE(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({0: 180, 1: 180})
    """

    shrinkage: Annotated[
        float, Field(ge=0, le=10, description="Scales the kernel's width; 0 is a plain bootstrap.")
    ] = 1.0

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        sizes, width = rows.counts.copy(), rows.X.shape[1] - len(rows.categorical)
        for code, n_new in self.shortfalls(rows):
            sizes[code] += n_new
        added = []
        for code in rows.classes:
            members = rows.of_class(code)
            factor = self.shrinkage * (4 / ((width + 2) * len(members))) ** (1 / (width + 4))
            parents = rows.rng.choice(members, sizes[code])
            added.append(jitter(rows, parents, members, factor, redraw=False))
        return SamplerOutput(np.arange(0), added)

"""Samplers that look at the classes alone."""

import numpy as np

from counterpoise.method import declare
from counterpoise.sampling.base import BaseSampler, cost, parameters
from counterpoise.sampling.over.base import Oversampler
from counterpoise.sampling.rows import SamplerInput, SamplerOutput
from counterpoise.sampling.synthesis import copies
from counterpoise.sampling.under.base import Undersampler


@declare("resampler", "none", cost=cost(0), tasks=("classification", "regression"))
@parameters
class NoResampling(BaseSampler):
    """Leave the rows as they are: the baseline that every other method has to beat.

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import NoResampling
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = NoResampling().fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({0: 180, 1: 20})
    """

    reads_cells = False

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        return SamplerOutput(np.arange(len(rows)))


@declare("resampler", "random_over", cost=cost(0.5), family="oversampler")
@parameters
class RandomOver(Oversampler):
    """Add copies of rare rows, drawn with replacement.

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import RandomOver
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = RandomOver(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 180, 0: 180})
    """

    reads_cells = False

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        added = [
            copies(rows, rows.rng.choice(rows.of_class(code), n_new))
            for code, n_new in self.shortfalls(rows)
        ]
        return SamplerOutput(np.arange(len(rows)), added)


@declare("resampler", "random_under", cost=cost(0.1), family="undersampler")
@parameters
class RandomUnder(Undersampler):
    """Keep a random part of each common class, drawn without replacement.

    Examples
    --------
    >>> from collections import Counter
    >>> from sklearn.datasets import make_blobs
    >>> from counterpoise.sampling import RandomUnder
    >>> X, y = make_blobs([180, 20], cluster_std=2, random_state=0)
    >>> X_new, y_new = RandomUnder(random_state=0).fit_resample(X, y)
    >>> Counter(y_new.tolist())
    Counter({1: 20, 0: 20})
    """

    reads_cells = False

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        is_kept = np.ones(len(rows), dtype=bool)
        for code, size in self.surpluses(rows):
            is_kept[rows.rng.permutation(rows.of_class(code))[size:]] = False
        return SamplerOutput(np.flatnonzero(is_kept))

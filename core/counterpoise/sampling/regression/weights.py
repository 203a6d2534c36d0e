"""Row weights: resampling's effect without its noise."""

from collections.abc import Sequence

import numpy as np

from counterpoise.decision.regression.relevance import RelevanceSpec, fit_relevance
from counterpoise.neighbors import Space, nearest
from counterpoise.types import Floats, Matrix

NEIGHBOURS = 10
# Sparseness is measured against a sample, which bounds the time.
REFERENCE_ROWS = 4000
# No weight is more than this many times larger or smaller than the median.
MOST_UNEVEN = 10.0


def relevance_weights(y: Floats, spec: RelevanceSpec | None = None, floor: float = 0.05) -> Floats:
    """Row weights under which a learner's squared error is SERA, the error on rare values.

    Parameters
    ----------
    y : ndarray of shape (n_rows,)
    spec : RelevanceSpec, optional
        Which values are rare. By default, the outliers of a boxplot.
    floor : float
        The least weight, which keeps ordinary rows in the fit.

    Returns
    -------
    ndarray of shape (n_rows,)

    Examples
    --------
    >>> import numpy as np
    >>> from counterpoise.sampling import relevance_weights
    >>> relevance_weights(np.array([1.0, 2, 3, 4, 5, 50])).round(2).tolist()
    [0.05, 0.05, 0.05, 0.26, 1.0, 1.0]
    """
    return np.maximum(fit_relevance(y, spec)(y), floor)


def density_weights(
    X: Matrix, categorical: Sequence[int] = (), n_jobs: int | None = None
) -> Floats:
    """Weights of mean 1 that grow with a row's distance to its tenth neighbour.

    With one column this is the inverse of the density. With more it is a root of that, since the
    inverse itself would leave a few outliers to decide everything.

    Parameters
    ----------
    X : ndarray or sparse matrix of shape (n_rows, n_features)
    categorical : sequence of int
        The columns that hold category codes.
    n_jobs : int, optional
        Threads; every core by default.

    Returns
    -------
    ndarray of shape (n_rows,)

    Examples
    --------
    >>> import numpy as np
    >>> from counterpoise.sampling import density_weights
    >>> X = np.append(np.arange(30.0), 100).reshape(-1, 1)
    >>> int(density_weights(X).argmax())  # the row that lies apart
    30
    """
    n_rows = X.shape[0]
    if n_rows < 3:
        return np.ones(n_rows)
    among = np.random.default_rng(0).permutation(n_rows)[:REFERENCE_ROWS]
    space = Space.fit(X, categorical, n_jobs=n_jobs)
    reach = nearest(space, min(NEIGHBOURS, len(among) - 1), among=among)[1][:, -1]
    if not reach.any():
        return np.ones(n_rows)
    weights = np.clip(reach / np.median(reach[reach > 0]), 1 / MOST_UNEVEN, MOST_UNEVEN)
    return weights / weights.mean()

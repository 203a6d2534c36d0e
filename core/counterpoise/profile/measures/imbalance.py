"""How unequal the classes are."""

import numpy as np

from counterpoise.profile.rows.sample import is_minority
from counterpoise.types import Floats, Indices


def imbalance_ratio(counts: Indices) -> float:
    """The largest class over the smallest."""
    return float(counts.max() / counts.min())


def imbalance_degree(counts: Indices) -> float:
    """The number of minority classes less one, plus how extreme they are from 0 to 1.

    References
    ----------
    Ortigosa-Hernández et al. (2017), "Measuring the class-imbalance extent of multi-class
    problems".
    """
    n_classes, n_minority = len(counts), int(is_minority(counts).sum())
    if n_minority == 0:
        return 0.0

    def from_uniform(shares: Floats) -> float:
        """Hellinger's distance, but for a factor."""
        return float(np.linalg.norm(np.sqrt(shares) - n_classes**-0.5))

    extreme = np.full(n_classes, 1 / n_classes)
    extreme[:n_minority] = 0
    extreme[-1] = (n_minority + 1) / n_classes
    return from_uniform(counts / counts.sum()) / from_uniform(extreme) + n_minority - 1


def balance_measures(counts: Indices) -> dict[str, float]:
    """C1, from the entropy of the class shares, and C2, from their ratios."""
    n_classes, shares = len(counts), counts / counts.sum()
    ratio = (n_classes - 1) / n_classes * (shares / (1 - shares)).sum()
    return {"C1": 1 + shares @ np.log(shares) / np.log(n_classes), "C2": 1 - 1 / ratio}

"""The row weights that a pipeline's `weighting` asks for."""

from typing import Any

import numpy as np

from counterpoise import sampling
from counterpoise.method import Weighting
from counterpoise.types import Floats, Matrix


def row_weights(weighting: Weighting, X: Matrix, y: Floats, context: dict[str, Any]) -> Floats:
    """From these training rows alone."""
    weights = np.ones(len(y))
    if weighting.relevance and np.ptp(y):
        weights *= sampling.relevance_weights(y, context.get("relevance"), weighting.floor)
    if weighting.density:
        categorical, n_jobs = context.get("categorical", ()), context.get("n_jobs")
        weights *= sampling.density_weights(X, categorical, n_jobs)
    return weights

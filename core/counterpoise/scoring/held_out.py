"""The held-out predictions that a model's thresholds and metrics come from."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from counterpoise.scoring.amounts import Amounts
from counterpoise.scoring.clusters import Clusters
from counterpoise.scoring.storage.checks import require, require_array, require_range
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Indices, Mask

MAX_GROUPS = 1 << 27


@dataclass(frozen=True, eq=False)
class HeldOutPredictions(Record, kind="held_out"):
    """Calibrated predictions for rows that the model behind each had not seen.

    They are training's out-of-fold predictions, or those for a test file or for live rows.
    `y` holds class codes or values, and `predictions` (rows, classes) probabilities or values.
    `groups` numbers from 0 the sets of rows that are not independent of each other, such as a
    subject's, and `periods` the consecutive stretches of time of rows that were held out by time.
    `amounts` are the rows' numbers that a cost can come from. `are_chosen` says that the rows were
    picked for labelling, so that their weights are estimates.
    """

    y: NDArray[Any]
    predictions: Floats
    weights: Floats
    folds: Indices
    groups: Indices | None = None
    periods: Indices | None = None
    amounts: Amounts | None = None
    are_chosen: bool = False

    @property
    def clusters(self) -> Clusters:
        return Clusters(self.groups, self.periods)

    def take(self, rows: Indices | Mask) -> "HeldOutPredictions":
        arrays = (self.y[rows], self.predictions[rows], self.weights[rows], self.folds[rows])
        amounts = self.amounts.take(rows) if self.amounts else None
        return HeldOutPredictions(*arrays, *self.clusters.take(rows), amounts, self.are_chosen)

    def check(self) -> None:
        arrays = (self.y, self.predictions, self.weights, self.folds)
        require(
            all(isinstance(array, np.ndarray) and array.ndim in (1, 2) for array in arrays)
            and self.y.shape == self.weights.shape == self.folds.shape == (len(self.predictions),),
            "the held-out arrays must be equally long",
        )
        require(all(np.isfinite(array).all() for array in arrays), "held-out rows must be finite")
        require((self.weights >= 0).all(), "held-out weights cannot be negative")
        require(isinstance(self.are_chosen, bool), "`are_chosen` must be true or false")
        require(self.folds.dtype.kind in "iu", "held-out folds must be whole numbers")
        require(
            self.amounts is None
            or (isinstance(self.amounts, Amounts) and self.amounts.values.shape[1] == len(self.y)),
            "the held-out amounts do not fit",
        )
        for name, codes in zip(("group", "period"), self.clusters, strict=True):
            if codes is not None:
                require_array(codes, f"the held-out {name}s", np.intp, self.y.shape)
                require_range(codes, f"a held-out {name}", 0, MAX_GROUPS)

"""The last step of a model, and the held-out predictions that its thresholds come from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from counterpoise.compiling import kernel
from counterpoise.scoring.amounts import Amounts
from counterpoise.scoring.blocks import as_matrix
from counterpoise.scoring.clusters import Clusters
from counterpoise.scoring.outputs import (
    Output,
    output_codes,
    output_width,
    require_output,
    to_outputs,
)
from counterpoise.scoring.storage.checks import require, require_array, require_range
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Indices, Mask

MAX_GROUPS = 1 << 27


@dataclass(frozen=True, eq=False)
class Calibration(Record, kind="calibration"):
    """For each score a rising line through (`knots`, `values`), and then `output`.

    Both arrays have the shape (scores, points). Beyond the knots the outer segments go on.
    """

    knots: Floats
    values: Floats
    output: Output

    @classmethod
    def identity(cls, n_scores: int, output: Output) -> Self:
        points = np.tile([0.0, 1.0], (n_scores, 1))
        return cls(points, points.copy(), output)

    @property
    def n_outputs(self) -> int:
        return output_width(self.output, len(self.knots))

    def check(self) -> None:
        require_array(self.knots, "the calibration's knots", np.float64, (None, None))
        require_array(self.values, "the calibration's values", np.float64, self.knots.shape)
        require_output(self.output, len(self.knots))
        require(
            self.knots.shape[1] >= 2
            and (np.diff(self.knots) > 0).all()
            and (np.diff(self.values) >= 0).all(),
            "a calibration must rise through two or more points",
        )

    def map(self, scores: Floats) -> Floats:
        """The calibrated scores, of the same shape (rows, scores)."""
        knots, values, _ = self._tables
        mapped = np.empty(scores.shape)
        _along_lines(as_matrix(scores, len(knots)), knots, values, mapped)
        return mapped

    def apply(self, scores: Floats) -> Floats:
        """The probabilities of all classes, or one column of values."""
        return to_outputs(self.map(scores), self._tables[2], self.n_outputs)

    @cached_property
    def _tables(self) -> tuple[Floats, Floats, Indices]:
        return self.knots.copy(), self.values.copy(), output_codes([self.output])


@dataclass(frozen=True, eq=False)
class HeldOut(Record, kind="held_out"):
    """Calibrated predictions for rows that the model behind each had not seen.

    `y` holds class codes or values, and `predictions` (rows, classes) probabilities or values.
    `groups` numbers from 0 the sets of rows that are not independent of each other, such as a
    subject's, and `periods` the consecutive stretches of time of rows that were held out by time.
    `amounts` are the rows' numbers that a cost can come from.
    """

    y: NDArray[Any]
    predictions: Floats
    weights: Floats
    folds: Indices
    groups: Indices | None = None
    periods: Indices | None = None
    amounts: Amounts | None = None

    @property
    def clusters(self) -> Clusters:
        return Clusters(self.groups, self.periods)

    def take(self, rows: Indices | Mask) -> "HeldOut":
        arrays = (self.y[rows], self.predictions[rows], self.weights[rows], self.folds[rows])
        amounts = self.amounts.take(rows) if self.amounts else None
        return HeldOut(*arrays, *self.clusters.take(rows), amounts)

    def check(self) -> None:
        arrays = (self.y, self.predictions, self.weights, self.folds)
        require(
            all(isinstance(array, np.ndarray) and array.ndim in (1, 2) for array in arrays)
            and self.y.shape == self.weights.shape == self.folds.shape == (len(self.predictions),),
            "the held-out arrays must be equally long",
        )
        require(all(np.isfinite(array).all() for array in arrays), "held-out rows must be finite")
        require((self.weights >= 0).all(), "held-out weights cannot be negative")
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


@kernel
def _along_lines(scores: Floats, knots: Floats, values: Floats, mapped: Floats) -> None:
    for row in range(len(scores)):
        for k in range(len(knots)):
            score, low, high = scores[row, k], 0, knots.shape[1] - 1
            while high - low > 1:
                middle = (low + high) >> 1
                low, high = (middle, high) if knots[k, middle] <= score else (low, middle)
            slope = (values[k, high] - values[k, low]) / (knots[k, high] - knots[k, low])
            mapped[row, k] = values[k, low] + slope * (score - knots[k, low])

"""The last step of a model: from scores to true probabilities or values."""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from counterpoise.compiling import kernel
from counterpoise.scoring.blocks import as_matrix
from counterpoise.scoring.outputs import (
    Output,
    output_codes,
    output_width,
    require_output,
    to_outputs,
)
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Indices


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

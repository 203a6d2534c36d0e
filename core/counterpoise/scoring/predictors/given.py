"""Scores that another system gave, put on the scale of log-odds or of the target."""

from dataclasses import dataclass
from typing import Literal, TypeAlias, get_args

import numpy as np

from counterpoise.scoring.outputs import (
    Output,
    output_codes,
    output_width,
    require_output,
    to_outputs,
)
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.types import Floats, Matrix

Transform: TypeAlias = Literal["linear", "asinh", "logit", "log"]

# A blend cuts log-odds off at 16, which would tie the surest rows. From here on they are bent.
BEND, ROOM = 10.0, 5.0


@dataclass(frozen=True, eq=False)
class GivenScores(Predictor, kind="given_scores"):
    """`output(slope * transform(X) + intercepts)`: a column a score, whose order is kept.

    A row that lacks a score gets `if_missing` in place of all that is inside `output`.
    """

    transform: Transform
    origin: float
    unit: float
    slope: float
    intercepts: Floats
    if_missing: Floats
    output: Output

    @property
    def n_features(self) -> int:
        return len(self.intercepts)

    @property
    def n_outputs(self) -> int:
        return output_width(self.output, len(self.intercepts))

    def check(self) -> None:
        require_array(self.intercepts, "the intercepts", np.float64, (None,))
        require_array(
            self.if_missing, "the scores of a missing value", np.float64, self.intercepts.shape
        )
        require_output(self.output, len(self.intercepts))
        require(
            self.transform in get_args(Transform)
            and all(type(number) is float for number in (self.origin, self.unit, self.slope))
            and self.unit > 0
            and (self.transform in ("linear", "asinh") or self.origin < 0),
            "the scale of the given scores is not valid",
        )

    def evaluate(self, X: Matrix) -> Floats:
        X = X if isinstance(X, np.ndarray) else X.toarray()
        scores = self.slope * transformed(X, self.transform, self.origin, self.unit)
        scores += self.intercepts
        if self.output == "sigmoid":
            beyond = np.maximum(np.abs(scores) - BEND, 0.0)
            scores = scores.clip(-BEND, BEND) + np.sign(scores) * ROOM * (beyond / (ROOM + beyond))
        scores[np.isnan(scores).any(axis=1)] = self.if_missing
        return to_outputs(scores, output_codes([self.output]), self.n_outputs)


def transformed(X: Floats, transform: Transform, origin: float, unit: float) -> Floats:
    """A rising function of each cell. For probabilities, `origin` lies just below 0."""
    if transform in ("linear", "asinh"):
        standard = ((X - origin) / unit).clip(-1e100, 1e100)
        return standard if transform == "linear" else np.arcsinh(standard)
    shares = X.clip(0.0, unit)
    logs = np.log(shares - origin)
    return logs if transform == "log" else logs - np.log(unit - shares - origin)

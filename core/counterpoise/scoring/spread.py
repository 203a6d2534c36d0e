"""What a regression model says of a row beside its value: its spread and its extreme value."""

from dataclasses import dataclass

import numpy as np

from counterpoise.scoring.calibration import Calibration
from counterpoise.scoring.distribution import EXTREME, SPREAD, VALUE, Distribution
from counterpoise.scoring.predictor import Predictor
from counterpoise.scoring.storage.checks import require, require_array
from counterpoise.scoring.storage.record import Record
from counterpoise.types import Floats, Matrix


@dataclass(frozen=True, eq=False)
class ErrorModel(Record, kind="spread"):
    """`predictor` says how widely a row errs, against other rows with its predicted value.

    Without one, all rows have the spread 0. The prediction of least SERA is the mean of a row's
    `distribution` under the weights of `relevance`, a piecewise-linear curve of shape (2, points),
    after a `calibration`. A model whose values aim at the extremes already has neither here.
    """

    predictor: Predictor | None
    distribution: Distribution | None
    relevance: Floats
    calibration: Calibration | None = None

    def check(self) -> None:
        require(
            isinstance(self.predictor, Predictor | None)
            and isinstance(self.distribution, Distribution | None)
            and isinstance(self.calibration, Calibration | None)
            and (self.predictor is None or self.predictor.n_outputs == 1)
            and (self.calibration is None or len(self.calibration.knots) == 1),
            "a part of the spread is of the wrong kind",
        )
        require_array(self.relevance, "the spread's relevance", np.float64, (2, None))
        places, heights = self.relevance
        require(
            len(places) and (np.diff(places) >= 0).all() and (heights > 0).all(),
            "the spread's relevance must be positive, by rising value",
        )

    def fits(self, n_features: int) -> bool:
        return self.predictor is None or self.predictor.n_features == n_features

    def scores(self, X: Matrix, values: Floats) -> Floats:
        """The columns `VALUE`, `SPREAD` and `EXTREME`, from encoded rows and the first of them."""
        scores = np.zeros((len(values), EXTREME + 1))
        scores[:, VALUE] = values[:, 0]
        if self.predictor is not None:
            scores[:, SPREAD] = self.predictor.scorer(X)[:, 0]
        scores[:, EXTREME] = self.extremes(scores)
        return scores

    def extremes(self, scores: Floats) -> Floats:
        if self.distribution is None:
            return scores[:, VALUE]
        weights, totals = self.distribution.weighted_means(scores, self.relevance)
        means = (totals / weights)[:, None]
        if self.calibration is not None:
            means = self.calibration.map(means)
        return np.asarray(means[:, 0]).clip(*self.distribution.bounds)

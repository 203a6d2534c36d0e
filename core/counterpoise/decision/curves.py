"""What each threshold would have done on the held-out rows."""

from collections.abc import Sequence

import numpy as np
import polars as pl
from pydantic import Field

from counterpoise.decision.reweighting import ReweightedRows
from counterpoise.decision.views import curve_plots
from counterpoise.display.blocks import Section
from counterpoise.display.displayed import Displayed
from counterpoise.errors import InputError
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.types import Floats, Indices, Label


class Curve(Displayed):
    """One item for each threshold, rising. Counts are sums of weights where rows have any."""

    thresholds: list[float]
    precision: list[float]
    recall: list[float]
    alert_rate: list[float]
    true_positives: list[float]
    false_positives: list[float]
    false_negatives: list[float]
    true_negatives: list[float]
    expected_positives: list[float] = Field(
        description="The sum of the flagged rows' probabilities, to set beside `true_positives`."
    )

    def summary(self) -> list[str]:
        halfway = int(np.flatnonzero(np.array(self.recall) >= 0.5)[-1])
        return [
            f"Curve of {len(self.thresholds):,} thresholds",
            f"At {self.thresholds[halfway]:.3g}: recall {self.recall[halfway]:.3f}, precision "
            f"{self.precision[halfway]:.3f}, alert rate {self.alert_rate[halfway]:.3g}",
        ]

    def sections(self) -> list[Section]:
        return [Section("Thresholds", curve_plots(self))]

    def to_frame(self) -> pl.DataFrame:
        """A row for each threshold."""
        return pl.DataFrame(dict(self)).rename({"thresholds": "threshold"})


def curve(
    held_out: HeldOutPredictions,
    positive: int,
    classes: Sequence[Label] | None = None,
    prevalence: float | dict[str, float] | None = None,
    max_points: int = 500,
    through: float | None = None,
) -> Curve:
    """The positive class against the rest, at up to `max_points` thresholds.

    However it is thinned, one more flags the same rows as the threshold `through`.
    """
    reweighted = ReweightedRows.of(held_out, positive, classes, prevalence)
    ranking = reweighted.ranking
    if not ranking.is_positive.any():
        raise InputError(f"There is no curve: no held-out row is {reweighted.classes[positive]!r}.")
    recall, rate = ranking.hits / ranking.hits[-1], ranking.flagged / ranking.flagged[-1]
    cuts = _even_steps(2 * recall + rate + (1 - ranking.levels), max_points)
    if through is not None:
        cuts = np.union1d(cuts, np.flatnonzero(ranking.levels >= through)[-1:])
    cuts = cuts[::-1]
    hits, alarms = ranking.hits[cuts], ranking.false_alarms[cuts]
    return Curve(
        thresholds=ranking.levels[cuts].tolist(),
        precision=(hits / (hits + alarms)).tolist(),
        recall=recall[cuts].tolist(),
        alert_rate=rate[cuts].tolist(),
        true_positives=hits.tolist(),
        false_positives=alarms.tolist(),
        false_negatives=(ranking.hits[-1] - hits).tolist(),
        true_negatives=(ranking.false_alarms[-1] - alarms).tolist(),
        expected_positives=ranking.expected_hits[cuts].tolist(),
    )


def _even_steps(distance: Floats, most: int) -> Indices:
    if len(distance) <= most:
        return np.arange(len(distance))
    return np.unique(np.searchsorted(distance, np.linspace(distance[0], distance[-1], most)))

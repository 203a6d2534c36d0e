"""The held-out rows as they would look in traffic with other class shares."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np

from counterpoise.decision.ranking import Ranking
from counterpoise.decision.statistics import sums_by
from counterpoise.errors import InputError
from counterpoise.scoring.clusters import Clusters
from counterpoise.scoring.held_out import HeldOutPredictions
from counterpoise.scoring.policy import shifted
from counterpoise.tables import Codebook
from counterpoise.types import Codes, Floats, Label, Mask


@dataclass(frozen=True)
class ReweightedRows:
    """Weights and probabilities are those after `shift`."""

    y: Codes
    probabilities: Floats
    weights: Floats
    clusters: Clusters
    positive: int
    classes: Sequence[Label]
    shift: Floats | None = None

    @classmethod
    def of(
        cls,
        held_out: HeldOutPredictions,
        positive: int,
        classes: Sequence[Label] | None = None,
        prevalence: float | dict[str, float] | None = None,
    ) -> Self:
        y, weights = held_out.y.astype(np.intp, copy=False), held_out.weights
        classes = range(held_out.predictions.shape[1]) if classes is None else classes
        shift = None
        if prevalence is not None:
            shift = prevalence_shift(
                prevalence, sums_by(y, weights, len(classes)), positive, classes
            )
            weights = weights * shift[y]
        probabilities = shifted(held_out.predictions, shift)
        return cls(y, probabilities, weights, held_out.clusters, int(positive), classes, shift)

    @property
    def n_classes(self) -> int:
        return self.probabilities.shape[1]

    @cached_property
    def ranking(self) -> Ranking:
        return self.ranking_of(self.positive)

    def ranking_of(self, code: int) -> Ranking:
        return Ranking.of(self.probabilities[:, code], self.y == code, self.weights, self.clusters)

    def part(self, is_kept: Mask) -> Self:
        """Some of the rows, with no need to sort them again."""
        rows = np.flatnonzero(is_kept)
        part = type(self)(
            self.y[rows],
            self.probabilities.take(rows, axis=0),
            self.weights[rows],
            self.clusters.take(rows),
            self.positive,
            self.classes,
            self.shift,
        )
        vars(part)["ranking"] = self.ranking.take(np.flatnonzero(is_kept[self.ranking.rows]))
        return part


def class_code(label: str, classes: Sequence[Label], field: str) -> int:
    """The class that a JSON key names."""
    if (code := Codebook(classes).code(label)) is not None:
        return code
    shown = ", ".join(repr(known) for known in classes[:20])
    raise InputError(f"`{field}` names {label!r}, which is no class of this model: {shown}.")


def prevalence_shift(
    prevalence: float | dict[str, float], sizes: Floats, positive: int, classes: Sequence[Label]
) -> Floats:
    if isinstance(prevalence, dict):
        wanted = {class_code(key, classes, "prevalence"): at for key, at in prevalence.items()}
    else:
        wanted = {positive: prevalence}
    shares = sizes / sizes.sum()
    for code in wanted:
        if not shares[code]:
            raise InputError(
                f"`prevalence` cannot be set for {classes[code]!r}: no held-out row has that class."
            )
    left, left_before = 1 - sum(wanted.values()), np.delete(shares, list(wanted)).sum()
    if left <= 0 if left_before else abs(left) > 0.01:
        raise InputError(
            f"The shares in `prevalence` add up to {1 - left:g}. They must add up to 1, or to "
            "less if classes are left out."
        )
    shift = np.full(len(classes), left / left_before if left_before else 1.0)
    for code, share in wanted.items():
        shift[code] = share / shares[code]
    return shift

"""What cleaning methods share: they can follow an oversampler, and never empty a class."""

from itertools import accumulate, pairwise
from typing import Annotated, NamedTuple

import numpy as np
from pydantic import Field

from counterpoise.neighbors import Space
from counterpoise.notices import Notice
from counterpoise.sampling.base import BaseSampler, parameters
from counterpoise.sampling.params import AN_OVERSAMPLER, Distance
from counterpoise.sampling.rows import SamplerInput, SamplerOutput
from counterpoise.types import Indices, Label, Mask


class ExtremeClasses(NamedTuple):
    """The rarest and the largest class, as they were before any oversampling."""

    rarest: int
    largest: int


@parameters
class Cleaner(BaseSampler):
    """A cleaner implements `unwanted`. The data decide how many rows go, so it has no ratio."""

    oversampler: Annotated[
        BaseSampler | None,
        AN_OVERSAMPLER,
        Field(description="An oversampler to run first, whose result is then cleaned."),
    ] = None
    metric: Distance = "scaled"

    def unwanted(self, rows: SamplerInput, space: Space, extremes: ExtremeClasses) -> Indices:
        raise NotImplementedError

    def first_stage(self) -> BaseSampler | None:
        return self.oversampler

    def check_counts(self, counts: Indices, labels: list[Label], n_columns: int) -> None:
        if first := self.first_stage():
            first.check_counts(counts, labels, n_columns)

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        extremes = ExtremeClasses(rows.rarest, int(rows.counts.argmax()))
        if not (first := self.first_stage()):
            return SamplerOutput(np.flatnonzero(self._is_kept(rows, extremes)))
        grown = first.resample(rows)
        rows, start = rows.after(grown), len(grown.kept)
        spans = list(pairwise(accumulate((len(new.y) for new in grown.added), initial=start)))
        # Views of the joined rows, so that the new rows are not held twice during the search.
        grown.added[:] = [
            new._replace(X=rows.X[a:b]) for new, (a, b) in zip(grown.added, spans, strict=True)
        ]
        is_kept = self._is_kept(rows, extremes)
        added = [
            new.take(np.flatnonzero(is_kept[a:b]))
            for new, (a, b) in zip(grown.added, spans, strict=True)
        ]
        return SamplerOutput(grown.kept[is_kept[:start]], added, grown.withheld)

    def _is_kept(self, rows: SamplerInput, extremes: ExtremeClasses) -> Mask:
        is_kept = np.ones(len(rows), dtype=bool)
        is_kept[self.unwanted(rows, rows.space(self.metric), extremes)] = False
        left = np.bincount(rows.y[is_kept], minlength=len(rows.labels))
        for code in np.flatnonzero((left == 0) & (rows.counts > 0)).tolist():
            rows.warnings.append(
                Notice(
                    "class_spared",
                    f"{rows.describe(code)} would have lost every row, so it lost none.",
                    label=rows.labels[code],
                )
            )
            is_kept[rows.y == code] = True
        fewest = rows.counts[rows.rarest]
        for code in np.flatnonzero(
            (left > 0) & (left < fewest) & (2 * left < rows.counts)
        ).tolist():
            rows.warnings.append(
                Notice(
                    "class_made_rare",
                    f"{rows.describe(code)} was cut to {left[code]:,}, and is rare now.",
                    label=rows.labels[code],
                )
            )
        return is_kept

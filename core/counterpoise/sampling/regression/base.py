"""What the resamplers of numbers share: relevance, bins, and a bias towards recent rows."""

from dataclasses import dataclass
from functools import cached_property
from typing import Annotated, Literal, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from pydantic import Field

from counterpoise.decision.regression.relevance import RelevanceSpec, fit_relevance
from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise.sampling.base import BaseSampler, parameters
from counterpoise.sampling.ratios import share_out
from counterpoise.sampling.rows import NewRows, SamplerInput, SamplerOutput
from counterpoise.sampling.synthesis import copies
from counterpoise.types import Floats, Indices, Mask

Recency: TypeAlias = Annotated[
    Literal["none", "time", "time_and_relevance"],
    Field(
        description="Favour recent rows: `time` in proportion to their rank in time, and "
        "`time_and_relevance` also to their relevance."
    ),
]


@dataclass(frozen=True)
class Bin:
    """Rows with neighbouring targets, all rare or all ordinary, and each one's appeal to a draw."""

    members: Indices
    is_rare: bool
    draw_weights: Floats | None

    def __len__(self) -> int:
        return len(self.members)

    def keep(self, size: int, rng: np.random.RandomState) -> Indices:
        """`size` members, drawn without replacement."""
        waits = rng.standard_exponential(len(self))
        if self.draw_weights is not None:
            waits /= np.maximum(self.draw_weights, 1e-12)
        return self.members[np.argpartition(waits, size - 1)[:size]]

    def parents(self, n_new: int, rng: np.random.RandomState) -> Indices:
        """Positions in `members`, each as often as its appeal says."""
        return share_out(np.arange(len(self)), n_new, rng, self.draw_weights)


@dataclass(frozen=True)
class RelevanceRows:
    """Rows with their relevance, and with their times if recent ones are favoured."""

    rows: SamplerInput
    relevance: Floats
    is_rare: Mask
    times: Floats | None
    by_relevance: bool

    def draw_weights(self, members: Indices) -> Floats | None:
        if self.times is None:
            return None
        times = self.times[members]
        recency = np.searchsorted(np.sort(times), times, "right") / len(members)
        # Ordinary rows often have no relevance at all, and then time alone decides.
        return recency * (self.relevance[members] + 1e-6) if self.by_relevance else recency

    @cached_property
    def bins(self) -> list[Bin]:
        order = np.argsort(self.rows.y)
        parts = np.split(order, np.flatnonzero(np.diff(self.is_rare[order])) + 1)
        return [
            Bin(members, bool(self.is_rare[members[0]]), self.draw_weights(members))
            for members in map(np.sort, parts)
        ]


@parameters
class RelevanceSampler(BaseSampler):
    """A sampler implements `resample_rated`.

    Parameters
    ----------
    times : array-like of shape (n_samples,), optional
        Each row's time, for `recency`. Without it, later rows are the more recent.
    """

    relevance: Annotated[
        RelevanceSpec | None,
        Field(description="Which values are rare; by default, the outliers of the boxplot."),
    ] = None
    recency: Recency = "none"
    times: ArrayLike | None = None

    def resample(self, rows: SamplerInput) -> SamplerOutput:
        if not np.ptp(rows.y):
            return SamplerOutput(np.arange(len(rows)))
        curve = fit_relevance(rows.y, self.relevance)
        rows.warnings.extend(curve.warnings)
        by_relevance = self.recency == "time_and_relevance"
        rated = RelevanceRows(
            rows, curve(rows.y), curve.is_rare(rows.y), self._times(rows), by_relevance
        )
        return self.resample_rated(rated)

    def resample_rated(self, rated: RelevanceRows) -> SamplerOutput:
        raise NotImplementedError

    def _times(self, rows: SamplerInput) -> Floats | None:
        if self.recency == "none":
            return None
        if self.times is None:
            rows.warnings.append(
                Notice(
                    "row_order_as_time",
                    "With no `time` given, later rows count as the more recent.",
                )
            )
            return np.arange(len(rows), dtype=float)
        times = np.asarray(self.times).astype(float)
        if times.shape != rows.y.shape or np.isnan(times).any():
            raise InputError(f"`recency` needs a time for each of the {len(rows):,} rows.")
        return times


@parameters
class BinSampler(RelevanceSampler):
    """Shrinks the ordinary bins at random, and grows the rare ones by `grow`."""

    def resample_rated(self, rated: RelevanceRows) -> SamplerOutput:
        rows, bins = rated.rows, rated.bins
        if len(bins) == 1:
            rows.warnings.append(
                Notice("one_kind_of_value", f"{'Every' if bins[0].is_rare else 'No'} row is rare.")
            )
            return SamplerOutput(np.arange(len(rows)))
        counts = np.array([len(part) for part in bins])
        is_rare = np.array([part.is_rare for part in bins])
        kept, added = [], []
        for part, size in zip(bins, self.sizes(counts, is_rare, rows.rng), strict=True):
            is_cut = not part.is_rare and size < len(part)
            kept.append(part.keep(max(size, 1), rows.rng) if is_cut else part.members)
            if part.is_rare and size > len(part):
                added += self.grow(rated, part, size - len(part))
        return SamplerOutput(np.sort(np.concatenate(kept)), added)

    def sizes(self, counts: Indices, is_rare: Mask, rng: np.random.RandomState) -> Indices:
        raise NotImplementedError

    def grow(self, rated: RelevanceRows, part: Bin, n_new: int) -> list[NewRows]:
        return [copies(rated.rows, part.members[part.parents(n_new, rated.rows.rng)])]

"""How much each value of a target matters, from 0 to 1 (Ribeiro, 2011)."""

import math
from collections.abc import Sequence
from itertools import pairwise
from typing import Annotated, Literal, Self, TypeAlias

import numpy as np
from numpy.typing import ArrayLike
from pydantic import BaseModel, Field, model_validator

from counterpoise.decision.regression.control_points import (
    NoTailError,
    Tails,
    adjusted_boxplot_points,
    boxplot_points,
    density_points,
    monotone_slopes,
)
from counterpoise.decision.rules import Side
from counterpoise.errors import InputError
from counterpoise.notices import Notice, Warnings
from counterpoise.types import Floats, Mask, Spec
from counterpoise.wording import figure

Method: TypeAlias = Literal["boxplot", "adjusted_boxplot", "density"]
Point: TypeAlias = Annotated[list[float], Field(min_length=2, max_length=3)]
METHODS = {
    "boxplot": boxplot_points,
    "adjusted_boxplot": adjusted_boxplot_points,
    "density": density_points,
}

LEAST_QUANTILES = 1001


class RelevanceSpec(Spec):
    """Which values of a numeric target are the rare and costly ones."""

    method: Method | None = Field(
        None, description="By default `boxplot`, or `density` where that finds no outliers."
    )
    tails: Tails = Field("both", description="Which extremes matter.")
    points: Annotated[list[Point], Field(min_length=2, max_length=100)] | None = Field(
        None,
        description="Your own curve in place of a method: [value, relevance] or "
        "[value, relevance, slope], by rising value.",
    )
    threshold: float = Field(0.5, gt=0, le=1, description="The relevance from which a row is rare.")

    @model_validator(mode="after")
    def _require_a_curve(self) -> Self:
        if self.points is None:
            return self
        if self.method is not None or self.tails != "both":
            raise ValueError("give either points, or a method and tails")
        _require_rare_and_ordinary(self.points, self.threshold)
        return self


def _require_rare_and_ordinary(points: Sequence[Sequence[float]], threshold: float) -> None:
    if any(left[0] >= right[0] for left, right in pairwise(points)):
        raise ValueError("the points' values must be distinct and rising")
    heights = [point[1] for point in points]
    if min(heights) < 0 or max(heights) > 1:
        raise ValueError("a point's relevance must be from 0 to 1")
    if not min(heights) < threshold <= max(heights):
        raise ValueError(
            f"the points' relevance must go from below the threshold {threshold:g} to "
            "it or above, or nothing is rare"
        )


class Relevance(BaseModel):
    """A cubic Hermite curve through `points` (value, relevance, slope), level beyond the ends."""

    method: Method | Literal["points"]
    points: list[tuple[float, float, float]] = Field(min_length=2)
    threshold: float
    warnings: Warnings = Field([], exclude=True)

    @model_validator(mode="after")
    def _require_a_curve(self) -> Self:
        """A model file brings its curve along, and may be damaged."""
        _require_rare_and_ordinary(self.points, self.threshold)
        return self

    def __call__(self, y: ArrayLike) -> Floats:
        knots, heights, slopes = np.array(self.points).T
        values = np.clip(np.asarray(y, dtype=float), knots[0], knots[-1])
        at = np.minimum(np.searchsorted(knots, values, "right") - 1, len(knots) - 2)
        width = np.diff(knots)[at]
        s = (values - knots[at]) / width
        eased = s * s * (3 - 2 * s)
        curve = heights[at] * (1 - eased) + heights[at + 1] * eased
        if slopes.any():
            curve += width * s * (1 - s) * ((1 - s) * slopes[at] - s * slopes[at + 1])
        return np.clip(curve, 0.0, 1.0)

    def is_rare(self, y: ArrayLike) -> Mask:
        return self(y) >= self.threshold - 1e-12

    def rare_ranges(self) -> list[tuple[float | None, float | None]]:
        """The stretches of rare values, rising; None stands for no end."""
        knots = np.array(self.points)[:, 0]
        is_rare = self.is_rare(knots)
        changes = np.flatnonzero(np.diff(is_rare))
        inside, outside = knots[changes + ~is_rare[changes]], knots[changes + is_rare[changes]]
        for _ in range(50):
            middle = (inside + outside) / 2
            hit = self.is_rare(middle)
            inside, outside = np.where(hit, middle, inside), np.where(hit, outside, middle)
        digits = 9 - math.floor(math.log10(np.diff(knots).min()))
        crossings: list[float | None] = [round(value, digits) for value in inside.tolist()]
        bounds = [None] * int(is_rare[0]) + crossings + [None] * int(is_rare[-1])
        return list(zip(bounds[::2], bounds[1::2], strict=True))

    def describe(self, target: str, y: Floats, counts: Floats | None = None) -> str:
        """Which values are rare, and how many rows have them if each of `y` stands for `counts`."""
        ranges = " or ".join(_in_words(low, high) for low, high in self.rare_ranges())
        counts = np.ones(len(y)) if counts is None else counts
        n_rare, n_rows = round(counts[self.is_rare(y)].sum()), round(counts.sum())
        return (
            f"Values of {target!r} are rare at {ranges}: {n_rare:,} of {n_rows:,} rows, "
            f"or {n_rare / n_rows:.1%}."
        )

    def require_both_kinds(self, target: str, y: Floats) -> None:
        is_rare = self.is_rare(y)
        if is_rare.all() or not is_rare.any():
            raise InputError(
                f"{'Every' if is_rare.any() else 'No'} row is rare under this `relevance`: "
                f"{target!r} runs from {y.min():g} to {y.max():g}. Change its points or threshold."
            )

    def onsets(self) -> dict[Side, float]:
        """Where the high rare values begin and the low ones end. The default side comes first."""
        ranges = self.rare_ranges()
        ends: dict[Side, float | None] = {"above": ranges[-1][0], "below": ranges[0][1]}
        if ranges[0][0] is None and ranges[-1][1] is not None:
            ends = {"below": ends["below"], "above": ends["above"]}
        return {side: level for side, level in ends.items() if level is not None}


def _in_words(low: float | None, high: float | None) -> str:
    ends = " to ".join(figure(end, 6) for end in (low, high) if end is not None)
    return f"{ends} and below" if low is None else f"{ends} and above" if high is None else ends


def fit_relevance(
    y: ArrayLike, spec: RelevanceSpec | None = None, weights: Floats | None = None
) -> Relevance:
    """The curve that `spec` describes for these values, each of which counts by its weight."""
    spec = spec or RelevanceSpec()
    if spec.points is not None:
        return Relevance(
            method="points", points=monotone_slopes(spec.points), threshold=spec.threshold
        )
    ordered = np.sort(np.asarray(y, dtype=float))
    if weights is not None and np.ptp(weights):
        # The weighted quantiles are the sample that the weights stand for.
        shares = np.linspace(0, 1, max(len(ordered), LEAST_QUANTILES))
        counted = np.asarray(y, dtype=float)[weights > 0]
        relative = weights[weights > 0] / weights.max()
        ordered = np.quantile(counted, shares, weights=relative, method="inverted_cdf")
    if not len(ordered) or ordered[0] == ordered[-1]:
        raise InputError("The target has a single value, so nothing is rare.")
    method: Method | Literal["points"] = spec.method or "boxplot"
    warnings = list[str]()
    try:
        points = METHODS[spec.method or "boxplot"](ordered, spec.tails)
    except NoTailError as error:
        if spec.method is not None:
            raise
        try:
            method, points = "density", density_points(ordered, spec.tails)
            source = "the target's density"
        except NoTailError:
            is_low = spec.tails == "low"
            method, source = "points", f"being among the {'lowest' if is_low else 'highest'} values"
            points = [(float(ordered[0]), float(is_low)), (float(ordered[-1]), float(not is_low))]
        warnings.append(
            Notice(
                "relevance_fallback",
                f"Relevance comes from {source}, because {error.cause}. To say which values "
                "matter, give `relevance.points`.",
                method=method,
            )
        )
    return Relevance(
        method=method,
        points=[(value, height, 0.0) for value, height in points],
        threshold=spec.threshold,
        warnings=warnings,
    )

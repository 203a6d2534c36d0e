"""Each row's chance to be in the sample of a large table, from a summary of its target."""

from collections.abc import Sequence
from contextlib import suppress
from dataclasses import dataclass
from typing import Any, Self

import numpy as np
import polars as pl

from counterpoise.decision.regression.relevance import Relevance, RelevanceSpec, fit_relevance
from counterpoise.errors import InputError, LimitError
from counterpoise.memory import LIBRARY_BYTES, usable_memory
from counterpoise.tables import MAX_CLASSES, Column, Table, class_target, infer_task
from counterpoise.tables.targets import target_values
from counterpoise.types import Codes, Floats, Indices, Spec, Task
from counterpoise.validation.specs import DEFAULT_MEMORY_MB

# Training holds about this many copies of its rows: the table, its features, and those of fits.
COPIES = 8
# What a row costs besides its cells, in positions, folds and weights.
ROW_BYTES = 64
# A date becomes several features, and a string has a pointer besides its characters.
CELL_BYTES = {"datetime": 32, "category": 16, "id": 16, "text": 16}
# Free text becomes a feature for each of its words, stems and pairs of words.
CHARACTER_BYTES = {"category": 1, "id": 1, "text": 8}
# A target with more values than this is summarized by a random part of the rows.
MAX_TALLIED = 5 * MAX_CLASSES
# No stratum is cut below this, if there is room. With room for a tenth of it, there is no sample.
LEAST_STRATUM_ROWS = 100
# Shares of the sample: for each end of a numeric target, and for the rows that have no target.
EXTREME_SHARE, UNLABELLED_SHARE = 0.02, 0.02
# Where the labelled rows leave room, so many others may come to be compared with them.
MAX_SPARE_ROWS = 20_000


class SampleSpec(Spec):
    """What a request says about which rows matter.

    Attributes
    ----------
    favours_rare : bool
        Whether the strata share the room equally, so that the small ones stay whole. Otherwise
        they keep their shares, for work that measures the imbalance itself.
    favours_outlying : bool
        Whether the rows with the most extreme numbers are kept in any case.
    """

    target: str | None = None
    weight: str | None = None
    time: str | None = None
    task: Task | None = None
    relevance: RelevanceSpec | None = None
    seed: int = 0
    memory_budget_mb: float = DEFAULT_MEMORY_MB
    favours_rare: bool = True
    favours_outlying: bool = False

    @classmethod
    def of(cls, spec: Spec, memory_bytes: int | None = None, **changes: Any) -> Self:
        """With no larger a budget than `memory_bytes` allows, or by default the machine."""
        found = cls(**{name: value for name, value in spec if name in cls.model_fields} | changes)
        limit = memory_bytes or usable_memory()
        most = max(limit - LIBRARY_BYTES, limit / 4) // 1e6 or 1
        return found.model_copy(update={"memory_budget_mb": min(found.memory_budget_mb, most)})

    @property
    def room(self) -> float:
        """The bytes that the rows themselves may take."""
        return self.memory_budget_mb * 1e6 / COPIES


def fixed_bytes(columns: Sequence[Column]) -> int:
    """What a row costs, apart from its characters."""
    return ROW_BYTES + sum(CELL_BYTES.get(column.type, 8) for column in columns)


def text_bytes(frame: pl.DataFrame, columns: Sequence[Column]) -> Indices:
    """What each row's characters cost."""
    total = np.zeros(frame.height, dtype=np.intp)
    for column in columns:
        if column.type in CHARACTER_BYTES and (cells := frame[column.name]).dtype == pl.String:
            total += cells.str.len_bytes().fill_null(0).to_numpy() * CHARACTER_BYTES[column.type]
    return total


@dataclass(frozen=True)
class TargetSummary:
    """Frames of a target `y` and a `weight`, with the `n` rows and the `text` that each stands for.

    `tally` is exact, or None if the target has too many values. `pilot` is of random rows.
    """

    tally: pl.DataFrame | None
    pilot: list[pl.DataFrame]

    @classmethod
    def of(cls, rows: pl.DataFrame, draws: Floats, pilot_share: float) -> Self:
        rows = rows.with_columns(n=pl.lit(1, pl.Int64))
        pilot = rows.filter(draws < pilot_share).with_columns(pl.col("n", "text") / pilot_share)
        return cls(_tallied(rows), [pilot])

    def __add__(self, other: "TargetSummary") -> "TargetSummary":
        tally = None
        if self.tally is not None and other.tally is not None:
            tally = _tallied(pl.concat([self.tally, other.tally]))
        return TargetSummary(tally, self.pilot + other.pilot)


def _tallied(rows: pl.DataFrame) -> pl.DataFrame | None:
    if rows["y"].n_unique() > MAX_TALLIED:
        return None
    return rows.group_by("y", "weight").sum().sort("y", "weight")


@dataclass(frozen=True)
class Strata:
    """The kinds of row that are sampled apart, numbered from 1. Rows with no target are 0.

    This is the one stratum of a request that has no target.
    """

    names: list[str]

    def of(self, batch: Table, first_row: int | None) -> Codes:
        return np.ones(batch.n_rows, dtype=np.intp)


@dataclass(frozen=True)
class _Classes(Strata):
    target: str
    codes: dict[Any, int]

    def of(self, batch: Table, first_row: int | None) -> Codes:
        cells = batch.frame[self.target]
        return cells.replace_strict(self.codes, default=0, return_dtype=pl.Int64).to_numpy()


@dataclass(frozen=True)
class _Values(Strata):
    target: str
    relevance: Relevance | None
    low: float
    high: float

    def of(self, batch: Table, first_row: int | None) -> Codes:
        y = target_values(batch, self.target, first_row)
        is_known = np.isfinite(y)
        strata = is_known.astype(np.intp)
        if self.relevance is not None:
            strata[is_known] += self.relevance.is_rare(y[is_known])
        strata[is_known & ((y < self.low) | (y > self.high))] = 3
        return strata


def _classes(values: Table, target: str) -> Strata:
    found = class_target(values, target)
    labels = values.frame[target].gather(found.rows).to_list()
    codes = dict(zip(labels, (found.y + 1).tolist(), strict=True))
    return _Classes([f"class {str(label)!r}" for label in found.classes], target, codes)


def _values(
    values: Table, target: str, n: Floats, weights: Floats, spec: SampleSpec, n_room: float
) -> Strata:
    y = target_values(values, target, None)
    y, n, weights = (each[np.isfinite(y)] for each in (y, n, weights))
    # Values that are too few to be in the pilot are all extremes.
    relevance, low, high = None, np.inf, -np.inf
    if len(y):
        with suppress(InputError):
            relevance = fit_relevance(y, spec.relevance, n * weights)
        tail = EXTREME_SHARE * min(n_room / n.sum(), 1.0)
        low, high = np.quantile(y, [tail, 1 - tail], weights=n, method="inverted_cdf")
    if relevance is not None and not spec.favours_rare:
        low, high = -np.inf, np.inf
    names = ["an ordinary value", "a rare value", "one of the most extreme values"]
    return _Values(names, target, relevance, low, high)


@dataclass(frozen=True)
class SampleDesign:
    """A row's chance is its stratum's `rate`, or its weight times the `slope` if that is more.

    Attributes
    ----------
    share : the part of all rows that there is room for.
    """

    strata: Strata
    rates: Floats
    slopes: Floats
    share: float

    @classmethod
    def of(cls, summary: TargetSummary, columns: list[Column], spec: SampleSpec) -> "SampleDesign":
        rows = pl.concat(summary.pilot) if summary.tally is None else summary.tally
        if not rows.height:
            raise InputError("Every row lacks its `weight` or `time`, so none can be used.")
        n, weights = rows["n"].to_numpy().astype(np.float64), rows["weight"].to_numpy()
        costs = n * fixed_bytes(columns) + rows["text"].to_numpy()
        share, target = float(spec.room / costs.sum()), spec.target
        n_room, values = (
            share * n.sum(),
            Table(rows.select(pl.col("y").alias(target or "y")), columns),
        )
        if target is None:
            strata = Strata(["any kind"])
        elif (spec.task or infer_task(values, target)[0]) == "regression":
            strata = _values(values, target, n, weights, spec, n_room)
        elif summary.tally is not None:
            strata = _classes(values, target)
        else:
            raise LimitError(
                f"Target {target!r} has over {MAX_TALLIED:,} classes, and the limit is "
                f"{MAX_CLASSES:,}. Is it the right column?"
            )
        codes, n_strata = strata.of(values, None), len(strata.names) + 1
        if (least := min(LEAST_STRATUM_ROWS, n_room / n_strata)) < LEAST_STRATUM_ROWS / 10:
            raise LimitError(
                f"Only {int(n_room):,} rows of this table fit in a `memory_budget_mb` of "
                f"{spec.memory_budget_mb:,g}, too few to learn from. Raise it, or send fewer "
                "columns."
            )
        # A stratum that the pilot missed is small, and so is kept whole.
        sizes = np.maximum(np.bincount(codes, n, n_strata), 1.0)
        totals = np.bincount(codes, n * weights, n_strata)
        spare = min((n_room - sizes[1:].sum()) / 2, MAX_SPARE_ROWS)
        n_unlabelled = max(UNLABELLED_SHARE * n_room, spare)

        def design(quota: float) -> SampleDesign:
            """With `quota` rows for each stratum, or for all together if they keep their shares."""
            among = sizes if spec.favours_rare else sizes[1:].sum()
            rates = np.maximum(quota / among, least / sizes)
            slopes = spec.favours_rare * quota / np.where(totals > 0, totals, np.inf)
            rates[0], slopes[0] = n_unlabelled / sizes[0], 0.0
            return cls(strata, rates, slopes, share)

        low, high = 0.0, 2 * float(sizes.sum())
        for _ in range(40):
            middle = (low + high) / 2
            fits = design(middle).chances(codes, weights) @ costs <= spec.room
            low, high = (middle, high) if fits else (low, middle)
        return design(low)

    def chances(self, codes: Codes, weights: Floats) -> Floats:
        return np.maximum(self.rates[codes], self.slopes[codes] * weights).clip(max=1.0)

"""The training rows in outline: histograms that travel with a model, for drift to be told from."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TYPE_CHECKING, Annotated, Any, Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray
from pydantic import BaseModel, Field, model_validator

from counterpoise.decision.regression.residuals import passes
from counterpoise.errors import DamagedModelError
from counterpoise.evaluation.columns import ids_of, role_column, truths_of, weights_of
from counterpoise.evaluation.overlap import TrainingRows, column_values, with_training_rows
from counterpoise.monitoring.aspects import aspects_of, common_words
from counterpoise.monitoring.baseline import Baseline, uncorrected_design_effect
from counterpoise.scoring.storage.archive import damage_reported
from counterpoise.tables import Column, Table
from counterpoise.types import Codes, Floats, Indices

if TYPE_CHECKING:
    from counterpoise.scoring import Model

N_BINS, LEAST_CATEGORY_SHARE = 10, 0.02
SAMPLE_ROWS, SAMPLE_CELLS, LEAST_SAMPLE_ROWS, TEXT_SAMPLE_ROWS = 10_000, 1_000_000, 500, 2_000
TEXT_SAMPLE_CELLS = 10_000
MAX_COLUMNS = 2_000
# With more classes, the histograms tell only the positive one from the rest.
MAX_STRATA = 8
# A day's rows say nothing of the weekdays, and an hour's nothing of the hours.
LEAST_DAYS = {"hour": 4, "weekday": 14}
# New dates are later than the old ones. Only those this many days later are out of range.
DAYS_AHEAD = 3653

Amount = Annotated[float, Field(ge=0, allow_inf_nan=False)]


class DriftHistogram(BaseModel):
    """One aspect of a column in training.

    A bin ends at each of `cuts`, or holds one of `levels` with a last bin for all else. Rows with
    a value in `without` are not counted. `counts` are the rows' weights by stratum and bin, and
    `squares` each stratum's sum of squared weights. Because of groups, `design_effect` rows tell
    only as much as one independent row would.
    """

    aspect: str
    cuts: list[float] = []
    levels: list[float] | None = None
    without: list[float] = []
    counts: list[list[Amount]] = []
    squares: list[Amount] = []
    design_effect: float = Field(default=1.0, ge=1)

    @property
    def n_bins(self) -> int:
        return len(self.cuts if self.levels is None else self.levels) + 1

    def bins(self, aspects: dict[str, Floats]) -> Indices:
        """Each row's bin, or `n_bins` for a row that is not counted."""
        name = "values" if self.aspect in ("range", "others") else self.aspect
        if (values := aspects.get(name)) is None:
            raise DamagedModelError(f"The model's reference has the unknown aspect {name!r}.")
        if self.levels is not None:
            found = np.searchsorted(self.levels, values)
            return np.where(np.append(self.levels, np.nan)[found] == values, found, self.n_bins - 1)
        found = np.searchsorted(self.cuts, values)
        if self.aspect == "range":
            found = 1 - found % 2
        is_out = np.isnan(values) | np.isin(values, self.without)
        return np.where(is_out, self.n_bins, found)


class WatchedColumn(BaseModel):
    name: str
    words: list[str] = []
    histograms: list[DriftHistogram] = Field(min_length=1)


class Reference(BaseModel):
    """What a model's `extras` hold of its training rows.

    The histograms are kept by class, so that they can be weighted to any `prevalence`.
    """

    version: Literal[2] = 2
    columns: list[WatchedColumn] = []
    n_strata: int = Field(default=1, ge=1)

    @classmethod
    def of(cls, model: "Model") -> Self:
        with damage_reported():
            stored = model.extras.get("reference", {})
            reference = cls.model_validate(_upgraded(model, stored) if "bins" in stored else stored)
            if {c.name for c in reference.columns} - {c.name for c in model.columns}:
                raise ValueError("its reference names a column that it lacks")
            return reference

    @model_validator(mode="after")
    def _counts_fit_the_bins(self) -> Self:
        for histogram in (each for column in self.columns for each in column.histograms):
            shape = [len(counts) for counts in histogram.counts]
            if shape != [histogram.n_bins] * self.n_strata or len(histogram.squares) != len(shape):
                raise ValueError("the counts do not fit the bins")
        return self

    def stratum_weights(self, model: "Model") -> Floats:
        """How much more often each stratum is expected than it came in training.

        That is for a decision with a `prevalence`, and for a model calibrated on live rows.
        """
        is_moved = "n_labels" in model.lineage or (model.policy and model.policy.shift is not None)
        is_split = self.n_strata > 1 and self.columns
        if not (is_split and is_moved) or (baseline := Baseline.of(model)) is None:
            return np.ones(self.n_strata)
        strata = _strata(model, baseline.rows.y) if model.classes else baseline.is_rare * 1
        before = np.sum(self.columns[0].histograms[0].counts, axis=1)
        return np.bincount(strata, baseline.weights, self.n_strata) / np.where(
            before, before, np.inf
        )


def with_training_summary(
    model: "Model",
    frame: pl.DataFrame,
    y: NDArray[Any],
    weights: Floats | None = None,
    *,
    groups: Indices | None = None,
    time: str | None = None,
) -> "Model":
    """The model with what monitoring needs to know of the rows that it was trained on.

    Parameters
    ----------
    frame : DataFrame
        The training rows as they were read, before any column was derived from them.
    y : ndarray of shape (rows,)
        Their class codes or values.
    weights : ndarray of shape (rows,), optional
    groups : ndarray of shape (rows,), optional
        Numbers the sets of rows that are not independent, such as a patient's.
    time : str, optional
        The column that orders the rows. That it moves on is no drift.
    """
    model = with_training_rows(model, frame)
    known = TrainingRows.of(model)
    assert known is not None
    columns = [column for column in model.columns if column.name in known.columns][:MAX_COLUMNS]
    strata = _strata(model, y.astype(np.intp) if model.classes else _passing(model, y))
    n_strata = int(_strata(model, np.arange(len(model.classes) or 2)).max()) + 1
    weights = np.ones(len(y)) if weights is None else weights / weights.max()
    kinds = [column.holds == "text" for column in columns]
    samples = {
        is_text: _Sample(
            strata, n_strata, weights, groups, sample_size(len(columns), is_text * sum(kinds))
        )
        for is_text in set(kinds)
    }
    watched = [
        _watched(model, c, frame[c.name], samples[c.holds == "text"], c.name == time)
        for c in columns
    ]
    reference = Reference(columns=watched, n_strata=n_strata).model_dump(exclude_defaults=True)
    return replace(model, extras=model.extras | {"reference": reference | {"version": 2}})


def with_summary_of(model: "Model", table: Table) -> "Model":
    """`with_training_summary` for a model that is trained already, from its training table."""
    y, weights = truths_of(model, table.frame), weights_of(model, table.frame)
    is_used = ~np.isnan(y) if weights is None else ~np.isnan(y) & (weights > 0)
    frame, group = table.frame.filter(is_used), role_column(model, "group")
    groups = np.unique(ids_of(frame, group), return_inverse=True)[1] if group else None
    weights, time = None if weights is None else weights[is_used], role_column(model, "time")
    return with_training_summary(model, frame, y[is_used], weights, groups=groups, time=time)


def sample_size(n_columns: int, n_texts: int) -> int:
    """For plain columns `n_texts` is 0. Columns of text, which are slow to read, share a limit."""
    most = SAMPLE_ROWS
    if n_texts:
        most = min(TEXT_SAMPLE_ROWS, max(TEXT_SAMPLE_CELLS // n_texts, LEAST_SAMPLE_ROWS))
    return min(most, max(SAMPLE_CELLS // max(n_columns, 1), LEAST_SAMPLE_ROWS))


class _Sample:
    """Some rows of each stratum, however rare, with weights that stand for all."""

    def __init__(
        self, strata: Codes, n_strata: int, weights: Floats, groups: Indices | None, size: int
    ) -> None:
        rng, sizes = np.random.default_rng(0), np.bincount(strata, minlength=n_strata)
        wanted = np.maximum(sizes * size // len(strata), size // 10 // n_strata + 1)
        taken = np.minimum(sizes, wanted)
        parts = [rng.choice(np.flatnonzero(strata == k), n, False) for k, n in enumerate(taken)]
        self.rows = rows = np.sort(np.concatenate(parts))
        self.strata, self.n_strata = strata[rows], n_strata
        self.weights = weights[rows] * sizes[self.strata] / taken[self.strata]
        self.groups = None if groups is None else np.unique(groups[rows], return_inverse=True)[1]

    def counted(self, histogram: DriftHistogram, aspects: dict[str, Floats]) -> DriftHistogram:
        bins, width = histogram.bins(aspects), histogram.n_bins + 1
        counts = np.bincount(self.strata * width + bins, self.weights, self.n_strata * width)
        weights = self.weights * (bins < histogram.n_bins)
        squares = np.bincount(self.strata, weights**2, self.n_strata)
        histogram.counts = counts.reshape(-1, width)[:, :-1].tolist()
        histogram.squares = squares.tolist()
        histogram.design_effect = self._design_effect(bins, weights, histogram.n_bins)
        return histogram

    def _design_effect(self, bins: Indices, weights: Floats, n_bins: int) -> float:
        """Rows of a group may share their bin, or lie in bins close to each other."""
        if self.groups is None:
            return 1.0
        views = [bins, *(bins == bin for bin in range(0, n_bins, 3))]
        return max(uncorrected_design_effect(values, weights, self.groups) for values in views)


def _watched(
    model: "Model", column: Column, cells: pl.Series, sample: _Sample, is_time: bool
) -> WatchedColumn:
    sampled = cells.gather(sample.rows)
    words = common_words(sampled) if column.holds == "text" else []
    aspects = aspects_of(model, column, sampled, words)
    if "unseen" in aspects:
        # A new row has an unseen value as often as a training row has one all of its own.
        codes = column_values(model, column, cells)
        _, positions, sizes = np.unique(codes, return_inverse=True, return_counts=True)
        is_alone = (sizes[positions] == 1)[sample.rows] & ~np.isnan(aspects["values"])
        aspects["unseen"][is_alone], aspects["values"][is_alone] = 1.0, np.nan
    histograms = [sample.counted(each, aspects) for each in _binned(column, aspects, is_time)]
    return WatchedColumn(name=column.name, words=words, histograms=histograms)


def _binned(column: Column, aspects: dict[str, Floats], is_time: bool) -> Iterator[DriftHistogram]:
    known = {aspect: np.sort(values[~np.isnan(values)]) for aspect, values in aspects.items()}
    for aspect, values in known.items():
        if aspect in ("gaps", "unseen") or aspect.startswith("word "):
            yield DriftHistogram(aspect=aspect, cuts=[0.5])
        elif aspect in LEAST_DAYS:
            if len(np.unique(np.floor(known["values"]))) >= LEAST_DAYS[aspect]:
                yield DriftHistogram(
                    aspect=aspect, cuts=_cuts(values, 24 if aspect == "hour" else 14)
                )
        elif aspect != "values":
            yield DriftHistogram(aspect=aspect, cuts=_cuts(values))
        elif len(values):
            yield from _of_values(column, values, is_time)


def _of_values(column: Column, values: Floats, is_time: bool) -> Iterator[DriftHistogram]:
    distinct, sizes = np.unique(values, return_counts=True)
    least, most, span = values[0], values[-1], values[-1] - values[0]
    if column.holds == "boolean":
        yield DriftHistogram(aspect="values", cuts=[0.5])
    elif column.holds in ("category", "id"):
        common = distinct[sizes >= LEAST_CATEGORY_SHARE * len(values)].tolist()
        yield DriftHistogram(aspect="values", levels=common)
        if len(others := values[~np.isin(values, common)]):
            yield DriftHistogram(aspect="others", cuts=_cuts(others), without=common)
    elif column.holds == "datetime":
        span = max(span, DAYS_AHEAD)
        yield DriftHistogram(aspect="range", cuts=[least - span, most + span])
        if not is_time:
            yield DriftHistogram(aspect="values", cuts=sorted({*_cuts(values), most}))
    elif not is_time:
        yield DriftHistogram(aspect="values", cuts=_cuts(values))
        yield DriftHistogram(
            aspect="range", cuts=[np.nextafter(least - span, -np.inf), most + span]
        )
        # The few amounts among many zeros would share one bin.
        if len(values) > sizes.max() >= len(values) / 2:
            mode = distinct[sizes.argmax()]
            yield DriftHistogram(
                aspect="others", cuts=_cuts(values[values != mode]), without=[mode]
            )


def _cuts(ordered: Floats, n_bins: int = N_BINS) -> list[float]:
    """The quantiles. A value that is several of them gets a bin to itself."""
    if not len(ordered):
        return []
    cuts = ordered[np.arange(1, n_bins) * len(ordered) // n_bins]
    repeated = cuts[1:][cuts[1:] == cuts[:-1]]
    return np.unique(np.append(cuts, np.nextafter(repeated, -np.inf))).tolist()


def _strata(model: "Model", codes: Codes) -> Codes:
    return codes if len(model.classes) <= MAX_STRATA else (codes == model.positive) * 1


def _passing(model: "Model", y: Floats) -> Codes:
    outlook = model.policy.outlook if model.policy else None
    if outlook is None:
        return np.zeros(len(y), dtype=np.intp)
    return passes(y, outlook.level, outlook.side) * 1


def _upgraded(model: "Model", stored: dict[str, Any]) -> dict[str, Any]:
    """Version 1 has a histogram for each number or category, whose last bin holds the missing
    values."""
    columns = []
    for bins in stored["bins"]:
        name = model.encoder.plain_fields[model.encoder.sources[bins["feature"]]].column.name
        points, counts = bins["points"], bins["counts"]
        parts = [({"aspect": "values", "levels": points}, counts)]
        if not bins["is_category"]:
            parts = [
                ({"aspect": "gaps", "cuts": [0.5]}, [sum(counts[:-1]), counts[-1]]),
                ({"aspect": "values", "cuts": points}, counts[:-1]),
            ]
        histograms = [how | {"counts": [n], "squares": [sum(n)]} for how, n in parts]
        columns.append({"name": name, "histograms": histograms})
    return {"columns": columns}

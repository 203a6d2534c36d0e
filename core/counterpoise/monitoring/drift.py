"""Whether new rows look like the training rows: column by column, and in their rare share."""

import math
from dataclasses import dataclass, replace
from statistics import NormalDist
from typing import Any, Literal, Self

import numpy as np
from pydantic import BaseModel, Field, model_validator

from counterpoise.decision.estimates import Estimate, Z
from counterpoise.monitoring.events import as_classes, chances_of, policy_of
from counterpoise.monitoring.results import ColumnDrift, Drift, RareShare
from counterpoise.scoring import Model
from counterpoise.scoring.storage.archive import damage_reported
from counterpoise.tables.features.fields import DateField, NumberField
from counterpoise.tables.table import listed
from counterpoise.types import Floats, Matrix

N_BINS, LEAST_CATEGORY_SHARE = 10, 0.02
SAMPLE_ROWS, SAMPLE_CELLS = 10_000, 1_000_000
# A partition of a long file is sampled more thinly, since there are many.
PARTITION_SAMPLE_ROWS = 1_000
LEAST_ROWS = 50
LEAST_PSI, FALSE_ALARMS = 0.1, 0.002
LEAST_SHARE_FACTOR = 1.25


class FeatureHistogram(BaseModel):
    """One feature in training. `points` are a number's cuts, or the codes of common categories."""

    feature: int = Field(ge=0)
    is_category: bool
    points: list[float]
    counts: list[int] = Field(default_factory=list)

    def count(self, values: Floats) -> Floats:
        """The last bin is for gaps. Rare categories join it, as some are always unseen."""
        if self.is_category:
            found = (values == np.array(self.points)[:, None]).sum(axis=1)
        else:
            ordered = np.sort(values)
            found = np.diff(np.searchsorted(ordered, [*self.points, np.inf], "right"), prepend=0)
        return np.append(found, len(values) - found.sum()).astype(float)


class Reference(BaseModel):
    """The training rows in outline, as a model's `extras` hold them."""

    version: Literal[1] = 1
    bins: list[FeatureHistogram]

    @classmethod
    def of(cls, model: Model) -> Self:
        with damage_reported():
            reference = cls.model_validate(model.extras.get("reference", {"bins": []}))
            if any(bins.feature >= model.encoder.n_plain for bins in reference.bins):
                raise ValueError("its reference names a feature that it lacks")
            return reference

    @model_validator(mode="after")
    def _counts_fit_the_bins(self) -> Self:
        for bins in self.bins:
            if len(bins.counts) != len(bins.count(np.zeros(0))) or not any(bins.counts):
                raise ValueError("the counts do not fit the bins")
        return self


def with_reference(model: Model, X: Matrix) -> Model:
    """The model with an outline of its encoded training rows. Dates and text are left out."""
    sample, encoder, outlined = _sample(model, X, SAMPLE_ROWS), model.encoder, []
    for feature, values in enumerate(sample.T):
        field, known = encoder.plain_fields[encoder.sources[feature]], values[~np.isnan(values)]
        if isinstance(field, DateField):
            continue
        is_category = not isinstance(field, NumberField)
        if is_category:
            codes, counts = np.unique(known, return_counts=True)
            points = codes[counts >= LEAST_CATEGORY_SHARE * len(values)]
        else:
            points = np.unique(
                np.sort(known)[np.arange(1, N_BINS)[: len(known)] * len(known) // N_BINS]
            )
        bins = FeatureHistogram(feature=feature, is_category=is_category, points=points.tolist())
        bins.counts = bins.count(values).astype(int).tolist()
        outlined.append(bins)
    reference = Reference(bins=outlined).model_dump()
    return replace(model, extras=model.extras | {"reference": reference})


@dataclass(frozen=True)
class DriftHistogram:
    """Counts of some rows, which add up over the partitions of a file.

    `counts` stand for all the rows, and come from `n_sampled` of them. `moments` are the sums of
    the positive class's probability and of its square.
    """

    n_rows: int
    n_sampled: int
    counts: list[Floats]
    moments: Floats

    @classmethod
    def take(
        cls, model: Model, reference: Reference, X: Matrix, scores: Floats, n_sampled: int
    ) -> Self:
        sample = _sample(model, X, n_sampled)
        weight = len(scores) / max(len(sample), 1)
        counts = [weight * bins.count(sample[:, bins.feature]) for bins in reference.bins]
        chances = (
            chances_of(model, scores)[:, model.policy.positive] if model.policy else np.zeros(0)
        )
        return cls(len(scores), len(sample), counts, np.array([chances.sum(), (chances**2).sum()]))

    def __add__(self, other: "DriftHistogram") -> "DriftHistogram":
        return DriftHistogram(
            self.n_rows + other.n_rows,
            self.n_sampled + other.n_sampled,
            [mine + theirs for mine, theirs in zip(self.counts, other.counts, strict=True)],
            self.moments + other.moments,
        )

    def drift(self, model: Model, reference: Reference) -> Drift:
        drift = Drift(n_rows=self.n_rows, columns=[], rare_share=None, findings=[], warnings=[])
        if self.n_rows < LEAST_ROWS:
            drift.warnings.append(f"It takes {LEAST_ROWS} rows to tell drift from chance.")
            return drift
        if not reference.bins:
            drift.warnings.append("The model holds no outline of its numbers and categories.")
        for bins, counts in zip(reference.bins, self.counts, strict=True):
            now = counts * self.n_sampled / self.n_rows
            psi, has_drifted = _compare(np.array(bins.counts), now, FALSE_ALARMS / len(self.counts))
            name = model.encoder.feature_names[bins.feature]
            drift.columns.append(ColumnDrift(name=name, psi=psi, has_drifted=has_drifted))
        drift.columns.sort(key=lambda column: -column.psi)
        if drifted := [column.name for column in drift.columns if column.has_drifted]:
            drift.findings.append(f"Columns that have drifted since training: {listed(drifted)}.")
        drift.rare_share = share = _rare_share(model, self)
        if share is None:
            drift.warnings.append("The model holds no held-out rows to compare the rare share to.")
        elif share.has_changed:
            advice = "Drift may distort this." if drifted else "Consider the rule's `prevalence`."
            drift.findings.append(
                f"The rare share seems to be {share.estimate.value:.2%} here, and was "
                f"{share.training:.2%} in training. {advice}"
            )
        return drift


def check_drift(model: Model, rows: Any) -> Drift:
    """Compare a frame or a list of dicts with the model's training rows."""
    reference, X = Reference.of(model), model.encode(rows).X
    histogram = DriftHistogram.take(model, reference, X, model.score_matrix(X), SAMPLE_ROWS)
    return histogram.drift(model, reference)


def _sample(model: Model, X: Matrix, n_rows: int) -> Floats:
    """The features of some rows, without the words."""
    n_plain = model.encoder.n_plain
    if X.shape[0] > (n_rows := min(n_rows, SAMPLE_CELLS // max(n_plain, 1))):
        X = X[np.sort(np.random.default_rng(0).choice(X.shape[0], n_rows, replace=False))]
    return X if isinstance(X, np.ndarray) else X[:, :n_plain].toarray()


def _compare(before: Floats, now: Floats, level: float) -> tuple[float, bool]:
    """The index, and whether it is large and Pearson's test finds the difference at `level`."""
    table = np.array([before, now])[:, before + now > 0]
    expected = table.sum(axis=1, keepdims=True) * table.sum(axis=0) / table.sum()
    # The added row, spread as both samples are together, keeps an empty bin's logarithm finite.
    p, q = (table + table.sum(axis=0) / table.sum()) / (table.sum(axis=1, keepdims=True) + 1)
    psi = float((p - q) @ np.log(p / q))
    if psi < LEAST_PSI:
        return psi, False
    # Yates's correction for small bins, and Wilson and Hilferty's quantile of chi-square.
    statistic = (np.maximum(np.abs(table - expected) - 0.5, 0) ** 2 / expected).sum()
    freedom = table.shape[1] - 1
    spread = 2 / (9 * freedom)
    bar = freedom * (1 - spread - NormalDist().inv_cdf(level) * math.sqrt(spread)) ** 3
    return psi, bool(statistic > bar)


def _rare_share(model: Model, histogram: DriftHistogram) -> RareShare | None:
    """The share at which the classes' mean held-out scores mix to the mean of these rows."""
    if model.held_out is None or model.policy is None:
        return None
    rows, positive = as_classes(model, model.held_out), policy_of(model).positive
    chances, is_rare = rows.predictions[:, positive], rows.y == positive
    training = float(np.average(is_rare, weights=rows.weights))
    reason = "The model's scores tell too little to count the rare rows by."
    unknown = RareShare(training=training, estimate=Estimate(reason=reason), has_changed=False)
    if not 0 < training < 1:
        return unknown
    usual, usual_doubt = _mean_and_its_variance(chances, rows.weights * ~is_rare)
    rare, rare_doubt = _mean_and_its_variance(chances, rows.weights * is_rare)
    if rare - usual <= Z * math.sqrt(usual_doubt + rare_doubt) + 1e-9:
        return unknown
    mean, square = histogram.moments / histogram.n_rows
    value = float(np.clip((mean - usual) / (rare - usual), 0, 1))
    # A few rows may by luck hold no rare one, so their spread is taken as no less than training's.
    spread = max(square - mean**2, float(np.cov(chances, aweights=rows.weights, ddof=0)))
    variance = spread / histogram.n_rows + (1 - value) ** 2 * usual_doubt + value**2 * rare_doubt
    error = math.sqrt(variance) / (rare - usual)
    is_large = not 1 / LEAST_SHARE_FACTOR < value / training < LEAST_SHARE_FACTOR
    is_sure = abs(value - training) > -NormalDist().inv_cdf(FALSE_ALARMS / 2) * error
    estimate = Estimate(value=value, low=max(value - Z * error, 0), high=min(value + Z * error, 1))
    return RareShare(training=training, estimate=estimate, has_changed=is_large and is_sure)


def _mean_and_its_variance(values: Floats, weights: Floats) -> tuple[float, float]:
    shares = weights / weights.sum()
    mean = float(shares @ values)
    return mean, float(shares**2 @ (values - mean) ** 2)

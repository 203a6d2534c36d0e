"""Whether new rows look like the training rows: column by column, and in what the model says."""

import math
from dataclasses import dataclass
from statistics import NormalDist
from typing import Any, Self

import numpy as np
import polars as pl

from counterpoise.decision.estimates import Estimate
from counterpoise.decision.statistics import Z
from counterpoise.evaluation.columns import role_column, unweighted, weights_of
from counterpoise.evaluation.scored import chances_of
from counterpoise.monitoring.aspects import aspects_of
from counterpoise.monitoring.baseline import Baseline, Mean, g_statistic, silence
from counterpoise.monitoring.reference import (
    LEAST_DAYS,
    MAX_COLUMNS,
    SAMPLE_ROWS,
    DriftHistogram,
    Reference,
    WatchedColumn,
    sample_size,
)
from counterpoise.monitoring.results import AlertShare, ColumnDrift, Drift, RareShare
from counterpoise.notices import Notice
from counterpoise.scoring import Answers, Model
from counterpoise.scoring.prices import read_amounts
from counterpoise.tables import as_frame, match_names
from counterpoise.types import Codes, Floats
from counterpoise.wording import listed, percent, quoted

# A partition of a long file is sampled more thinly, since there are many.
PARTITION_SAMPLE_ROWS = 1_000
LEAST_ROWS = 50
LEAST_PSI, FALSE_ALARMS = 0.1, 0.002
# Cohen's small effect, in standard deviations.
LEAST_SHIFT = 0.2
# A share, as of missing values, has also drifted if it moves this far and its odds double or halve.
LEAST_SHARE_CHANGE = 0.01
LEAST_SHARE_FACTOR, LEAST_ALERT_FACTOR = 1.25, 2
SURE = -NormalDist().inv_cdf(FALSE_ALARMS / 2)

CHANGES = {
    "gaps": "missing values",
    "unseen": "unseen values",
    "range": "values far out of range",
    "values": "distribution",
    "others": "distribution",
    "hour": "hours",
    "weekday": "weekdays",
    "length": "length",
    "vocabulary": "words",
    "word": "words",
}


def check_drift(
    model: Model, rows: Any, *, scores: Floats | None = None, decided: Codes | None = None
) -> Drift:
    """Compare rows with those that the model was trained on. No labels are needed.

    Parameters
    ----------
    model : Model
    rows : frame, dict of columns or list of dicts
    scores : ndarray of shape (n_rows, n_scores), optional
        What `score_matrix` gave when the rows were answered. By default they are scored now.
    decided : ndarray of shape (n_rows,), optional
        The class codes that they were given then.

    Returns
    -------
    Drift
        Each column's population stability index, the estimated rare share, and `findings`.

    Examples
    --------
    >>> import counterpoise
    >>> rows = [{"heat": n / 4, "fault": n > 330 + n % 7 * 10} for n in range(400)]
    >>> model = counterpoise.train(rows, "fault", pipeline={"learner": {"name": "linear"}}).model
    >>> from counterpoise.monitoring import check_drift
    >>> hotter = [{"heat": row["heat"] + 50} for row in rows]
    >>> [(column.name, column.has_drifted) for column in check_drift(model, hotter).columns]
    [('heat', True)]
    """
    rows = rows if isinstance(rows, list) else as_frame(rows)
    if scores is None:
        scores = model.score_matrix(model.encode(rows).X)
    if decided is None:
        amounts = read_amounts(model.policy, rows).amounts
        decided = Answers.of(model, scores, model.policy, amounts).codes
    reference = Reference.of(model)
    counts = DriftCounts.take(model, reference, as_frame(rows), scores, decided)
    return counts.drift(model, reference)


@dataclass(frozen=True)
class DriftCounts:
    """Sums over some rows, which add up over the partitions of a file.

    `histograms` holds, for each column and histogram of the reference, the weight in each bin and
    then the sum of the squared weights. `sums` are those of the weights, of their squares, and of
    the weights times the positive class's probability, its square, and being flagged.
    """

    n_rows: int
    n_flagged: int
    is_weighted: bool
    histograms: dict[str, list[Floats]]
    days: dict[str, set[float]]
    sums: Floats

    @classmethod
    def take(
        cls,
        model: Model,
        reference: Reference,
        frame: pl.DataFrame,
        scores: Floats,
        decided: Codes,
        most_rows: int = SAMPLE_ROWS,
    ) -> Self:
        given, n_rows = weights_of(model, frame), frame.height
        weights = np.ones(n_rows) if given is None else np.nan_to_num(given, nan=1.0)
        columns = {column.name: column for column in model.columns}
        found = match_names([column.name for column in reference.columns], frame.columns)
        order = np.random.default_rng(0).choice(n_rows, min(n_rows, most_rows), replace=False)
        histograms, days = {}, {}
        for watched in (column for column in reference.columns if column.name in found):
            column = columns[watched.name]
            rows = order[: sample_size(len(found), column.holds == "text")]
            aspects = aspects_of(model, column, frame[found[column.name]][rows], watched.words)
            sampled = weights[rows] * n_rows / max(len(rows), 1)
            histograms[column.name] = [_sums(h, aspects, sampled) for h in watched.histograms]
            if column.holds == "datetime":
                days[column.name] = set(np.floor(aspects["values"][aspects["gaps"] == 0]).tolist())
        sums, is_flagged = np.zeros(5), np.zeros(n_rows, dtype=bool)
        if (policy := model.policy) is not None:
            chances = policy.adjust(chances_of(model, scores))[:, policy.positive]
            is_flagged = decided == policy.positive
            sums = np.array([np.ones(n_rows), weights, chances, chances**2, is_flagged]) @ weights
        return cls(n_rows, int(is_flagged.sum()), given is not None, histograms, days, sums)

    def __add__(self, other: "DriftCounts") -> "DriftCounts":
        return DriftCounts(
            self.n_rows + other.n_rows,
            self.n_flagged + other.n_flagged,
            self.is_weighted,
            {
                name: [a + b for a, b in zip(mine, other.histograms[name], strict=True)]
                for name, mine in self.histograms.items()
            },
            {name: mine | other.days[name] for name, mine in self.days.items()},
            self.sums + other.sums,
        )

    def drift(self, model: Model, reference: Reference) -> Drift:
        drift = Drift(n_rows=self.n_rows, columns=[], rare_share=None, findings=[], warnings=[])
        if self.n_rows < LEAST_ROWS:
            few = f"It takes {LEAST_ROWS} rows to tell drift from chance."
            drift.warnings.append(Notice("drift_few_rows", few, least=LEAST_ROWS))
            return drift
        strata, level = reference.stratum_weights(model), FALSE_ALARMS / (len(self.histograms) or 1)
        watched = (column for column in reference.columns if column.name in self.histograms)
        drift.columns = [self._column(column, strata, level) for column in watched]
        drift.columns.sort(key=lambda column: (not column.has_drifted, -column.psi))
        if drifted := [column for column in drift.columns if column.has_drifted]:
            drift.findings.append(_columns_drifted(drifted))
        drift.warnings += _unwatched(model, reference)
        if (name := role_column(model, "weight")) and not self.is_weighted:
            drift.warnings.append(unweighted(name))
        if (baseline := Baseline.of(model)) is None:
            lack = "The model holds no held-out rows to compare the rare share to."
            drift.warnings.append(Notice("drift_no_held_out", lack))
        elif self.sums[0]:
            self._judge_answers(drift, baseline, has_drifted=bool(drifted))
        return drift

    def _column(self, column: WatchedColumn, strata: Floats, level: float) -> ColumnDrift:
        psi, changes = 0.0, dict[str, None]()
        for histogram, sums in zip(column.histograms, self.histograms[column.name], strict=True):
            before = _effective(strata @ histogram.counts, float(strata**2 @ histogram.squares))
            now, kind = _effective(sums[:-1], sums[-1]), histogram.aspect.partition(" ")[0]
            if not (before.any() and now.any()) or self._is_time_passing(column, kind, now):
                continue
            index, has_drifted = _compare(histogram, before, now, level / len(column.histograms))
            psi = max(psi, index)
            # The last bin of a category's values holds its missing values and unseen values too.
            if has_drifted and not (histogram.levels is not None and changes):
                changes[CHANGES.get(kind, kind)] = None
        return ColumnDrift(name=column.name, psi=psi, has_drifted=bool(changes), changes=[*changes])

    def _is_time_passing(self, column: WatchedColumn, aspect: str, now: Floats) -> bool:
        """Whether a date differs only as the dates of any later, shorter stretch would."""
        if (days := self.days.get(column.name)) is None:
            return False
        is_later = aspect == "values" and now[-1] > now.sum() / 2
        return bool(is_later) or len(days) < LEAST_DAYS.get(aspect, 0)

    def _judge_answers(self, drift: Drift, baseline: Baseline, has_drifted: bool) -> None:
        total, squares = self.sums[:2].tolist()
        mean, square, flagged = (self.sums[2:] / total).tolist()
        size, before = total**2 / squares / baseline.design_effect, baseline.alert_rate
        rate = Mean(flagged, flagged * (1 - flagged), size)
        is_silent = baseline.is_silent(rate, SURE)
        is_far = max(flagged, before.value) > LEAST_ALERT_FACTOR * min(flagged, before.value)
        has_changed = is_silent or (is_far and abs(rate.z_above(before)) > SURE)
        drift.alert_rate = AlertShare(training=before.value, value=flagged, has_changed=has_changed)
        if is_silent:
            drift.findings.insert(0, silence(self.n_flagged, self.n_rows, baseline))
        elif has_changed:
            moved = f"{percent(flagged)} of these rows, against {percent(before.value)} in training"
            drift.findings.append(Notice("alert_rate_changed", f"The model flags {moved}."))
        drift.rare_share = share = _rare_share(baseline, Mean(mean, square - mean**2, size))
        if share.has_changed:
            advice = "If the labels bear that out, set the rule's `prevalence`."
            drift.findings.append(
                Notice(
                    "rare_share_changed",
                    f"The rare share seems to be {share.estimate.value:.2%} here, and was "
                    f"{share.training:.2%} in training. "
                    + ("Drift may distort this." if has_drifted or is_silent else advice),
                )
            )


def _sums(histogram: DriftHistogram, aspects: dict[str, Floats], weights: Floats) -> Floats:
    bins = histogram.bins(aspects)
    sums = np.bincount(bins, weights, histogram.n_bins + 1).astype(float)
    sums[-1] = weights**2 @ (bins < histogram.n_bins)
    return sums


def _effective(weights: Floats, squares: float) -> Floats:
    """The counts of as many equal, independent rows as these weights are worth (Kish)."""
    return weights * (weights.sum() / squares if squares else 0.0)


def _compare(
    histogram: DriftHistogram, before: Floats, now: Floats, level: float
) -> tuple[float, bool]:
    """The stability index, and whether the change is both large and beyond chance at `level`."""
    table = np.array([before, now])[:, before + now > 0] / histogram.design_effect
    # The added row, spread as both samples are together, keeps an empty bin's logarithm finite.
    p, q = (table + table.sum(axis=0) / table.sum()) / (table.sum(axis=1, keepdims=True) + 1)
    psi, n_bins = float((p - q) @ np.log(p / q)), table.shape[1]
    if n_bins == 1 or (histogram.aspect in ("unseen", "range") and q[-1] < p[-1]):
        return 0.0, False
    is_ordered = histogram.levels is None and n_bins > 2
    shift, z = _trend(table) if is_ordered else (0.0, 0.0)
    is_large = psi >= LEAST_PSI or shift >= LEAST_SHIFT
    if n_bins == 2 and not histogram.aspect.startswith("word "):
        is_doubled = abs(math.log(q[1] / q[0] * p[0] / p[1])) >= math.log(2)
        is_large |= bool(is_doubled and abs(q[1] - p[1]) >= LEAST_SHARE_CHANGE)
    if not is_large:
        return psi, False
    bar = -NormalDist().inv_cdf(level / 4)
    if z > bar:
        return psi, True
    # Williams's correction for small counts, and Wilson and Hilferty's quantile of chi-square.
    total, freedom = table.sum(), n_bins - 1
    rows, bins = (total * (1 / table.sum(axis=axis).clip(1)).sum() - 1 for axis in (1, 0))
    statistic = g_statistic(table) / min(1 + rows * bins / (6 * total * freedom), 1.25)
    spread = 2 / (9 * freedom)
    return psi, statistic > freedom * (1 - spread + bar * math.sqrt(spread)) ** 3


def _trend(table: Floats) -> tuple[float, float]:
    """How far the mean rank has moved, in standard deviations, and Mann and Whitney's z for that.

    It sees a shift in fewer rows than a test of fit does.
    """
    both, sizes = table.sum(axis=0), table.sum(axis=1)
    ranks = Mean.of(places := np.cumsum(both) - both / 2, both)
    # With few rows outside the largest bin the statistic is far from normal.
    if sizes.min() * (1 - both.max() / both.sum()) < 20:
        return 0.0, 0.0
    before, now = table @ places / sizes
    shift = float(abs(now - before)) / math.sqrt(ranks.spread)
    return shift, shift / math.sqrt((1 / sizes).sum())


def _rare_share(baseline: Baseline, chances: Mean) -> RareShare:
    """The share at which the classes' mean held-out scores mix to the mean of these rows."""
    training, (ordinary, rare) = baseline.rare_share.value, baseline.chances_by_class
    difference = rare.value - ordinary.value
    if difference <= Z * math.sqrt(ordinary.variance + rare.variance) + 1e-9:
        reason = "The model's scores tell too little to count the rare rows by."
        return RareShare(training=training, estimate=Estimate(reason=reason), has_changed=False)
    value = min(max((chances.value - ordinary.value) / difference, 0.0), 1.0)
    # A few rows may by luck hold no rare one, so their spread is taken as no less than training's.
    spread = max(chances.spread, Mean.of(baseline.chances, baseline.weights).spread)
    doubt = (
        (1 - value) ** 2 * ordinary.variance + value**2 * rare.variance
    ) * baseline.design_effect
    error = math.sqrt(spread / chances.size + doubt) / difference
    is_large = not 1 / LEAST_SHARE_FACTOR < value / training < LEAST_SHARE_FACTOR
    return RareShare(
        training=training,
        estimate=Estimate(
            value=value, low=max(value - Z * error, 0), high=min(value + Z * error, 1)
        ),
        has_changed=is_large and abs(value - training) > SURE * error,
    )


def _columns_drifted(columns: list[ColumnDrift]) -> Notice:
    shown = ", ".join(f"{quoted(c.name)} ({', '.join(c.changes)})" for c in columns[:5])
    more = f" and {len(columns) - 5:,} more" if len(columns) > 5 else ""
    return Notice(
        "columns_drifted",
        f"Columns that have drifted since training: {shown}{more}.",
        columns=[column.name for column in columns],
    )


def _unwatched(model: Model, reference: Reference) -> list[str]:
    watched = {column.name for column in reference.columns}
    known = model.extras.get("training_rows", {}).get("columns")
    names = known or [column.name for column in model.columns if column.name != model.target]
    if not (unwatched := [name for name in names if name not in watched]):
        return []
    cause = f"Only {MAX_COLUMNS:,} columns are" if known else "Train it again to have them"
    return [
        Notice(
            "drift_unwatched",
            f"The model holds no outline of {listed(unwatched)}. {cause} watched.",
            columns=unwatched[:100],
        )
    ]

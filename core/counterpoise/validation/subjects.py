"""Find the columns whose values come back, and how much the rows of one value have in common."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import polars as pl

from counterpoise.types import Floats, Indices
from counterpoise.validation.cells import Cells, are_whole, ranks_of
from counterpoise.validation.names import may_name_kind, names_identifier, names_subject, names_time
from counterpoise.validation.target import EncodedTarget

# Fewer values make an ordinary category, unless the name says otherwise.
MIN_VALUES, MIN_NAMED_VALUES, MANY_VALUES = 15, 8, 25
# The share of rows whose value has occurred before.
MIN_REPEATS, MIN_NAMED_REPEATS, MIN_FRACTION_REPEATS = 0.1, 0.02, 0.3
MAX_COMMONEST_SHARE = 0.3
# Shares of a column's variance that lie between the values.
FIXED, ALIKE, STRONG, SMOOTH = 0.9, 0.2, 0.3, 0.5
LEAST_OWN_SHARE, LEAST_TREND_SHARE, PLAIN_TREND_SHARE = 0.05, 0.01, 0.1
N_RANGES = 8
# A number must be all but constant: shops of unlike sizes still have sales to forecast.
FIXED_VALUE = 0.999
# In standard errors.
CLUSTERED = 3.0
MIN_REPEATED_RARE_ROWS = 6
# A value with more rows than this on average is likelier a kind of thing than one thing.
FEW_ROWS = 30
# The variance of the values' numbers of rows over their squared mean. Visits that each end by the
# same chance stay below this, while products, managers and hosts are far more uneven.
UNEVEN = 1.0
# Ids are numbered nearly without exception, where only some sorts of thing are.
MOST_NUMBERED = 0.9
MAX_STUDIED, MAX_COMPARED_COLUMNS = 6, 30


class VarianceShares(NamedTuple):
    """How far the rows of one value agree in some quantity.

    `share` of its variance lies between the values. `own_share` is the part that neighbouring
    values do not have in common: an identifier's, but no measurement's. `z` is the evidence for it.
    """

    share: float
    own_share: float
    z: float


@dataclass(frozen=True)
class RepeatedColumn:
    """A column whose values come back.

    Attributes
    ----------
    is_code : whether its values are names rather than quantities.
    is_quantity : whether they surely measure something, and so stay a feature in any case.
    is_contiguous : whether the rows of a value follow each other in the file.
    has_own_effects : whether the target differs from each value to the next, beyond their noise.
    has_trend : whether the target is clustered and also differs between ranges of the values.
    has_plain_trend : whether it does so by far more than the values' own effects would make it.
    is_rounded : whether most values are multiples of five, as estimates are and ids are not.
    is_uneven : whether a few values have many rows, and many have few.
    may_be_kind : whether its name may head a sort of thing, and its values are not all numbered.
    is_alike : whether they resemble each other in some other column.
    own_time_column : a column that counts up within each value, such as a patient's day.
    """

    name: str
    n_values: int
    mean_size: float
    is_code: bool
    is_quantity: bool
    is_contiguous: bool
    label: VarianceShares
    has_own_effects: bool
    has_trend: bool
    has_plain_trend: bool
    is_rounded: bool
    is_uneven: bool
    may_be_kind: bool
    is_alike: bool = False
    own_time_column: str | None = None

    @property
    def is_clustered(self) -> bool:
        return self.label.z >= CLUSTERED

    @property
    def has_fixed_label(self) -> bool:
        # A common category may decide the target by itself, and will come again.
        is_single = self.mean_size <= FEW_ROWS or self.is_contiguous
        is_own = is_single and self.label.own_share >= 2 * ALIKE
        return self.label.share >= FIXED and (
            is_own or self.is_alike or names_identifier(self.name)
        )

    @property
    def is_surely_subject(self) -> bool:
        has_identity = self.is_code or self.is_alike or self.label.own_share >= ALIKE
        is_series = self.is_contiguous and names_time(self.own_time_column or "")
        has_visits = self.own_time_column is not None and has_identity and not self.is_quantity
        is_named = names_subject(self.name) and not self.is_kind
        return self.has_fixed_label or is_series or has_visits or is_named

    @property
    def is_kind(self) -> bool:
        """Whether a `device` is a sort of device, which new rows will have too."""
        is_common = self.mean_size > FEW_ROWS and not (self.is_contiguous or self.is_alike)
        return is_common and self.may_be_kind

    @property
    def keeps_coming(self) -> bool:
        """Whether the next rows will mix known and new values, as shuffled folds do."""
        return self.is_uneven and not self.is_contiguous

    @property
    def is_mixed_in(self) -> bool:
        """Whether only that keeps it from being doubted, so that a report must say so."""
        listed = replace(self, is_uneven=False)
        return self.keeps_coming and (listed.may_be_recognized or listed.may_be_remembered)

    @property
    def may_be_recognized(self) -> bool:
        """Whether a model could tell the value from the other columns, and so its label."""
        is_many = self.n_values >= MANY_VALUES or names_identifier(self.name)
        is_one_thing = is_many and (self.mean_size <= FEW_ROWS or self.is_contiguous)
        is_informative = self.is_clustered and (self.is_code or self.label.own_share >= ALIKE)
        return is_informative and self.is_alike and is_one_thing and not self.keeps_coming

    @property
    def may_be_remembered(self) -> bool:
        """Whether a value has few rows, which say much about each other's label."""
        is_listed = self.is_contiguous and names_identifier(self.name)
        is_close = is_listed or (
            self.label.own_share >= STRONG and self.n_values >= 4 * MANY_VALUES
        )
        is_few = self.mean_size <= FEW_ROWS and not self.keeps_coming
        return self.is_clustered and is_close and is_few

    @property
    def acts_as_code(self) -> bool:
        """Whether each of many values has an effect of its own, which the next does not share."""
        is_own = self.label.own_share >= max(LEAST_OWN_SHARE, self.label.share / 2)
        is_many = self.n_values >= 4 * MANY_VALUES
        # A category loses its order, so a number whose order tells needs the stricter proof.
        is_sure = self.has_own_effects if self.has_trend else self.is_clustered
        is_measured = self.is_quantity or self.is_rounded or self.has_plain_trend
        return is_own and is_many and is_sure and not is_measured

    @property
    def is_entity(self) -> bool:
        is_thing = self.is_code or self.is_alike or self.is_surely_subject or self.acts_as_code
        return is_thing and not self.is_quantity


def find_repeated(cells: Cells, labels: EncodedTarget, originals: Indices) -> list[RepeatedColumn]:
    """The likeliest subjects first. Only the rows `originals` count, since copies agree in all."""
    rows, screened = cells.screened_rows, cells.screened
    if len(originals) < len(cells):
        is_original = np.isin(rows, originals, kind="table")
        rows, screened = rows[is_original], screened.take(np.flatnonzero(is_original))
    signal, found = labels.signal(rows), []
    for name, column in cells.columns.items():
        is_time = cells.is_date(name) or (names_time(name) and not names_identifier(name))
        if column.holds not in ("boolean", "text") and not is_time:
            found.append(_screen(screened, name, signal, labels, len(rows) / len(originals)))
    repeated = sorted(filter(None, found), key=_priority)
    studied = [each for each in repeated if _deserves_study(each)][:MAX_STUDIED]
    if studied:
        names = sorted(cells.columns, key=lambda name: not names_time(name))[:MAX_COMPARED_COLUMNS]
        others = {name: screened.values(name) for name in names}
        ranks = {name: ranks_of(values) for name, values in others.items()}
        repeated = [_study(r, screened, others, ranks) if r in studied else r for r in repeated]
    return sorted(repeated, key=lambda each: (not each.is_surely_subject, _priority(each)))


def _priority(each: RepeatedColumn) -> tuple[bool, bool, bool, bool, float]:
    is_unnamed = (not names_subject(each.name), not names_identifier(each.name))
    return *is_unnamed, each.is_quantity, not each.is_contiguous, -each.label.z


def _deserves_study(each: RepeatedColumn) -> bool:
    is_informative = each.is_clustered or each.label.share >= FIXED
    return is_informative or each.is_contiguous or names_identifier(each.name)


def _screen(
    cells: Cells, name: str, signal: Floats, labels: EncodedTarget, share_screened: float
) -> RepeatedColumn | None:
    values, is_named = cells.values(name), names_identifier(name)
    is_known = ~np.isnan(values)
    distinct, sizes = np.unique(values[is_known], return_counts=True)
    if len(distinct) < (MIN_NAMED_VALUES if is_named else MIN_VALUES) or is_known.mean() < 0.5:
        return None
    is_fraction, n_rows = not are_whole(distinct), sizes.sum()
    least = MIN_FRACTION_REPEATS if is_fraction else MIN_NAMED_REPEATS if is_named else MIN_REPEATS
    if 1 - len(distinct) / n_rows < least * share_screened:
        return None
    if sizes.max() > MAX_COMMONEST_SHARE * n_rows:
        return None
    codes, signal = np.searchsorted(distinct, values[is_known]), signal[is_known]
    n_informative = signal[sizes[codes] > 1].sum() if labels.has_classes else n_rows
    label = VarianceShares(0.0, 0.0, 0.0)
    if n_informative >= MIN_REPEATED_RARE_ROWS:
        label = variance_shares(codes, signal, n_informative)
    if not labels.has_classes and label.share < FIXED_VALUE:
        label = label._replace(share=min(label.share, FIXED - 0.01))
    n_runs = np.count_nonzero(np.diff(codes)) + 1
    is_contiguous = n_runs - len(distinct) <= 0.05 * (n_rows - len(distinct))
    is_clustered = label.z >= CLUSTERED
    is_rounded = sizes[distinct % 5 == 0].sum() > n_rows / 2
    is_code = not is_fraction and (is_named or not cells.is_number(name))
    trend, pull = _trend_and_pull(codes, signal) if is_clustered else (0.0, 0.0)
    return RepeatedColumn(
        name,
        len(distinct),
        n_rows / len(distinct),
        is_code,
        is_fraction,
        is_contiguous,
        label,
        is_clustered and _have_own_effects(codes, signal),
        trend > LEAST_TREND_SHARE,
        # A value with many rows moves its whole range, by up to about twice the expected variance.
        bool(trend - 2 * label.own_share * pull > PLAIN_TREND_SHARE),
        is_rounded,
        sizes.var() > UNEVEN * sizes.mean() ** 2,
        may_name_kind(name) and _is_worded(cells.frame[name]),
    )


def _is_worded(cells: pl.Series) -> bool:
    has_digit = cells.drop_nulls().unique().cast(pl.String).str.contains("[0-9]")
    return bool(has_digit.sum() < MOST_NUMBERED * len(has_digit))


def variance_shares(codes: Indices, quantity: Floats, n_informative: float) -> VarianceShares:
    """An analysis of variance between each value and the next, in which a trend cancels out."""
    sizes, total = np.bincount(codes), quantity.var()
    if not total or len(codes) == len(sizes):
        return VarianceShares(0.0, 0.0, 0.0)
    means = np.bincount(codes, quantity) / sizes
    within = np.sum((quantity - means[codes]) ** 2) / (len(codes) - len(sizes))
    weights = 1 / (1 / sizes[1:] + 1 / sizes[:-1])
    excess = np.mean(weights * np.diff(means) ** 2) - within
    z = excess / max(within, 0.01 * total) * np.sqrt(min(len(sizes), n_informative) / 3)
    return VarianceShares(1 - within / total, excess / (2 * weights.mean() * total), z)


def _trend_and_pull(codes: Indices, quantity: Floats) -> tuple[float, float]:
    """The variance share between ranges beyond noise, and a value's usual share of its range."""
    ranges = codes * N_RANGES // (codes.max() + 1)
    sizes = np.bincount(ranges)
    means = np.bincount(ranges, quantity) / sizes
    trend = means[ranges].var() / quantity.var() - N_RANGES / len(codes)
    return float(trend), float(np.mean(np.bincount(codes)[codes] / sizes[ranges]))


def _have_own_effects(codes: Indices, quantity: Floats) -> bool:
    """Whether each repeated value differs from the next by more than the noise of those two.

    Against the noise of all rows, the sparse and risky tail of a count would pass for names.
    """
    sizes = np.bincount(codes)
    means = np.bincount(codes, quantity) / sizes
    squares = np.bincount(codes, (quantity - means[codes]) ** 2)
    repeats = sizes > 1
    sizes, means, squares = sizes[repeats], means[repeats], squares[repeats]
    noise = squares / (sizes - 1) / sizes
    excess = (np.diff(means) ** 2 - noise[1:] - noise[:-1]) / (1 / sizes[1:] + 1 / sizes[:-1])
    if len(excess) < 2:
        return False
    # Successive differences share a value, which adds a half to the variance of their sum.
    return bool(excess.sum() > CLUSTERED * excess.std() * np.sqrt(1.5 * len(excess)))


def first_times(subjects: Indices, times: Floats | Indices) -> Floats:
    """The earliest time of each subject, by its code."""
    firsts = np.full(subjects.max() + 1, np.inf)
    np.minimum.at(firsts, subjects, times.astype(np.float64, copy=False))
    return firsts


def _study(
    each: RepeatedColumn, cells: Cells, others: dict[str, Floats], ranks: dict[str, Floats]
) -> RepeatedColumn:
    values = cells.values(each.name)
    is_known = ~np.isnan(values)
    codes = np.unique(values[is_known], return_inverse=True)[1]
    names = [name for name in others if name != each.name]
    agreements = [variance_shares(codes, ranks[name][is_known], len(codes)) for name in names]
    time_columns = (
        name
        for name in names
        if (cells.is_number(name) or cells.is_date(name))
        and not names_identifier(name)
        and _counts_up_within(codes, others[name][is_known], each.is_contiguous)
    )
    is_alike = any(found.own_share >= ALIKE and found.z >= CLUSTERED for found in agreements)
    # Numbers that were counted out may follow a trend, as when the cases were listed first.
    is_counted = np.ptp(values[is_known]) < 2 * (codes.max() + 1)
    is_smooth = any(found.share - found.own_share > SMOOTH for found in (each.label, *agreements))
    is_quantity = each.is_quantity or (is_smooth and not is_counted and not each.is_code)
    return replace(
        each, is_quantity=is_quantity, is_alike=is_alike, own_time_column=next(time_columns, None)
    )


def _counts_up_within(codes: Indices, times: Floats, is_contiguous: bool) -> bool:
    """Whether each value's rows have times of their own, which begin again for the next value."""
    if np.isnan(times).any():
        return False
    if is_contiguous:
        steps, is_within = np.diff(times), np.diff(codes) == 0
        if np.mean(steps[is_within] > 0) >= 0.95 and np.mean(steps[~is_within] < 0) >= 0.3:
            return True
    starts = first_times(codes, times)
    is_first = times == np.median(starts)
    if np.mean(starts == np.median(starts)) < 0.6 or is_first.sum() > 1.05 * len(starts):
        return False
    order = np.lexsort((times, codes))
    return bool(np.mean((np.diff(times[order]) > 0)[np.diff(codes[order]) == 0]) >= 0.95)

"""Decide, once for a table, which rows belong together and how they are held out."""

from dataclasses import dataclass, field, replace
from functools import cached_property

import numpy as np
import polars as pl

from counterpoise.notices import Notice
from counterpoise.tables import Encoder, Table
from counterpoise.types import Floats, Indices
from counterpoise.validation.decay import decay_gap
from counterpoise.validation.duplicates import Duplicates
from counterpoise.validation.evidence import QuickFeature, QuickModel, QuickModelSample
from counterpoise.validation.features import (
    FeatureOverrides,
    numbered_ids,
    proven_on_later_rows,
    without_time,
)
from counterpoise.validation.folds import equal_periods, forward_splits, time_folds
from counterpoise.validation.groups_and_times import GroupsAndTimes
from counterpoise.validation.names import names_identifier, names_only_time
from counterpoise.validation.results import SplitScheme
from counterpoise.validation.roles import read_groups_and_times, read_weights
from counterpoise.validation.specs import StructureSpec
from counterpoise.validation.subjects import (
    CLUSTERED,
    RepeatedColumn,
    VarianceShares,
    first_times,
    variance_shares,
)
from counterpoise.validation.survey import Survey
from counterpoise.validation.target import EncodedTarget
from counterpoise.validation.time_columns import TimeColumn
from counterpoise.wording import counted, figure, listed

# Doubtful columns of each kind that a quick model is asked about.
MAX_TRIED = 2
MAX_RECURRING = 2
SHORT_PERIODS = 100
# Periods differ if they explain this share of the target's variance, and this many rows' worth.
LEAST_MOVE, DRIFT_ROWS = 0.005, 20
# Folds that nobody asked for must leave enough to test on.
MIN_LATER_RARE_ROWS, MIN_RARE_SUBJECTS = 10, 3
# The share of rows that must lie in their subject's first period to test on new subjects only.
MIN_NEW_SHARE = 0.4


@dataclass(frozen=True)
class Structure:
    """How the rows that have a target are related.

    Attributes
    ----------
    holdout : the scheme of folds, with its columns and its reason in words.
    groups_and_times : each row's unit and time, as far as folds go by them.
    overrides : where a model's features differ from the columns.
    weights : how much each row counts, by the caller's weights and a sample's.
    fit_weights : the same for a fit, in which a sample's classes keep the shares that they have.
    sampling_weights : the sample's weights alone, if the rows are one.
    n_rows : the rows of the whole table that these stand for.
    gap : the time that folds leave before a test, beyond what the request asks for.
    duplicates : the equal rows. None if the table was not searched.
    recurring_groups : the cells of the subjects that will come back, by column.
    are_chosen : whether the rows were picked for labelling, and `weights` make up for it.
    """

    spec: StructureSpec
    holdout: SplitScheme
    groups_and_times: GroupsAndTimes
    weights: Floats | None
    fit_weights: Floats | None
    sampling_weights: Floats | None
    n_rows: int
    overrides: FeatureOverrides = field(default_factory=FeatureOverrides)
    gap: float = 0.0
    duplicates: Duplicates | None = None
    recurring_groups: dict[str, pl.Series] = field(default_factory=dict)
    are_chosen: bool = False
    warnings: list[str] = field(default_factory=list)

    @property
    def not_features(self) -> list[str]:
        return [*self.spec.not_features, *self.overrides.left_out]

    def encoder(self, table: Table) -> Encoder:
        return self.overrides.encoder(table, [*self.spec.not_features, *table.provenance])


def given_structure(
    table: Table, spec: StructureSpec, labels: EncodedTarget, n_folds: int
) -> Structure:
    """What the request itself says. This reads the cells of its `named_columns` only."""
    weights = fit_weights = read_weights(table, spec, labels.rows)
    sampling = table.sampling_weights(labels.rows)
    if labels.has_classes and sampling is not None:
        # Heavy common rows would only add noise to a fit, whose calibration restores the shares.
        means = np.bincount(labels.y, sampling) / np.bincount(labels.y)
        fit_weights = None if spec.weight is None else weights / means[labels.y]
    groups_and_times = read_groups_and_times(table, spec, labels.rows, n_folds)
    n_rows = table.count(labels.rows)
    return Structure(
        spec, _as_asked(spec), groups_and_times, weights, fit_weights, sampling, n_rows
    )


def find_structure(
    table: Table,
    spec: StructureSpec,
    labels: EncodedTarget,
    model: QuickModel | None,
    n_folds: int = 5,
) -> Structure:
    """Find a table's time order, subjects and copies, as far as the request leaves them open.

    Parameters
    ----------
    table : Table
    spec : StructureSpec
        `time`, `group` and `coordinates` choose the folds, and `validation` can ask for shuffled
        ones.
    labels : EncodedTarget
        The target of the rows that have one.
    model : callable or None
        The quick model that settles doubts. Without one, only what is sure is found.
    n_folds : int
    """
    given = given_structure(table, spec, labels, n_folds)
    survey = Survey.of(table, spec, labels)
    return _Finder(survey, labels, model, n_folds, given.sampling_weights).complete(given)


def _as_asked(spec: StructureSpec) -> SplitScheme:
    whole = f"Each value of {spec.group!r} is tested whole, by fits that saw none of its rows"
    if spec.coordinates:
        whole = f"Blocks of space by {listed(spec.coordinates)} are each tested whole"
    if spec.time is not None:
        reason = (
            f"Rows are tested by fits on earlier rows only, ordered by {spec.time!r}, as asked."
        )
        reason += f" {whole}." if spec.group is not None or spec.coordinates else ""
        return SplitScheme(scheme="time", reason=reason, time=[spec.time], group=spec.group)
    if spec.names_folds:
        scheme = "spatial" if spec.coordinates else "grouped"
        return SplitScheme(scheme=scheme, reason=f"{whole}, as asked.", group=spec.group)
    why = "as asked" if spec.validation == "shuffled" else "as no time order or subject binds them"
    return SplitScheme(scheme="stratified", reason=f"Rows are shuffled into folds, {why}.")


@dataclass(frozen=True)
class _Finder:
    survey: Survey
    labels: EncodedTarget
    model: QuickModel | None
    n_folds: int
    sampling_weights: Floats | None

    def complete(self, given: Structure) -> Structure:
        survey, spec = self.survey, given.spec
        overrides = FeatureOverrides(
            categories=tuple(n for n in numbered_ids(survey) if n not in spec.quantities)
        )
        found, time_column = replace(given, duplicates=survey.duplicates, overrides=overrides), None
        if spec.validation == "auto":
            counters = [
                n for n in survey.counters if n in survey.features and n not in spec.coordinates
            ]
            found = replace(found, overrides=replace(overrides, times=tuple(counters)))
            if spec.time is not None:
                time_column = TimeColumn((spec.time,), "step", is_sure=True, is_sorted=False)
                found = self._with_fixed_subject(found, time_column)
            elif not spec.names_folds:
                found, time_column = self._with_folds(found)
            time_column = time_column or next(
                (each for each in survey.time_columns if each.is_sure), None
            )
        if time_column is not None:
            found = replace(found, overrides=self._for_later_rows(found, time_column))
        if set(survey.features) <= set(found.overrides.left_out) and spec.time is None:
            # With nothing else to learn from, the folds will show what these are worth.
            found = replace(found, overrides=overrides)
        return self._with_recurring_groups(self._with_duplicates(self._with_gap(found)))

    @cached_property
    def _evidence(self) -> QuickModelSample | None:
        if self.model is None:
            return None
        return QuickModelSample.of(
            self.model, self.survey.cells, self.labels, self.sampling_weights
        )

    def _with_folds(self, found: Structure) -> tuple[Structure, TimeColumn | None]:
        """Later rows come first. Subjects are held out whole if there is no time, or no choice."""
        subject = next(filter(self._can_hold_out, self.survey.subjects), None)
        fixed = next((s for s in self.survey.subjects if s.has_fixed_label), None)
        time_column, times, why = self._time_column(found)
        if fixed is not None and self._can_hold_out(fixed):
            found = self._by_subject(found, fixed, _why_subject(fixed, found.spec.target))
            if time_column and self._are_mostly_new(found.groups_and_times.group_ids, times):
                return self._by_time(found, time_column, times, why), time_column
            return found, None
        if time_column is not None:
            return self._by_time(found, time_column, times, why), time_column
        if sure := next((each for each in self.survey.time_columns if each.is_sure), None):
            sentence = (
                f"Ordered by {listed(list(sure.columns))}, too few rare rows lie in both earlier "
                "and later periods to test on later rows. The metrics may be better than later use."
            )
            warning = Notice("time_not_testable", sentence, columns=list(sure.columns))
            reason = (
                "Rows are shuffled into folds, as too few rare rows allow no test on later ones."
            )
            found = replace(
                found, holdout=SplitScheme(scheme="stratified", reason=reason), warnings=[warning]
            )
        if subject is not None:
            return self._by_subject(found, subject, _why_subject(subject, found.spec.target)), None
        return self._by_doubtful_subject(found), None

    def _with_fixed_subject(self, found: Structure, time_column: TimeColumn) -> Structure:
        """Time alone would let a subject's earlier rows tell the class that it always has."""
        fixed, times = (
            next((s for s in self.survey.subjects if s.has_fixed_label), None),
            found.groups_and_times.times,
        )
        if fixed is None or times is None or found.groups_and_times.group_ids is not None:
            return found
        rare = self.survey.cells.frame[fixed.name].filter(self.labels.is_rare)
        if not self.labels.has_classes or rare.n_unique() < MIN_RARE_SUBJECTS * self.n_folds:
            return found
        found = self._by_subject(found, fixed, _why_subject(fixed, found.spec.target))
        return self._by_time(found, time_column, times, "it was named as `time`")

    def _time_column(self, found: Structure) -> tuple[TimeColumn | None, Floats, str]:
        """The table's time, with each row's and the reason to believe it."""
        time_columns = self.survey.time_columns
        for time_column in [c for c in time_columns if c.is_sure][:1] or time_columns[:MAX_TRIED]:
            times = time_column.times(self.survey.cells)
            if not self._can_test_later(times):
                continue
            if time_column.is_sure:
                return time_column, times, "the model will score rows that come after these"
            if why := self._evidence_of_time(found, time_column, times):
                return time_column, times, why
        return None, np.empty(0), ""

    def _evidence_of_time(
        self, found: Structure, time_column: TimeColumn, times: Floats
    ) -> str | None:
        """A lead time or a year of make bears on the target too, but smoothly."""
        is_plain, moves = names_only_time(time_column.columns[0]), self._moves(times)
        has_bursts = _has_bursts(moves)
        if (
            time_column.kind == "year"
            and is_plain
            and self.labels.has_classes
            and self._drifts(times)
        ):
            return "the share of rare rows moves from year to year"
        if not (evidence := self._evidence) or not (
            time_column.is_sorted or is_plain or has_bursts
        ):
            return None
        features = {n: f for n, f in self._features(found).items() if n not in time_column.columns}
        if has_bursts:
            features[""] = QuickFeature(times[evidence.rows])
        scores = evidence.on_later_rows(features, times[evidence.rows])
        return scores and _why_stricter(scores, "later rows")

    def _moves(self, times: Floats, n_periods: int = SHORT_PERIODS) -> VarianceShares:
        """How the target differs between periods."""
        rows = self.survey.cells.screened_rows
        periods = np.unique(equal_periods(times[rows], n_periods), return_inverse=True)[1]
        n_informative = self.labels.is_rare[rows].sum() if self.labels.has_classes else len(rows)
        if not periods.any():
            return VarianceShares(0.0, 0.0, 0.0)
        return variance_shares(periods, self.labels.signal(rows), n_informative)

    def _drifts(self, times: Floats) -> bool:
        share = self._moves(times, self.n_folds).share
        return share >= max(LEAST_MOVE, DRIFT_ROWS / len(self.survey.cells.screened_rows))

    def _by_doubtful_subject(self, found: Structure) -> Structure:
        doubtful = [r for r in self.survey.repeated if r.may_be_recognized or r.may_be_remembered]
        for each in filter(self._can_hold_out, doubtful[:MAX_TRIED]):
            if not (evidence := self._evidence):
                break
            features = self._features(found)
            if each.may_be_remembered:
                features[each.name] = evidence.feature(each.name, as_category=True)
            elif not each.is_quantity:
                # Any useful category is missed on new values. Only a subject shows without it.
                features.pop(each.name, None)
            if scores := evidence.on_new_subjects(features, evidence.cells.codes(each.name)):
                return self._by_subject(found, each, _why_stricter(scores, "new values of it"))
        return found

    def _features(self, found: Structure) -> dict[str, QuickFeature]:
        evidence, overrides = self._evidence, found.overrides
        assert evidence is not None
        features = evidence.features(
            [n for n in self.survey.features if n not in overrides.left_out]
        )
        return features | {name: evidence.feature(name, True) for name in overrides.categories}

    def _by_subject(self, found: Structure, subject: RepeatedColumn, why: str) -> Structure:
        name, overrides = subject.name, found.overrides
        if name in self.survey.features and not subject.is_quantity:
            overrides = replace(
                overrides,
                ids=(name,),
                categories=tuple(n for n in overrides.categories if n != name),
            )
        reason = (
            f"Each value of {name!r} is tested whole, by fits that saw none of its rows: {why}."
        )
        holdout = SplitScheme(scheme="grouped", reason=reason, group=name)
        return replace(
            found,
            holdout=holdout,
            groups_and_times=GroupsAndTimes(self.survey.cells.codes(name)),
            overrides=overrides,
        )

    def _by_time(
        self, found: Structure, time_column: TimeColumn, times: Floats, why: str
    ) -> Structure:
        names, group = list(time_column.columns), found.holdout.group
        reason = f"Rows are tested by fits on earlier rows only, ordered by {listed(names)}: {why}."
        reason += "" if group is None else f" {found.holdout.reason}"
        holdout = SplitScheme(scheme="time", reason=reason, time=names, group=group)
        return replace(
            found,
            holdout=holdout,
            groups_and_times=GroupsAndTimes(found.groups_and_times.group_ids, times),
        )

    def _for_later_rows(self, found: Structure, time_column: TimeColumn) -> FeatureOverrides:
        times = found.groups_and_times.times
        if times is None:
            return without_time(
                found.overrides, self.survey, time_column, time_column.times(self.survey.cells)
            )
        numbers = set(filter(self.survey.cells.is_number, self.survey.features))
        numbers -= {
            *time_column.columns,
            *found.overrides.left_out,
            *found.overrides.categories,
            *found.spec.coordinates,
        }
        codes = tuple(r.name for r in self.survey.repeated if r.acts_as_code and r.name in numbers)
        overrides = replace(found.overrides, categories=found.overrides.categories + codes)
        overrides = without_time(overrides, self.survey, time_column, times)
        name = time_column.columns[0]
        is_doubtful = (
            not time_column.is_sure and time_column.kind != "counter" and name in overrides.times
        )
        if is_doubtful and not _has_bursts(self._moves(times)):
            # It may be a quantity after all, and the best one to predict from.
            overrides = replace(
                overrides, times=tuple(n for n in overrides.times if n != name), rising=(name,)
            )
        if not (evidence := self._evidence):
            return overrides
        # A number that the caller names as `time` need not be sent with the rows to score.
        return proven_on_later_rows(
            overrides, self.survey, evidence, times, found.spec.time is None
        )

    def _with_gap(self, found: Structure) -> Structure:
        times = found.groups_and_times.times
        if times is None or found.spec.time is not None or not (evidence := self._evidence):
            return found
        gap = decay_gap(found.overrides, self.survey, evidence, times)
        if gap is None or not self._can_test_later(times, gap.length):
            return found
        holdout = found.holdout.model_copy(
            update={"reason": f"{found.holdout.reason} {gap.reason}"}
        )
        return replace(found, gap=gap.length, holdout=holdout)

    def _with_duplicates(self, found: Structure) -> Structure:
        group_ids = self.survey.duplicates.group_ids
        if found.groups_and_times or group_ids is None:
            return found
        n_repeated = len(group_ids) - int(group_ids.max()) - 1
        sentence = (
            f"The table has {counted(n_repeated, 'repeated row')}. Copies were held out together, "
            "so that they do not flatter the metrics."
        )
        warning = Notice("copies_held_out", sentence, n_rows=n_repeated)
        return replace(
            found, groups_and_times=GroupsAndTimes(group_ids), warnings=[*found.warnings, warning]
        )

    def _with_recurring_groups(self, found: Structure) -> Structure:
        if found.holdout.group is not None:
            return found
        named = [
            r
            for r in self.survey.repeated
            if r.is_surely_subject or r.acts_as_code or names_identifier(r.name)
        ]
        names = [each.name for each in named if not each.is_quantity][:MAX_RECURRING]
        mixed = [each.name for each in self.survey.repeated if each.is_mixed_in][:MAX_RECURRING]
        if mixed and found.holdout.scheme == "stratified":
            reason = (
                f"{found.holdout.reason} Values of {listed(mixed)} come back here and there, so "
                "the figures are for rows that mix known and new values as these do."
            )
            found = replace(found, holdout=found.holdout.model_copy(update={"reason": reason}))
            names = list(dict.fromkeys(mixed + names))[:MAX_RECURRING]
        return replace(
            found, recurring_groups={name: self.survey.cells.frame[name] for name in names}
        )

    def _can_test_later(self, times: Floats, gap: float = 0.0) -> bool:
        is_rare, n_rare = self.labels.is_rare, []
        for split in forward_splits(times, self.n_folds, gap, self.sampling_weights):
            if all(0 < is_rare[rows].mean() < 1 for rows in (split.training, split.test)):
                n_rare.append(is_rare[split.test].sum())
            elif not self.labels.has_classes and np.ptp(self.labels.y[split.training]):
                n_rare.append(len(split.test) // 5)
        return len(n_rare) >= 2 and sum(n_rare) >= MIN_LATER_RARE_ROWS

    def _can_hold_out(self, subject: RepeatedColumn) -> bool:
        cells, is_rare = self.survey.cells.frame[subject.name], self.labels.is_rare
        return all(
            cells.filter(kind).n_unique() >= MIN_RARE_SUBJECTS for kind in (is_rare, ~is_rare)
        )

    def _are_mostly_new(self, subjects: Indices | None, times: Floats) -> bool:
        assert subjects is not None
        periods = time_folds(times, self.n_folds, self.sampling_weights)
        is_tested = (periods >= 0) & self.labels.is_rare
        is_new = (first_times(subjects, periods)[subjects] == periods)[is_tested]
        return bool(is_new.sum() >= max(MIN_NEW_SHARE * len(is_new), MIN_LATER_RARE_ROWS))


def _has_bursts(moves: VarianceShares) -> bool:
    return moves.z >= CLUSTERED and moves.own_share >= max(LEAST_MOVE, moves.share / 10)


def _why_subject(subject: RepeatedColumn, target: str) -> str:
    if subject.has_fixed_label:
        return f"{target!r} hardly ever changes within one"
    if subject.own_time_column is not None:
        return f"each has a series of rows, counted by {subject.own_time_column!r}"
    return "it names subjects that come back"


def _why_stricter(scores: tuple[float, float], rows: str) -> str:
    shuffled, strict = (figure(score, 2) for score in scores)
    return (
        f"a quick model's average precision fell from {shuffled} on shuffled rows to {strict} on "
        f"{rows}"
    )

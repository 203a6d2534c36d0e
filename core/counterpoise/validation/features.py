"""Keep from a model what would not hold on later rows: the time itself, counters and id numbers."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field, replace

import numpy as np

from counterpoise.notices import Notice
from counterpoise.tables import Encoder, Table
from counterpoise.tables.features.fields import DateField, DatePart
from counterpoise.types import Floats
from counterpoise.validation.cells import Cells, are_whole
from counterpoise.validation.evidence import QuickFeature, QuickModelSample, QuickScores
from counterpoise.validation.groups_and_times import GroupsAndTimes
from counterpoise.validation.names import has_id_word, names_identifier
from counterpoise.validation.subjects import MANY_VALUES
from counterpoise.validation.survey import Survey
from counterpoise.validation.time_columns import SORTED, TimeColumn, moves_with
from counterpoise.wording import listed

# A cycle that a table has been through less than twice only tells its periods apart.
CYCLE_DAYS: dict[DatePart, float] = {"hour": 1, "weekday": 7, "day": 30.4, "month": 365}
# A row's weight in a fit halves over this share of the rows. The longer one costs a table that
# never changes about an eighth of its rows' worth, and most logs do change.
LONG_HALF_LIFE, SHORT_HALF_LIFE = 0.5, 0.2
# Fewer values are as good as a category to any learner.
MIN_ID_VALUES = 8
MIN_PROVING_RARE_ROWS = 30
# An age or a price rises with time too, but only a disguised time does so this closely.
LOCKSTEP = 0.995


@dataclass(frozen=True)
class FeatureOverrides:
    """Where a model's features differ from the table's columns.

    Attributes
    ----------
    times : columns that are left out, as they only tell the time or number the rows.
    ids : identifiers that are left out.
    categories : columns of numbers that are read as names.
    date_parts : for the dates that move with the table's time, the parts that remain.
    rising : numbers that are features although later rows will pass their range.
    half_life : the share of the rows over which a row's weight in a fit halves, if it does.
    """

    times: tuple[str, ...] = ()
    ids: tuple[str, ...] = ()
    categories: tuple[str, ...] = ()
    date_parts: dict[str, list[DatePart]] = field(default_factory=dict)
    rising: tuple[str, ...] = ()
    half_life: float | None = None

    @property
    def left_out(self) -> list[str]:
        return [*self.times, *self.ids, *(n for n, parts in self.date_parts.items() if not parts)]

    def encoder(self, table: Table, exclude: Collection[str]) -> Encoder:
        """The encoder of these features, and of any columns that the table has gained."""
        columns = [
            # Among names, a word is no stray cell.
            column.model_copy(update={"type": "category", "mostly": None})
            if column.name in self.categories
            else column
            for column in table.columns
        ]
        fitted = Encoder.fit(replace(table, columns=columns), [*exclude, *self.left_out])
        fields = [
            each.model_copy(update={"parts": self.date_parts[each.column.name]})
            if each.column.name in self.date_parts
            else each
            for each in fitted.plain_fields
        ]
        warnings = [*fitted.warnings, *self._warnings()]
        ranges = {name: span for name, span in fitted.ranges.items() if name not in self.rising}
        changes = {"plain_fields": fields, "warnings": warnings, "ranges": ranges}
        return Encoder(**dict(fitted) | changes)

    def _warnings(self) -> list[Notice]:
        warnings = []
        if names := [
            *self.times,
            *(n for n, parts in self.date_parts.items() if "time" not in parts),
        ]:
            cycles = any(self.date_parts.values())
            sentence = (
                f"Later rows lie beyond all values of {listed(names)}, so the model does not use "
                f"them{', apart from cycles such as the weekday' if cycles else ''}."
            )
            warnings.append(Notice("time_not_a_feature", sentence, columns=names))
        if names := list(self.ids):
            sentence = f"Left out because they would not help on new rows: {listed(names)}."
            warnings.append(Notice("subject_not_a_feature", sentence, columns=names))
        if names := list(self.categories):
            sentence = f"The numbers in {listed(names)} are names, so they count as categories."
            warnings.append(Notice("ids_as_categories", sentence, columns=names))
        if self.half_life:
            sentence = (
                "Recent rows count more in each fit: a row's weight halves with each "
                f"{self.half_life:.0%} of the rows that follow it."
            )
            warnings.append(Notice("recent_rows_favoured", sentence, half_life=self.half_life))
        return warnings


def numbered_ids(survey: Survey) -> tuple[str, ...]:
    """The features that hold numbers and name things."""
    subjects = {each.name for each in survey.subjects if not each.is_quantity}
    timed = {each.columns[0] for each in survey.time_columns if each.kind == "year"}
    time_columns = {name for each in survey.time_columns for name in each.columns}
    subjects |= {each.name for each in survey.repeated if each.acts_as_code} - time_columns
    found, others = [], {*survey.counters, *timed, *survey.amounts}
    for name in filter(survey.cells.is_number, survey.features):
        if name not in others and (names_identifier(name) or name in subjects):
            values = survey.cells.screened.values(name)
            least = MIN_ID_VALUES if has_id_word(name) else MANY_VALUES
            if are_whole(values) and len(np.unique(values)) >= least:
                found.append(name)
    return tuple(found)


def without_time(
    overrides: FeatureOverrides, survey: Survey, time_column: TimeColumn, times: Floats
) -> FeatureOverrides:
    """Leave out the time column and all that moves with it, apart from well-seen cycles."""
    cells, order = survey.cells.screened, times[survey.cells.screened_rows]
    others = {name for each in survey.time_columns for name in each.columns}

    def is_moving(name: str) -> bool:
        least = SORTED if name in others else LOCKSTEP
        return name == time_column.columns[0] or moves_with(cells.values(name), order, least)

    ordered = [name for name in survey.features if cells.is_date(name) or cells.is_number(name)]
    moving = [name for name in ordered if name not in overrides.categories and is_moving(name)]
    if time_column.kind == "parts":
        is_seasonal = np.ptp(times) >= 2 * CYCLE_DAYS["month"] - 31
        moving += [
            name for name in time_column.columns[1 + is_seasonal : 3] if name in survey.features
        ]
    numbers = dict.fromkeys(
        [*overrides.times, *(name for name in moving if not cells.is_date(name))]
    )
    parts: dict[str, list[DatePart]] = {
        name: [part for part in _cycles(cells, name, 1.9) if part != "day"]
        for name in filter(cells.is_date, moving)
    }
    return replace(overrides, times=tuple(numbers), date_parts=parts)


def proven_on_later_rows(
    overrides: FeatureOverrides,
    survey: Survey,
    evidence: QuickModelSample,
    times: Floats,
    may_use_numbers: bool,
) -> FeatureOverrides:
    """Make each change that lets a quick model do better on later rows."""
    times = times[evidence.rows]
    splits, groups_and_times = evidence.periods(times), GroupsAndTimes(times=times)
    n_rare = sum(evidence.n_rare(split.test) for split in splits)
    if len(splits) < 2 or n_rare < MIN_PROVING_RARE_ROWS:
        return overrides
    plain = evidence.features(survey.features)

    def score(tried: FeatureOverrides) -> QuickScores:
        features = features_in_use(tried, plain, evidence) or {
            "": QuickFeature(np.zeros(len(times)))
        }
        return evidence.score(features, splits, groups_and_times, tried.half_life)

    def changes() -> Iterator[FeatureOverrides]:
        """Each builds on those before it that were kept."""
        subjects, ids, rising = overrides.ids, overrides.categories, overrides.rising
        yield replace(overrides, ids=subjects + ids, categories=())
        yield replace(overrides, ids=subjects, categories=(), rising=rising + ids)
        yield replace(
            overrides, date_parts={n: _cycles(evidence.cells, n, 1.1) for n in overrides.date_parts}
        )
        yield replace(
            overrides, date_parts={n: ["time", *parts] for n, parts in overrides.date_parts.items()}
        )
        if may_use_numbers:
            numbers = tuple(name for name in overrides.times if name not in survey.counters)
            counters = tuple(name for name in overrides.times if name in survey.counters)
            yield replace(overrides, times=counters, rising=overrides.rising + numbers)

    best = score(overrides)
    for tried in changes():
        if tried != overrides and (found := score(tried)).improves_on(best):
            overrides, best = tried, found
    forgetful = replace(overrides, half_life=SHORT_HALF_LIFE)
    if score(forgetful).average_precision > best.average_precision:
        return forgetful
    return replace(overrides, half_life=LONG_HALF_LIFE)


def _cycles(cells: Cells, name: str, least_turns: float) -> list[DatePart]:
    """The parts of a date that vary, and have come round so often."""
    days, *cycles = _split(cells, name, ["time", *CYCLE_DAYS])
    span = np.nanmax(days) - np.nanmin(days)
    return [
        part
        for (part, length), values in zip(CYCLE_DAYS.items(), cycles, strict=True)
        if span >= least_turns * length and np.nanmax(values) > np.nanmin(values)
    ][::-1]


def _split(cells: Cells, name: str, parts: list[DatePart]) -> list[Floats]:
    return list(
        DateField(column=cells.columns[name], parts=parts).from_series(cells.frame[name]).values
    )


def features_in_use(
    overrides: FeatureOverrides, plain: dict[str, QuickFeature], evidence: QuickModelSample
) -> dict[str, QuickFeature]:
    features = {
        n: f for n, f in plain.items() if n not in (*overrides.left_out, *overrides.date_parts)
    }
    features |= {name: evidence.feature(name, as_category=True) for name in overrides.categories}
    for name, parts in overrides.date_parts.items():
        for part, values in zip(
            parts, _split(evidence.cells, name, parts) if parts else [], strict=True
        ):
            features[f"{name} ({part})"] = QuickFeature(values)
    return features

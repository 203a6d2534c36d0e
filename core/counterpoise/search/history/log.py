"""Which columns of a table are its time and its entities, for a request with `history`."""

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from counterpoise.errors import InputError
from counterpoise.history import Definition, HistorySpec
from counterpoise.history.events import MISSING
from counterpoise.history.proposal import LogRequest
from counterpoise.history.selection import LabelledExamples
from counterpoise.search.history.entities import has_own_clock, likely_entities
from counterpoise.tables import Encoder, Table
from counterpoise.types import Floats, Indices, Label
from counterpoise.validation import EncodedTarget, Structure, find_log
from counterpoise.validation.cells import Cells
from counterpoise.validation.specs import StructureSpec
from counterpoise.validation.time_columns import TimeColumn, find_time_columns
from counterpoise.wording import listed

_Spec = TypeVar("_Spec", bound=StructureSpec)

# An entity of more values is known by its record, and its name would only be learnt by heart.
MAX_NAMED_VALUES = 30
MAX_CLASSES = 4
# With no more columns than this, history reads them all and their order does not matter.
FEW_COLUMNS = 4


@dataclass(frozen=True)
class LogColumns:
    """`history` has its entities named, and `own_clock` is the one that `time` is counted from.

    Where a date is spread over `parts`, `time` is its year, and lengths of time are in days.
    """

    time: str
    history: HistorySpec
    own_clock: str | None
    coordinates: list[str]
    parts: tuple[str, ...] = ()
    is_guessed: bool = False

    @classmethod
    def find(cls, table: Table, spec: StructureSpec, history: HistorySpec) -> Self:
        time, entities, owner = spec.time, history.columns, None
        apart = [*spec.ignore, *filter(None, [spec.weight]), *spec.coordinates]
        found, parts, is_guessed = None, tuple[str, ...](), False
        if time is None or history.entities is None:
            found = find_log(table, spec.target, apart)
            if time is None:
                time, owner = found.time, found.time_restarts_with
                likely = _likeliest_time_column(table, [*apart, spec.target])
                # A calendar's year is everyone's, although it starts again for each entity's rows.
                is_sure = likely and (likely.is_sure or likely.columns[0].casefold() == likely.kind)
                if likely and (is_sure or owner is None):
                    time, owner, is_guessed = likely.columns[0], None, not is_sure
                    parts = likely.columns if len(likely.columns) > 1 else ()
        if time is None:
            raise InputError(
                "`history` needs a column of dates or numbers that orders the rows, and none was "
                "found. Name it as `time`."
            )
        if found is not None and history.entities is None:
            first = [name for name in (found.time_restarts_with, spec.group) if name]
            detected = likely_entities(
                table,
                time,
                first,
                [n for n in found.entities if n not in parts],
                [*apart, *parts, spec.target],
            )
            entities = list(dict.fromkeys([*detected, *entities]))
        if time in entities:
            raise InputError(f"{time!r} cannot be both the time and an entity.")
        if history.own_clock is not None:
            if history.own_clock and not entities:
                raise InputError(
                    "`own_clock` needs an entity whose clock it is. Name one in `entities`."
                )
            owner = entities[0] if history.own_clock else None
        elif owner not in entities and not parts:
            owner = next((name for name in entities if has_own_clock(table, name, time)), None)
        history = history.model_copy(update={"entities": entities})
        return cls(time, history, owner, spec.coordinates, parts, is_guessed and owner is None)

    @property
    def time_columns(self) -> list[str]:
        return list(self.parts) or [self.time]

    @property
    def replaces_names(self) -> bool:
        """Whether the entities' names add nothing. Without labels, only they tell who is risky."""
        return self.own_clock is not None or self.history.label_delay is not None

    def folds_spec(self, spec: _Spec) -> _Spec:
        """Entities and places come back, so only time holds rows out, unless it is their own."""
        if self.own_clock is not None:
            changes = {"time": None, "gap": 0.0, "group": spec.group or self.own_clock}
        else:
            changes = {"time": self.time, "gap": max(spec.gap, self.history.label_delay or 0.0)}
        return spec.model_copy(update={**changes, "coordinates": []})

    def adjusted(self, table: Table, structure: Structure, labels: EncodedTarget) -> Structure:
        """The structure in the words of history, where no entity's number is a quantity."""
        overrides = structure.overrides
        many = [
            name
            for name in self.history.columns
            if name not in structure.not_features
            and table.column(name).type != "id"
            and table.frame[name].n_unique() > MAX_NAMED_VALUES
        ]
        if self.replaces_names:
            categories = tuple(name for name in overrides.categories if name not in many)
            overrides = replace(overrides, ids=(*overrides.ids, *many), categories=categories)
        else:
            numbered = [
                n for n in many if table.frame[n].dtype.is_numeric() and n not in overrides.rising
            ]
            overrides = replace(
                overrides, categories=tuple(dict.fromkeys([*overrides.categories, *numbered]))
            )
        holdout, groups_and_times = structure.holdout, structure.groups_and_times
        if self.parts and self.own_clock is None:
            groups_and_times = replace(
                groups_and_times, times=(days := self._days(table)[labels.rows])
            )
            # Within two years, the month and the day only tell periods apart.
            trends = self.parts[1 + (np.ptp(days) >= 700) : 3]
            overrides = replace(overrides, times=tuple(dict.fromkeys([*overrides.times, *trends])))
            holdout = holdout.model_copy(update={"time": self.time_columns})
        reason = f"Rows are tested by fits on earlier rows only, ordered by {listed(holdout.time)}."
        if holdout.group is not None:
            reason = "" if self.own_clock else f"{reason} "
            reason += (
                f"Each value of {holdout.group!r} is tested by fits that saw none of its rows."
            )
        holdout = holdout.model_copy(update={"reason": reason})
        return replace(
            structure, overrides=overrides, holdout=holdout, groups_and_times=groups_and_times
        )

    def _days(self, table: Table) -> Floats:
        """A row that lacks a part of its date gets no features, and is never tested."""
        definition = Definition(
            time=table.column(self.time), time_parts=[*map(table.column, self.parts)]
        )
        ticks = definition.read_leniently(table.frame)[0].times
        return (
            np.where(ticks == MISSING, ticks[ticks != MISSING].min(), ticks)
            / definition.ticks_a_unit
        )

    def request(
        self,
        table: Table,
        structure: Structure,
        labels: EncodedTarget,
        classes: list[Label],
        ranked: list[str],
    ) -> LogRequest:
        """`ranked` are the features that tell most of the target by themselves."""
        spec = structure.spec
        unread = {*spec.not_features, *structure.overrides.times, *structure.overrides.rising}
        columns = [
            name for name in dict.fromkeys([*ranked, *table.frame.columns]) if name not in unread
        ]
        named = [
            name
            for name in columns
            if name in (*structure.overrides.categories, *structure.overrides.ids)
        ]
        return LogRequest(
            target=spec.target,
            time=self.time,
            spec=self.history,
            own_clock=self.own_clock,
            classes=classes,
            rare=_rare_codes(labels),
            columns=columns,
            time_parts=self.parts,
            codes=named,
            coordinates=self.coordinates,
        )


def _likeliest_time_column(table: Table, apart: list[str]) -> TimeColumn | None:
    names = [column.name for column in table.columns if column.name not in apart]
    found = find_time_columns(Cells.named(table, names))
    return next((each for each in found if each.is_sure), found[0] if found else None)


def examples_of(
    table: Table, structure: Structure, labels: EncodedTarget
) -> tuple[LabelledExamples, list[str]]:
    """The rows with their own plain features, and the column that each feature comes from."""
    sample = table.with_frame(table.frame.gather_every(table.n_rows // 50_000 + 1))
    try:
        fields = structure.encoder(sample).plain_fields
    except InputError:
        fields = []
    encoder = Encoder(plain_fields=fields, text_fields=[], warnings=[])

    def own(positions: Indices) -> Floats:
        if not fields:
            return np.zeros((len(positions), 1))
        return np.asarray(encoder.encode(table.frame[labels.rows[positions]], lenient=True).X)

    targets = [labels.y == code for code in _rare_codes(labels)] or [labels.y]
    examples = LabelledExamples(labels.rows, targets, labels.is_rare, own, encoder.categorical)
    return examples, [encoder.columns[source].name for source in encoder.sources]


def ranked_columns(examples: LabelledExamples, sources: list[str], among: Indices) -> list[str]:
    """The columns that a quick model uses most, first."""
    if len(set(sources)) <= FEW_COLUMNS or not len(among):
        return []
    drawn = among[:: len(among) // 10_000 + 1]
    gains = examples.gains(examples.own(drawn), drawn, n_trees=30)
    return [sources[at] for at in np.argsort(-gains, kind="stable")]


def _rare_codes(labels: EncodedTarget) -> list[int]:
    """The positive class and, of more than two, the others from the rarest on."""
    if labels.positive is None:
        return []
    sizes = np.bincount(labels.y)
    others = np.argsort(sizes, kind="stable").tolist() if len(sizes) > 2 else []
    return list(dict.fromkeys([labels.positive, *others]))[:MAX_CLASSES]

"""Which columns of a table are its time and its entities, for a request with `history`."""

from dataclasses import dataclass, replace
from typing import Self, TypeVar

import numpy as np

from counterpoise.errors import InputError
from counterpoise.history import HistorySpec
from counterpoise.history.proposal import Question
from counterpoise.history.selection import Examples
from counterpoise.search.history.entities import has_own_clock, likely_entities
from counterpoise.tables import Encoder, Table
from counterpoise.types import Floats, Indices, Label
from counterpoise.validation import Labels, Structure, find_log
from counterpoise.validation.specs import StructureSpec

_Spec = TypeVar("_Spec", bound=StructureSpec)

# An entity of more values is known by its record, and its name would only be learnt by heart.
MAX_NAMED_VALUES = 30
MAX_CLASSES = 4
# With no more columns than this, history reads them all and their order does not matter.
FEW_COLUMNS = 4


@dataclass(frozen=True)
class LogColumns:
    """`history` has its entities named, and `own_clock` is the one that `time` is counted from."""

    time: str
    history: HistorySpec
    own_clock: str | None
    coordinates: list[str]

    @classmethod
    def find(cls, table: Table, spec: StructureSpec, history: HistorySpec) -> Self:
        time, entities, owner = spec.time, history.columns, None
        apart = [*spec.ignore, *filter(None, [spec.weight]), *spec.coordinates]
        found = None
        if time is None or history.entities is None:
            found = find_log(table, spec.target, apart)
            if time is None:
                time, owner = found.time, found.own_clock_of
        if time is None:
            raise InputError(
                "`history` needs a column of dates or numbers that orders the rows, and none was "
                "found. Name it as `time`."
            )
        if found is not None and history.entities is None:
            first = [name for name in (found.own_clock_of, spec.group) if name]
            detected = likely_entities(table, time, first, found.entities, [*apart, spec.target])
            entities = list(dict.fromkeys([*detected, *entities]))
        if time in entities:
            raise InputError(f"{time!r} cannot be both the time and an entity.")
        if history.own_clock is not None:
            if history.own_clock and not entities:
                raise InputError(
                    "`own_clock` needs an entity whose clock it is. Name one in `entities`."
                )
            owner = entities[0] if history.own_clock else None
        elif owner not in entities:
            owner = next((name for name in entities if has_own_clock(table, name, time)), None)
        return cls(time, history.model_copy(update={"entities": entities}), owner, spec.coordinates)

    def folds_spec(self, spec: _Spec) -> _Spec:
        """Entities and places come back, so only time holds rows out, unless it is their own."""
        if self.own_clock is not None:
            changes = {"time": None, "gap": 0.0, "group": spec.group or self.own_clock}
        else:
            changes = {"time": self.time, "gap": max(spec.gap, self.history.label_delay or 0.0)}
        return spec.model_copy(update={**changes, "coordinates": []})

    def adjusted(self, table: Table, structure: Structure) -> Structure:
        """The structure in the words of history, with entities of many values as no features."""
        use = structure.use
        many = [
            name
            for name in self.history.columns
            if name not in structure.not_features
            and table.column(name).type != "id"
            and table.frame[name].n_unique() > MAX_NAMED_VALUES
        ]
        categories = tuple(name for name in use.categories if name not in many)
        use = replace(use, ids=(*use.ids, *many), categories=categories)
        holdout = structure.holdout
        reason = f"Rows are tested by fits on earlier rows only, ordered by {self.time!r}."
        if holdout.group is not None:
            reason = "" if self.own_clock else f"{reason} "
            reason += (
                f"Each value of {holdout.group!r} is tested by fits that saw none of its rows."
            )
        return replace(structure, use=use, holdout=holdout.model_copy(update={"reason": reason}))

    def question(
        self,
        table: Table,
        structure: Structure,
        labels: Labels,
        classes: list[Label],
        ranked: list[str],
    ) -> Question:
        """`ranked` are the features that tell most of the target by themselves."""
        spec = structure.spec
        unread = {*spec.not_features, *structure.use.times, *structure.use.rising}
        columns = [
            name for name in dict.fromkeys([*ranked, *table.frame.columns]) if name not in unread
        ]
        named = [
            name for name in columns if name in (*structure.use.categories, *structure.use.ids)
        ]
        return Question(
            target=spec.target,
            time=self.time,
            spec=self.history,
            own_clock=self.own_clock,
            classes=classes,
            rare=_rare_codes(labels),
            columns=columns,
            codes=named,
            coordinates=self.coordinates,
        )


def examples_of(table: Table, structure: Structure, labels: Labels) -> tuple[Examples, list[str]]:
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
    examples = Examples(labels.rows, targets, labels.is_rare, own, encoder.categorical)
    return examples, [encoder.columns[source].name for source in encoder.sources]


def ranked_columns(examples: Examples, sources: list[str], among: Indices) -> list[str]:
    """The columns that a quick model uses most, first."""
    if len(set(sources)) <= FEW_COLUMNS or not len(among):
        return []
    drawn = among[:: len(among) // 10_000 + 1]
    gains = examples.gains(examples.own(drawn), drawn, n_trees=30)
    return [sources[at] for at in np.argsort(-gains, kind="stable")]


def _rare_codes(labels: Labels) -> list[int]:
    """The positive class and, of more than two, the others from the rarest on."""
    if labels.positive is None:
        return []
    sizes = np.bincount(labels.y)
    others = np.argsort(sizes, kind="stable").tolist() if len(sizes) > 2 else []
    return list(dict.fromkeys([labels.positive, *others]))[:MAX_CLASSES]

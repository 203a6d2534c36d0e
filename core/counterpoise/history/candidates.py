"""The features worth trying on a log, with windows that follow its own pace."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from itertools import combinations
from typing import Any

import numpy as np

from counterpoise.history.definition import Definition, Feature, Span
from counterpoise.history.events import MISSING, Events, combined
from counterpoise.types import Floats, Indices, Mask

# Round lengths of time, in days.
_ROUND_DAYS = np.array(
    [
        *np.array([1, 10, 30]) / 86_400,
        *np.array([1, 5, 15, 30]) / 1440,
        *np.array([1, 3, 6, 12]) / 24,
        *(1, 3, 7, 14, 30, 60, 90, 180),
        *365 * np.array([1, 2, 3, 5, 10, 20, 50, 100, 1000]),
    ]
)
MAX_WINDOWS = 4
PARTNERS = 24
SAMPLED_ROWS = 60_000


@dataclass(frozen=True)
class ColumnRoles:
    """What the definition's columns are for.

    Attributes
    ----------
    entities : list of str
        Keys with a record of their own. The definition's other keys are only paired with these.
    links : list of (str, str)
    labels : list of int or None
        The classes whose shares are followed, or `[None]` for a numeric target.
    windows : list of float or None
        As asked for.
    """

    entities: list[str]
    links: list[tuple[str, str]]
    labels: list[int | None]
    windows: list[float] | None = None


def candidates(definition: Definition, events: Events, roles: ColumnRoles) -> list[list[Feature]]:
    """Groups of features, each from one way of looking a row up."""
    return _Proposer(definition, events, roles).groups()


class _Proposer:
    def __init__(self, definition: Definition, events: Events, roles: ColumnRoles) -> None:
        self.definition, self.roles = definition, roles
        self.events = events = events[events.times != MISSING]
        self.length = max(float(np.ptp(events.times)) / definition.ticks_a_unit, 1e-6)
        # Longer than the log: an entity's whole record, yet with a bound that a stream can keep.
        rounds = _round_lengths(definition, self.length)
        longer = rounds[rounds >= self.length * (2 if definition.own_clock else 1)]
        self.whole = max(roles.windows or [float(longer[0]) if len(longer) else self.length])
        self.target = definition.target.column.name if definition.target else None
        self.flags = {number.name for number in definition.numbers if number.equals is not None}
        self.orders: dict[tuple[str, ...], tuple[Indices, Mask]] = {}
        sample = events.values[:: len(events) // SAMPLED_ROWS + 1]
        self.is_amount = {
            number.name: _is_amount(sample[:, at]) for at, number in enumerate(definition.numbers)
        }

    def groups(self) -> list[list[Feature]]:
        entities, owner = self.roles.entities, self.definition.own_clock
        groups = [list(self._of_entity((name,))) for name in entities]
        others = [name for name in self.definition.key_names if name not in entities]
        linked = set(map(frozenset, self.roles.links))
        pairs = [*combinations(entities, 2), *((a, b) for a in entities[:3] for b in others)]
        pairs = sorted(pairs, key=lambda pair: frozenset(pair) not in linked)[:10]
        cells = self.definition.space.cells if self.definition.space else {}
        groups += [list(self._of_pair(a, b)) for a, b in pairs if not (a in cells and b in cells)]
        if owner is None:
            groups += [list(self._of_link(*link)) for link in self.roles.links]
            groups += [list(self._of_category(name)) for name in others]
            groups.insert(len(entities), list(self._of_log() if entities else self._of_entity(())))
        return [list(dict.fromkeys(group)) for group in groups if group]

    def _of_entity(self, by: tuple[str, ...]) -> Iterator[Feature]:
        """A log without entities is the record of one thing."""
        windows = self._windows(by)
        make, whole = _feature_factory(by), Span(window=self.whole)
        spans = [Span(window=window) for window in windows]
        yield from (make("count", span) for span in dict.fromkeys([*spans, whole]))
        yield from (make("age", self._last(count)) for count in (1, 3))
        yield make("age", whole)
        yield from (make("pace", span, baseline=spans[-1]) for span in spans[:-1][:2])
        yield from self._of_labels(by)
        for number, is_amount in self.is_amount.items():
            if self._is_constant_within(by, number):
                continue
            if number in self.flags:
                yield from (make("sum", span, number=number) for span in spans[:3])
                yield from (
                    make("mean", s, number=number) for s in (self._last(1), self._last(8), whole)
                )
                continue
            change = "ratio" if is_amount else "difference"
            recent = [self._last(count) for count in (4, 16)]
            if self.definition.own_clock:
                start = Span(window=self.whole, first=min(max(self._usual_rows(by) // 6, 1), 32))
                yield from (make("mean", span, number=number) for span in recent)
                yield from (make("trend", span, baseline=start, number=number) for span in recent)
                yield make("trend", recent[0], baseline=self._last(24), number=number)
                yield from (make(change, s, number=number) for s in (self._last(1), start))
                yield make("deviation", recent[1], number=number)
                continue
            yield from (make("mean", span, number=number) for span in (recent[0], *spans))
            yield from (make(change, s, number=number) for s in (self._last(1), spans[-1], whole))
            yield from (make("trend", s, baseline=whole, number=number) for s in recent)
            yield make("z_score", whole, number=number)
            yield make("deviation", recent[1], number=number)
            if is_amount:
                yield make("sum", spans[0], number=number)
        if (space := self.definition.space) and not set(by) & set(space.cells):
            yield from (make("distance", span) for span in (self._last(1), whole))
            yield make("speed", self._last(1))

    def _of_labels(
        self, by: tuple[str, ...], of: tuple[str, ...] | None = None, is_brief: bool = False
    ) -> Iterator[Feature]:
        if self.target is None:
            return
        whole = Span(window=self.whole)
        for place, label in enumerate(self.roles.labels):
            make = _feature_factory(by, of=of, number=self.target, label=label)
            if is_brief or place:
                counts = (1, 6) if len(by) > 1 else (1, 8, 64)
                recent = [*map(self._last, counts), Span(window=self._windows(by)[0])]
                yield from (make("mean", span) for span in (*recent, whole))
                continue
            spans = [Span(window=window) for window in self._windows(by)]
            yield from (make("mean", span) for span in dict.fromkeys([*spans, whole]))
            yield from (make("mean", self._last(count)) for count in (1, 4, 16, 64))
            if label is None:
                yield make("deviation", self._last(16))
                yield make("trend", self._last(4), baseline=whole)
                continue
            yield from (make("sum", span) for span in (spans[len(spans) // 2], whole))
            yield from (make(s, whole) for s in ("since_latest", "known_since", "since_other"))
            yield make("since_earliest", spans[-1])

    def _of_category(self, name: str) -> Iterator[Feature]:
        yield from self._of_labels((name,), is_brief=True)
        yield _feature_factory((name,))("count", Span(window=self._windows((name,))[-1]))

    def _of_log(self) -> Iterator[Feature]:
        """Only recent spells: over long ones these would merely tell the date."""
        spans = [Span(window=window) for window in self._windows(())]
        yield _feature_factory(())("count", spans[0])
        for label in self.roles.labels[:1] if self.target else ():
            make = _feature_factory((), number=self.target, label=label)
            yield from (make("mean", span) for span in spans)
            yield from (make("mean", self._last(count)) for count in (4, 32))

    def _of_pair(self, first: str, second: str) -> Iterator[Feature]:
        whole = Span(window=self.whole)
        yield _feature_factory((first, second))("count", whole)
        yield _feature_factory((first, second))("age", self._last(1))
        yield from self._of_labels((first, second), is_brief=True)
        for one, partner in ((first, second), (second, first)):
            if one not in self.roles.entities:
                continue
            recent = Span(window=self._windows((one,))[-1], last=PARTNERS)
            yield _feature_factory((one,))("distinct", recent, partner=partner)
            if partner in self.roles.entities and self.definition.own_clock is None:
                yield from self._of_partners(one, partner, partner)

    def _of_link(self, first: str, second: str) -> Iterator[Feature]:
        whole, recent = Span(window=self.whole), self._last(PARTNERS)
        for one, other in ((first, second), (second, first)):
            make = _feature_factory((other,), of=(one,))
            yield from (make("count", s) for s in (Span(window=self._windows((one,))[0]), whole))
            yield make("age", self._last(1))
            yield from self._of_labels((other,), of=(one,))
            yield from self._of_partners(one, other, one)
        reverse = _feature_factory((first, second), of=(second, first))
        yield reverse("count", whole)
        yield reverse("age", self._last(1))
        if self.target:
            yield reverse("mean", whole, number=self.target, label=self.roles.labels[0])
        for role, far in ((first, second), (second, first)):
            for via in (first, second):
                shared = _feature_factory((role,), of=(first,), partner=far, via=via, other=second)
                yield shared("shared", recent)

    def _of_partners(self, one: str, partner: str, via: str) -> Iterator[Feature]:
        if self.target:
            make = _feature_factory((one,), number=self.target, label=self.roles.labels[0])
            yield make("partners_mean", self._last(PARTNERS // 2), partner=partner, via=via)

    def _last(self, count: int) -> Span:
        return Span(window=self.whole, last=count)

    def _usual_rows(self, by: tuple[str, ...]) -> int:
        _, is_same = self._in_order(by)
        return int(np.median(np.diff(np.flatnonzero([True, *~is_same, True]))))

    def _is_constant_within(self, by: tuple[str, ...], number: str) -> bool:
        rows, is_same = self._in_order(by)
        values = self.events.values[rows, [*self.is_amount].index(number)]
        return bool(np.count_nonzero(np.abs(np.diff(values))[is_same] > 0) <= 0.002 * is_same.sum())

    def _in_order(self, by: tuple[str, ...]) -> tuple[Indices, Mask]:
        """The rows by entity and time, and whether each next one is of the same entity.

        Of a long log, only the rows of some entities.
        """
        if by not in self.orders:
            columns = self.events.keys[:, [self.definition.key_names.index(name) for name in by]]
            keys = combined([np.zeros(len(columns), np.int64), *columns.T])
            rows = np.flatnonzero((columns != MISSING).all(axis=1))
            drawn = keys[rows] % (len(rows) // SAMPLED_ROWS + 1) == 0
            rows = rows[drawn] if drawn.any() else rows
            rows = rows[np.lexsort((self.events.times[rows], keys[rows]))]
            self.orders[by] = rows, keys[rows[1:]] == keys[rows[:-1]]
        return self.orders[by]

    def _windows(self, by: tuple[str, ...]) -> list[float]:
        """From a few of an entity's usual pauses, in even ratios, to a good part of the log."""
        if self.roles.windows:
            return sorted(set(self.roles.windows))
        rows, is_same = self._in_order(by)
        pauses = np.diff(self.events.times[rows])[is_same]
        pauses = pauses[pauses > 0] / self.definition.ticks_a_unit
        pause = float(np.median(pauses)) if len(pauses) else self.length
        longest = self.length / (2 if by else 8)
        # Among many rows a short window is a count of chance, not of pace.
        shortest = max(2 * pause if by else 30 * pause, longest / 2_000)
        shortest = min(shortest, longest / 4 if pause < longest / 4 else pause)
        wanted = np.geomspace(shortest, max(min(longest, 200 * shortest), shortest), MAX_WINDOWS)
        return sorted({min(_rounded(self.definition, window), self.whole) for window in wanted})


def _is_amount(values: Floats) -> bool:
    """Whether a change is better told as a ratio than as a difference."""
    known = values[~np.isnan(values)]
    return bool(len(known) and known.min() >= 0 and known.std() > 0.3 * known.mean())


def _rounded(definition: Definition, length: float) -> float:
    """The nearest length of time that a person would name."""
    rounds = _round_lengths(definition, length or 1.0)
    return float(rounds[np.abs(np.log(rounds / (length or 1.0))).argmin()])


def _round_lengths(definition: Definition, near: float) -> Floats:
    if definition.time.holds == "datetime":
        return _ROUND_DAYS
    power = int(np.floor(np.log10(near)))
    return np.array([float(f"{digit}e{p}") for p in (power, power + 1) for digit in (1, 2, 5)])


def _feature_factory(by: Sequence[str], **common: Any) -> Any:
    def make(statistic: Any, span: Span, **fields: Any) -> Feature:
        return Feature(statistic=statistic, by=tuple(by), span=span, **common, **fields)

    return make

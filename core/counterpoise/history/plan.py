"""A definition as tables of whole numbers, which the kernels follow."""

from collections import defaultdict
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from counterpoise.history.definition import Definition, Feature, Span
from counterpoise.history.events import Integers
from counterpoise.history.statistics import (
    IN_CLASS,
    IN_OTHER_CLASS,
    KNOWN_CELLS,
    SQUARES,
    STATISTICS,
    VALUES,
)
from counterpoise.types import Floats

# The steps in one spread of a number.
STEP_BITS = 20
# An entry of an index is a time, an event and then its running totals.
TIME, EVENT, FIRST_TOTAL = range(3)
NONE = -1
# The columns of `FeaturePlan.views` and of `FeaturePlan.features`.
INDEX, FIRST_KEY, SECOND_KEY, FIRST_SPAN, END_SPAN, FIRST_FEATURE, END_FEATURE = range(7)
STATISTIC, PLACE, SPAN, BASELINE, KNOWN_TOTAL, SUM_TOTAL, SQUARE_TOTAL = range(7)
COLUMN, N_AXES, VIA, VIA_SPAN, PARTNER, OTHER, FAR_END, SOURCE = range(7, 15)

# One running total: whether it is of the labels, then its column, kind and class.
_Total = tuple[bool, int, int, int]


class FeaturePlan(NamedTuple):
    """An index files the events by up to two keys; a view looks a row up in one.

    Attributes
    ----------
    indexes : ndarray of shape (n_indexes, 5)
        Two keys, then in `totals` the first one, the first of the labels, and the end.
    totals : ndarray of shape (n_totals, 3)
        Column, kind and class.
    scales : ndarray of shape (n_values + 1, 2)
        Each column's center, and its steps in a unit. The labels come last.
    views : ndarray of shape (n_views, 7)
        The index, two keys of the row, and its ranges of `spans` and of `features`.
    spans : ndarray of shape (n_spans, 5)
        Whether of labels; the least age and the width in ticks; how many last, how many first.
    features : ndarray of shape (n_features, 15)
        The statistic and its place in the result; its spans; where its totals lie in an entry;
        its column; for links, the index, span and keys by which partners are looked up; and
        what the statistic is computed from.
    """

    indexes: Integers
    totals: Integers
    scales: Floats
    views: Integers
    spans: Integers
    features: Integers
    ticks_a_unit: float


def plan_of(definition: Definition, features: Sequence[Feature]) -> FeaturePlan:
    return _Planner(definition, features).plan()


class _Planner:
    def __init__(self, definition: Definition, features: Sequence[Feature]) -> None:
        self.definition, self.features = definition, features
        self.keys = {name: at for at, name in enumerate(definition.key_names)}
        self.columns = {number.name: at for at, number in enumerate(definition.numbers)}
        self.n_axes = definition.space.n_axes if definition.space else 0
        if definition.target:
            self.columns[definition.target.column.name] = len(definition.numbers) + self.n_axes
        needed = defaultdict[tuple[str, ...], set[_Total]](set)
        for feature in features:
            for by in (feature.by, *([(feature.via,)] if feature.via else ())):
                needed[by].update(self._totals(feature) if by == self._summed_by(feature) else ())
        self.indexes = {by: sorted(totals) for by, totals in needed.items()}

    def plan(self) -> FeaturePlan:
        indexes, totals = [], list[tuple[int, ...]]()
        for by, own in self.indexes.items():
            n_plain, first = sum(not total[0] for total in own), len(totals)
            totals += [total[1:] for total in own]
            indexes.append((*self._pair(by), first, first + n_plain, len(totals)))
        viewed = defaultdict(list)
        for place, feature in enumerate(self.features):
            viewed[feature.by, feature.of or feature.by].append((place, feature))
        views, spans, features = [], list[tuple[int, ...]](), list[tuple[int, ...]]()
        for (by, of), members in viewed.items():
            own_spans = sorted({span for _, feature in members for span in self._spans(feature)})
            ranges = [len(spans), len(spans) + len(own_spans)]
            ranges += [len(features), len(features) + len(members)]
            views.append((list(self.indexes).index(by), *self._pair(of), *ranges))
            for place, feature in members:
                found = [len(spans) + own_spans.index(span) for span in self._spans(feature)]
                features.append(self._feature(feature, place, *found))
            spans += own_spans
        return FeaturePlan(
            _table(indexes, 5),
            _table(totals, 3),
            self._scales(),
            _table(views, 7),
            _table(spans, 5),
            _table(features, 15),
            float(self.definition.ticks_a_unit),
        )

    def _feature(
        self, feature: Feature, place: int, span: int, baseline: int, via_span: int
    ) -> tuple[int, ...]:
        own = self.indexes[self._summed_by(feature)]
        totals = [FIRST_TOTAL + own.index(total) for total in self._totals(feature)]
        known, summed, third = [*totals, NONE, NONE, NONE][:3]
        column = self.columns.get(feature.number or "", len(self.definition.numbers))
        via = list(self.indexes).index((feature.via,)) if feature.via else NONE
        # The far end of the rows that are looked up in the role `via`.
        far = feature.partner if (feature.via,) == feature.by else (*feature.by, None)[0]
        links = [self.keys.get(name or "", NONE) for name in (feature.partner, feature.other, far)]
        statistic = STATISTICS[feature.statistic]
        return (
            *(statistic.code, place, span, baseline, known, summed, third, column, self.n_axes),
            *(via, via_span, *links, statistic.source),
        )

    def _summed_by(self, feature: Feature) -> tuple[str, ...]:
        return (feature.via,) if feature.via and feature.number else feature.by

    def _totals(self, feature: Feature) -> list[_Total]:
        """The known cells, the sum and, where needed, a third."""
        statistic = STATISTICS[feature.statistic]
        if statistic.reads_position:
            axes = range(len(self.definition.numbers), len(self.definition.numbers) + self.n_axes)
            return [(False, axis, kind, 0) for axis in axes for kind in (KNOWN_CELLS, VALUES)]
        if feature.number is None or not statistic.totals:
            return []
        of = (self.definition.reads_labels(feature), self.columns[feature.number])
        if feature.label is None:
            # Without a class to look for, any known cell counts.
            kinds = [k if k in (VALUES, SQUARES) else KNOWN_CELLS for k in statistic.totals]
        else:
            kinds = [IN_CLASS if k == VALUES else k for k in statistic.totals]
        labels = {IN_CLASS: feature.label, IN_OTHER_CLASS: feature.label}
        return [(*of, kind, labels.get(kind) or 0) for kind in kinds]

    def _spans(self, feature: Feature) -> list[tuple[int, ...]]:
        """Its own rows, its baseline, and the rows of a partner."""
        is_label = self.definition.reads_labels(feature)
        own = self._span(feature.span, is_label and not feature.via)
        baseline = self._span(feature.baseline, is_label) if feature.baseline else own
        whole = Span(window=feature.span.window)
        return [own, baseline, self._span(whole, is_label) if feature.via else own]

    def _span(self, span: Span, is_label: bool) -> tuple[int, ...]:
        delay = self.definition.ticks(self.definition.label_delay or 0) if is_label else 0
        return (is_label, max(delay, 1), self.definition.ticks(span.window), span.last, span.first)

    def _pair(self, names: tuple[str, ...]) -> tuple[int, ...]:
        return (*(self.keys[name] for name in names), NONE, NONE)[:2]

    def _scales(self) -> Floats:
        space, target = self.definition.space, self.definition.target
        scales = [(number.center, number.spread) for number in self.definition.numbers]
        scales += [(center, space.spread) for center in space.center] if space else []
        scales = [(center, 2**STEP_BITS / spread) for center, spread in scales]
        if target is None or self.definition.classes:
            return np.array([*scales, (0.0, 1.0)])
        return np.array([*scales, (target.center, 2**STEP_BITS / target.spread)])


def _table(rows: Sequence[tuple[int, ...]], width: int) -> Integers:
    return np.array(rows, np.int64).reshape(len(rows), width)

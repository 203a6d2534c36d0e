"""From a table to a definition that reads it, and to the features worth trying."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass
from itertools import combinations

import numpy as np
import polars as pl

from counterpoise.history.candidates import ColumnRoles, candidates
from counterpoise.history.definition import Definition, Feature, Number, SpatialGrid
from counterpoise.history.events import MISSING, Events, combined, keys_of
from counterpoise.history.specs import HistorySpec
from counterpoise.tables import Column, Table
from counterpoise.tables.cells.labels import as_label, group_spellings
from counterpoise.tables.features.fields import NumberField
from counterpoise.types import Floats, Label
from counterpoise.wording import figure

MICROSECONDS_A_DAY = 86_400e6
# Columns besides the entities that are followed: as numbers, as partners, and value by value.
MAX_NUMBERS, MAX_PARTNERS, MAX_FLAGS, MAX_FLAGGED_VALUES = 32, 5, 8, 8
_LATITUDE = re.compile("(?i)lat(itude)?")
_LONGITUDE = re.compile("(?i)lng|lon(gitude|g)?")


@dataclass(frozen=True)
class LogRequest:
    """What is to be learnt from a log, and the parts that its columns play.

    Attributes
    ----------
    spec : HistorySpec
        With its entities named.
    classes, rare
        The target's classes, none for a number, and their codes from the most wanted on.
    columns : list of str
        The other columns that features may read, the most promising first.
    codes : list of str
        Those of them whose numbers are names.
    """

    target: str
    time: str
    spec: HistorySpec
    own_clock: str | None
    classes: Sequence[Label]
    rare: Sequence[int]
    columns: Sequence[str]
    time_parts: Sequence[str] = ()
    codes: Sequence[str] = ()
    coordinates: Sequence[str] = ()


@dataclass(frozen=True)
class Proposal:
    """A definition without features, the table as it reads it, and groups of features to try."""

    definition: Definition
    events: Events
    groups: list[list[Feature]]
    links: list[tuple[str, str]]


def propose(table: Table, question: LogRequest) -> Proposal:
    spec, time = question.spec, table.column(question.time)
    if question.time_parts:
        time = Column(name="-".join(question.time_parts), type="datetime")
    entities = spec.columns
    if owner := question.own_clock:
        entities = [owner]
    coordinates = question.coordinates or _position_in(table, question.columns)
    apart = {*entities, *coordinates, question.time, *question.time_parts, question.target}
    others = [table.column(name) for name in question.columns if name not in apart]
    numbers = [
        c for c in others if c.holds in ("number", "integer") and c.name not in question.codes
    ]
    partners, flags = _partners_and_flags(table, [c for c in others if c not in numbers])
    space = _space(table, coordinates) if coordinates else None
    n_numbers = MAX_NUMBERS if owner else max(MAX_NUMBERS // (2 * len(entities) or 1), 4)
    target = None
    if spec.label_delay is not None:
        column = table.column(question.target)
        target = Number(column=column) if question.classes else _number(table, column)
    definition = Definition(
        time=time,
        time_parts=[table.column(name) for name in question.time_parts],
        ticks_a_unit=MICROSECONDS_A_DAY if time.holds == "datetime" else _ticks(table, time),
        own_clock=owner,
        entities=[*map(table.column, entities), *partners],
        numbers=[*(_number(table, column) for column in numbers[:n_numbers]), *flags],
        space=space,
        target=target,
        classes=list(question.classes),
        label_delay=spec.label_delay,
    )
    events, _ = definition.read_leniently(table.frame)
    links = [] if owner else spec.links
    if links is None:
        links = [pair for pair in combinations(entities, 2) if _are_linked(table, *pair)]
    roles = ColumnRoles(
        entities=[*entities, *(space.cells if space and not owner else ())],
        links=links,
        labels=[*question.rare] or [None],
        windows=spec.windows,
    )
    return Proposal(definition, events, candidates(definition, events, roles), links)


def _position_in(table: Table, names: Collection[str]) -> list[str]:
    """The first latitude and longitude among the columns, by their names, or else nothing."""
    numbers = [name for name in names if table.column(name).holds == "number"]
    for north in filter(_LATITUDE.search, numbers):
        for east in filter(_LONGITUDE.search, numbers):
            if _LATITUDE.sub("", north) == _LONGITUDE.sub("", east):
                return [north, east]
    return []


def _values(table: Table, column: Column) -> Floats:
    return np.asarray(NumberField(column=column).from_series(table.frame[column.name])[0][0], float)


def _number(table: Table, column: Column) -> Number:
    return Number.of(column, _values(table, column))


def _ticks(table: Table, time: Column) -> float:
    """Millionths of a unit or finer, unless the times are too large for that."""
    times = np.abs(_values(table, time))
    largest = times[np.isfinite(times)].max(initial=1e-3)
    return float(10.0 ** min(14 - np.floor(np.log10(largest)), 9))


def _partners_and_flags(
    table: Table, columns: Sequence[Column]
) -> tuple[list[Column], list[Number]]:
    """Categories to pair with an entity, and the less common values of those that have few."""
    partners, flags = [], []
    for column in columns:
        cells = table.frame[column.name]
        if column.holds in ("text", "datetime"):
            continue
        n_values = cells.drop_nulls().n_unique()
        if 2 < n_values <= len(cells) / 2:
            partners.append(column)
        if 2 <= n_values <= MAX_FLAGGED_VALUES:
            values = [as_label(group[0][0]) for group in group_spellings(cells).values()]
            flags += [Number(column=column, equals=value) for value in values[1:]]
    return partners[:MAX_PARTNERS], flags[:MAX_FLAGS]


def _space(table: Table, names: Collection[str]) -> SpatialGrid | None:
    """With cells of two sizes, which hold about a 50th and a 1,000th of the rows."""
    columns = sorted(map(table.column, names), key=lambda c: not _LATITUDE.search(c.name))
    coordinates = np.column_stack([_values(table, column) for column in columns])
    coordinates = coordinates[np.isfinite(coordinates).all(axis=1)]
    if not len(coordinates):
        return None
    is_geographic = (
        len(columns) == 2
        and _LATITUDE.search(columns[0].name) is not None
        and _LONGITUDE.search(columns[1].name) is not None
        and bool((np.abs(coordinates) <= (90, 360)).all())
    )
    space = SpatialGrid(columns=columns, is_geographic=is_geographic, center=[])
    points = space.points(coordinates)
    center = np.quantile(points, 0.5, axis=0, method="lower")
    extent = float(np.quantile(np.abs(points - center).max(axis=1), 0.99)) or 1.0
    points = points[np.argsort(combined(list(points.view(np.int64).T)))][
        :: len(points) // 20_000 + 1
    ]
    power, cells = int(np.floor(np.log10(extent))), {}
    sizes = [float(f"{digit}e{p}") for p in range(power, power - 5, -1) for digit in (5, 2, 1)]
    shares = [
        np.sum((np.unique(space.cell_keys(points, size), return_counts=True)[1] / len(points)) ** 2)
        for size in sizes
    ]
    for wanted in (1 / 50, max(1 / 1000, 10 / len(coordinates))):
        size = sizes[int(np.abs(np.log(np.array(shares) / wanted)).argmin())]
        cells[f"{figure(size)} {'km' if is_geographic else 'unit'} cell"] = size
    spread = float(2 ** np.ceil(np.log2(extent)))
    return space.model_copy(update={"center": center.tolist(), "spread": spread, "cells": cells})


def _are_linked(table: Table, first: str, second: str) -> bool:
    """Whether two columns name the same things. Ids that both count from 1 overlap by chance, so
    whole numbers must also be about as busy in the one role as in the other."""
    counts = [
        pl.Series("key", keys_of(table.frame[name], table.column(name))).value_counts(name=role)
        for name, role in ((first, "a"), (second, "b"))
    ]
    both = counts[0].join(counts[1], on="key").filter(pl.col("key") != MISSING)
    if both.height < max(0.3 * min(len(part) for part in counts), 3):
        return False
    if not table.frame[first].dtype.is_numeric():
        return True
    likeness = both.select(pl.corr("a", "b", method="spearman")).item() or 0.0
    return bool(likeness > 0.3 and likeness * both.height**0.5 > 3)

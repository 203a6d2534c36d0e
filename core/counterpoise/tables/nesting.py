"""Spread an upload's objects and lists of numbers into columns, where all their rows allow it."""

from collections.abc import Collection, Sequence

import polars as pl

from counterpoise.tables.cells import objects, vectors
from counterpoise.tables.options import Limits
from counterpoise.tables.table import Column

# Each misfit costs another reading. After this many, nothing is spread.
_MOST_READINGS = 4


class MisfitError(Exception):
    """Later rows do not fit what the first ones showed. Read the table again from its start."""


class Nesting:
    """Learns from the first batch which columns to spread, apart from those kept `whole`."""

    def __init__(self, whole: Collection[str], limits: Limits) -> None:
        self._whole, self._limits = set(whole), limits
        self._paths: dict[str, list[objects.Path]] = {}
        self._lengths: dict[str, int] = {}
        self._is_learning, self._n_misfits = True, 0

    def spread(self, frame: pl.DataFrame) -> pl.DataFrame:
        if self._is_learning or self._paths:
            frame = self._with_fields(frame)
        if self._is_learning:
            self._find_vectors(frame)
        self._is_learning = False
        return self._with_elements(frame) if self._lengths else frame

    def describe(self, columns: Sequence[Column]) -> None:
        """Note in the columns where their values lie in rows that are not spread."""
        paths = {objects.field_name(p): list(p) for found in self._paths.values() for p in found}
        lists = {
            element: name
            for name, length in self._lengths.items()
            for element in vectors.element_names(name, length)
        }
        for column in columns if paths or lists else ():
            name = lists.get(column.name, column.name)
            column.vector_length, column.path = self._lengths.get(name), paths.get(name)

    def _with_fields(self, frame: pl.DataFrame) -> pl.DataFrame:
        columns, taken = [], set(frame.columns)
        for cells in frame.get_columns():
            name = cells.name
            is_new = self._is_learning and name not in self._whole
            if not (name in self._paths or (is_new and objects.may_hold_objects(cells))):
                columns.append(cells)
                continue
            paths = objects.paths_in(name, parsed := objects.parsed(cells))
            if is_new:
                names = {objects.field_name(path) for path in paths or ()}
                has_room = len(taken) + len(names) <= self._limits.max_columns
                if not (
                    paths and len(names) == len(paths) and has_room and taken.isdisjoint(names)
                ):
                    columns.append(cells)
                    continue
                self._paths[name] = paths
                taken |= names
            elif paths is None or not set(paths) <= set(self._paths[name]):
                raise self._misfit([name])
            columns += objects.fields(parsed, self._paths[name])
        return pl.DataFrame(columns) if self._paths else frame

    def _find_vectors(self, frame: pl.DataFrame) -> None:
        names, width = set(frame.columns), frame.width
        for cells in frame.get_columns():
            length = 0 if cells.name in self._whole else vectors.first_length(cells)
            has_room = 0 < length <= self._limits.max_columns - width + 1
            if has_room and names.isdisjoint(vectors.element_names(cells.name, length)):
                self._lengths[cells.name], width = length, width + length - 1

    def _with_elements(self, frame: pl.DataFrame) -> pl.DataFrame:
        n_cells = frame.height * sum(self._lengths.values())
        self._limits.check_whole_bytes(8 * n_cells, "A batch of lists")
        columns, misfits = [], []
        for cells in frame.get_columns():
            if cells.name not in self._lengths:
                columns.append(cells)
                continue
            elements, is_misfit = vectors.elements(cells, self._lengths[cells.name])
            columns += elements
            misfits += [cells.name] * is_misfit.any()
        if misfits:
            raise self._misfit(misfits)
        return pl.DataFrame(columns)

    def _misfit(self, names: list[str]) -> MisfitError:
        self._whole.update(names)
        self._paths, self._lengths, self._n_misfits = {}, {}, self._n_misfits + 1
        self._is_learning = self._n_misfits < _MOST_READINGS
        return MisfitError()

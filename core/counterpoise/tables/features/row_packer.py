"""The fast way from JSON objects to a matrix: numbers go straight into its memory."""

import struct
from collections.abc import Mapping, Sequence
from itertools import starmap
from math import nan
from operator import itemgetter
from typing import Any

import numpy as np

from counterpoise.tables.features.fields import NumberField, PlainField, TextField
from counterpoise.types import Floats


class RowPacker:
    def __init__(self, fields: Sequence[PlainField | TextField]) -> None:
        self._all = {position: field.column.name for position, field in enumerate(fields)}
        self._others = dict(self._all)
        numbers, self._layout = [], ""
        for position, field in enumerate(fields):
            if isinstance(field, NumberField):
                numbers.append(self._others.pop(position))
                self._layout += "d"
            elif not isinstance(field, TextField):
                self._layout += f"{8 * len(field.names)}x"
        self._width = struct.calcsize(self._layout) // 8
        self._numbers, self.takes_all = numbers, not self._others

    def pack(self, rows: Sequence[Mapping[str, Any]]) -> tuple[Floats, dict[int, list[Any]]]:
        """The matrix, and by position the values of each column that is still to be filled in."""
        try:
            X = np.frombuffer(self._packed(rows)).reshape(len(rows), self._width)
            pending = self._others
        except (struct.error, OverflowError):
            X, pending = np.empty((len(rows), self._width)), self._all
        return X, {position: [row[name] for row in rows] for position, name in pending.items()}

    def _packed(self, rows: Sequence[Mapping[str, Any]]) -> bytearray:
        pack = struct.Struct(self._layout).pack
        if len(self._numbers) > 1:
            picked = list(map(itemgetter(*self._numbers), rows))
        else:
            picked = [[row[name] for name in self._numbers] for row in rows]
        try:
            return bytearray().join(starmap(pack, picked))
        except struct.error:
            filled = ([nan if value is None else value for value in row] for row in picked)
            return bytearray().join(starmap(pack, filled))

"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass
from itertools import chain, islice
from typing import IO

import numpy as np
import polars as pl

from counterpoise.errors import TableError
from counterpoise.notices import Notice
from counterpoise.tables.formats.arff_dates import in_declared_format
from counterpoise.tables.formats.dialect import read_line
from counterpoise.tables.formats.source import BATCH_CELLS, SPARSE_FACTOR, Source, text_frame
from counterpoise.tables.names import unique_names
from counterpoise.tables.options import Limits
from counterpoise.types import ColumnType
from counterpoise.wording import counted, quoted

_QUOTED = r"""'(?:[^'\\]|\\.)*+'|"(?:[^"\\]|\\.)*+\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)\s*")
# A % that ends a cell, as in 15%, opens no comment.
_COMMENT = re.compile(rf"(?<![\w\\])(?:{_QUOTED})|(%)(?!\s*[,}}]|$)|(?<=\s)(%)")
_WEIGHT = re.compile(r"(?:,|(?<=\}))\s*\{\s*([0-9.eE+-]+)\s*\}$")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}
_NUMERIC = ("numeric", "real", "integer")

Cell = str | None


def open_arff(file: IO[bytes], limits: Limits) -> Source:
    header: list[str] = []
    kinds: list[str] = []
    for line in _lines(file):
        if line.lower().startswith("@data"):
            break
        if line.lower().startswith("@attribute"):
            attribute = _ATTRIBUTE.fullmatch(line)
            if not attribute or attribute[2].lower().startswith("relational"):
                raise TableError(f"This ARFF attribute cannot be read: {quoted(line)}.")
            header.append(_unquoted(attribute[1]) or "")
            kinds.append(attribute[2])
            limits.check_columns(len(header))
    else:
        raise TableError("The ARFF file has no @data line.")
    if not header:
        raise TableError("The ARFF file declares no attribute.")
    start, warnings = file.tell(), list[str]()
    has_weights = any(line[-1] == "}" and _WEIGHT.search(line) for line in _lines(file))
    names = unique_names(header + ["instance_weight"] * has_weights, warnings)
    declared: dict[str, ColumnType] = {
        name: "category" if kind[0] == "{" else "datetime"
        for name, kind in zip(names, kinds, strict=False)
        if kind[0] == "{" or kind.lower().startswith("date")
    }
    if has_weights:
        declared[names[-1]] = "id"
        message = (
            f"The rows' weights are in the column {names[-1]!r}, which is no feature. Name it as "
            "`weight` to train with them."
        )
        warnings.append(Notice("instance_weights", message, column=names[-1]))
    reader = _Reader(file, start, names, kinds, limits)
    return Source(names, reader.read, warnings, is_comma_separated=True, declared=declared)


@dataclass
class _Reader:
    file: IO[bytes]
    start: int
    # The attributes' names, and then that of the weights if there are any.
    names: list[str]
    kinds: list[str]
    limits: Limits

    def __post_init__(self) -> None:
        # What a sparse row leaves out is zero, which for a nominal attribute is its first value.
        self.zeros = [
            _cells(kind[1:].partition("}")[0])[0] if kind[0] == "{" else "0" for kind in self.kinds
        ] + ["1"] * (len(self.names) - len(self.kinds))

    def read(self, _: Collection[str]) -> Iterator[pl.DataFrame]:
        self.file.seek(self.start)
        lines = enumerate(_lines(self.file), 1)
        first = list(islice(lines, 1))
        is_sparse = bool(first) and first[0][1][0] == "{"
        n_cells = SPARSE_FACTOR * BATCH_CELLS if is_sparse else BATCH_CELLS // 2
        rows, n_values, first_row = [], 0, 1
        for number, line in chain(first, lines):
            rows.append(self._row(line, number))
            n_values += len(rows[-1]) + 1
            if len(rows) * len(self.names) > n_cells or n_values > BATCH_CELLS // 2:
                self.limits.check_cells(number, len(self.names), self.file.tell())
                yield self._as_declared(self._frame(rows, is_sparse), first_row)
                rows, n_values, first_row = [], 0, number + 1
        yield self._as_declared(self._frame(rows, is_sparse), first_row)

    def _row(self, line: str, number: int) -> dict[int, Cell] | list[Cell]:
        width, weight = len(self.kinds), _WEIGHT.search(line) if line[-1] == "}" else None
        line = line[: weight.start()].rstrip() if weight else line
        if line.startswith("{"):
            return _entries(line, width, number) | ({width: weight[1]} if weight else {})
        row = _cells(line)
        if len(row) == 1 < width:
            row = [_unquoted(cell) for cell in re.findall(rf"{_QUOTED}|\S+", line)]
        if len(row) != width and (len(row) < width or any(row[width:])):
            raise TableError(
                f"Row {number} has {counted(len(row), 'cell')} where {width} attributes are "
                f"declared: {quoted(line)}."
            )
        return row[:width] + ([weight[1]] if weight else self.zeros[width:])

    def _frame(self, rows: list[dict[int, Cell] | list[Cell]], is_sparse: bool) -> pl.DataFrame:
        if is_sparse:
            return self._sparse_frame(
                [r if isinstance(r, dict) else dict(enumerate(r)) for r in rows]
            )
        zeros = list(enumerate(self.zeros))
        full = [r if isinstance(r, list) else [r.get(at, zero) for at, zero in zeros] for r in rows]
        return text_frame(full, self.names)

    def _sparse_frame(self, rows: list[dict[int, Cell]]) -> pl.DataFrame:
        """Numeric attributes become numbers at once, which spares writing out all their zeros."""
        row = np.repeat(np.arange(len(rows)), [len(entries) for entries in rows])
        column = np.fromiter(chain.from_iterable(rows), np.intp, len(row))
        text = pl.Series([cell for entries in rows for cell in entries.values()], dtype=pl.String)
        order = np.argsort(column, kind="stable")
        row, text = row[order], text[order]
        starts = np.searchsorted(column[order], np.arange(len(self.names) + 1)).tolist()
        columns = []
        for at, name in enumerate(self.names):
            given = text.slice(starts[at], starts[at + 1] - starts[at])
            cells = None
            if at < len(self.kinds) and self.kinds[at].lower().startswith(_NUMERIC):
                for dtype, zero in ((pl.Int64, 0), (pl.Float64, 0.0)):
                    if (numbers := given.cast(dtype, strict=False)).count() == given.count():
                        cells, given = pl.Series(name, np.full(len(rows), zero)), numbers
                        break
            if cells is None:
                cells = pl.Series(name, [self.zeros[at]], pl.String).new_from_index(0, len(rows))
            places = row[starts[at] : starts[at + 1]]
            columns.append(cells.scatter(places, given) if len(places) else cells)
        return pl.DataFrame(columns)

    def _as_declared(self, frame: pl.DataFrame, first_row: int) -> pl.DataFrame:
        if len(self.names) > len(self.kinds):
            frame = frame.with_columns(frame[self.names[-1]].cast(pl.Float64, strict=False))
        dated = (
            pair for pair in zip(frame, self.kinds, strict=False) if pair[1][:4].lower() == "date"
        )
        return frame.with_columns(
            in_declared_format(text, _unquoted(kind[4:]) or "", first_row) for text, kind in dated
        )


def _lines(file: IO[bytes]) -> Iterator[str]:
    while line := read_line(file):
        text = line.decode().strip(" \t\r\n\x1a\u00a0")
        if text.startswith("%"):
            continue
        if "%" in text:
            signs = (found.start() for found in _COMMENT.finditer(text) if found.lastindex)
            text = text[: next(signs, None)].rstrip()
        if text:
            yield text


def _split(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return _CELL.findall(line)
    return line.split("\t" if "," not in line else ",")


def _cells(line: str) -> list[Cell]:
    return [_unquoted(cell) for cell in _split(line)]


def _unquoted(cell: str) -> Cell:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
    return None if cell in ("?", "<null>") else cell


def _entries(line: str, width: int, number: int) -> dict[int, Cell]:
    entries = {}
    for entry in filter(str.strip, _split(line[1:].removesuffix("}"))):
        parts = entry.split(maxsplit=1)
        if (
            len(parts) < 2
            or not parts[0].isdecimal()
            or len(parts[0]) > 9
            or int(parts[0]) >= width
        ):
            raise TableError(
                f"Row {number}: {quoted(entry)} is not an attribute's index and value."
            )
        entries[int(parts[0])] = _unquoted(parts[1])
    return entries

"""Weka's ARFF, dense or sparse, and KEEL's dialect of it."""

import re
from collections.abc import Collection, Iterator
from typing import IO

import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.formats.dialect import read_line
from counterpoise.tables.formats.source import BATCH_CELLS, Source, text_frame
from counterpoise.tables.names import unique_names
from counterpoise.tables.options import Limits
from counterpoise.tables.table import quoted
from counterpoise.types import ColumnType
from counterpoise.wording import counted

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\S.*)", re.IGNORECASE)
_CELL = re.compile(rf"(?:^|,)\s*((?:\d+\s+)?(?:{_QUOTED})(?=\s*(?:,|$))|[^,]*)\s*")
_ESCAPES = {"n": "\n", "t": "\t", "r": "\r"}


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
    warnings: list[str] = []
    names, start = unique_names(header, warnings), file.tell()
    # What a sparse row leaves out is zero, which for a nominal attribute is its first value.
    zeros = [_cells(kind[1:].partition("}")[0])[0] if kind[0] == "{" else "0" for kind in kinds]
    declared: dict[str, ColumnType] = {
        name: "category" for name, kind in zip(names, kinds, strict=True) if kind[0] == "{"
    }

    def read(_: Collection[str]) -> Iterator[pl.DataFrame]:
        file.seek(start)
        rows = []
        for number, line in enumerate(_lines(file), 1):
            row = _sparse_row(line, zeros, number) if line[0] == "{" else _cells(line)
            if len(row) != len(names) and (len(row) < len(names) or any(row[len(names) :])):
                raise TableError(
                    f"Row {number} has {counted(len(row), 'cell')} where {len(names)} attributes "
                    f"are declared: {quoted(line)}."
                )
            rows.append(row[: len(names)])
            if len(rows) * len(names) > BATCH_CELLS // 2:
                yield text_frame(rows, names)
                rows = []
        yield text_frame(rows, names)

    return Source(names, read, warnings, is_comma_separated=True, declared=declared)


def _lines(file: IO[bytes]) -> Iterator[str]:
    while line := read_line(file):
        text = line.decode().strip(" \t\r\n\x1a\u00a0")
        if text and not text.startswith("%"):
            yield text


def _split(line: str) -> list[str]:
    if "'" in line or '"' in line:
        return _CELL.findall(line)
    return line.split("\t" if "," not in line else ",")


def _cells(line: str) -> list[str | None]:
    return [_unquoted(cell) for cell in _split(line)]


def _unquoted(cell: str) -> str | None:
    cell = cell.strip()
    if len(cell) > 1 and cell[0] == cell[-1] and cell[0] in "'\"":
        return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), cell[1:-1])
    return None if cell in ("?", "<null>") else cell


def _sparse_row(line: str, zeros: list[str | None], number: int) -> list[str | None]:
    row = zeros.copy()
    for entry in filter(str.strip, _split(line[1:].removesuffix("}"))):
        parts = entry.split(maxsplit=1)
        if len(parts) < 2 or not parts[0][:9].isdecimal() or int(parts[0][:9]) >= len(row):
            raise TableError(
                f"Row {number}: {quoted(entry)} is not an attribute's index and value."
            )
        row[int(parts[0])] = _unquoted(parts[1])
    return row

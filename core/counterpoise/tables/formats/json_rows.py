"""JSON: an array of objects, one object a line, or one object that holds the table."""

import codecs
import json
import marshal
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from contextlib import ExitStack, suppress
from itertools import chain, islice
from typing import IO, Any

import numpy as np
import polars as pl

from counterpoise.errors import LimitError, TableError
from counterpoise.tables.cells.parsing import from_values
from counterpoise.tables.formats.source import BATCH_CELLS, SPARSE_FACTOR, Source
from counterpoise.tables.formats.unpacking import CHUNK_BYTES, spooled
from counterpoise.tables.names import unique_names
from counterpoise.tables.options import Limits

_SPACE = re.compile(r"\s*")
# An error this near the end of what has been read may only mean that more is needed.
_NEAR_END = 16


def open_json(file: IO[bytes], limits: Limits, stack: ExitStack) -> Source:
    """Any row may bring a new key, so the batches wait on disk until all have been seen."""
    seen: dict[str, set[pl.DataType]] = defaultdict(set)
    index: list[str] = []
    n_rows, sizes = 0, []

    def stored() -> Iterator[bytes]:
        nonlocal n_rows
        for rows in _batched(_rows(_Scanner(file, limits), index), limits):
            columns = _by_column(rows)
            for key, (_, values) in columns.items():
                _check_depth(values, limits)
                cells = from_values(key, values)
                seen[key].update([cells.dtype] if cells.count() else [])
            limits.check_columns(len(seen))
            limits.check_cells(n_rows := n_rows + len(rows), len(seen), file.tell())
            sizes.append(len(data := marshal.dumps((len(rows), columns))))
            yield data

    store = spooled(stored(), limits, stack)
    warnings: list[str] = []
    names = dict(zip(seen, unique_names(list(seen), warnings), strict=True))
    dtypes = {key: _common_dtype(found) for key, found in seen.items()}

    def read(_: Collection[str]) -> Iterator[pl.DataFrame]:
        store.seek(0)
        for size in sizes:
            height, columns = marshal.loads(store.read(size))
            nulls = {dtype: pl.Series(dtype=dtype).clear(height) for dtype in set(dtypes.values())}
            series = []
            for key, name in names.items():
                cells = nulls[dtypes[key]].alias(name)
                if key in columns:
                    rows, values = columns[key]
                    given = from_values(name, values).cast(dtypes[key])
                    cells = given if rows is None else cells.scatter(np.array(rows), given)
                series.append(cells)
            yield pl.DataFrame(series)

    index = [names[key] for key in index if key in names]
    return Source([*names.values()], read, warnings, is_typed=True, index=index)


def _by_column(rows: list[dict[str, Any]]) -> dict[str, tuple[list[int] | None, list[Any]]]:
    """Each key's values, with the rows that have it, or None if the values are of all rows."""
    keys = dict.fromkeys(chain.from_iterable(rows))
    if 8 * sum(map(len, rows)) > len(keys) * len(rows):
        return {key: (None, [row.get(key) for row in rows]) for key in keys}
    columns: dict[str, Any] = {key: ([], []) for key in keys}
    for position, row in enumerate(rows):
        for key, value in row.items():
            columns[key][0].append(position)
            columns[key][1].append(value)
    return columns


def _common_dtype(dtypes: set[pl.DataType]) -> pl.DataType:
    """What a column would be if all its batches were one."""
    if len(dtypes) == 1:
        return next(iter(dtypes))
    return pl.Float64() if dtypes == {pl.Int64(), pl.Float64()} else pl.String()


def _batched(rows: Iterable[Any], limits: Limits) -> Iterator[list[dict[str, Any]]]:
    batch: list[dict[str, Any]] = []
    keys, n_values = set[str](), 0
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise TableError(f"Row {number} is not a JSON object of named values.")
        batch.append(row)
        keys.update(row)
        n_values += len(row) or 1
        n_cells = len(batch) * min(len(keys), limits.max_columns)
        if n_values > BATCH_CELLS // 4 or n_cells > SPARSE_FACTOR * BATCH_CELLS:
            yield batch
            batch, n_values = [], 0
    if batch:
        yield batch


def _check_depth(values: Sequence[Any], limits: Limits) -> None:
    for _ in range(limits.max_json_depth - 1):
        if {list, dict}.isdisjoint(map(type, values)):
            return
        nested = (value for value in values if isinstance(value, list | dict))
        values = [*chain.from_iterable(v.values() if isinstance(v, dict) else v for v in nested)]
    raise _too_deep(limits)


def _too_deep(limits: Limits) -> LimitError:
    return LimitError(f"The JSON nests past the limit of {limits.max_json_depth} levels.")


def _rows(scanner: "_Scanner", index: list[str]) -> Iterator[Any]:
    """`index` is filled with the columns that pandas' `table` layout names as its index."""
    if scanner.take("["):
        return _named(scanner.items())
    first = scanner.value()
    if scanner.has_more():
        return chain([first], scanner.values())
    with suppress(TypeError, KeyError):
        index += map(str, first["schema"]["primaryKey"])
    return _unwrapped(first)


def _named(items: Iterator[Any]) -> Iterator[Any]:
    """Rows given as arrays take their names from a first row of text, or are numbered."""
    head = list(islice(items, 1))
    if not head or not isinstance(head[0], list):
        yield from chain(head, items)
        return
    has_header = all(isinstance(cell, str) for cell in head[0])
    names = unique_names(head[0] if has_header else [""] * len(head[0]), [])
    for number, row in enumerate(items if has_header else chain(head, items), 1):
        if not isinstance(row, list) or len(row) != len(names):
            raise TableError(f"Row {number} is not an array of {len(names)} values.")
        yield dict(zip(names, row, strict=True))


def _unwrapped(document: dict[str, Any]) -> Iterator[Any]:
    """The rows of a lone object: a wrapper of rows, one of pandas' layouts, or a single row."""
    parts = list(document.values())
    if isinstance(document.get("columns"), list) and isinstance(document.get("data"), list):
        return _named(iter([[str(name) for name in document["columns"]], *document["data"]]))
    tables = [
        key for key, p in document.items() if p and isinstance(p, list) and type(p[0]) is dict
    ]
    if len(tables) > 1:
        raise TableError(f"The JSON holds several tables: {', '.join(tables[:5])}. Send one.")
    if tables:
        return iter(document[tables[0]])
    if parts and all(isinstance(part, list) for part in parts):
        for name, values in document.items():
            if len(values) != len(parts[0]):
                raise TableError(
                    f"Column {name!r} has {len(values)} values where the first has {len(parts[0])}."
                )
        return (dict(zip(document, row, strict=True)) for row in zip(*parts, strict=True))
    if parts and all(isinstance(part, dict) for part in parts):
        if not all(key.isdecimal() for key in parts[0]):
            return iter(parts)
        index = dict.fromkeys(chain.from_iterable(parts))
        return ({name: part.get(key) for name, part in document.items()} for key in index)
    return iter([document])


class _Scanner:
    """Takes JSON values off a file one at a time."""

    def __init__(self, file: IO[bytes], limits: Limits) -> None:
        self._file, self._limits = file, limits
        self._decode = codecs.getincrementaldecoder("utf-8")().decode
        self._raw_decode = json.JSONDecoder(strict=False).raw_decode
        self._text, self._at, self._lines_passed, self._n_values = "", 0, 0, 0

    def peek(self) -> str:
        """The next character that is not a space, or nothing at the end."""
        while True:
            spaces = _SPACE.match(self._text, self._at)
            self._at = spaces.end() if spaces else self._at
            if self._at < len(self._text) or not self._read_more():
                return self._text[self._at : self._at + 1]

    def has_more(self) -> bool:
        """Whether anything is left but the fence that closes a block of Markdown."""
        while self.take("`"):
            pass
        return bool(self.peek())

    def take(self, character: str) -> bool:
        found = self.peek() == character
        self._at += found
        return found

    def value(self) -> Any:
        self.peek()
        while True:
            try:
                value, self._at = self._raw_decode(self._text, self._at)
            except json.JSONDecodeError as error:
                is_cut = error.pos > len(self._text) - _NEAR_END or "Unterminated" in error.msg
                if not (is_cut and self._read_more()):
                    raise self._broken(error.msg, error.pos) from None
            except RecursionError:
                raise _too_deep(self._limits) from None
            except ValueError:
                raise self._broken("A number is too long", self._at) from None
            else:
                self._n_values += 1
                return value

    def values(self) -> Iterator[Any]:
        """The values that remain, one after another."""
        while self.has_more():
            yield self.value()

    def items(self) -> Iterator[Any]:
        """The values of an array whose bracket has been taken."""
        while not self.take("]"):
            yield self.value()
            if not self.take(",") and self.peek() != "]":
                raise self._broken("Expecting ',' or ']'", self._at)
        if self.has_more():
            raise self._broken("Text follows the array", self._at)

    def _read_more(self) -> bool:
        # Doubling keeps the work on one large value linear.
        unread = len(self._text) - self._at
        self._limits.check_whole_bytes(unread, "One JSON value")
        chunk = self._file.read(max(CHUNK_BYTES, unread))
        if chunk:
            self._lines_passed += self._text.count("\n", 0, self._at)
            self._text, self._at = self._text[self._at :] + self._decode(chunk), 0
        return bool(chunk)

    def _broken(self, reason: str, position: int) -> TableError:
        line = self._lines_passed + self._text.count("\n", 0, position) + 1
        return TableError(
            f"The JSON is broken at row {self._n_values + 1} (line {line}): {reason}."
        )

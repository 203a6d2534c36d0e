"""JSON: an array of objects, one object a line, or one object that holds the table."""

import codecs
import json
import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack
from itertools import chain, islice
from typing import IO, Any

import polars as pl

from counterpoise.errors import LimitError, TableError
from counterpoise.tables.cells.parsing import from_values
from counterpoise.tables.formats.source import BATCH_CELLS, Source
from counterpoise.tables.formats.unpacking import CHUNK_BYTES, spooled
from counterpoise.tables.names import unique_names
from counterpoise.tables.options import Limits

_SPACE = re.compile(r"\s*")
# An error this near the end of what has been read may only mean that more is needed.
_NEAR_END = 16


def open_json(file: IO[bytes], limits: Limits, stack: ExitStack) -> Source:
    """Any row may bring a new key, so the batches wait on disk until all have been seen."""
    keys: dict[str, None] = {}
    sizes = []
    seen: dict[int, set[pl.DataType]] = defaultdict(set)

    def stored() -> Iterator[bytes]:
        for rows in _batched(_rows(_Scanner(file, limits))):
            keys.update(dict.fromkeys(chain.from_iterable(rows)))
            limits.check_columns(len(keys))
            columns = [[row.get(key) for row in rows] for key in keys]
            for values in columns:
                _check_depth(values, limits)
            frame = pl.DataFrame([from_values(str(at), cells) for at, cells in enumerate(columns)])
            for at, cells in enumerate(frame):
                seen[at].update([cells.dtype] if cells.count() else [])
            data = frame.write_ipc(None).getvalue()
            sizes.append(len(data))
            yield data

    store = spooled(stored(), limits, stack)
    warnings: list[str] = []
    names = unique_names(list(keys), warnings)
    dtypes = {name: _common_dtype(seen[at]) for at, name in enumerate(names)}

    def read(_: Collection[str]) -> Iterator[pl.DataFrame]:
        store.seek(0)
        for size in sizes:
            frame = pl.read_ipc(store.read(size))
            frame.columns = names[: frame.width]
            frame = frame.with_columns(pl.lit(None).alias(name) for name in names[frame.width :])
            yield frame.cast(pl.Schema(dtypes))

    return Source(names, read, warnings, is_typed=True)


def _common_dtype(dtypes: set[pl.DataType]) -> pl.DataType:
    """What a column would be if all its batches were one."""
    if len(dtypes) == 1:
        return next(iter(dtypes))
    return pl.Float64() if dtypes == {pl.Int64(), pl.Float64()} else pl.String()


def _batched(rows: Iterable[Any]) -> Iterator[list[Mapping[str, Any]]]:
    batch: list[Mapping[str, Any]] = []
    keys: set[str] = set()
    for number, row in enumerate(rows, 1):
        if not isinstance(row, dict):
            raise TableError(f"Row {number} is not a JSON object of named values.")
        batch.append(row)
        keys.update(row)
        if len(batch) * len(keys) > BATCH_CELLS // 4:
            yield batch
            batch = []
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


def _rows(scanner: "_Scanner") -> Iterator[Any]:
    if scanner.take("["):
        return _named(scanner.items())
    first = scanner.value()
    if scanner.has_more():
        return chain([first], scanner.values())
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

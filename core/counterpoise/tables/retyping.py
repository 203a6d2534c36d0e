"""Give columns other types, and keep how their cells were read."""

from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from typing import Literal, TypeVar

import polars as pl
from pydantic import Field

from counterpoise.notices import Notice
from counterpoise.tables.formats.source import Source
from counterpoise.tables.options import ReadOptions
from counterpoise.tables.spellings import as_written, spelling_name
from counterpoise.tables.table import Column
from counterpoise.tables.table_stream import TableStream, given_types
from counterpoise.types import ColumnType, Spec

T = TypeVar("T")


class RetypeOptions(Spec):
    """New types for some columns. What else is given applies to those columns alone."""

    types: dict[str, ColumnType] = Field(
        default_factory=dict, description="The new type of each column to read again."
    )
    decimal: Literal[".", ","] | None = Field(None, description="The decimal mark.")
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is 1 February.")
    missing: list[str] | None = Field(
        None, description="Spellings of a missing value, in place of those that the column has."
    )
    placeholders: bool = Field(
        True,
        description="Whether an evident placeholder, such as -999, counts as missing.",
    )


class Retyping:
    """A table's columns, warnings and rows once some of its columns have been read again.

    Parameters
    ----------
    columns, warnings
        The table's own.
    read : callable
        Given names, it yields the table's frames with at least those columns, and with their
        spellings if it has them. A column has its spellings in every frame or in none.
    options : RetypeOptions
    """

    def __init__(
        self,
        columns: Sequence[Column],
        warnings: Sequence[str],
        read: Callable[[list[str]], Iterable[pl.DataFrame]],
        options: RetypeOptions,
    ) -> None:
        self._read, self._names = read, [column.name for column in columns]
        types = given_types(options.types, self._names)
        # A column of words does not say how the file wrote numbers and dates. The others do.
        marks = {column.decimal for column in columns} - {None}
        orders = {column.day_first for column in columns} - {None}
        first = next(iter(read(list(types))))
        alike = defaultdict[tuple[bool, str], list[Column]](list)
        for old in (column for column in columns if column.name in types):
            reading = ReadOptions(
                decimal=options.decimal or old.decimal or _only(marks),
                day_first=_first_given(options.day_first, old.day_first, _only(orders)),
                missing=old.missing if options.missing is None else options.missing,
                placeholders=options.placeholders,
            )
            alike[spelling_name(old.name) in first, reading.model_dump_json()].append(old)

        self._streams, changed = [], {}
        self.warnings = [text for text in warnings if not _is_about(text, types)]
        for (is_spelt, stated), group in alike.items():
            reading = ReadOptions.model_validate_json(stated)
            reading.types = {old.name: types[old.name] for old in group}
            stream = TableStream(self._source(list(reading.types), is_spelt), reading)
            for new, old in zip(stream.columns, group, strict=True):
                changed[old.name] = _with_conventions(new, old, options)
            self._streams.append(stream)
            self.warnings += stream.warnings
        self.columns = [changed.get(column.name, column) for column in columns]
        self._outdated = [spelling_name(name) for name in types]

    def batches(self, with_spellings: bool = False) -> Iterator[pl.DataFrame]:
        """The table's frames, with the retyped columns in their places."""
        retyped = [stream.batches(with_spellings) for stream in self._streams]
        for frame, *parts in zip(self._read(self._names), *retyped, strict=True):
            frame = frame.drop(self._outdated, strict=False)
            yield frame.with_columns(cells for part in parts for cells in part)

    def _source(self, names: list[str], is_spelt: bool) -> Source:
        def read(_: object) -> Iterator[pl.DataFrame]:
            for frame in self._read(names):
                yield pl.DataFrame([as_written(frame, name) for name in names])

        return Source(names, read, is_typed=not is_spelt)


def _with_conventions(new: Column, old: Column, options: RetypeOptions) -> Column:
    """Values that were typed already show nothing of how later input will be spelt."""
    decimal = new.decimal or options.decimal or old.decimal
    return new.model_copy(
        update={
            "decimal": decimal,
            "grouped": new.grouped or (old.grouped and decimal == old.decimal),
            "day_first": _first_given(new.day_first, options.day_first, old.day_first),
            "clock": new.clock or old.clock,
            "epoch": new.epoch or old.epoch,
            "path": old.path,
            "vector_length": old.vector_length,
        }
    )


def _is_about(warning: str, names: Iterable[str]) -> bool:
    fields = warning.fields if isinstance(warning, Notice) else {}
    about = fields.get("columns") or [fields.get("column")]
    return all(name in names for name in about)


def _only(values: set[T]) -> T | None:
    return next(iter(values)) if len(values) == 1 else None


def _first_given(*choices: bool | None) -> bool | None:
    return next((choice for choice in choices if choice is not None), None)

"""Turn a batch's cells into the values that were planned for their columns."""

from collections import defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.cells.numerals import parse_integers
from counterpoise.tables.cells.parsing import (
    ValueType,
    missing_as_null,
    parse_strictly,
    plain,
    without_codes,
)
from counterpoise.tables.spellings import differences, spelling_name
from counterpoise.tables.stacking import in_stacks, stacked, unstacked
from counterpoise.tables.table import Column
from counterpoise.wording import quoted


@dataclass(frozen=True)
class ColumnPlan:
    """How a column's cells become its typed values."""

    column: Column
    dtype: pl.DataType
    # For text: the spellings that become null.
    missing_words: Sequence[str] = ()
    strips: bool = False

    @cached_property
    def recipe(self) -> Hashable:
        """Columns with one recipe can be converted as one."""
        facts = vars(self.column) | {"name": "", "n_missing": 0}
        return self.dtype, self.strips, frozenset(self.missing_words), repr(list(facts.values()))

    def leaves(self, dtype: pl.DataType) -> bool:
        """Whether plain cells of this dtype are their values already."""
        is_untouched = not (
            self.missing_words or self.strips or self.column.missing or self.column.zone
        )
        return is_untouched and dtype == self.dtype

    def convert(self, cells: pl.Series, first_row: int) -> pl.Series:
        if self.dtype == pl.String:
            text = without_codes(cells, self.column.missing).cast(pl.String)
            text = text.str.strip_chars() if self.strips else text
            text = text.replace(self.missing_words, None) if self.missing_words else text
            if self.column.type == "datetime":
                moments = parse_strictly(text, "datetime", self.column, first_row)
                return text.set(moments.is_null(), None)
            return text
        if cells.dtype == self.dtype:
            return without_codes(cells, self.column.missing)
        if self.dtype == pl.Int64:
            return self._integers(cells, first_row)
        if self.dtype.is_temporal():
            return parse_strictly(cells, "datetime", self.column, first_row).cast(self.dtype)
        kind: ValueType = "boolean" if self.dtype == pl.Boolean else "number"
        return parse_strictly(cells, kind, self.column, first_row)

    def _integers(self, cells: pl.Series, first_row: int) -> pl.Series:
        if cells.dtype == pl.String:
            text, integers = cells, cells.cast(pl.Int64, strict=False)
            if integers.null_count() > text.null_count():
                text = missing_as_null(cells, self.column.missing)
                integers = text.cast(pl.Int64, strict=False)
            if integers.null_count() == text.null_count():
                return without_codes(integers, self.column.missing)
        numbers = parse_strictly(cells, "number", self.column, first_row)
        integers = parse_integers(cells, numbers)
        if integers.null_count() > numbers.null_count():
            at = int((integers.is_null() & numbers.is_not_null()).arg_true()[0])
            raise TableError(
                f"Row {first_row + at}, column {cells.name!r}: {quoted(cells[at])} is not a "
                "64-bit integer."
            )
        return integers


def converted(
    plans: Sequence[ColumnPlan], frame: pl.DataFrame, first_row: int, with_spellings: bool
) -> pl.DataFrame:
    """The typed columns, and then if asked the companions of those that were written otherwise."""
    given = {cells.name: cells for cells in frame.get_columns()}
    values, companions = dict[str, pl.Series](), list[pl.Series]()
    alike = defaultdict(list)
    for plan in plans:
        cells = values[plan.column.name] = plain(given[plan.column.name])
        if not plan.leaves(cells.dtype):
            alike[plan.recipe, cells.dtype].append(plan)
    for group in alike.values():
        for some in in_stacks(group, frame.height):
            names = [plan.column.name for plan in some]
            stack = stacked([values[name] for name in names])
            try:
                typed = some[0].convert(stack, first_row)
            except TableError:
                # Alone, the column at fault gives its own name and row.
                for plan in some:
                    plan.convert(values[plan.column.name], first_row)
                raise
            values.update(zip(names, unstacked(typed, names), strict=True))
            if with_spellings and (spelt := differences(stack, typed)).count():
                companions += unstacked(spelt, [spelling_name(name) for name in names])
    if with_spellings:
        # A float forgets the closing zeros of 1001.10, and seconds that they were 02:31:09.
        companions += [
            differences(cells, values[name]).alias(spelling_name(name))
            for name, cells in given.items()
            if type(cells.dtype) in (pl.Decimal, pl.Time)
        ]
    spelt_columns = {c.name: c for c in companions if c.null_count() < frame.height}
    return pl.DataFrame([*values.values(), *spelt_columns.values()])

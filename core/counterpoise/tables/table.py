"""A typed table and the description of its columns."""

from dataclasses import dataclass, field, replace
from difflib import get_close_matches
from typing import Annotated, Any, Literal, TypeAlias

import numpy as np
import polars as pl
from pydantic import AfterValidator, BaseModel, Field

from counterpoise.errors import InputError
from counterpoise.tables.cells.zones import known_zone
from counterpoise.types import Codes, ColumnType, Floats, Indices, Mask
from counterpoise.wording import listed

# The columns that resampling adds, to say where each row came from.
PROVENANCE = ("_origin", "_parent", "_partner")
# True for the rows that have a label for being known cases. It is never a feature.
KNOWN_CASE = "_known_case"
# NumPy's letters for the kinds of dtype, which pandas has too.
_KINDS: dict[ColumnType, str] = {"boolean": "b", "integer": "iu", "number": "f", "datetime": "mM"}

EpochUnit: TypeAlias = Literal["s", "ms", "us", "ns", "serial"]


class Column(BaseModel):
    """A column's type, and how its cells were spelt so that later input is read the same way."""

    name: str
    type: ColumnType
    n_missing: int = 0
    decimal: Literal[".", ","] | None = Field(
        None, description="The decimal mark, where the upload had to settle what 1,234 means."
    )
    grouped: bool = Field(False, description="Whether the other mark separates thousands.")
    day_first: bool | None = Field(None, description="Whether 01/02/2024 is 1 February.")
    missing: list[str] = Field(
        default_factory=list, description="Spellings of a missing value beyond the usual ones."
    )
    mostly: Literal["number", "datetime"] | None = Field(
        None, description="What a column kept as text holds, apart from a few stray words."
    )

    limits: bool = Field(False, description="Whether the upload had limits such as <20.")
    clock: Literal["hours", "minutes"] | None = Field(
        None,
        description="For times of day and durations, which are held in seconds: what the 12 of "
        "12:30 counts.",
    )
    zone: Annotated[str, AfterValidator(known_zone)] | None = Field(
        None,
        description="For dates in local time: the zone, or an offset such as +05:30, of a cell "
        "that has no local offset of its own.",
    )
    last_year: int | None = Field(
        None, ge=100, le=9999, description="The latest year that two digits can stand for."
    )
    epoch: EpochUnit | None = Field(
        None,
        description="For dates that came as numbers: what they count since 1970, or `serial` for "
        "a spreadsheet's days since 1900.",
    )
    path: list[str] | None = Field(
        None, min_length=2, description="For a field such as address.city: its column and keys."
    )
    vector_length: int | None = Field(
        None,
        ge=1,
        le=1_000_000,
        description="For an element such as v[0]: the length of the lists in v.",
    )

    @property
    def holds(self) -> ColumnType:
        """The type that models read the column as."""
        return self.mostly or self.type

    def kept_as_text(self) -> "Column":
        """The column's description once its cells are the text that they were written as."""
        if self.type in ("number", "integer"):
            return self.model_copy(update={"type": "category", "mostly": "number"})
        return self.model_copy(update={"type": "category"}) if self.type == "boolean" else self


@dataclass(frozen=True)
class TableSample:
    """How the rows in memory stand for those of a larger table.

    Attributes
    ----------
    rows : ndarray of shape (n_rows,)
        Their positions in that table, ascending.
    weights : ndarray of shape (n_rows,)
        How many of its rows each stands for.
    strata : ndarray of shape (n_rows,)
        The kinds of row, such as classes, that were sampled at rates of their own.
    warnings : list of str
        What was kept, and what was left out.
    """

    rows: Indices
    weights: Floats
    strata: Codes
    warnings: list[str]

    def with_even_shares(self, is_in_part: Mask) -> "TableSample":
        """Weighted so that the strata have their usual shares both in this part and outside it."""
        weights, totals = self.weights.copy(), np.bincount(self.strata, self.weights)
        for part in (is_in_part, ~is_in_part):
            own, strata = weights[part], self.strata[part]
            wanted = totals * own.sum() / totals.sum()
            weights[part] = own * wanted[strata] / np.bincount(strata, own)[strata]
        return replace(self, weights=weights)


@dataclass(frozen=True)
class Table:
    """Rows in memory, with one `Column` for each column of `frame`. Missing values are null."""

    frame: pl.DataFrame
    columns: list[Column]
    warnings: list[str] = field(default_factory=list)
    # Set if these are only some rows of a table that was too large for memory.
    sample: TableSample | None = None

    @property
    def n_rows(self) -> int:
        return self.frame.height

    @property
    def provenance(self) -> list[str]:
        """The columns that a resampling added. Two suffice, as `_partner` is often empty."""
        found = [column.name for column in self.columns if column.name in PROVENANCE]
        return found if len(found) > 1 else []

    def column(self, name: str) -> Column:
        for column in self.columns:
            if column.name == name:
                return column
        raise InputError(no_such_column(name, [column.name for column in self.columns]))

    def count(self, rows: Indices) -> int:
        """How many rows of the whole table these stand for."""
        return len(rows) if self.sample is None else round(self.sample.weights[rows].sum())

    def row_numbers(self, rows: Indices) -> Indices:
        """What these rows are called in the whole table, from 1."""
        return (rows if self.sample is None else self.sample.rows[rows]) + 1

    def sampling_weights(self, rows: Indices) -> Floats | None:
        return None if self.sample is None else self.sample.weights[rows]

    def take(self, rows: Indices | Mask) -> "Table":
        """Some of the rows. Those of a sample keep their weights."""
        rows = np.flatnonzero(rows) if rows.dtype == bool else rows
        table = self.with_frame(self.frame[rows])
        if (sample := self.sample) is None:
            return table
        kept = TableSample(
            sample.rows[rows], sample.weights[rows], sample.strata[rows], sample.warnings
        )
        return replace(table, sample=kept)

    def with_frame(self, frame: pl.DataFrame) -> "Table":
        """Other rows under the same column types. A new column is typed by its dtype."""
        known = {column.name: column for column in self.columns}
        columns = [
            known.get(cells.name, Column(name=cells.name, type=type_of(cells.dtype))).model_copy(
                update={"n_missing": cells.null_count()}
            )
            for cells in frame
        ]
        return Table(frame, columns)


def type_of(dtype: Any) -> ColumnType:
    """The type that a Polars, NumPy or pandas dtype declares, whatever the cells hold."""
    if not isinstance(dtype, pl.DataType):
        return next((type for type, kinds in _KINDS.items() if dtype.kind in kinds), "category")
    if dtype == pl.Boolean:
        return "boolean"
    if dtype.is_numeric():
        return "integer" if dtype.is_integer() else "number"
    return "datetime" if dtype.is_temporal() else "category"


def no_such_column(name: str, names: list[str]) -> str:
    if parts := [known for known in names if known.startswith((f"{name}[", f"{name}."))]:
        return (
            f"There is no column {name!r}, but there are {listed(parts, 3)}. Name those, or give "
            f"{name!r} a type in the upload, which keeps a nested column whole."
        )
    by_folded = {known.casefold(): known for known in names}
    if close := get_close_matches(name.casefold(), by_folded, n=1, cutoff=0.8):
        return f"There is no column {name!r}. Did you mean {by_folded[close[0]]!r}?"
    # The target is usually among the last.
    shown = (
        listed(names, 20)
        if len(names) <= 20
        else f"{listed(names[:-5], 15)}, then {listed(names[-5:])}"
    )
    return f"There is no column {name!r}. The columns are {shown}."

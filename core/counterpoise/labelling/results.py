"""The rows that a round of labelling offers."""

from typing import Literal, TypeAlias

import polars as pl
from pydantic import Field

from counterpoise.display.blocks import Grid, Section, Sentences
from counterpoise.display.displayed import Displayed, brief
from counterpoise.notices import Warned, Warnings
from counterpoise.profile.results import ShownRow
from counterpoise.types import Label
from counterpoise.wording import counted

Why: TypeAlias = Literal["uncertain", "similar", "unusual", "random"]

# The column of row numbers in a sheet to fill in.
ROW_COLUMN = "_row"


class RowToLabel(ShownRow):
    """A row whose label would teach much."""

    why: Why = Field(
        description="`uncertain`: the labels so far leave its class open. `similar`: it is like "
        "the rows of the only class so far. `unusual`: it is unlike the rest of the table."
    )


class RowsToLabel(Displayed, Warned):
    """The rows to label next, the most telling first."""

    target: str
    classes: list[Label] = Field(description="The labels so far.")
    counts: list[int] = Field(description="The rows of each of `classes`.")
    n_unlabelled: int
    id_column: str | None = Field(description="The table's first identifier.")
    rows: list[RowToLabel]
    warnings: Warnings

    @property
    def tally(self) -> str:
        pairs = zip(self.classes, self.counts, strict=True)
        known = ", ".join(f"{count:,} {label!r}" for label, count in pairs) or "none"
        return f"Labels so far: {known}. Unlabelled: {counted(self.n_unlabelled, 'row')}."

    def summary(self) -> list[str]:
        title = f"{counted(len(self.rows), 'row')} to label in {self.target!r}"
        return [title, self.tally, *brief([], self.warnings)]

    def sections(self) -> list[Section]:
        frame = self.to_frame().drop(self.target)
        return [
            Section("Warnings", [Sentences(self.warnings)]),
            Section("Rows to label", [Grid(frame.columns, frame.rows())], self.tally),
        ]

    def to_frame(self) -> pl.DataFrame:
        """A sheet to fill in: `_row`, the empty target, and the other cells."""
        if not self.rows:
            return pl.DataFrame(schema={ROW_COLUMN: pl.Int64, self.target: pl.String})
        cells = pl.DataFrame([row.cells for row in self.rows], infer_schema_length=None)
        return cells.select(
            pl.Series(ROW_COLUMN, [row.row for row in self.rows]),
            pl.lit(None, pl.String).alias(self.target),
            *(column for column in cells if column.name not in (ROW_COLUMN, self.target)),
        )

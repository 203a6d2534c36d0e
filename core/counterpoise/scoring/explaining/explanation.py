"""What a model says about why it scored rows as it did."""

from collections.abc import Sequence
from typing import Annotated, Literal, TypeAlias

import polars as pl
from pydantic import BaseModel, Field

from counterpoise.display.blocks import Bars, Section, Sentences
from counterpoise.display.displayed import Displayed
from counterpoise.notices import Warned, Warnings
from counterpoise.tables.cells.parsing import as_text
from counterpoise.types import Label

MAX_REASONS = 100
ROWS_SHOWN, COLUMNS_PRINTED, COLUMNS_DRAWN = 5, 3, 10

ReasonCount: TypeAlias = Annotated[
    int, Field(ge=0, le=MAX_REASONS, description="Add up to this many reasons to each flagged row.")
]


class RowExplanation(BaseModel):
    """`baseline` and `contributions` add up to `score`."""

    prediction: float = Field(description="The probability of the explained class, or the value.")
    score: float = Field(description="The prediction on the explanation's scale.")
    baseline: float = Field(description="The mean score of the background rows.")
    contributions: dict[str, float] = Field(description="Shapley values, the largest first.")


class Explanation(Displayed, Warned):
    """How far each of the table's own columns moved each row's score."""

    label: Label | None = Field(description="The class that is explained; null for regression.")
    scale: Literal["log_odds", "value"] = Field(description="The units of the contributions.")
    rows: list[RowExplanation] = Field(description="One for each row, in the order sent.")
    warnings: Warnings = Field(default_factory=list)

    def summary(self) -> list[str]:
        lines = [f"Explanation in {self.scale}; rows: {len(self.rows):,}"]
        for number, row in enumerate(self.rows[:ROWS_SHOWN], 1):
            largest = list(row.contributions.items())[:COLUMNS_PRINTED]
            reasons = ", ".join(f"{name} {value:+.3g}" for name, value in largest)
            lines.append(f"Row {number}: {row.prediction:.3g}; {reasons}")
        return lines

    def sections(self) -> list[Section]:
        return [Section("Warnings", [Sentences(self.warnings)])] + [
            Section(
                f"Row {number} of {len(self.rows):,}",
                [Bars(list(row.contributions.items())[:COLUMNS_DRAWN], is_signed=True)],
                f"Predicted: {row.prediction:.3g}. The baseline is {row.baseline:.3g}.",
            )
            for number, row in enumerate(self.rows[:ROWS_SHOWN], 1)
        ]

    def to_frame(self) -> pl.DataFrame:
        """The contributions, with a row for each row and a column for each column."""
        frame = pl.DataFrame([row.contributions for row in self.rows])
        return frame.select(sorted(frame.columns))


class Reason(BaseModel):
    """A column that pushed a row towards being flagged."""

    column: str
    value: Label | None = Field(description="The row's own; null for a missing value.")
    contribution: float = Field(description="Its Shapley value, as an explanation gives it.")


def reason_columns(reasons: Sequence[Sequence[Reason]], n: int) -> pl.DataFrame:
    """`reason_1`, `reason_1_value`, `reason_1_contribution` and so on, with a row for each list."""
    explained, columns = [at for at, own in enumerate(reasons) if own], []
    for rank in range(n):
        rows = [at for at in explained if len(reasons[at]) > rank]
        found = [reasons[at][rank] for at in rows]
        for suffix, dtype, cells in (
            ("", pl.String, [reason.column for reason in found]),
            ("_value", pl.String, [as_text(reason.value) for reason in found]),
            ("_contribution", pl.Float64, [reason.contribution for reason in found]),
        ):
            column = pl.Series(f"reason_{rank + 1}{suffix}", [], dtype).clear(len(reasons))
            columns.append(column.scatter(rows, pl.Series(cells, dtype=dtype)) if rows else column)
    return pl.DataFrame(columns)

"""What a report says of how its rows were held out."""

from typing import Literal, TypeAlias

from pydantic import BaseModel, Field

from counterpoise.wording import figure, percent

Scheme: TypeAlias = Literal["stratified", "grouped", "time", "spatial"]


class SplitScheme(BaseModel):
    """How a table's rows are held out, and why."""

    scheme: Scheme
    reason: str | None = Field(default=None, description="How and why, in words.")
    time: list[str] = Field(default=[], description="The columns that order the rows.")
    group: str | None = Field(default=None, description="The column whose values are tested whole.")


class SubjectScores(BaseModel):
    """The report's `metric`, apart for the subjects that a fit had seen and those it had not."""

    column: str
    share_new: float = Field(description="The share of held-out rows whose subject was new.")
    known: float | None = Field(description="Null if these rows do not define the metric.")
    new: float | None = Field(description="Null if these rows do not define the metric.")


class Validation(SplitScheme):
    """Which rows the metrics come from."""

    n_folds: int = Field(description="The folds that were tested.")
    n_rows: int = Field(description="The held-out rows.")
    subjects: list[SubjectScores] = Field(
        default=[], description="For each column of subjects of which both kinds were held out."
    )

    def findings(self, metric: str) -> list[str]:
        return [
            f"The {metric} is {figure(each.known)} where the fit had seen the row's "
            f"{each.column!r}, and {figure(each.new)} for the {percent(each.share_new)} of rows "
            "where it was new."
            for each in self.subjects
            if each.known is not None and each.new is not None
        ]

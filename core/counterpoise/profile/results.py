"""What a profile of a table with classes holds. Rows are numbered from 1."""

from typing import Any, Literal, TypeAlias

import polars as pl
from pydantic import BaseModel, Field

from counterpoise.display.blocks import Grid, Section, Sentences
from counterpoise.display.displayed import Displayed, brief
from counterpoise.notices import Warned, Warnings
from counterpoise.profile.views import profile_frame, profile_sections, profile_summary
from counterpoise.types import Label, Task
from counterpoise.validation.results import SplitScheme
from counterpoise.wording import counted

ExampleType: TypeAlias = Literal["safe", "borderline", "rare", "outlier"]


class Condition(BaseModel):
    """One test on one column, in the column's own units."""

    column: str
    text: str = Field(description="The test in words, such as `age >= 61`.")


class RowType(BaseModel):
    """How well a row's five nearest rows agree with its class."""

    row: int
    label: Label
    type: ExampleType


class Disjunct(BaseModel):
    """A small group of a rare class that lies apart from the rest of that class."""

    label: Label
    rule: str
    conditions: list[Condition]
    rows: list[int]
    n_matching: int = Field(description="Rows of the whole table that meet the rule.")
    precision: float = Field(description="The share of those rows that have this class.")


class SuspectRow(BaseModel):
    """A row that sits alone among another class, so that its label may be wrong."""

    row: int
    label: Label
    resembles: Label


class Subclusters(BaseModel):
    """The clumps that one rare class falls into."""

    sizes: list[int]
    size_ratio: float = Field(description="Largest clump over smallest.")
    silhouette: float | None = Field(description="Null when the class is one clump.")


class SmallDisjuncts(BaseModel):
    """How much of the rare classes lies in small pockets, and which rows are merely odd."""

    share: float = Field(description="Rare rows that fall in a tree leaf of at most 5 rows.")
    share_by_class: dict[str, float]
    tree_recall: dict[str, float] = Field(description="Held-out rows that the trees get right.")
    error_concentration: float | None = Field(
        description="From -1 to 1; near 1 when the smallest leaves make most of the errors."
    )
    subclusters: dict[str, Subclusters]
    candidates: list[Disjunct]
    suspected_noise: list[SuspectRow]


class MeasureUncertainty(BaseModel):
    """How far one complexity measure can be trusted."""

    sampling: float | None = Field(description="Standard error due to sampling rows.")
    class_pairs: float | None = Field(description="Standard deviation over pairs of classes.")
    reason: str | None = Field(description="Why a figure is null.")


class SampleSizes(BaseModel):
    """How many rows of each class were examined one by one."""

    n_rows: int = Field(description="Rows behind the neighbour measures of complexity.")
    classes: dict[str, int]
    typed: dict[str, int] = Field(description="Rows that have an example type.")
    is_whole_table: bool


class Point(BaseModel):
    """One row of the picture."""

    row: int
    x: float
    y: float
    label: Label
    type: ExampleType | None = Field(default=None, description="Set in a profile.")
    origin: str | None = Field(default=None, description="Set for a resampled table.")


class Projection(BaseModel):
    """Rows on two axes: `x` best separates the positive class, `y` spreads the rows most."""

    x_columns: list[str] = Field(description="The columns that weigh most on `x`.")
    y_columns: list[str]
    points: list[Point]


class BeforeAfter(BaseModel):
    """A table and its resampled form on the same axes."""

    before: Projection
    after: Projection


class RelevanceCurve(BaseModel):
    """How much each value of a numeric target matters, beside the target's histogram."""

    method: str
    points: list[tuple[float, float, float]] = Field(description="Value, relevance and slope.")
    threshold: float
    rare_ranges: list[tuple[float | None, float | None]] = Field(description="Null is no end.")
    values: list[float]
    relevance: list[float] = Field(description="At each of `values`.")
    bin_edges: list[float]
    bin_counts: list[int]


class RareRegion(BaseModel):
    """How well the mean of its five nearest rows guesses a row's value."""

    rare_rmse: float
    ordinary_rmse: float
    shortfall: float = Field(
        description="How far the guesses of rare values fall back: 0 not at all, 1 to the median."
    )
    rare_neighbors: float = Field(description="The share of rare rows' neighbours that are rare.")


class Profile(Displayed, Warned):
    """Why a table is hard. Dictionaries by class are keyed by the label as text.

    The classes of a numeric target are `ordinary`, `high` and `low`.
    """

    task: Task = "classification"
    target: str
    positive: Label
    n_rows: int
    n_features: int
    classes: dict[str, int]
    rare_classes: list[Label]
    imbalance_ratio: float
    imbalance_degree: float
    findings: list[str]
    validation: SplitScheme | None = Field(default=None, description="How training holds rows out.")
    example_types: dict[ExampleType, float] = Field(description="Shares of the positive class.")
    example_types_by_class: dict[str, dict[ExampleType, float]]
    small_disjuncts: SmallDisjuncts
    complexity: dict[str, float | None] = Field(description="22 measures; higher is harder.")
    complexity_by_class: dict[str, dict[str, float | None]]
    complexity_spread: dict[str, MeasureUncertainty]
    undefined: dict[str, str] = Field(description="Why a figure is null, by its path.")
    sample: SampleSizes
    warnings: Warnings
    projection: Projection
    row_types: list[RowType]
    relevance: RelevanceCurve | None = Field(default=None, description="For regression.")
    rare_share: float | None = Field(default=None, description="For regression.")
    rare_region: RareRegion | None = Field(default=None, description="For regression.")

    def summary(self) -> list[str]:
        return profile_summary(self)

    def sections(self) -> list[Section]:
        return profile_sections(self)

    def to_frame(self) -> pl.DataFrame:
        """A row for each measure of imbalance, example types and complexity."""
        return profile_frame(self)


class OutlierCondition(Condition):
    """A condition that sets a row apart from its class, or with no target from the table."""

    weight: float = Field(description="The share of randomized isolating paths that use it.")
    class_share: float = Field(description="The share of the row's classmates that also meet it.")


class ShownRow(BaseModel):
    """A row of the table, with what a person needs to find and judge it."""

    row: int = Field(description="Its number, from 1.")
    id: str | None = Field(default=None, description="Its cell in `id_column`.")
    cells: dict[str, Any] = Field(
        default_factory=dict, description="By column; of a very wide table, the first 200."
    )


class OutlierRow(ShownRow):
    """An unusual row. With no target, the fields about classes are null."""

    label: Label | None
    score: float
    rank: int
    rank_in_class: int | None
    resembles: Label | None = Field(description="The commonest class among the closest rows.")
    extreme_column: str | None = Field(
        default=None,
        description="A column where its value is far beyond the rest. Such rows come first, "
        "whatever their `score`.",
    )
    conditions: list[OutlierCondition]
    explanation: str


class Outliers(Displayed, Warned):
    """Rows that are unusual for their own class or for the table, the most unusual first."""

    target: str | None
    method: str = Field(description="As requested, or `knn` with no target.")
    most_outlying: Literal["lowest", "highest"] = Field(description="Which end of `score`.")
    n_rows: int
    n_scored: int
    id_column: str | None = Field(default=None, description="The table's first identifier.")
    rows: list[OutlierRow]
    warnings: Warnings

    def summary(self) -> list[str]:
        title = f"{counted(len(self.rows), 'unusual row')} of {self.n_rows:,}, by {self.method}"
        first = [f"- Row {found.row}: {found.explanation}" for found in self.rows[:3]]
        return [title, *first, *brief([], self.warnings)]

    def sections(self) -> list[Section]:
        frame = self.to_frame()
        return [
            Section("Warnings", [Sentences(self.warnings)]),
            Section("Most unusual rows", [Grid(frame.columns, frame.rows())]),
        ]

    def to_frame(self) -> pl.DataFrame:
        """A row for each outlier: `_row`, `_score`, `_explanation` and its cells."""
        rows = [
            {"_row": r.row, "_score": r.score, "_explanation": r.explanation} | r.cells
            for r in self.rows
        ]
        return pl.DataFrame(rows, infer_schema_length=None)

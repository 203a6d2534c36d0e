"""What a caller can say about how a table's rows are related."""

from typing import Annotated, Literal, Self, TypeAlias

from pydantic import Field, model_validator

from counterpoise.tables import KNOWN_CASE
from counterpoise.types import Spec

DEFAULT_MEMORY_MB = 4000
MemoryBudget: TypeAlias = Annotated[
    float,
    Field(
        gt=0,
        le=1e9,
        description="The memory to stay within. Of a table that would need more, a weighted sample "
        "is read.",
    ),
]


class TargetSpec(Spec):
    """The column to explain, and what to leave out."""

    target: str = Field(description="The column that holds the class or number to predict.")
    ignore: list[str] = Field(default_factory=list, description="Columns to leave out.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Fixes every random choice.")
    memory_budget_mb: MemoryBudget = DEFAULT_MEMORY_MB


class StructureSpec(TargetSpec):
    """How rows are held out. What is not said here is found in the table."""

    validation: Literal["auto", "shuffled"] = Field(
        default="auto",
        description="`auto` finds a time order or subjects that come back, and tests on later rows "
        "or new subjects. `shuffled` takes the rows as independent.",
    )
    group: str | None = Field(
        default=None,
        description="A column, such as a patient, whose rows are tested together. It is no "
        "feature.",
    )
    time: str | None = Field(
        default=None,
        description="A column of dates or numbers. Rows are tested by fits on earlier rows only.",
    )
    gap: float = Field(
        default=0,
        ge=0,
        description="Time left out between a fit's rows and its test: days for dates, otherwise "
        "in the units of `time`.",
    )
    coordinates: list[str] = Field(
        default_factory=list,
        max_length=3,
        description="Columns of a position. Whole blocks of space are tested together.",
    )
    weight: str | None = Field(
        default=None, description="A column that says how much each row counts. It is no feature."
    )

    @property
    def named_columns(self) -> list[str]:
        """The columns that have a role other than being a feature."""
        roles = [self.target, self.group, self.time, self.weight, *self.coordinates]
        return [name for name in roles if name is not None]

    @property
    def quantities(self) -> list[str]:
        """The columns that the caller uses as numbers, which are never taken for identifiers."""
        return self.coordinates

    @property
    def not_features(self) -> list[str]:
        names = [self.target, self.group, self.weight, *self.ignore, KNOWN_CASE]
        return [name for name in names if name is not None]

    @property
    def names_folds(self) -> bool:
        """Whether the caller has chosen the columns that rows are held out by."""
        return self.time is not None or self.group is not None or bool(self.coordinates)

    @property
    def least_gap(self) -> float:
        """The time that must lie between a fit's rows and its test."""
        return self.gap

    @model_validator(mode="after")
    def _require_one_structure(self) -> Self:
        if self.gap and self.time is None:
            raise ValueError("`gap` needs `time`, the column that it is measured in")
        if self.group is not None and self.coordinates:
            raise ValueError("give `group` or `coordinates`, not both")
        if self.validation == "shuffled" and self.names_folds:
            raise ValueError("shuffled `validation` goes with no `time`, `group` or `coordinates`")
        if len(set(self.named_columns)) < len(self.named_columns):
            raise ValueError("target, group, time, weight and coordinates must be unlike columns")
        return self

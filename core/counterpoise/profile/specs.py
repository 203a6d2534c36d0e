"""What a caller asks of a profile or an outlier search."""

from typing import Literal

from pydantic import Field

from counterpoise.decision import RelevanceSpec
from counterpoise.types import Label, Spec, Task
from counterpoise.validation.specs import DEFAULT_MEMORY_MB, MemoryBudget, StructureSpec, TargetSpec


class ProfileSpec(StructureSpec):
    """A request to characterize a table."""

    task: Task | None = Field(default=None, description="By default, inferred from the target.")
    positive: Label | None = Field(
        default=None, description="The class of interest; by default, the rarest."
    )
    relevance: RelevanceSpec | None = Field(
        default=None,
        description="For regression: which values are rare. By default, the boxplot's outliers.",
    )
    sample_size: int | None = Field(
        default=None,
        ge=200,
        le=8_000,
        description="Rows whose neighbours are measured for complexity. By default every row of "
        "a table of up to 5,000, and 2,000 rows of a larger one.",
    )
    trial_fits: bool = Field(
        default=True,
        description="Whether to try pipelines for a few seconds. Without that, the "
        "recommendations rest on the table's measures alone.",
    )


class OutlierSpec(Spec):
    """A request for the rows that are unusual for their own class, or for the whole table."""

    target: str | None = Field(
        default=None,
        description="The column of classes. Without it, rows are ranked by their distance to the "
        "`k` nearest, and `method` and `metric` play no part.",
    )
    ignore: list[str] = Field(default_factory=list, description="Columns to leave out.")
    seed: int = Field(default=0, ge=0, lt=2**32, description="Fixes every random choice.")
    memory_budget_mb: MemoryBudget = DEFAULT_MEMORY_MB
    method: Literal["ecodb", "codb", "forest"] = Field(
        default="ecodb",
        description="`ecodb` and `codb` compare a row with its nearest rows; `forest` with the "
        "rows that share its leaves in a random forest, which ignores irrelevant columns.",
    )
    top: int = Field(
        default=20,
        ge=1,
        le=1_000,
        description="Rows to return. The top three of each class are added to them.",
    )
    k: int = Field(default=7, ge=1, le=100, description="Nearest rows, except for `forest`.")
    metric: Literal["hvdm", "gower", "euclidean"] = Field(
        default="hvdm", description="The distance, for `ecodb` and `codb`."
    )
    alpha: float = Field(
        default=100, ge=0, le=1e9, description="`codb`'s weight on distance to classmates."
    )
    beta: float = Field(
        default=0.1, ge=0, le=1e9, description="`codb`'s weight on distance to the nearest rows."
    )
    trees: int = Field(default=300, ge=10, le=1_000, description="Trees, for `forest`.")

    @property
    def by_class(self) -> TargetSpec | None:
        if self.target is None:
            return None
        return TargetSpec(target=self.target, ignore=self.ignore, seed=self.seed)

"""What a caller asks of a resampling, and what comes back. Rows are numbered from 1."""

from pydantic import BaseModel, Field

from counterpoise.method import MethodSpec
from counterpoise.notices import Warned, Warnings
from counterpoise.types import Spec, Task


class ResampleSpec(Spec):
    """A request to resample a table into a new one."""

    target: str = Field(description="The column that holds the class or number to predict.")
    resampler: MethodSpec | None = Field(
        default=None,
        description="A resampler from the catalogue; by default `smote`, or for numbers `smoter`.",
    )
    task: Task | None = Field(default=None, description="By default, inferred from the target.")
    ignore: list[str] = Field(
        default_factory=list,
        description="Columns that are no features. A new row takes its parent's cells in them.",
    )
    weight: str | None = Field(
        default=None, description="A column of row weights. A new row takes its parent's."
    )
    time: str | None = Field(
        default=None, description="A column of dates or numbers, for a resampler's `recency`."
    )
    seed: int = Field(default=0, ge=0, lt=2**32, description="Fixes every random choice.")
    time_budget_s: float | None = Field(
        default=None, gt=0, description="Give up after this many seconds; by default, never."
    )

    @property
    def carried(self) -> list[str]:
        return [*self.ignore, *([self.weight] if self.weight else [])]

    @property
    def named_columns(self) -> list[str]:
        """The columns whose cells the check before queueing reads."""
        return [self.target, *([self.time] if self.time else [])]


class Histogram(BaseModel):
    """A numeric target before and after resampling, in the same bins."""

    bin_edges: list[float]
    before: list[int]
    after: list[int]
    rare_ranges: list[tuple[float | None, float | None]] = Field(description="Null is no end.")


class ResampleReport(Warned):
    """What a resampling did."""

    before: dict[str, int] = Field(description="Rows of each class, or `ordinary` and `rare` ones.")
    after: dict[str, int] = Field(description="The same counts in the result.")
    withheld: list[int] = Field(description="The rows that k-INOS hid from its oversampler.")
    warnings: Warnings
    histogram: Histogram | None = Field(default=None, description="Null for classes.")

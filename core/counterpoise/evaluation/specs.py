"""What a caller asks of an evaluation."""

from pydantic import Field

from counterpoise.decision import Rule
from counterpoise.scoring.capacity import Names, TopOrCount
from counterpoise.types import Spec
from counterpoise.validation.specs import DEFAULT_MEMORY_MB, MemoryBudget

MAX_MODELS = 10
MAX_BY_COLUMNS = 20


class EvaluationSpec(Spec):
    """How to judge models on a table that holds their target."""

    by: Names = Field(
        default=[],
        max_length=MAX_BY_COLUMNS,
        description="Columns to cut into segments: categories, bands of a number or periods of a "
        "date. They need not be features.",
    )
    top: TopOrCount | None = Field(
        default=None,
        description="Adds the precision and recall of the rows that rank highest, overall or for "
        "each day or entity.",
    )
    decision: Rule | None = Field(
        default=None, description="Judge every model under this rule. By default, under its own."
    )
    weight: str | None = Field(
        default=None, description="The column of row weights. By default, that of training."
    )
    group: str | None = Field(
        default=None,
        description="A column whose rows err together, which widens the intervals. By default, "
        "the subjects that training found.",
    )
    memory_budget_mb: MemoryBudget = DEFAULT_MEMORY_MB

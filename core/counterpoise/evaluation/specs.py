"""What a caller asks of an evaluation."""

from typing import Annotated

from pydantic import BeforeValidator, Field

from counterpoise.types import Spec

MAX_MODELS = 10
MAX_BY_COLUMNS = 20

# One name stands for a list of one.
Names = Annotated[list[str], BeforeValidator(lambda v: [v] if isinstance(v, str) else v)]


class EvaluationSpec(Spec):
    """How to judge models on a table that holds their target."""

    by: Names = Field(
        default=[],
        max_length=MAX_BY_COLUMNS,
        description="Columns to cut into segments: categories, bands of a number or periods of a "
        "date. They need not be features.",
    )
    weight: str | None = Field(
        default=None, description="The column of row weights. By default, that of training."
    )
    group: str | None = Field(
        default=None,
        description="A column whose rows err together, which widens the intervals. By default, "
        "the subjects that training found.",
    )

"""What scoring a table reports."""

from pydantic import BaseModel, Field

from counterpoise.monitoring import Drift
from counterpoise.notices import Warned, Warnings


class BadRow(BaseModel):
    row: int = Field(description="Counted from 1, without the header.")
    error: str


class BatchReport(Warned):
    """What scoring found. A bad row keeps its place, with empty answers."""

    n_rows: int = 0
    n_flagged: int = Field(default=0, description="Rows given the positive class, or an alert.")
    n_by_label: dict[str, int] = Field(default_factory=dict, description="Rows given each class.")
    n_returned: int | None = Field(default=None, description="The rows of the result.")
    n_bad_rows: int = 0
    bad_rows: list[BadRow] = Field(default_factory=list, description="The first 1,000.")
    decision: dict[str, object] | None = None
    drift: Drift | None = None
    warnings: Warnings = Field(default_factory=list)

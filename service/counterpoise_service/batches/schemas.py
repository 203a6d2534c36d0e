from pydantic import Field

from counterpoise.batches import BatchReport
from counterpoise.decision import Rule
from counterpoise.scoring.capacity import Selection
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.schemas import OnDataset


class BatchRequest(Selection, OnDataset):
    """A request to score every row of a dataset."""

    model: str = Field(description="An id, a name, `name:version` or `name:alias`.")
    keep: list[str] = Field(default_factory=list, description="Columns to copy into the result.")
    decision: Rule | None = Field(default=None, description="By default, the model's own.")

    @property
    def rule(self) -> dict[str, object] | None:
        return self.decision.model_dump(exclude_none=True) if self.decision else None


class BatchOutcome(BatchReport):
    dataset_id: str = Field(description="The scored rows, in their order or by rank.")
    model: str = Field(description="The id of the version that scored them.")


class Batch(BatchOutcome, ReportSummary):
    """What scoring a dataset found, and the dataset that it made."""

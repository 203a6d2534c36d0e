from pydantic import Field

from counterpoise.labelling import LabellingSpec, RowsToLabel
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.schemas import OnDataset


class LabellingRequest(OnDataset, LabellingSpec):
    """A request for the rows of a dataset that are most worth labelling next."""

    save: bool = Field(
        default=False, description="Also store a copy of the dataset with `labels`, to train on."
    )


class LabellingOutcome(RowsToLabel):
    dataset_id: str | None = Field(description="The copy that `save` made.")


class Labelling(LabellingOutcome, ReportSummary):
    """The rows to label next, the most telling first."""

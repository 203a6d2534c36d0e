from pydantic import Field

from counterpoise.profile import BeforeAfter
from counterpoise.sampling import ResampleReport, ResampleSpec
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.schemas import OnDataset


class ResamplingRequest(OnDataset, ResampleSpec):
    """A request to resample a dataset into a new one."""

    projection: bool = Field(
        default=False, description="Also place the rows before and after on two axes, to plot."
    )


class ResamplingOutcome(ResampleReport):
    dataset_id: str = Field(description="The new dataset.")
    projection: BeforeAfter | None


class Resampling(ResamplingOutcome, ReportSummary):
    """What a resampling did, and the dataset that it made."""

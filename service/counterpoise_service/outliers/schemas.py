from counterpoise import profile
from counterpoise.profile import OutlierSpec
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.schemas import OnDataset


class OutliersRequest(OnDataset, OutlierSpec):
    """A request for the rows of a dataset that are unusual for their own class."""


class Outliers(profile.Outliers, ReportSummary):
    """Rows that are unusual for their own class, the most unusual first."""

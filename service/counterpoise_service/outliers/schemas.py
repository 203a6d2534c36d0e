from counterpoise import profile
from counterpoise.profile import OutlierSpec
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.schemas import OnDataset


class OutliersRequest(OnDataset, OutlierSpec):
    """A request for the unusual rows of a dataset."""


class Outliers(profile.Outliers, ReportSummary):
    """Rows that are unusual for their own class or for the table, the most unusual first."""

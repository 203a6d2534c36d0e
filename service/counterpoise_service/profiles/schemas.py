from counterpoise.profile import ProfileSpec
from counterpoise.search import Characterization
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.schemas import OnDataset


class ProfileRequest(OnDataset, ProfileSpec):
    """A request to characterize a dataset."""


class Profile(Characterization, ReportSummary):
    """Why a table is hard, and what to try on it."""

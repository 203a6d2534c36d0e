from pydantic import Field, field_validator

from counterpoise.search import comparison
from counterpoise.search.comparison import CompareSpec
from counterpoise_service.reports.schemas import ReportSummary


class ComparisonRequest(CompareSpec):
    """A request to compare pipelines. Every dataset must have the columns that it names."""

    dataset_ids: list[str] = Field(min_length=1, max_length=1000)

    @field_validator("dataset_ids")
    @classmethod
    def _are_distinct(cls, ids: list[str]) -> list[str]:
        if len(set(ids)) < len(ids):
            raise ValueError("a dataset may count only once")
        return ids


class Comparison(comparison.Comparison, ReportSummary):
    """Scores, ranks and tests of the pipelines, and a verdict."""

from pydantic import Field

from counterpoise_service.schemas import PRINTABLE, Paging, Resource


class ReportSummary(Resource):
    """Where a result came from. Reading it by its id adds the findings."""

    source_id: str = Field(description="The dataset examined; of several, the first.")
    request: dict[str, object] = Field(description="The body that asked for it.")


class ReportFilter(Paging):
    source_id: str | None = Field(default=None, pattern=PRINTABLE)

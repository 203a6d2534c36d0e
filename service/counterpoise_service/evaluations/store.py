from sqlalchemy.orm import Session

from counterpoise_service.api.paging import newest_first
from counterpoise_service.reports.orm import ReportRow


def evaluations_of(session: Session, model_id: str) -> list[ReportRow]:
    """Newest first."""
    query = newest_first(ReportRow, collection="evaluations")
    found = session.execute(query.add_columns(ReportRow.content["model_ids"]))
    return [row for row, model_ids in found if model_id in model_ids]

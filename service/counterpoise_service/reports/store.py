from typing import Any

from pydantic import BaseModel
from sqlalchemy.orm import Session

from counterpoise_service.database.rows import newest_first
from counterpoise_service.errors import NotFoundError
from counterpoise_service.reports.orm import ReportRow


def save_report(
    session: Session, collection: str, source_id: str, request: dict[str, Any], content: BaseModel
) -> str:
    """Store a job's result, and return its path."""
    row = ReportRow(
        collection=collection,
        source_id=source_id,
        request=request,
        content=content.model_dump(mode="json"),
    )
    session.add(row)
    session.flush()
    return f"/v1/{collection}/{row.id}"


def find_report(session: Session, collection: str, id: str) -> ReportRow:
    row = ReportRow.find(session, id)
    if row.collection != collection:
        raise NotFoundError(f"{id!r} is not under /v1/{collection} but /v1/{row.collection}.")
    return row


def evaluations_of(session: Session, model_id: str) -> list[ReportRow]:
    """Newest first."""
    query = newest_first(ReportRow, collection="evaluations")
    found = session.execute(query.add_columns(ReportRow.content["model_ids"]))
    return [row for row, model_ids in found if model_id in model_ids]

"""List, read and delete, which are the same for every kind of report."""

from typing import Annotated, Any

from fastapi import APIRouter, Query, Response
from pydantic_core import to_json

from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.paging import page
from counterpoise_service.api.problems import problems
from counterpoise_service.database.rows import newest_first
from counterpoise_service.reports.orm import ReportRow
from counterpoise_service.reports.schemas import ReportFilter, ReportSummary
from counterpoise_service.reports.store import find_report
from counterpoise_service.schemas import Page


def report_router(collection: str, noun: str, schema: Any) -> APIRouter:
    """A router for `/v1/<collection>`, to which the resource adds its POST."""
    router = APIRouter(prefix=f"/v1/{collection}", tags=[collection])

    @router.get("", name=f"list_{collection}")
    def list_reports(
        caller: CurrentCaller, query: Annotated[ReportFilter, Query()]
    ) -> Page[ReportSummary]:
        """The stored results, newest first and without their findings."""
        with caller.database.read() as session:
            rows = newest_first(ReportRow, collection=collection, source_id=query.source_id)
            return page(session, rows, query, ReportSummary.model_validate)

    @router.get("/{id}", name=f"read_{noun}", response_model=schema, responses=problems(404))
    def read_report(id: str, caller: CurrentCaller) -> Response:
        """One result in full."""
        with caller.database.read() as session:
            row = find_report(session, collection, id)
            whole = ReportSummary.model_validate(row).model_dump() | row.content
        # As stored, so that a result stays readable when a later release adds a field.
        return Response(to_json(whole), media_type="application/json")

    @router.delete("/{id}", name=f"delete_{noun}", status_code=204, responses=problems(404))
    def delete_report(id: str, caller: CurrentCaller) -> None:
        """Delete the result. Datasets are kept."""
        with caller.database.write() as session:
            session.delete(find_report(session, collection, id))

    return router

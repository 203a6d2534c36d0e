from typing import Annotated

from fastapi import APIRouter, Query
from fastapi.responses import HTMLResponse
from pydantic import Field

from counterpoise.types import Spec
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.problems import problems
from counterpoise_service.documents.writing import document_html, read_record
from counterpoise_service.schemas import PRINTABLE

router = APIRouter(tags=["evaluations"])


class DocumentQuery(Spec):
    evaluation: str | None = Field(
        default=None, pattern=PRINTABLE, description="The test to show. By default, the latest."
    )


@router.get(
    "/v1/models/{model}/document", response_class=HTMLResponse, responses=problems(404, 409)
)
def read_document(
    model: str, caller: CurrentCaller, query: Annotated[DocumentQuery, Query()]
) -> HTMLResponse:
    """One HTML file for whoever must approve the model: its data, tests, lineage and audit log."""
    served = caller.model(model)
    with caller.database.read() as session:
        record = read_record(session, served, query.evaluation)
    return HTMLResponse(document_html(served.model, record))

import re
from contextlib import suppress
from typing import Annotated

from fastapi import APIRouter, Query, Response
from pydantic_core import to_json
from sqlalchemy.orm import selectinload

from counterpoise.errors import DamagedModelError
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.paging import PageQuery, page
from counterpoise_service.api.problems import problems
from counterpoise_service.database.rows import newest_first
from counterpoise_service.jobs.replies import JOB_RESPONSES, Jobs
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.models.audit_log import changes_of
from counterpoise_service.models.lookup import find_model
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.models.schemas import (
    Change,
    Inputs,
    Model,
    ModelFilter,
    ModelRequest,
    ModelSummary,
    QueuedModelRequest,
)
from counterpoise_service.models.store import delete_version, report_of, summary_of
from counterpoise_service.schemas import NAME_PATTERN, Page

router = APIRouter(prefix="/v1/models", tags=["models"])


@router.post("", responses=JOB_RESPONSES)
async def create_model(request: ModelRequest, jobs: Jobs, caller: CurrentCaller) -> Job:
    """Train the given pipeline, or search for the best one within the time budget."""
    given = {name: getattr(request, name) for name in request.model_fields_set}
    return await jobs.submit("model", QueuedModelRequest(**given, by=caller.name))


@router.get("")
def list_models(
    caller: CurrentCaller, query: Annotated[ModelFilter, Query()]
) -> Page[ModelSummary]:
    """Every version of every model, newest first."""
    rows = newest_first(ModelRow, name=query.name, dataset_id=query.dataset_id)
    with caller.database.read() as session:
        with_metrics = rows.options(selectinload(ModelRow.metrics), selectinload(ModelRow.aliases))
        return page(session, with_metrics, query, lambda row: ModelSummary(**summary_of(row)))


@router.get("/{model}", response_model=Model, responses=problems(404))
def read_model(model: str, caller: CurrentCaller) -> Response:
    """A model's report. `model` is an id, `name:version`, `name:alias`, or a name alone."""
    with caller.database.read() as session:
        report = report_of(find_model(session, model))
    if "importance" not in report:
        report["importance"] = {}
        with suppress(DamagedModelError):
            report["importance"] = caller.model(report["id"]).model.importance
    # As stored, so that a model stays readable when a later release adds a field.
    return Response(to_json(report), media_type="application/json")


@router.get("/{model}/columns", responses=problems(404, 409))
def read_columns(model: str, caller: CurrentCaller) -> Inputs:
    """The columns that the model reads from a row."""
    return Inputs.of(caller.model(model).model)


@router.delete("/{model}", status_code=204, responses=problems(404, 409))
def delete_model(model: str, caller: CurrentCaller) -> None:
    """Delete one version; given a name alone, the live one. Its number is not used again."""
    with caller.database.write() as session:
        delete_version(session, model, caller.name)
    caller.services.models.refresh()


@router.get("/{model}/history", responses=problems(404))
def list_changes(model: str, caller: CurrentCaller, paging: PageQuery) -> Page[Change]:
    """Every change to the versions, decisions and aliases of this model's name, newest first."""
    with caller.database.read() as session:
        # A name whose versions are all deleted still has its audit log.
        is_name = re.fullmatch(NAME_PATTERN, model) and session.scalar(changes_of(model).limit(1))
        name = model if is_name else find_model(session, model).name
        return page(session, changes_of(name), paging, Change.model_validate)

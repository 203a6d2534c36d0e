"""A model's file, on its way out of the service or in. What comes in is data, and is checked."""

from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from counterpoise.errors import DamagedModelError, InputError
from counterpoise_service.api.bodies import FILE_CONTENT, received_bytes
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.idempotency import Idempotency
from counterpoise_service.api.problems import problems
from counterpoise_service.models.files import read_file
from counterpoise_service.models.lookup import find_model
from counterpoise_service.models.schemas import ModelSummary
from counterpoise_service.models.store import add_version, default_name, summary_of
from counterpoise_service.registry.schemas import ExportQuery, ImportOptions, Lineage

BINARY = "application/octet-stream"
SUFFIXES = {"counterpoise": "model", "joblib": "joblib"}
UPLOAD = {kind: content for kind, content in reversed(FILE_CONTENT.items()) if kind != "text/csv"}

router = APIRouter(prefix="/v1/models", tags=["registry"])


@router.get("/{model}/lineage", responses=problems(404, 409))
def read_lineage(model: str, caller: CurrentCaller) -> Lineage:
    """The data, seed, settings and library versions that the model came from."""
    return Lineage.model_validate(caller.model(model).model.lineage)


@router.get(
    "/{model}/export",
    response_class=Response,
    responses={200: {"content": {BINARY: {}}}, **problems(404, 409)},
)
def export_model(
    model: str, caller: CurrentCaller, query: Annotated[ExportQuery, Query()]
) -> Response:
    """The model under its current decision: its file, or a scikit-learn estimator for joblib."""
    with caller.database.read() as session:
        row = find_model(session, model)
        is_as_stored = query.format == "counterpoise" and row.policy is None
        content = read_file(session, row.id) if is_as_stored else None
    if query.format == "joblib":
        from counterpoise.learners.trained import to_joblib

        content = to_joblib(caller.model(row.id).model)
    disposition = f'attachment; filename="{row.id}.{SUFFIXES[query.format]}"'
    content = content or caller.model(row.id).model.to_bytes()
    return Response(content, media_type=BINARY, headers={"Content-Disposition": disposition})


@router.post(
    "/import", status_code=201, openapi_extra={"requestBody": {"required": True, "content": UPLOAD}}
)
async def import_model(
    request: Request,
    response: Response,
    caller: CurrentCaller,
    idempotency: Idempotency,
    options: Annotated[ImportOptions, Query()],
) -> ModelSummary:
    """Store an exported model as a new version. A pickle or joblib file is never loaded."""
    content = await received_bytes(request)
    checked = partial(_checked, content, options.name)
    stored = await run_in_threadpool(idempotency.write, ModelSummary, checked, content, options)
    await run_in_threadpool(caller.services.models.refresh)
    response.headers["Location"] = f"/v1/models/{stored.id}"
    return stored


def _checked(content: bytes, name: str | None) -> Callable[[Session], ModelSummary]:
    from counterpoise.scoring import Model
    from counterpoise_service.registry.reports import checked_report

    if not content.startswith(b"PK"):
        raise InputError(
            "This is no exported Counterpoise model. A pickle or joblib file is never loaded, "
            "since that could run any code."
        )
    try:
        model = Model.from_bytes(content).warm()
        report = checked_report(model)
    except DamagedModelError as error:
        raise InputError(str(error)) from error
    name = name or default_name(model.lineage.get("dataset_name") or model.target)
    return lambda session: ModelSummary(
        **summary_of(add_version(session, name, None, report, content))
    )

"""A model's file, on its way out of the service or in. What comes in is data, and is checked."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from counterpoise.decision import Estimate
from counterpoise.errors import DamagedModelError, InputError
from counterpoise_service.api.bodies import FILE_CONTENT, received_bytes
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.idempotency import Idempotency
from counterpoise_service.api.problems import problems
from counterpoise_service.models.files import read_file
from counterpoise_service.models.lookup import begin_change, find_model
from counterpoise_service.models.schemas import ModelSummary
from counterpoise_service.models.store import NewVersion, add_version, default_name, summary_of
from counterpoise_service.models.succession import free_name
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.registry.schemas import ExportQuery, ImportOptions, Lineage

BINARY = "application/octet-stream"
SUFFIXES = {"counterpoise": "model", "joblib": "joblib", "mlflow": "zip"}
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
    """The model under its current decision: its file, an estimator for joblib, or for MLflow."""
    with caller.database.read() as session:
        row = find_model(session, model)
        metrics = summary_of(row)["metrics"]
        is_unchanged = row.policy is None and row.name_in_file == row.name
        is_as_stored = is_unchanged and query.format == "counterpoise"
        content = read_file(session, row.id) if is_as_stored else None
    content = content or _written(caller.model(row.id), query.format, metrics)
    disposition = f'attachment; filename="{row.id}.{SUFFIXES[query.format]}"'
    return Response(content, media_type=BINARY, headers={"Content-Disposition": disposition})


def _written(served: ServedModel, format: str, metrics: dict[str, Estimate]) -> bytes:
    model = replace(served.model, lineage=served.model.lineage | {"name": served.name})
    if format == "counterpoise":
        return model.to_bytes()
    if format == "mlflow":
        from counterpoise.mlflow_model import to_mlflow

        return to_mlflow(model, metrics)
    from counterpoise.learners.trained import to_joblib

    return to_joblib(model)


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
    checked = partial(_checked, content, options.name, caller.name)
    stored = await run_in_threadpool(idempotency.write, ModelSummary, checked, content, options)
    await run_in_threadpool(caller.services.models.refresh)
    response.headers["Location"] = f"/v1/models/{stored.id}"
    return stored


def _checked(content: bytes, name: str | None, by: str | None) -> Callable[[Session], ModelSummary]:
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
    lineage = Lineage.model_validate(model.lineage)
    new = NewVersion(report, content, lineage.name, "imported", by, parent=lineage.parent)

    def save(session: Session) -> ModelSummary:
        begin_change(session)
        # A file without a name must not take over one that is in use.
        guess = default_name(lineage.dataset_name or model.target)
        row = add_version(session, name or lineage.name or free_name(session, guess), new)
        return ModelSummary(**summary_of(row))

    return save

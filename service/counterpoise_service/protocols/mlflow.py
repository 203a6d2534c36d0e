"""MLflow's scoring server, under the base URL of each model."""

from collections.abc import Callable
from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import polars as pl
from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from counterpoise.errors import InputError
from counterpoise_service.api.bodies import FILE_CONTENT
from counterpoise_service.predictions.inputs import Body, RequestRows, ScoringRequest
from counterpoise_service.predictions.parsing import check_rows
from counterpoise_service.predictions.replies import JsonReply
from counterpoise_service.predictions.routing import PlainRoute, path_parameters
from counterpoise_service.predictions.scoring import ScoringResult, respond, served_model
from counterpoise_service.protocols.columns import deciding, named_rows, positional_names, rows_of

if TYPE_CHECKING:
    from counterpoise.scoring import Model

FORMS = ("dataframe_split", "dataframe_records", "instances", "inputs")
OF_MODEL = {"parameters": path_parameters("model")}
CONTENT = {"application/json": {"schema": {"type": "object"}}, "text/csv": FILE_CONTENT["text/csv"]}
AS_TEXT: dict[str, Any] = {"response_class": PlainTextResponse, "openapi_extra": OF_MODEL}

router = APIRouter(prefix="/v1/models/{model}", tags=["mlflow"], route_class=PlainRoute)


@router.post(
    "/invocations", openapi_extra=OF_MODEL | {"requestBody": {"required": True, "content": CONTENT}}
)
async def invoke(request: Request) -> Response:
    """Score `dataframe_split`, `dataframe_records`, `instances` or `inputs`, or CSV or Parquet."""
    served, body = await served_model(request), await Body.of(request)

    def read() -> tuple[ScoringRequest, Callable[[ScoringResult], Response]]:
        scoring = _read(served.model, body) if body.is_json else body.read(served.model)
        return scoring, _write

    return await respond(served, body.content, body.is_json, read)


@router.get("/ping", **AS_TEXT)
@router.get("/health", name="model_health", **AS_TEXT)
async def ping(request: Request) -> Response:
    """Load the model, if it is not loaded yet."""
    await served_model(request)
    return PlainTextResponse("\n")


@router.get("/version", **AS_TEXT)
async def server_version(request: Request) -> Response:
    """The version of Counterpoise."""
    return PlainTextResponse(version("counterpoise"))


def _read(model: "Model", body: Body) -> ScoringRequest:
    given = body.json(model)
    forms = [form for form in FORMS if form in given] if isinstance(given, dict) else []
    if len(forms) != 1:
        raise InputError(f"The body needs exactly one of {', '.join(FORMS)}.")
    options = deciding(given.get("params"), ignores_others=False)
    rows = _rows(model, forms[0], given[forms[0]])
    check_rows(len(rows), body.settings.max_request_rows)
    level = body.options.level if options.level is None else options.level
    return ScoringRequest(rows, body.options.rule(options.rule()), level)


def _rows(model: "Model", form: str, value: Any) -> RequestRows:
    if isinstance(value, pl.DataFrame):
        return value
    names = None
    if isinstance(value, dict) and form == "dataframe_split":
        names, value = value.get("columns"), value.get("data")
        if not isinstance(names, list | None):
            raise InputError("`columns` must be a list of names.")
        # A frame that was made from a bare array numbers its columns.
        is_bare = not names or names == list(range(len(names)))
        names = None if is_bare else list(map(str, names or ()))
        if names and len(set(names)) < len(names):
            raise InputError("`columns` must name each column once.")
    elif isinstance(value, dict):
        return rows_of({name: v if isinstance(v, list) else [v] for name, v in value.items()})
    if not isinstance(value, list):
        raise InputError(f"`{form}` holds no list of rows.")
    if value and not isinstance(value[0], dict):
        return named_rows(names or positional_names(model), value)
    return value


def _write(result: ScoringResult) -> Response:
    columns = {name: cells.tolist() for name, cells in result.answers.columns().items()}
    records = [dict(zip(columns, row, strict=True)) for row in zip(*columns.values(), strict=True)]
    warnings = {"warnings": result.warnings} if result.warnings else {}
    return JsonReply({"predictions": records, **warnings})

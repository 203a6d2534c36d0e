"""MLflow's scoring server, under the base URL of each model."""

from importlib.metadata import version
from typing import TYPE_CHECKING, Any

import polars as pl
from fastapi import APIRouter, Request, Response
from fastapi.responses import PlainTextResponse

from counterpoise.errors import InputError
from counterpoise.notices import details_of
from counterpoise_service.api.bodies import FILE_CONTENT
from counterpoise_service.predictions.inputs import Body, RequestRows, ScoringRequest, read_rows
from counterpoise_service.predictions.replies import CELLS_AT_ONCE, LongList, json_reply
from counterpoise_service.predictions.routing import PlainRoute, path_parameters
from counterpoise_service.predictions.scoring import ScoringResult, score, served_model
from counterpoise_service.predictions.sizes import check_size
from counterpoise_service.predictions.workload import SECONDS_PER_BYTE, Workload
from counterpoise_service.protocols.columns import (
    decision_options,
    named_rows,
    positional_names,
    rows_of,
)

if TYPE_CHECKING:
    from counterpoise.scoring import Model

FORMS = ("dataframe_split", "dataframe_records", "instances", "inputs")
# An object for each row takes this many times as long to write as a list for each column.
RECORD_COST = 4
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
    body.every_row = True  # MLflow's clients match answers to rows by position.
    with Workload(request) as work:
        if body.is_json:
            asked = await work.run(len(body.content) * SECONDS_PER_BYTE, _read, served.model, body)
        else:
            asked = await read_rows(work, body, served.model)
        result = await score(work, served, asked)
        return await work.run(result.writing_seconds * RECORD_COST, _write, result)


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
    options = decision_options(given.get("params"), ignores_others=False)
    rows = _rows(model, forms[0], given[forms[0]])
    check_size(len(rows), model, body.settings)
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
    columns, n_rows = result.answers.columns(), len(result.answers.codes)
    step = max(CELLS_AT_ONCE // len(columns), 1)
    parts = (_records(columns, slice(at, at + step)) for at in range(0, n_rows, step))
    records = LongList(parts) if result.is_long else _records(columns, slice(None))
    reply: dict[str, Any] = {"predictions": records}
    if result.warnings:
        reply |= {"warnings": result.warnings, "warning_details": details_of(result.warnings)}
    return json_reply(reply, result.is_long)


def _records(columns: dict[str, Any], rows: slice) -> list[dict[str, Any]]:
    cells = [column[rows].tolist() for column in columns.values()]
    return [dict(zip(columns, row, strict=True)) for row in zip(*cells, strict=True)]

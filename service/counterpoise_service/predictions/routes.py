"""The prediction route. FastAPI documents it, but its request goes straight to the function."""

from collections.abc import Callable
from typing import Any

from fastapi import APIRouter, Request, Response
from fastapi.routing import APIRoute
from pydantic_core import to_json
from starlette.concurrency import run_in_threadpool

from counterpoise_service.api.bodies import FILE_CONTENT, received_bytes
from counterpoise_service.api.caller import caller_of
from counterpoise_service.api.options import parse_options, query_parameters
from counterpoise_service.api.problems import problems
from counterpoise_service.predictions import scoring
from counterpoise_service.predictions.cache import Served
from counterpoise_service.predictions.inputs import (
    Asked,
    is_json,
    read_file,
    read_json,
    requested_rule,
)
from counterpoise_service.predictions.rules import policy_of
from counterpoise_service.predictions.schemas import Prediction, PredictOptions, PredictRequest

# Up to this size, a trip to a thread costs about as much as the work.
SMALL_BODY_BYTES = 8 << 10
NO_OPTIONS = PredictOptions()
# The rules that it refers to are among the components already, through other routes.
REQUEST_SCHEMA = PredictRequest.model_json_schema(ref_template="#/components/schemas/{model}")
del REQUEST_SCHEMA["$defs"]


class PlainRoute(APIRoute):
    """Skips dependency injection and the validation of the reply."""

    def get_route_handler(self) -> Callable[..., Any]:
        return self.endpoint


router = APIRouter(tags=["predictions"], route_class=PlainRoute)


@router.post(
    "/v1/models/{model}/predict",
    response_model=Prediction,
    responses=problems(404, 409),
    openapi_extra={
        "parameters": [
            {"name": "model", "in": "path", "required": True, "schema": {"type": "string"}},
            *query_parameters(PredictOptions),
        ],
        "requestBody": {
            "required": True,
            "content": {"application/json": {"schema": REQUEST_SCHEMA}, **FILE_CONTENT},
        },
    },
)
async def predict(request: Request) -> Response:
    """Score JSON rows, or a CSV, Parquet or Arrow body."""
    options = NO_OPTIONS
    if request.scope["query_string"]:
        options = parse_options(PredictOptions, request.query_params.multi_items())
    served = await served_model(request)
    body = await received_bytes(request)
    as_json = is_json(request.headers.get("content-type", "").lower(), body)
    if as_json and len(body) <= SMALL_BODY_BYTES:
        asked = read_json(body)
        # Any rule but a classifier's plain threshold may have to go through the held-out rows.
        is_plain = options is NO_OPTIONS or (options.decision is None and served.model.classes)
        if is_plain and asked.rule is None:
            return _answer(served, asked, options)
    limit = (await caller_of(request)).services.settings.max_body_bytes

    def read_and_answer() -> Response:
        asked = (
            read_json(body) if as_json else read_file(body, options, served.model.columns, limit)
        )
        return _answer(served, asked, options)

    return await run_in_threadpool(read_and_answer)


async def served_model(request: Request) -> Served:
    caller, reference = await caller_of(request), request.path_params["model"]
    served = caller.services.models.peek(caller.project, reference)
    return served or await run_in_threadpool(caller.model, reference)


def _answer(served: Served, asked: Asked, options: PredictOptions) -> Response:
    policy = policy_of(served, requested_rule(asked, options), options.level)
    answer = to_json(scoring.predict(served, asked, policy), inf_nan_mode="null")
    return Response(answer, media_type="application/json")

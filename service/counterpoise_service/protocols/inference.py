"""The Open Inference Protocol, version 2, as KServe, Triton and MLServer speak it over HTTP."""

import random
from importlib.metadata import version
from typing import Any

import numpy as np
from fastapi import APIRouter, Request, Response
from numpy.typing import NDArray
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from counterpoise import scoring
from counterpoise.errors import InputError
from counterpoise.notices import code_of
from counterpoise.wording import listed
from counterpoise_service.api import health
from counterpoise_service.api.bodies import header, received_bytes, refuse_compression
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.predictions.inputs import RequestRows, ScoringRequest
from counterpoise_service.predictions.replies import (
    JsonReply,
    LongReply,
    json_pieces,
    json_reply,
    to_json,
)
from counterpoise_service.predictions.routing import PlainRoute, path_parameters
from counterpoise_service.predictions.schemas import DecisionOptions
from counterpoise_service.predictions.scoring import ScoringResult, score, served_model
from counterpoise_service.predictions.sizes import check_size
from counterpoise_service.predictions.workload import SECONDS_PER_BYTE, Workload
from counterpoise_service.protocols.columns import (
    decision_options,
    positional_names,
    rows_of,
    rows_of_array,
)
from counterpoise_service.protocols.tensors import Tensor, datatype_of, read_request, write_tensor
from counterpoise_service.settings import Settings

JSON_LENGTH = "inference-header-content-length"
COLUMN_DATATYPES = {"number": "FP64", "integer": "FP64", "boolean": "BOOL"}
# MLServer's names for the same outputs.
SYNONYMS = {"predict": ("label", "value"), "predict_proba": ("probabilities",)}

router = APIRouter(prefix="/v2", tags=["open inference protocol"])


@router.get("")
def describe_server() -> dict[str, Any]:
    """The server's name, version and extensions."""
    extensions = ["binary_tensor_data"]
    return {"name": "counterpoise", "version": version("counterpoise"), "extensions": extensions}


@router.get("/health/live")
async def server_live() -> dict[str, bool]:
    """The process is alive."""
    return {"live": True}


@router.get("/health/ready")
async def server_ready(caller: CurrentCaller) -> dict[str, bool]:
    """The process reaches its database, or has models loaded."""
    await health.ready(caller)
    return {"live": True, "ready": True}


async def describe_model(request: Request) -> Response:
    """The model's versions, with an input for each of its columns and its outputs."""
    served = await _served(request)
    model = served.model

    def versions() -> list[str]:
        query = select(ModelRow.version).filter_by(name=served.name).order_by(ModelRow.version)
        with request.scope["caller"].database.read() as session:
            return list(map(str, session.scalars(query)))

    answers = scoring.Answers.empty(model, model.policy)
    inputs = [
        {"name": c.name, "datatype": COLUMN_DATATYPES.get(c.type, "BYTES"), "shape": [-1, 1]}
        for c in model.columns
    ]
    outputs = [
        {"name": name, "datatype": datatype_of(cells), "shape": [-1, *(cells.shape[1:] or [1])]}
        for name, cells in _outputs(answers).items()
    ]
    named = {"name": served.name, "versions": await run_in_threadpool(versions)}
    return JsonReply(named | {"platform": "counterpoise", "inputs": inputs, "outputs": outputs})


async def model_ready(request: Request) -> Response:
    """Load the model, if it is not loaded yet."""
    return JsonReply({"name": (await _served(request)).name, "ready": True})


async def infer(request: Request) -> Response:
    """Score one tensor for each column, or one of all columns. Tensors may be binary."""
    served, body = await _served(request), await received_bytes(request)
    n_json = header(request, JSON_LENGTH.encode()) or str(len(body))
    if not n_json.isdecimal() or len(n_json) > 15:
        raise InputError("The header Inference-Header-Content-Length must be a number of bytes.")
    refuse_compression(request)
    if request.scope["query_string"] and request.query_params.keys() & DecisionOptions.model_fields:
        raise InputError("Give the decision among the body's `parameters`, and not in the query.")
    if request.scope["query_string"] and "stream" in request.query_params:
        raise InputError("Only /v1/models/{model}/predict records into a stream.")
    settings, seconds = request.scope["caller"].services.settings, len(body) * SECONDS_PER_BYTE
    with Workload(request) as work:
        given, asked = await work.run(seconds, _read, served, body, int(n_json), settings)
        result = await score(work, served, asked)
        # By default, each probability is written twice.
        return await work.run(2 * result.writing_seconds, _write, served, given, result)


def _add_model_routes(prefix: str, suffix: str, *names: str) -> None:
    """Each route of a model comes with a version and without."""
    body = {"required": True, "content": {"application/json": {"schema": {"type": "object"}}}}
    for path, endpoint in (("/infer", infer), ("", describe_model), ("/ready", model_ready)):
        extra: dict[str, Any] = {"parameters": path_parameters(*names)}
        router.add_api_route(
            prefix + path,
            endpoint,
            methods=["POST" if endpoint is infer else "GET"],
            name=endpoint.__name__ + suffix,
            route_class_override=PlainRoute,
            openapi_extra=extra | ({"requestBody": body} if endpoint is infer else {}),
        )


_add_model_routes("/models/{model}", "", "model")
_add_model_routes("/models/{model}/versions/{version}", "_by_version", "model", "version")


async def _served(request: Request) -> ServedModel:
    return await served_model(request, ":".join(request.path_params.values()))


def _read(
    served: ServedModel, body: bytes, n_json: int, settings: Settings
) -> tuple[dict[str, Any], ScoringRequest]:
    given, tensors = read_request(body, n_json, settings.max_request_rows)
    options = decision_options(given.get("parameters"), ignores_others=True)
    rows = _rows(served, tensors)
    check_size(len(rows), served.model, settings)
    return given, ScoringRequest.under(rows, options)


def _rows(served: ServedModel, tensors: list[Tensor]) -> RequestRows:
    if len(tensors) == 1 and not served.model.history:
        (own, shape, cells), names = tensors[0], positional_names(served.model)
        if len(names) == 1:
            tensors = [(names[0], shape, cells)]
        elif shape[-1:] == [len(names)] and (len(shape) == 2 or own not in names):
            return rows_of_array(names, cells)
        else:
            raise InputError(
                f"Send one input for each of {listed(names, 20)}, or one of the shape "
                f"[rows, {len(names)}] in that order."
            )
    columns = {}
    for name, shape, cells in tensors:
        if name in columns or shape[1:] not in ([], [1]):
            raise InputError(f"Input {name!r} must come once, in the shape [rows] or [rows, 1].")
        columns[name] = cells
    return rows_of(columns)


def _outputs(answers: "scoring.Answers") -> dict[str, NDArray[Any]]:
    columns = answers.columns()
    if answers.model.classes:
        columns["probabilities"] = np.array(list(answers.probabilities.values())).T
    return columns


def _write(served: ServedModel, given: dict[str, Any], result: ScoringResult) -> Response:
    outputs, options = _outputs(result.answers), given.get("parameters") or {}
    parameters = {
        "threshold": result.threshold,
        "warnings": " ".join(result.warnings) or None,
        "warning_codes": " ".join(map(code_of, result.warnings)) or None,
    }
    if options.get("content_type") == "pd":
        # A frame's decoder takes each output for one column.
        parameters["content_type"] = "pd"
        usual = [{"name": name} for name in outputs if name != "probabilities"]
    else:
        usual = [{"name": name} for name in outputs]
    requested: Any = given.get("outputs") or usual
    try:
        wanted = [
            (output["name"], (output.get("parameters") or {}).get("binary_data"))
            for output in requested
        ]
        names = [next(n for n in SYNONYMS.get(name, [name]) if n in outputs) for name, _ in wanted]
    except (KeyError, TypeError, AttributeError, StopIteration):
        raise InputError(f"Each output needs a `name` among {listed([*outputs], 20)}.") from None
    if len(dict(wanted)) < len(wanted):
        raise InputError("Ask for each output once.")
    all_binary = options.get("binary_data_output")
    written = [
        write_tensor(shown, outputs[name], bool(all_binary if is_binary is None else is_binary))
        for name, (shown, is_binary) in zip(names, wanted, strict=True)
    ]
    reply = {
        "model_name": served.name,
        "model_version": str(served.version),
        "id": str(given.get("id") or f"{random.getrandbits(96):024x}"),
        "parameters": {name: value for name, value in parameters.items() if value is not None},
        "outputs": [tensor for tensor, _ in written],
    }
    if all("data" in tensor for tensor, _ in written):
        return json_reply(reply, result.is_long)
    head = list(json_pieces(reply)) if result.is_long else [to_json(reply)]
    headers = {JSON_LENGTH: str(sum(map(len, head)))}
    return LongReply([*head, *(raw for _, raw in written)], "application/octet-stream", headers)

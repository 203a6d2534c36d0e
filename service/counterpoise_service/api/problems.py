"""Every error leaves as an RFC 9457 problem, unless its route speaks another protocol."""

import re
from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from counterpoise.errors import CounterpoiseError, LimitError
from counterpoise_service.errors.problems import input_error, problem, problem_of
from counterpoise_service.schemas import Problem

MEDIA_TYPE = "application/problem+json"
# The standard phrases for these differ between releases of Python.
TITLES = {413: "Too Large", 422: "Past Limit"}
ADVICE = {401: {"WWW-Authenticate": "Bearer"}, 429: {"Retry-After": "1"}, 503: {"Retry-After": "1"}}
MLFLOW_PATH = re.compile(r"/v1/models/[^/]+/(?:invocations|ping|health|version)")
MLFLOW_CODES = {
    401: "UNAUTHENTICATED",
    403: "PERMISSION_DENIED",
    404: "RESOURCE_DOES_NOT_EXIST",
    429: "REQUEST_LIMIT_EXCEEDED",
    503: "TEMPORARILY_UNAVAILABLE",
}


def handle_errors(app: FastAPI) -> None:
    expected = (CounterpoiseError, HTTPException, RequestValidationError, ClientDisconnect)
    # Starlette closes the connection after an error that only the `Exception` handler takes.
    for kind in (*expected, SQLAlchemyError, OSError, MemoryError, Exception):
        app.add_exception_handler(kind, answer_error)


def problem_response(
    found: Problem, path: str, headers: Mapping[str, str] | None = None
) -> Response:
    headers = {**ADVICE.get(found.status, {}), **(headers or {})}
    if foreign := foreign_error(path, found.status, found.detail):
        return JSONResponse(foreign[1], foreign[0], headers)
    body = found.model_copy(update={"instance": path}).model_dump_json()
    return Response(body, found.status, headers, MEDIA_TYPE)


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Declare a route's errors for OpenAPI."""
    return {status: {"model": Problem} for status in statuses}


async def answer_error(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, RequestValidationError):
        error = input_error(error.errors())
    if isinstance(error.__cause__, RecursionError):
        error = LimitError("The JSON nests too deeply.")
    if isinstance(error, ClientDisconnect):
        error = HTTPException(400, "The body was cut short.")
    if not isinstance(error, HTTPException):
        return problem_response(problem_of(error), path)
    title = TITLES.get(error.status_code) or HTTPStatus(error.status_code).phrase
    detail = str(error.detail)
    if detail == title:
        detail = f"There is no route {request.method} {path}. See /docs."
    found = problem(error.status_code, title.lower().replace(" ", "-"), title, detail)
    return problem_response(found, path, error.headers)


def foreign_error(path: str, status: int, detail: str) -> tuple[int, dict[str, str]] | None:
    """The status and body that the clients of another protocol insist on, if `path` is theirs."""
    status = HTTPStatus.BAD_REQUEST if status == HTTPStatus.UNPROCESSABLE_ENTITY else status
    if f"{path}/".startswith("/v2/"):
        return status, {"error": detail}
    if MLFLOW_PATH.fullmatch(path):
        code = MLFLOW_CODES.get(status, "BAD_REQUEST" if status < 500 else "INTERNAL_ERROR")
        return status, {"error_code": code, "message": detail}
    return None

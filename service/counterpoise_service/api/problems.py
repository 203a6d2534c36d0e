"""Every error leaves as an RFC 9457 problem."""

from collections.abc import Mapping
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request, Response
from fastapi.exceptions import RequestValidationError
from sqlalchemy.exc import SQLAlchemyError
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect

from counterpoise.errors import CounterpoiseError
from counterpoise_service.failures import input_error, problem, problem_of
from counterpoise_service.schemas import Problem

MEDIA_TYPE = "application/problem+json"


def handle_errors(app: FastAPI) -> None:
    expected = (CounterpoiseError, HTTPException, RequestValidationError, ClientDisconnect)
    # Starlette closes the connection after an error that only the `Exception` handler takes.
    for kind in (*expected, SQLAlchemyError, OSError, MemoryError, Exception):
        app.add_exception_handler(kind, _answer)


def problem_response(
    found: Problem, path: str, headers: Mapping[str, str] | None = None
) -> Response:
    body = found.model_copy(update={"instance": path}).model_dump_json()
    return Response(body, found.status, headers, MEDIA_TYPE)


def problems(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """Declare a route's errors for OpenAPI."""
    return {status: {"model": Problem} for status in statuses}


async def _answer(request: Request, error: Exception) -> Response:
    path = request.scope["path"]
    if isinstance(error, RequestValidationError):
        error = input_error(error.errors())
    if isinstance(error, ClientDisconnect):
        error = HTTPException(400, "The body was cut short.")
    if not isinstance(error, HTTPException):
        return problem_response(problem_of(error), path)
    # The standard phrase for 413 differs between releases of Python.
    title = "Too Large" if error.status_code == 413 else HTTPStatus(error.status_code).phrase
    detail = str(error.detail)
    if detail == title:
        detail = f"There is no route {request.method} {path}. See /docs."
    found = problem(error.status_code, title.lower().replace(" ", "-"), title, detail)
    return problem_response(found, path, error.headers)

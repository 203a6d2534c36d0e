"""Completes the generated OpenAPI document with problems and examples."""

import json
from functools import cache
from typing import Any
from urllib.parse import urlencode

from fastapi import FastAPI

from counterpoise_service.access.scopes import scope_needed
from counterpoise_service.api.examples import (
    BODIES,
    FILE_NAMES,
    PATH_VALUES,
    QUERY_VALUES,
    SAVED_AS,
)
from counterpoise_service.api.problems import MEDIA_TYPE, foreign_error

PROBLEM = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
EXAMPLE_SERVER = "http://127.0.0.1:8000"


def describe_api(app: FastAPI) -> None:
    generate = app.openapi
    app.openapi = cache(lambda: _complete(generate()))  # type: ignore[method-assign]


def _complete(document: dict[str, Any]) -> dict[str, Any]:
    for unused in ("HTTPValidationError", "ValidationError"):
        document["components"]["schemas"].pop(unused, None)
    document["components"]["securitySchemes"] = {"key": {"type": "http", "scheme": "bearer"}}
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _use_problems(operation, path)
            _add_examples(operation, method, path)
            # A server on loopback with no keys asks for none.
            if scope := scope_needed(method.upper(), path):
                operation["security"] = [{"key": [scope]}, {}]
    return document


def _use_problems(operation: dict[str, Any], path: str) -> None:
    responses = operation["responses"]
    if foreign := foreign_error(path, 400, "The cause, and what to do."):
        content = {"application/json": {"example": foreign[1]}}
        responses["default"] = {
            "description": "An error, as the protocol has it.",
            "content": content,
        }
        return
    if "requestBody" in operation:
        responses["413"] = {"description": "The body is too large."}
    if "requestBody" in operation or "422" in responses:
        responses["422"] = {"description": "The request cannot be used as given."}
    responses["default"] = {"description": "Any other error."}
    for status, response in responses.items():
        if not status.startswith(("2", "3")):
            response["content"] = PROBLEM


def _add_examples(operation: dict[str, Any], method: str, path: str) -> None:
    query = {}
    for parameter in operation.get("parameters", []):
        name = parameter["name"]
        if parameter["in"] == "path":
            parameter["example"] = PATH_VALUES[name]
        elif name in QUERY_VALUES and (name != "stream" or parameter.get("required")):
            parameter["example"] = query[name] = QUERY_VALUES[name]
    url = EXAMPLE_SERVER + path.format_map(PATH_VALUES)
    command = f"curl -X {method.upper()} " + (
        f"'{url}?{urlencode(query, doseq=True)}'" if query else url
    )
    if "requestBody" in operation:
        body, taken = BODIES[operation["operationId"]], operation["requestBody"]["content"]
        media_type = (
            "text/csv" if isinstance(body, str) and body in FILE_NAMES else next(iter(taken))
        )
        # Swagger UI shows the first.
        shown = {media_type: {**taken[media_type], "example": body}}
        operation["requestBody"]["content"] = shown | taken | shown
        is_json = media_type == "application/json"
        file = FILE_NAMES[body] if media_type == "text/csv" else body
        command += f" --json '{json.dumps(body)}'" if is_json else f" --data-binary @{file}"
    if saved_as := SAVED_AS.get(operation["operationId"]):
        command += f" --output {saved_as}"
    operation["description"] += f"\n\n```sh\n{command}\n```"

"""Completes the generated OpenAPI document with problems and examples."""

import json
from typing import Any

from fastapi import FastAPI

from counterpoise_service.api.examples import BODIES, PATH_VALUES
from counterpoise_service.api.problems import MEDIA_TYPE

PROBLEM = {MEDIA_TYPE: {"schema": {"$ref": "#/components/schemas/Problem"}}}
EXAMPLE_SERVER = "http://127.0.0.1:8000"


def describe_api(app: FastAPI) -> None:
    generate = app.openapi
    completed: dict[str, Any] = {}

    def openapi() -> dict[str, Any]:
        if not completed:
            completed.update(_complete(generate()))
        return completed

    app.openapi = openapi  # type: ignore[method-assign]


def _complete(document: dict[str, Any]) -> dict[str, Any]:
    for unused in ("HTTPValidationError", "ValidationError"):
        document["components"]["schemas"].pop(unused, None)
    for path, operations in document["paths"].items():
        for method, operation in operations.items():
            _use_problems(operation)
            _add_examples(operation, method, path)
    return document


def _use_problems(operation: dict[str, Any]) -> None:
    responses = operation["responses"]
    if "requestBody" in operation:
        responses["413"] = {"description": "The body is too large."}
    if "requestBody" in operation or "422" in responses:
        responses["422"] = {"description": "The request cannot be used as given."}
    responses["default"] = {"description": "Any other error."}
    for status, response in responses.items():
        if not status.startswith(("2", "3")):
            response["content"] = PROBLEM


def _add_examples(operation: dict[str, Any], method: str, path: str) -> None:
    for parameter in operation.get("parameters", []):
        if parameter["in"] == "path":
            parameter["example"] = PATH_VALUES[parameter["name"]]
    command = f"curl -X {method.upper()} {EXAMPLE_SERVER}{path.format_map(PATH_VALUES)}"
    if "requestBody" in operation:
        media_type, content = next(iter(operation["requestBody"]["content"].items()))
        content["example"] = body = BODIES[operation["operationId"]]
        is_json = media_type == "application/json"
        command += f" --json '{json.dumps(body)}'" if is_json else " --data-binary @churn.csv"
    operation["description"] += f"\n\n```sh\n{command}\n```"

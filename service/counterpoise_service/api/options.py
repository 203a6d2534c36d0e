"""Options that arrive as text, in the query or a form."""

from collections.abc import Iterable
from typing import Any, TypeVar, get_origin

from fastapi import Request
from fastapi.dependencies.models import Dependant
from pydantic import BaseModel

from counterpoise.errors import InputError
from counterpoise_service.errors.problems import validated

Options = TypeVar("Options", bound=BaseModel)


def parse_options(model: type[Options], pairs: Iterable[tuple[str, str]]) -> Options:
    """For a route that reads its own body. A list is given by repeating its name."""
    given: dict[str, Any] = {}
    for name, text in pairs:
        field = model.model_fields.get(name)
        is_list = field is not None and get_origin(field.annotation) is list
        given[name] = [*given.get(name, []), text] if is_list else text
    return validated(model, given)


async def refuse_stray_query(request: Request) -> None:
    """FastAPI ignores the query of a route that takes none, as in `DELETE /name?version=1`."""
    route = request.scope["route"]
    if request.query_params and route.path.startswith("/v1/"):
        reads_its_own = "parameters" in (route.openapi_extra or {})
        if not (reads_its_own or _takes_a_query(route.dependant)):
            raise InputError(f"There is no parameter {min(request.query_params)!r} on this route.")


def _takes_a_query(dependant: Dependant) -> bool:
    return bool(dependant.query_params) or any(map(_takes_a_query, dependant.dependencies))


def query_parameters(model: type[BaseModel]) -> list[dict[str, Any]]:
    """The options of `parse_options`, described for OpenAPI."""
    parameters = []
    for name, schema in model.model_json_schema()["properties"].items():
        # An option is left out rather than null, and JSON is text to a query.
        value = schema.get("anyOf", [schema])[0]
        kept = {
            k: v
            for k, v in value.items()
            if k not in ("contentMediaType", "contentSchema", "description", "title")
        }
        described = {"name": name, "in": "query", "description": schema["description"]}
        parameters.append({**described, "schema": kept})
    return parameters

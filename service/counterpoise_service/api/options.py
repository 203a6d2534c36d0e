"""Options that arrive as text, in the query or a form, on routes that read their own bodies."""

from collections.abc import Iterable
from typing import Any, TypeVar, get_origin

from pydantic import BaseModel

from counterpoise_service.errors.problems import validated

Options = TypeVar("Options", bound=BaseModel)


def parse_options(model: type[Options], pairs: Iterable[tuple[str, str]]) -> Options:
    """A list is given by repeating its name."""
    given: dict[str, Any] = {}
    for name, text in pairs:
        field = model.model_fields.get(name)
        is_list = field is not None and get_origin(field.annotation) is list
        given[name] = [*given.get(name, []), text] if is_list else text
    return validated(model, given)


def query_parameters(model: type[BaseModel]) -> list[dict[str, Any]]:
    """The same options, described for OpenAPI."""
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

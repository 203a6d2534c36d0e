"""The catalogue as a page of the manual."""

import json
from collections.abc import Iterator
from itertools import groupby
from typing import Any

INTRODUCTION = """# Methods and their parameters

`counterpoise methods` prints this page from the catalogue, and `GET /v1/methods` gives the same as
JSON. [Resampling](../guides/resampling.md), [learners](../explanation/learners.md) and
[regression](../guides/regression.md) say how the methods work."""
_BOUNDS = {"minimum": "≥", "exclusiveMinimum": ">", "maximum": "≤", "exclusiveMaximum": "<"}


def methods() -> None:
    """Print the resamplers and learners, as Markdown."""
    print(manual_page(), end="")


def manual_page() -> str:
    from counterpoise import catalogue

    lines = [INTRODUCTION]
    ordered = sorted(catalogue.methods(), key=lambda m: (m.tasks[0], m.kind == "learner", m.name))
    for (task, kind), group in groupby(ordered, lambda m: (m.tasks[0], m.kind)):
        lines.append(f"\n## {kind.capitalize()}s for {task}")
        for method in group:
            also = "".join(f" For {other} too." for other in method.tasks[1:])
            lines.append(f"\n### `{method.name}`\n\n{method.summary}{also}")
            lines.extend(_table(method.params.model_json_schema()["properties"]))
    return "\n".join(lines) + "\n"


def _table(params: dict[str, Any]) -> Iterator[str]:
    if params:
        yield "\n| Parameter | Default | Takes | Meaning |\n|---|---|---|---|"
    for name, schema in params.items():
        default = json.dumps(schema["default"])
        yield f"| `{name}` | `{default}` | {_values(schema)} | {schema['description']} |"


def _values(schema: dict[str, Any]) -> str:
    if "anyOf" in schema:
        return " or ".join(map(_values, schema["anyOf"]))
    if "enum" in schema:
        return ", ".join(f"`{value}`" for value in schema["enum"])
    if "$ref" in schema:
        return "a method"
    bounds = ", ".join(f"{sign} {schema[key]:,}" for key, sign in _BOUNDS.items() if key in schema)
    return f"{schema['type']} {bounds}".strip()

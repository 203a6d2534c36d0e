"""From a request's bytes to rows and a rule, without a pydantic model for each row."""

from dataclasses import dataclass
from typing import Any

import polars as pl
from pydantic_core import from_json

from counterpoise.errors import InputError
from counterpoise.tables import Column, Limits, open_cells
from counterpoise_service.predictions.schemas import PredictOptions

NOT_JSON = ("application/octet-stream", "text/csv", "application/x-ndjson", "multipart/")


@dataclass(frozen=True)
class Asked:
    rows: list[Any] | pl.DataFrame
    rule: dict[str, Any] | None
    warnings: list[str]


def is_json(content_type: str, body: bytes) -> bool:
    """curl labels whatever it sends a form, so an unclear type is settled by the first byte."""
    if content_type.startswith("application/json"):
        return True
    return not content_type.startswith(NOT_JSON) and body[:64].lstrip().startswith(b"{")


def read_json(body: bytes) -> Asked:
    try:
        given = from_json(body)
    except ValueError as error:
        raise InputError(f"The body is not valid JSON: {error}.") from None
    if isinstance(given, list):
        return Asked(given, None, [])
    if not isinstance(given, dict) or not isinstance(given.get("rows"), list):
        raise InputError('The body needs a list of rows: {"rows": [{"column": "value"}]}.')
    for name in given:
        if name not in ("rows", "decision"):
            raise InputError(f"There is no field {name!r}; the body takes `rows` and `decision`.")
    if not isinstance(rule := given.get("decision"), dict | None):
        raise InputError('The decision must be an object, as in {"rule": "f_beta", "beta": 2}.')
    return Asked(given["rows"], rule, [])


def read_file(body: bytes, options: PredictOptions, columns: list[Column], max_bytes: int) -> Asked:
    """The rows are held in memory, so `max_bytes` limits a compressed body once unpacked too."""
    with open_cells(body, options, Limits(max_bytes=max_bytes), columns=columns) as cells:
        return Asked(cells.collect(), None, cells.warnings)


def requested_rule(asked: Asked, options: PredictOptions) -> dict[str, Any] | None:
    """The one rule among the body and the query's short forms."""
    short = None if options.threshold is None else {"rule": "threshold", "value": options.threshold}
    rules = [rule for rule in (asked.rule, options.decision, short) if rule is not None]
    if len(rules) > 1:
        raise InputError("Give one decision: in the body, as ?decision= or as ?threshold=.")
    return rules[0] if rules else None

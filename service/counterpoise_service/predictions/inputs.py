"""From a request's bytes to rows and a rule, without a pydantic model for each row."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, TypeAlias

import polars as pl
from starlette.requests import Request

from counterpoise.errors import InputError
from counterpoise.tables import open_cells
from counterpoise_service.api.bodies import header, received_bytes
from counterpoise_service.api.options import parse_options
from counterpoise_service.predictions.parsing import check_rows, parse_json
from counterpoise_service.predictions.schemas import Deciding, PredictOptions
from counterpoise_service.settings import Settings

if TYPE_CHECKING:
    from counterpoise.scoring import Model

Rows: TypeAlias = list[Any] | pl.DataFrame

NOT_JSON = ("application/octet-stream", "text/csv", "application/x-ndjson", "multipart/")
NO_OPTIONS = PredictOptions()


@dataclass(slots=True)
class Asked:
    """Rows to score, and the rule and level that replace the model's own."""

    rows: Rows
    rule: dict[str, Any] | None = None
    level: float | None = None
    warnings: Sequence[str] = ()

    @classmethod
    def under(cls, rows: Rows, options: Deciding, rule: dict[str, Any] | None = None) -> "Asked":
        return cls(rows, options.rule(rule), options.level)


@dataclass(slots=True)
class Body:
    """JSON rows or a file, as the routes that take rows receive them."""

    content: bytes
    is_json: bool
    options: PredictOptions
    settings: Settings

    @classmethod
    async def of(cls, request: Request, kind: type[PredictOptions] = PredictOptions) -> "Body":
        options = NO_OPTIONS
        if request.scope["query_string"] or kind is not PredictOptions:
            options = parse_options(kind, request.query_params.multi_items())
        content = await received_bytes(request)
        # curl labels whatever it sends a form, so an unclear type is settled by the first byte.
        stated = header(request, b"content-type")
        is_json = stated.startswith("application/json") or (
            not stated.startswith(NOT_JSON) and content[:64].lstrip().startswith(b"{")
        )
        return cls(content, is_json, options, request.scope["caller"].services.settings)

    def json(self, model: "Model", keeps_others: bool = False) -> Any:
        """Unless it `keeps_others`, the rows may lose the columns that the model does not read."""
        needed = () if keeps_others or model.history else model.columns
        return parse_json(self.content, self.settings.max_request_rows, needed)

    def read(self, model: "Model", keeps_others: bool = False) -> Asked:
        max_rows = self.settings.max_request_rows
        if self.is_json:
            rows, rule = _rows_and_rule(self.json(model, keeps_others))
            check_rows(len(rows), max_rows)
            return Asked.under(rows, self.options, rule)
        # The rows are held in memory, so a compressed body has the same limit once unpacked.
        limits = self.settings.table_limits(self.settings.max_body_bytes)
        with open_cells(self.content, self.options, limits, columns=model.columns) as cells:
            asked = Asked.under(cells.collect(max_rows), self.options)
            check_rows(len(asked.rows), max_rows)
            asked.warnings = cells.warnings
            return asked


def _rows_and_rule(given: Any) -> tuple[Rows, dict[str, Any] | None]:
    if isinstance(given, list | pl.DataFrame):
        return given, None
    if not isinstance(given, dict) or not isinstance(given.get("rows"), list | pl.DataFrame):
        raise InputError('The body needs a list of rows: {"rows": [{"column": "value"}]}.')
    for name in given:
        if name not in ("rows", "decision"):
            raise InputError(f"There is no field {name!r}; the body takes `rows` and `decision`.")
    if (rule := given.get("decision")) is not None and not isinstance(rule, dict):
        raise InputError('The decision must be an object, as in {"rule": "f_beta", "beta": 2}.')
    return given["rows"], rule

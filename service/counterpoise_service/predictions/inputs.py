"""From a request's bytes to rows and a rule, without a pydantic model for each row."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from functools import lru_cache, partial
from typing import TYPE_CHECKING, Any, TypeAlias

import polars as pl
from starlette.datastructures import QueryParams
from starlette.requests import Request

from counterpoise.errors import InputError, LimitError
from counterpoise.scoring.explaining.explanation import MAX_REASONS
from counterpoise.tables import open_cells
from counterpoise_service.api.bodies import header, received_bytes, refuse_compression
from counterpoise_service.api.options import parse_options
from counterpoise_service.datasets.schemas import FileOptions
from counterpoise_service.predictions.parsing import parse_json
from counterpoise_service.predictions.schemas import DecisionOptions, PredictOptions
from counterpoise_service.predictions.sizes import check_size, most_rows
from counterpoise_service.predictions.workload import (
    BRIEF_SECONDS,
    LONG_SECONDS,
    SECONDS_PER_BYTE,
    Result,
    Workload,
)
from counterpoise_service.settings import Settings

if TYPE_CHECKING:
    from counterpoise.scoring import Model

RequestRows: TypeAlias = list[Any] | pl.DataFrame

FILE_TYPES = (
    *("application/octet-stream", "application/jsonl", "application/x-ndjson"),
    *("text/csv", "multipart/"),
)
SMALL_FILE_BYTES = int(LONG_SECONDS / SECONDS_PER_BYTE)
_PREVIEW_BYTES = 1 << 20
_DECISION = re.compile(rb'"decision"\s*:\s*\{')
_REQUEST = re.compile(rb'\s*\{\s*"(?:rows"\s*:\s*\[|decision"\s*:\s*\{)')
_NEXT_LINE = re.compile(rb"\}[ \r]*\n\s*\{")
FILE_OPTIONS = frozenset(FileOptions.model_fields)
NO_OPTIONS = PredictOptions()


@dataclass(slots=True)
class ScoringRequest:
    """Rows to score, and the rule and level that replace the model's own."""

    rows: RequestRows
    rule: dict[str, Any] | None = None
    level: float | None = None
    warnings: Sequence[str] = ()

    @classmethod
    def under(
        cls, rows: RequestRows, options: DecisionOptions, rule: dict[str, Any] | None = None
    ) -> "ScoringRequest":
        return cls(rows, options.rule(rule), options.level)


@dataclass(slots=True)
class Body:
    """JSON rows or a file, as the routes that take rows receive them."""

    content: bytes
    is_json: bool
    options: PredictOptions
    settings: Settings
    # How many reasons the query or the body asks for. None on routes that give none.
    reasons: int | None = None
    # Whether even the empty rows that end a file get an answer.
    every_row: bool = False

    @classmethod
    async def of(cls, request: Request, kind: type[PredictOptions] = PredictOptions) -> "Body":
        options = NO_OPTIONS
        if request.scope["query_string"] or kind is not PredictOptions:
            options = _options(kind, request.scope["query_string"])
        content = await received_bytes(request)
        if is_json := _is_json(header(request, b"content-type"), content):
            refuse_compression(request)
            if for_files := options.model_fields_set & FILE_OPTIONS:
                raise InputError(f"The option {min(for_files)!r} is for a file, not for JSON rows.")
        return cls(content, is_json, options, request.scope["caller"].services.settings)

    def json(self, model: "Model", keeps_others: bool = False) -> Any:
        """Unless it `keeps_others`, the rows may lose the columns that the model does not read."""
        content, max_rows = self.content, self.settings.max_request_rows
        # A decision that comes with the rows may take its costs from any column.
        if keeps_others or self.options.decision is not None or model.history:
            return parse_json(content, max_rows)
        given = parse_json(content, max_rows, model.columns)
        # Searching a long body takes a tenth as long as answering it, so bare rows are spared.
        if _has_more_than_frame(given) and b"false_negative" in content:
            return parse_json(content, max_rows)
        return given

    def rows_and_rule(self, given: Any) -> tuple[RequestRows, dict[str, Any] | None]:
        if self.reasons is not None and isinstance(given, dict) and "reasons" in given:
            if type(n := given.pop("reasons")) is not int or not 0 <= n <= MAX_REASONS:
                raise InputError(f"`reasons` must be a whole number from 0 to {MAX_REASONS}.")
            self.reasons = n
        return rows_and_rule(given)

    def read(
        self, model: "Model", keeps_others: bool = False, max_bytes: float = math.inf
    ) -> ScoringRequest:
        """The rows, read in the calling thread. A file may unpack to `max_bytes`."""
        if self.is_json:
            rows, rule = self.rows_and_rule(self.json(model, keeps_others))
            check_size(len(rows), model, self.settings)
            return ScoringRequest.under(rows, self.options, rule)
        # The rows are held in memory, so a compressed body has the same limit once unpacked.
        limits = self.settings.table_limits(int(min(max_bytes, self.settings.max_body_bytes)))
        with open_cells(
            self.content, self.options, limits, model.columns, every_row=self.every_row
        ) as cells:
            frame = cells.collect(most_rows(model, self.settings))
            check_size(len(frame), model, self.settings)
            return ScoringRequest(frame, self.options.rule(), self.options.level, cells.warnings)


async def read_rows(
    work: Workload, body: Body, model: "Model", keeps_others: bool = False
) -> ScoringRequest:
    return await run_reading(work, body, partial(body.read, model, keeps_others))


async def run_reading(work: Workload, body: Body, read: Callable[[float], Result]) -> Result:
    """Run a step that reads the body, and takes the most bytes that a file may unpack to.

    A file may be compressed, and only reading it tells. If it proves long, it queues anew.
    """
    if body.is_json:
        return await work.run(len(body.content) * SECONDS_PER_BYTE, read, math.inf)
    if len(body.content) <= SMALL_FILE_BYTES:
        with suppress(LimitError):
            return await work.run(BRIEF_SECONDS, read, SMALL_FILE_BYTES)
    return await work.run(math.inf, read, math.inf)


def _has_more_than_frame(given: Any) -> bool:
    is_several = isinstance(given, dict) and len(given) > 1
    return is_several and any(isinstance(value, pl.DataFrame) for value in given.values())


@lru_cache(maxsize=64)
def _options(kind: type[PredictOptions], query: bytes) -> PredictOptions:
    """A caller sends the same query each time, and parsing it takes as long as scoring a row."""
    return parse_options(kind, QueryParams(query).multi_items())


def _is_json(stated: str, content: bytes) -> bool:
    """A request, and no file. curl calls whatever it sends a form, so the content has a say."""
    if stated.partition(";")[0] == "application/json":
        return True
    if stated.startswith(FILE_TYPES):
        # A file may wrap its rows as a request does. Only a decision would be lost on it.
        ends = (
            (content[:_PREVIEW_BYTES], content[-_PREVIEW_BYTES:]) if _REQUEST.match(content) else ()
        )
        return any(map(_DECISION.search, ends))
    is_object = content[:64].lstrip().startswith(b"{")
    return is_object and not _NEXT_LINE.search(content, 0, _PREVIEW_BYTES)


def rows_and_rule(given: Any) -> tuple[RequestRows, dict[str, Any] | None]:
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

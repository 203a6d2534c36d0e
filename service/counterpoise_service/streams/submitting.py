"""From a request with events to its place in a stream's next commit."""

import hashlib
import re
from typing import Any

from starlette.requests import Request

from counterpoise.errors import InputError, LimitError
from counterpoise.tables import open_cells
from counterpoise_service.access.scopes import RANKS
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.predictions.inputs import Body, ScoringRequest
from counterpoise_service.predictions.parsing import check_rows, parse_json
from counterpoise_service.predictions.reasons import add_reasons
from counterpoise_service.predictions.rules import known_policy, request_policy
from counterpoise_service.predictions.scoring import ScoringResult, score
from counterpoise_service.predictions.sizes import check_size
from counterpoise_service.predictions.workload import (
    BRIEF_SECONDS,
    LONG_SECONDS,
    SECONDS_PER_BYTE,
    Workload,
)
from counterpoise_service.streams.answers import RequestedModel
from counterpoise_service.streams.events import shapes_of
from counterpoise_service.streams.layout import StreamLayout
from counterpoise_service.streams.recording import PendingWrite
from counterpoise_service.streams.schemas import Appended, AppendOptions

# Longer requests gain nothing from sharing a commit.
MOST_ROWS_SHARED = 256
_KEY = re.compile(r"[ -~]{1,255}")


async def score_and_record(
    request: Request, work: Workload, served: ServedModel, body: Body, name: str
) -> ScoringResult:
    """Answers once the events are durable. A caller who hangs up may or may not be recorded."""
    asked = await _read(request, work, body, name)
    if not len(asked.rows):
        return await score(work, served, asked)
    check_size(len(asked.rows), served.model, body.settings)
    if (policy := known_policy(served, asked.rule, asked.level)) is None:
        policy = await work.run(BRIEF_SECONDS, request_policy, served, asked.rule, asked.level)
    scorer = RequestedModel(served, request.path_params["model"], policy)
    may_label = RANKS[request.scope["caller"].scope] >= RANKS["write"]
    kind = served.id, scorer.reference, id(policy), may_label
    submission = _submission(request, body, asked, kind)
    submission.scorer, submission.may_label = scorer, may_label
    result: ScoringResult = await _submit(request, name, submission)
    if body.reasons:
        await add_reasons(work, served, asked.rows, result, body.reasons)
    return result


async def append(request: Request, work: Workload, body: Body, name: str) -> Appended:
    assert isinstance(body.options, AppendOptions)
    asked, skips_unknown = (
        await _read(request, work, body, name),
        body.options.unknown_ids == "skip",
    )
    if asked.rule is not None or asked.level is not None:
        raise InputError("Events that are only appended take no `decision`.")
    submission = _submission(request, body, asked, skips_unknown)
    submission.skips_unknown = skips_unknown
    return await _submit(request, name, submission)


async def _read(request: Request, work: Workload, body: Body, name: str) -> ScoringRequest:
    caller = request.scope["caller"]
    streams, seconds = caller.services.streams, len(body.content) * SECONDS_PER_BYTE
    # A file's spelling is judged against the columns, so those must be the present stream's.
    recorder = await (streams.get if body.is_json else streams.look_up)(caller.project, name)
    seconds = seconds if body.is_json else max(seconds, 2 * LONG_SECONDS)
    return await work.run(seconds, _rows, body, recorder.key.layout)


def _rows(body: Body, layout: StreamLayout) -> ScoringRequest:
    settings = body.settings
    most = min(settings.max_request_rows, settings.max_request_cells // len(layout.columns))
    if body.is_json:
        rows, rule = body.rows_and_rule(parse_json(body.content, settings.max_request_rows))
        asked = ScoringRequest.under(rows, body.options, rule)
    else:
        # Read as numbers, long codes would lose their last digits.
        columns = [column for column in layout.columns if layout.storage[column.name] != "code"]
        limits = settings.table_limits(settings.max_body_bytes)
        with open_cells(body.content, body.options, limits, columns) as cells:
            asked = ScoringRequest.under(cells.collect(most), body.options)
            asked.warnings = cells.warnings
    check_rows(len(asked.rows), settings.max_request_rows)
    if len(asked.rows) > most:
        raise LimitError(
            f"A stream of {len(layout.columns):,} columns takes up to {most:,} rows a request. "
            "Send fewer at a time, or raise COUNTERPOISE_MAX_REQUEST_CELLS on the server."
        )
    return asked


def _submission(request: Request, body: Body, asked: ScoringRequest, kind: object) -> PendingWrite:
    rows = asked.rows
    submission = PendingWrite(rows, kind=object(), warnings=asked.warnings)
    if isinstance(rows, list) and 0 < len(rows) <= MOST_ROWS_SHARED:
        submission.kind = kind, shapes_of(rows)
    for name, value in request.scope["headers"]:
        if name == b"idempotency-key":
            if not _KEY.fullmatch(key := value.decode("latin-1")):
                raise InputError("An Idempotency-Key has 1 to 255 printable ASCII characters.")
            target = request.scope["path"].encode() + b"?" + request.scope["query_string"]
            digest = hashlib.sha256(target + b"\n")
            digest.update(body.content)
            submission.idempotency_key, submission.fingerprint = key, digest.hexdigest()
    return submission


async def _submit(request: Request, name: str, submission: PendingWrite) -> Any:
    caller = request.scope["caller"]
    caller.check_access()
    return await caller.services.streams.submit(caller.project, name, submission)

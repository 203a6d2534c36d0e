"""From a request with events to its place in a stream's next commit."""

import hashlib
import re
from typing import Any

import polars as pl
from starlette.requests import Request

from counterpoise.errors import InputError
from counterpoise.tables import open_cells
from counterpoise_service.predictions.cache import Served
from counterpoise_service.predictions.inputs import Body, ScoringRequest
from counterpoise_service.predictions.parsing import check_rows, parse_json
from counterpoise_service.predictions.rules import known_policy, policy_of
from counterpoise_service.predictions.scoring import ScoringResult, score
from counterpoise_service.predictions.workload import (
    BRIEF_SECONDS,
    LONG_SECONDS,
    SECONDS_PER_BYTE,
    Workload,
)
from counterpoise_service.streams.answers import Scorer
from counterpoise_service.streams.events import shapes_of
from counterpoise_service.streams.layout import Layout
from counterpoise_service.streams.recording import Submission
from counterpoise_service.streams.schemas import Appended

# Longer requests gain nothing from sharing a commit.
MOST_ROWS_SHARED = 256
_KEY = re.compile(r"[ -~]{1,255}")


async def score_and_record(
    request: Request, work: Workload, served: Served, body: Body, name: str
) -> ScoringResult:
    """Answers once the events are durable. A caller who hangs up may or may not be recorded."""
    asked = await _read(request, work, body, name)
    if not len(asked.rows):
        return await score(work, served, asked)
    if (policy := known_policy(served, asked.rule, asked.level)) is None:
        policy = await work.run(BRIEF_SECONDS, policy_of, served, asked.rule, asked.level)
    scorer = Scorer(served, request.path_params["model"], policy)
    submission = _submission(request, body, asked, (served.id, scorer.reference, id(policy)))
    submission.scorer = scorer
    return await _submit(request, name, submission)


async def append(request: Request, work: Workload, body: Body, name: str, skips_unknown: bool) -> Appended:
    asked = await _read(request, work, body, name)
    if asked.rule is not None:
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
    return await work.run(seconds, body.read_all, recorder.key.layout.columns)


def _submission(request: Request, body: Body, asked: ScoringRequest, kind: object) -> Submission:
    rows = asked.rows
    is_shared = isinstance(rows, list) and 0 < len(rows) <= MOST_ROWS_SHARED
    submission = Submission(rows, (kind, shapes_of(rows)) if is_shared else object(), warnings=asked.warnings)
    for name, value in request.scope["headers"]:
        if name == b"idempotency-key":
            if not _KEY.fullmatch(key := value.decode("latin-1")):
                raise InputError("An Idempotency-Key has 1 to 255 printable ASCII characters.")
            target = request.scope["path"].encode() + b"?" + request.scope["query_string"]
            digest = hashlib.sha256(target + b"\n")
            digest.update(body.content)
            submission.idempotency_key, submission.fingerprint = key, digest.hexdigest()
    return submission


async def _submit(request: Request, name: str, submission: Submission) -> Any:
    caller = request.scope["caller"]
    return await caller.services.streams.submit(caller.project, name, submission)

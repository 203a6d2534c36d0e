"""From a request to its answers, for every protocol.

A few rows are scored on the event loop, together with those of the other requests that arrived in
the same turn of it. Everything else goes to a thread, so that it holds nobody up.
"""

import asyncio
import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, TypeAlias, TypeVar

import numpy as np
from starlette.requests import Request
from starlette.responses import Response

from counterpoise import scoring
from counterpoise.types import Floats
from counterpoise_service.observability.metrics import count_rows
from counterpoise_service.predictions.cache import Served
from counterpoise_service.predictions.gil_yielding import give_way, note_small_request
from counterpoise_service.predictions.inputs import ScoringRequest
from counterpoise_service.predictions.rules import known_policy, policy_of

if TYPE_CHECKING:
    from counterpoise.scoring import Answers, Model, Policy

# Up to these sizes, a trip to a thread costs about as much as the work.
SMALL_BODY_BYTES, FEW_ROWS = 32 << 10, 16
LARGE_BODY_BYTES = 4 << 20
MANY_ROWS, CELLS_AT_ONCE = 2048, 4096

Result = TypeVar("Result")

# Large bodies queue apart from the others, which also bounds the memory that their rows take.
_USUAL = ThreadPoolExecutor(max(2, os.cpu_count() or 1), "scoring")
_LARGE = ThreadPoolExecutor(2, "scoring-large")


@dataclass(slots=True)
class ScoringResult:
    answers: "Answers"
    policy: "Policy | None"
    warnings: list[str]

    @property
    def threshold(self) -> float | None:
        return self.policy.threshold if self.policy else None


# Reads a body, and says how to write its reply.
Reader: TypeAlias = Callable[[], tuple[ScoringRequest, Callable[[ScoringResult], Response]]]


async def served_model(request: Request, reference: str | None = None) -> Served:
    caller = request.scope["caller"]
    reference = reference or request.path_params["model"]
    models = caller.services.models
    return models.peek(caller.project, reference) or await models.fetch(caller.project, reference)


async def respond(served: Served, body: bytes, is_plain: bool, read: Reader) -> Response:
    """A body `is_plain` if it cannot unpack to more than its size."""
    if not is_plain or len(body) > SMALL_BODY_BYTES:
        return await off_the_loop(len(body), lambda: _answer(served, *read()))
    note_small_request()
    scoring, write = read()
    model, policy = served.model, known_policy(served, scoring.rule, scoring.level)
    if policy is None or len(scoring.rows) > FEW_ROWS or model.history:
        return await off_the_loop(len(body), lambda: _answer(served, scoring, write))
    if isinstance(scoring.rows, list) and not model.encoder.is_sparse:
        scores, warnings = await served.loaded.batcher.score(scoring.rows)
    else:
        scores, warnings = _scores(model, scoring)
    return write(_answered(served, scores, policy, warnings))


async def off_the_loop(n_bytes: int, work: Callable[[], Result]) -> Result:
    lane = _LARGE if n_bytes > LARGE_BODY_BYTES else _USUAL
    return await asyncio.get_running_loop().run_in_executor(lane, work)


def _answer(
    served: Served, scoring: ScoringRequest, write: Callable[[ScoringResult], Response]
) -> Response:
    policy = policy_of(served, scoring.rule, scoring.level)
    scores, warnings = _scores(served.model, scoring)
    return write(_answered(served, scores, policy, [*scoring.warnings, *warnings]))


def _scores(model: "Model", scoring: ScoringRequest) -> tuple[Floats, list[str]]:
    """Objects are encoded, and let go, a few at a time: both keep other threads waiting."""
    rows = scoring.rows
    if (
        not isinstance(rows, list)
        or len(rows) <= MANY_ROWS
        or model.history
        or model.encoder.is_sparse
    ):
        encoded = model.encode(rows)
        return model.score_matrix(encoded.X), encoded.warnings
    X, warnings = np.empty((len(rows), model.encoder.n_features)), dict[str, None]()
    step = max(CELLS_AT_ONCE // X.shape[1], 64)
    for start in range(0, len(rows), step):
        encoded = model.encode(rows[start : start + step], first_row=start + 1)
        X[start : start + step], rows[start : start + step] = encoded.X, [None] * len(encoded.X)
        warnings |= dict.fromkeys(encoded.warnings)
        give_way()
    return model.score_matrix(X), list(warnings)


def _answered(
    served: Served, scores: Floats, policy: "Policy | None", warnings: list[str]
) -> ScoringResult:
    answers = scoring.Answers.of(served.model, scores, policy)
    count_rows(served.project, served.name, len(scores), answers.n_flagged)
    if policy and policy is not served.model.policy:
        warnings = [*warnings, *policy.warnings]
    return ScoringResult(answers, policy, warnings)

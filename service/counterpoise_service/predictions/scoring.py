"""From rows to their answers, for every protocol.

A route reads its body, calls `score` and writes the reply, all under one `Workload`.
"""

from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

import numpy as np
from starlette.requests import Request

from counterpoise import scoring
from counterpoise.scoring.amounts import Amounts
from counterpoise.scoring.prices import read_amounts
from counterpoise.types import Floats, Matrix
from counterpoise_service.observability.metrics import count_rows
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.predictions.gil_yielding import note_small_request, yield_gil
from counterpoise_service.predictions.inputs import Body, RequestRows, ScoringRequest, run_reading
from counterpoise_service.predictions.rules import known_policy, request_policy
from counterpoise_service.predictions.workload import (
    BRIEF_SECONDS,
    LONG_SECONDS,
    SECONDS_PER_BYTE,
    SECONDS_PER_CELL,
    Workload,
)

if TYPE_CHECKING:
    from counterpoise.scoring import Answers, Model, Policy

FEW_ROWS = 16
MANY_ROWS, CELLS_AT_ONCE = 2048, 4096
CELLS_OF_REASONS = 16
# Splitting text into terms takes this many times as long as reading it.
TEXT_COST = 4
# Scoring looks this often whether its caller still waits.
BLOCK_SECONDS = 0.5


@dataclass(slots=True)
class ScoringResult:
    answers: "Answers"
    policy: "Policy | None"
    warnings: list[str]
    # Where a stream repeats an earlier answer: that reply's own `model`, `threshold` and the like.
    recorded: dict[str, Any] | None = None
    # The encoded rows, if a stream's past went into them.
    X: "Matrix | None" = None
    reasons: list[list[dict[str, Any]]] | None = None

    @property
    def threshold(self) -> float | None:
        return self.policy.threshold if self.policy else None

    @property
    def writing_seconds(self) -> float:
        n_cells = len(self.answers.figures) + 1 + (CELLS_OF_REASONS if self.reasons else 0)
        return len(self.answers.codes) * n_cells * SECONDS_PER_CELL

    @property
    def is_long(self) -> bool:
        return self.writing_seconds > BRIEF_SECONDS


async def served_model(request: Request, reference: str | None = None) -> ServedModel:
    caller = request.scope["caller"]
    reference = reference or request.path_params["model"]
    models = caller.services.models
    return models.peek(caller.project, reference) or await models.fetch(caller.project, reference)


async def read_or_score(
    work: Workload, served: ServedModel, body: Body
) -> ScoringRequest | ScoringResult:
    """`read_rows`. A thread that reads them scores them too, unless that is long or needs reasons.

    A second trip to a thread would add a tenth to the time of 1,000 rows.
    """
    if body.is_json and (seconds := len(body.content) * SECONDS_PER_BYTE) < BRIEF_SECONDS:
        work.longest = max(work.longest, seconds)
        return body.read(served.model)
    return await run_reading(work, body, partial(_read_or_score_now, work, served, body))


def _read_or_score_now(
    work: Workload, served: ServedModel, body: Body, max_bytes: float
) -> ScoringRequest | ScoringResult:
    asked = body.read(served.model, max_bytes=max_bytes)
    if body.reasons or _scoring_seconds(work, served, len(asked.rows)) > LONG_SECONDS:
        return asked
    yield_gil()
    return score_now(served, asked)


async def score(work: Workload, served: ServedModel, asked: ScoringRequest) -> ScoringResult:
    """A few rows are scored on the event loop, with those of the other requests of its turn."""
    model, policy = served.model, known_policy(served, asked.rule, asked.level)
    n_rows, has_text = len(asked.rows), model.encoder.is_sparse
    seconds = _scoring_seconds(work, served, n_rows)
    if policy is None or model.history or seconds >= BRIEF_SECONDS:
        return await work.run(max(seconds, BRIEF_SECONDS), score_now, served, asked)
    note_small_request()
    if n_rows > FEW_ROWS or not isinstance(asked.rows, list) or has_text or policy.columns:
        return score_now(served, asked)
    scores, warnings = await served.loaded.batcher.score(asked.rows)
    return _result(served, scores, policy, [*asked.warnings, *warnings])


def score_now(served: ServedModel, asked: ScoringRequest) -> ScoringResult:
    """`score` in the calling thread. A long list of rows is emptied as it is encoded."""
    policy = request_policy(served, asked.rule, asked.level)
    priced = read_amounts(policy, asked.rows)
    X, warnings = _encoded(served.model, asked.rows)
    warnings = [*asked.warnings, *warnings, *priced.warnings]
    return _result(served, _scores(served, X), policy, warnings, priced.amounts)


def _scoring_seconds(work: Workload, served: ServedModel, n_rows: int) -> float:
    """What was slow to read is slow to encode, however few its rows."""
    encoding = work.longest * (TEXT_COST if served.model.encoder.is_sparse else 1)
    return max(served.seconds_for(n_rows), encoding)


def _encoded(model: "Model", rows: RequestRows) -> tuple[Matrix, list[str]]:
    """Objects are encoded, and let go, a few at a time: both keep other threads waiting."""
    has_text = model.encoder.is_sparse
    if len(rows) <= MANY_ROWS or model.history or not (has_text or isinstance(rows, list)):
        encoded = model.encode(rows)
        return encoded.X, encoded.warnings
    if has_text or not isinstance(rows, list):
        return _encoded_text(model, rows)
    X, warnings = np.empty((len(rows), model.encoder.n_features)), dict[str, None]()
    step = max(CELLS_AT_ONCE // X.shape[1], 64)
    for start in range(0, len(rows), step):
        encoded = model.encode(rows[start : start + step], first_row=start + 1)
        X[start : start + step], rows[start : start + step] = encoded.X, [None] * len(encoded.X)
        warnings |= dict.fromkeys(encoded.warnings)
        yield_gil()
    return X, list(warnings)


def _encoded_text(model: "Model", rows: RequestRows) -> tuple[Matrix, list[str]]:
    from scipy.sparse import vstack

    blocks = []
    for start in range(0, len(rows), MANY_ROWS):
        blocks.append(model.encode(rows[start : start + MANY_ROWS], first_row=start + 1))
        yield_gil()
    warnings = dict.fromkeys(text for block in blocks for text in block.warnings)
    return vstack([block.X for block in blocks], format="csr"), list(warnings)


def _scores(served: ServedModel, X: Matrix) -> Floats:
    step = max(int(BLOCK_SECONDS / served.seconds_for(1)), FEW_ROWS)
    if X.shape[0] <= step:
        return served.model.score_matrix(X)
    blocks = []
    for start in range(0, X.shape[0], step):
        yield_gil()
        blocks.append(served.model.score_matrix(X[start : start + step]))
    return np.concatenate(blocks)


def _result(
    served: ServedModel,
    scores: Floats,
    policy: "Policy | None",
    warnings: list[str],
    amounts: Amounts | None = None,
) -> ScoringResult:
    answers = scoring.Answers.of(served.model, scores, policy, amounts)
    count_rows(served.project, served.name, len(scores), answers.n_flagged)
    if policy and policy is not served.model.policy:
        warnings = [*warnings, *policy.warnings]
    return ScoringResult(answers, policy, warnings)

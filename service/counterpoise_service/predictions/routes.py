from copy import copy
from typing import Any

from fastapi import APIRouter, Request, Response

from counterpoise.notices import details_of
from counterpoise_service.api.problems import problems
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.predictions.inputs import Body
from counterpoise_service.predictions.reasons import add_reasons
from counterpoise_service.predictions.replies import json_reply
from counterpoise_service.predictions.routing import PlainRoute, takes_rows
from counterpoise_service.predictions.schemas import Prediction, PredictOptions, RecordingOptions
from counterpoise_service.predictions.scoring import (
    ScoringResult,
    read_or_score,
    score,
    served_model,
)
from counterpoise_service.predictions.workload import BRIEF_SECONDS, Workload
from counterpoise_service.streams.submitting import score_and_record

PLURALS = {
    "value": "values",
    "alert": "alerts",
    "extreme_value": "extreme_values",
    "expected_cost": "expected_costs",
}

router = APIRouter(tags=["predictions"], route_class=PlainRoute)


@router.post(
    "/v1/models/{model}/predict",
    response_model=Prediction,
    responses=problems(404, 409),
    openapi_extra=takes_rows(RecordingOptions),
)
async def predict(request: Request) -> Response:
    """Score JSON rows, or a CSV, Parquet or Arrow body."""
    kind = RecordingOptions if request.scope["query_string"] else PredictOptions
    served, body = await served_model(request), await Body.of(request, kind)
    body.reasons = body.options.reasons if isinstance(body.options, RecordingOptions) else 0
    with Workload(request) as work:
        if isinstance(body.options, RecordingOptions) and body.options.stream is not None:
            result = await score_and_record(request, work, served, body, body.options.stream)
        elif isinstance(asked := await read_or_score(work, served, body), ScoringResult):
            result = asked
        else:
            # Scoring empties a long list of rows.
            rows = copy(asked.rows) if body.reasons else []
            result = await score(work, served, asked)
            if body.reasons:
                await add_reasons(work, served, rows, result, body.reasons)
        if (seconds := result.writing_seconds) < BRIEF_SECONDS:
            return _prediction(served, result, False)
        return await work.run(seconds, _prediction, served, result, result.is_long)


def _prediction(served: ServedModel, result: ScoringResult, is_long: bool) -> Response:
    model, codes, figures = result.answers
    reply: dict[str, Any] = {"model": served.id, "threshold": result.threshold}
    if model.classes:
        labels = model.labels[codes]
        reply["labels"] = labels if is_long else labels.tolist()
        reply["probabilities"] = result.answers.probabilities
        if len(figures) > len(model.classes):
            reply |= {PLURALS[name]: figures[name] for name in PLURALS if name in figures}
    else:
        reply |= {PLURALS.get(name, name): column for name, column in figures.items()}
        if result.policy and (outlook := result.policy.outlook):
            reply |= {"level": outlook.level, "side": outlook.side}
    if result.reasons is not None:
        reply["reasons"] = result.reasons
    if result.recorded:
        reply |= result.recorded
    reply["warnings"] = result.warnings
    reply["warning_details"] = result.warnings and details_of(result.warnings)
    return json_reply(reply, is_long)

from functools import partial
from typing import Any

from fastapi import APIRouter, Request, Response

from counterpoise_service.api.problems import problems
from counterpoise_service.predictions.cache import Served
from counterpoise_service.predictions.inputs import Body
from counterpoise_service.predictions.replies import JsonReply
from counterpoise_service.predictions.routing import PlainRoute, takes_rows
from counterpoise_service.predictions.schemas import Prediction, PredictOptions
from counterpoise_service.predictions.scoring import ScoringResult, respond, served_model

PLURALS = {"value": "values", "alert": "alerts"}

router = APIRouter(tags=["predictions"], route_class=PlainRoute)


@router.post(
    "/v1/models/{model}/predict",
    response_model=Prediction,
    responses=problems(404, 409),
    openapi_extra=takes_rows(PredictOptions),
)
async def predict(request: Request) -> Response:
    """Score JSON rows, or a CSV, Parquet or Arrow body."""
    served, body = await served_model(request), await Body.of(request)
    write = partial(_prediction, served)
    return await respond(
        served, body.content, body.is_json, lambda: (body.read(served.model), write)
    )


def _prediction(served: Served, result: ScoringResult) -> Response:
    model, codes, figures = result.answers
    reply: dict[str, Any] = {"model": served.id, "threshold": result.threshold}
    if model.classes:
        reply["labels"] = model.labels[codes].tolist()
        reply["probabilities"] = {n.removeprefix("probability_"): p for n, p in figures.items()}
    else:
        reply |= {PLURALS.get(name, name): column for name, column in figures.items()}
        if result.policy and (outlook := result.policy.outlook):
            reply |= {"level": outlook.level, "side": outlook.side}
    reply["warnings"] = result.warnings
    return JsonReply(reply)

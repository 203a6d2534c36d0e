"""The routes that say why a model answers as it does."""

from fastapi import APIRouter, Request, Response

from counterpoise.errors import InputError
from counterpoise.scoring import Explanation, ReadableRule
from counterpoise_service.api.bodies import received_bytes
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.paging import PageQuery, page_of
from counterpoise_service.api.problems import problems
from counterpoise_service.errors.problems import validated
from counterpoise_service.models.schemas import ExplainRequest, Importance
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.predictions.gil_yielding import yield_gil
from counterpoise_service.predictions.parsing import parse_json
from counterpoise_service.predictions.reasons import explaining_seconds
from counterpoise_service.predictions.scoring import served_model
from counterpoise_service.predictions.sizes import check_size
from counterpoise_service.predictions.workload import SECONDS_PER_BYTE, Workload
from counterpoise_service.schemas import Page

# The route reads its own body, since FastAPI would parse a long one on the event loop.
BODY = {
    "required": True,
    "content": {"application/json": {"schema": ExplainRequest.model_json_schema()}},
}

router = APIRouter(prefix="/v1/models/{model}", tags=["explanations"], responses=problems(404, 409))


@router.post("/explain", response_model=Explanation, openapi_extra={"requestBody": BODY})
async def explain(model: str, request: Request) -> Response:
    """Each row's score, split among the table's own columns by their Shapley values."""
    served, content = await served_model(request, model), await received_bytes(request)
    with Workload(request) as work:
        asked = await work.run(len(content) * SECONDS_PER_BYTE, _read, content)
        check_size(len(asked.rows), served.model, request.scope["caller"].services.settings)
        return await work.run(explaining_seconds(served, len(asked.rows)), _explain, served, asked)


def _read(content: bytes) -> ExplainRequest:
    return validated(ExplainRequest, parse_json(content))


def _explain(served: ServedModel, asked: ExplainRequest) -> Response:
    from counterpoise.scoring.explaining.explainer import explain

    encoded = served.model.encode(asked.rows)
    explanation = explain(served.model, encoded.X, asked.label, yield_gil)
    explanation.warnings += encoded.warnings
    return Response(explanation.model_dump_json(), media_type="application/json")


@router.get("/importance")
def read_importance(model: str, caller: CurrentCaller) -> Importance:
    """How much each column moves the model's scores overall."""
    return Importance(importance=caller.model(model).model.importance)


@router.get("/rules")
def list_rules(model: str, caller: CurrentCaller, paging: PageQuery) -> Page[ReadableRule]:
    """The rules of a decision tree, XCS or UCS, in the table's own names and units."""
    if not (rules := caller.model(model).model.rules()):
        raise InputError(
            "This model has no readable rules. Train one whose learner is decision_tree, xcs or "
            "ucs, or use /explain."
        )
    return page_of(rules, paging)

"""The routes that say why a model answers as it does."""

from typing import Annotated

from fastapi import APIRouter, Query

from counterpoise.errors import InputError
from counterpoise.scoring import Explanation, ReadableRule
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.paging import page_of
from counterpoise_service.api.problems import problems
from counterpoise_service.models.schemas import ExplainRequest, Importance
from counterpoise_service.schemas import Page, Paging

router = APIRouter(prefix="/v1/models/{model}", tags=["explanations"], responses=problems(404, 409))


@router.post("/explain")
def explain(model: str, request: ExplainRequest, caller: CurrentCaller) -> Explanation:
    """Each row's score, split among the table's own columns."""
    return caller.model(model).model.explain(request.rows, request.label)


@router.get("/importance")
def read_importance(model: str, caller: CurrentCaller) -> Importance:
    """How much each column moves the model's scores overall."""
    return Importance(importance=caller.model(model).model.importance)


@router.get("/rules")
def list_rules(
    model: str, caller: CurrentCaller, paging: Annotated[Paging, Query()]
) -> Page[ReadableRule]:
    """The rules of a decision tree, XCS or UCS, in the table's own names and units."""
    if not (rules := caller.model(model).model.rules()):
        raise InputError(
            "This model has no readable rules. Train one whose learner is decision_tree, xcs or "
            "ucs, or use /explain."
        )
    return page_of(rules, paging)

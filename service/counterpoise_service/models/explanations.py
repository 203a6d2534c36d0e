"""The routes that say why a model answers as it does."""

from contextlib import suppress
from typing import Annotated, Any

from fastapi import APIRouter, Query, Request, Response

from counterpoise.errors import DamagedModelError, InputError
from counterpoise.scoring import Explanation, ReadableRule
from counterpoise_service.api.caller import Caller, CurrentCaller
from counterpoise_service.api.paging import page_of
from counterpoise_service.api.problems import problems
from counterpoise_service.models.schemas import ExplainRequest, Importance
from counterpoise_service.models.tables import ModelRow
from counterpoise_service.predictions.cache import Served
from counterpoise_service.predictions.gil_yielding import give_way
from counterpoise_service.predictions.scoring import served_model
from counterpoise_service.predictions.sizes import check_size
from counterpoise_service.predictions.workload import BRIEF_SECONDS, Workload
from counterpoise_service.schemas import Page, Paging

# A key of the stored reports whose importance can be served as it is.
HAS_SHAPLEY_IMPORTANCE = "has_shapley_importance"
SCORINGS_A_COLUMN, USUAL_COLUMNS, REBUILDING_ROWS = 128, 32, 16

router = APIRouter(prefix="/v1/models/{model}", tags=["explanations"], responses=problems(404, 409))


@router.post("/explain", response_model=Explanation)
async def explain(model: str, asked: ExplainRequest, request: Request) -> Response:
    """Each row's score, split among the table's own columns by their Shapley values."""
    served = await served_model(request, model)
    check_size(len(asked.rows), served.model, request.scope["caller"].services.settings)
    with Workload(request) as work:
        return await work.run(explaining_seconds(served, len(asked.rows)), _explain, served, asked)


def _explain(served: Served, asked: ExplainRequest) -> Response:
    from counterpoise.scoring.explaining.explainer import explain

    explanation = explain(served.model, served.model.encode(asked.rows).X, asked.label, give_way)
    return Response(explanation.model_dump_json(), media_type="application/json")


def explaining_seconds(served: Served, n_rows: int) -> float:
    """A rough guess, which never lets the work run on the event loop."""
    n_scorings = SCORINGS_A_COLUMN * max(len(served.model.encoder.columns), USUAL_COLUMNS)
    if served.model.background is None:
        n_rows += REBUILDING_ROWS
    return BRIEF_SECONDS + n_rows * n_scorings * served.loaded.row_seconds


def current_report(caller: Caller, row: ModelRow) -> dict[str, Any]:
    """The stored report. If its importance came from a former method, that is measured anew."""
    report = dict(row.report)
    if not report.pop(HAS_SHAPLEY_IMPORTANCE, False):
        report["importance"] = {}
        with suppress(DamagedModelError):
            report["importance"] = caller.model(row.id).model.importance
    return report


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

"""The routes that choose a model's operating point."""

from typing import Annotated

from fastapi import APIRouter, Query
from pydantic import RootModel
from sqlalchemy import select

from counterpoise import decision
from counterpoise.decision import ClassFigures, Curve, Rule
from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.paging import PageQuery, page, page_of
from counterpoise_service.api.problems import problems
from counterpoise_service.models.lookup import find_model
from counterpoise_service.models.orm import DecisionRow
from counterpoise_service.models.schemas import CurveQuery, Decision, DecisionPreview, PastDecision
from counterpoise_service.models.store import move_decision, release
from counterpoise_service.predictions.rules import rule_for
from counterpoise_service.schemas import Page

router = APIRouter(prefix="/v1/models/{model}", tags=["decisions"], responses=problems(404))


@router.get("/curve", responses=problems(409))
def read_curve(model: str, caller: CurrentCaller, query: Annotated[CurveQuery, Query()]) -> Curve:
    """Precision, recall, alert rate and counts at each threshold, on held-out rows."""
    stored = caller.model(model).model
    return decision.curve_for(stored, rule_for(stored, None, query.model_dump(exclude_none=True)))


@router.get("/classes", responses=problems(409))
def list_classes(model: str, caller: CurrentCaller, paging: PageQuery) -> Page[ClassFigures]:
    """Each class's figures on held-out rows, under the default decision. Regression has none."""
    return page_of(decision.classes_for(caller.model(model).model), paging)


@router.get("/decision")
def read_decision(model: str, caller: CurrentCaller) -> Decision:
    """The decision that predictions use unless they bring their own."""
    with caller.database.read() as session:
        return Decision.model_validate(find_model(session, model).decision)


# Given the bare union, FastAPI writes a discriminator that is not valid OpenAPI.
class NewDecision(RootModel[Rule]):
    """The rule that is to become the default."""


@router.post("/decision/preview", responses=problems(409))
def preview_decision(model: str, body: NewDecision, caller: CurrentCaller) -> DecisionPreview:
    """What a rule would come to, and its metrics on held-out rows. Nothing changes."""
    stored = caller.model(model).model
    policy = decision.default_policy_for(stored, body.root)
    metrics = decision.metrics_for(stored, body.root)
    return DecisionPreview(decision=policy.describe(), metrics=metrics, warnings=[*policy.warnings])


@router.put("/decision", responses=problems(409))
def set_decision(model: str, body: NewDecision, caller: CurrentCaller) -> Decision:
    """Move the default decision, and with it the model's metrics. Nothing is retrained.

    The stored `prevalence` stays unless the rule gives one, or null for the upload's own.
    """
    served, rule = caller.model(model), body.root
    policy = decision.default_policy_for(served.model, rule)
    metrics = decision.metrics_for(served.model, rule)
    with caller.database.write() as session:
        row = move_decision(session, served.id, policy, metrics, caller.name)
        release(session, row, caller.name)
    caller.services.models.refresh()
    return Decision(**policy.describe(), warnings=list(policy.warnings))


@router.get("/decisions")
def list_decisions(model: str, caller: CurrentCaller, paging: PageQuery) -> Page[PastDecision]:
    """Every default decision that the model has had, newest first."""
    with caller.database.read() as session:
        rows = select(DecisionRow).filter_by(model_id=find_model(session, model).id)
        return page(
            session, rows.order_by(DecisionRow.number.desc()), paging, PastDecision.model_validate
        )

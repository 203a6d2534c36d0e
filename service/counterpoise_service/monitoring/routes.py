from collections.abc import Callable
from functools import partial
from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from sqlalchemy import select
from sqlalchemy.orm import Session
from starlette.concurrency import run_in_threadpool

from counterpoise import decision, monitoring
from counterpoise.decision import Rule, parse_rule
from counterpoise.errors import InputError
from counterpoise.monitoring import Drift, Performance
from counterpoise_service.api.caller import Caller, CurrentCaller
from counterpoise_service.api.idempotency import Idempotency
from counterpoise_service.api.paging import newest_first, page
from counterpoise_service.api.problems import problems
from counterpoise_service.errors import NotFoundError
from counterpoise_service.models.lookup import find_model
from counterpoise_service.models.store import add_version, move_decision, summary_of
from counterpoise_service.models.tables import DecisionRow, ModelRow
from counterpoise_service.monitoring.schemas import (
    LabelOptions,
    Labels,
    Period,
    RefitRequest,
    Refitted,
)
from counterpoise_service.monitoring.tables import LabelsRow
from counterpoise_service.predictions.cache import Served
from counterpoise_service.predictions.inputs import Body
from counterpoise_service.predictions.routing import takes_rows
from counterpoise_service.predictions.rules import policy_of
from counterpoise_service.predictions.schemas import PredictOptions
from counterpoise_service.predictions.scoring import off_the_loop, served_model
from counterpoise_service.schemas import Page, Paging

MAX_ROWS = 1_000_000

router = APIRouter(prefix="/v1/models/{model}", tags=["monitoring"], responses=problems(404, 409))


@router.post("/drift", openapi_extra=takes_rows(PredictOptions))
async def check_drift(request: Request) -> Drift:
    """Compare rows with the training rows: each column, and the share of the rare class."""
    served, body = await served_model(request), await Body.of(request)

    def check() -> Drift:
        asked = body.read(served.model)
        model = served.model.with_policy(policy_of(served, asked.rule, asked.level))
        return monitoring.check_drift(model, asked.rows)

    return await off_the_loop(len(body.content), check)


@router.post("/labels", status_code=201, openapi_extra=takes_rows(LabelOptions))
async def post_labels(request: Request, idempotency: Idempotency) -> Labels:
    """Send scored rows again with the target column, empty where the truth is not known."""
    served, body = await served_model(request), await Body.of(request, LabelOptions)
    save = await off_the_loop(len(body.content), partial(_scored_labels, served, body))
    # Waiting for the database in one of the few scoring threads would hold up predictions.
    return await run_in_threadpool(
        idempotency.write, Labels, lambda: save, body.content, body.options
    )


@router.get("/labels")
def list_labels(
    model: str, caller: CurrentCaller, paging: Annotated[Paging, Query()]
) -> Page[Labels]:
    """The posts of labels for this version, newest first."""
    with caller.database.read() as session:
        rows = newest_first(LabelsRow, model_id=find_model(session, model).id)
        return page(session, rows, paging, Labels.model_validate)


@router.delete("/labels/{id}", status_code=204)
def delete_labels(model: str, id: str, caller: CurrentCaller) -> None:
    """Take a post of labels back."""
    with caller.database.write() as session:
        if (row := LabelsRow.find(session, id)).model_id != find_model(session, model).id:
            raise NotFoundError(f"The labels {id!r} were posted for another model or version.")
        session.delete(row)


@router.get("/performance")
def read_performance(
    model: str, caller: CurrentCaller, period: Annotated[Period, Query()]
) -> Performance:
    """Precision, recall and the other metrics on the posted labels."""
    outcomes, warnings = _outcomes(caller, caller.model(model), period)
    performance = monitoring.measure_performance(outcomes)
    performance.warnings += warnings
    return performance


@router.post("/refit")
def refit(
    model: str,
    request: RefitRequest,
    caller: CurrentCaller,
    idempotency: Idempotency,
    response: Response,
) -> Refitted:
    """Fit the threshold or the calibration to the posted labels. Nothing is retrained."""
    refitted = idempotency.write(Refitted, partial(_refitted, caller, model, request), request)
    caller.services.models.refresh()
    response.headers["Content-Location"] = f"/v1/models/{refitted.id}"
    return refitted


def _refitted(caller: Caller, model: str, request: RefitRequest) -> Callable[[Session], Refitted]:
    served = caller.model(model)
    outcomes, cut = _outcomes(caller, served, request)
    # A bare threshold is no aim: it was chosen for the old rows and probabilities.
    aim = request.decision or _last_aim(caller, served)
    refit = _new_threshold if request.what == "threshold" else _new_calibration
    save, warnings = refit(served, outcomes, aim)
    return lambda session: Refitted(**summary_of(save(session)), warnings=cut + warnings)


def _scored_labels(served: Served, body: Body) -> Callable[[Session], Labels]:
    asked, options = body.read(served.model, keeps_others=True), body.options
    assert isinstance(options, LabelOptions)
    if not len(asked.rows):
        raise InputError("Send at least one row.")
    policy = policy_of(served, asked.rule, asked.level)
    outcomes = monitoring.Outcomes.of(
        served.model, asked.rows, id_column=options.id, policy=policy, is_complete=options.complete
    )
    counts = {"n_rows": len(asked.rows), "n_labelled": int(outcomes.is_labelled.sum())}
    content = outcomes.to_bytes()

    def save(session: Session) -> Labels:
        model_id = ModelRow.find(session, served.id).id
        session.add(row := LabelsRow(model_id=model_id, **counts, content=content))
        session.flush()
        return Labels.model_validate(row)

    return save


def _outcomes(
    caller: Caller, served: Served, period: Period
) -> tuple["monitoring.Outcomes", list[str]]:
    query = newest_first(LabelsRow, model_id=served.id).execution_options(yield_per=16)
    if period.since:
        query = query.where(LabelsRow.created_at >= period.since)
    parts, n_rows, warnings = [], 0, []
    with caller.database.read() as session:
        posts = session.execute(query.with_only_columns(LabelsRow.n_rows, LabelsRow.content))
        for n_posted, content in posts:
            if n_rows >= MAX_ROWS:
                warnings.append(f"Only the latest {n_rows:,} rows are counted.")
                break
            n_rows += n_posted
            parts.append(content)
        posts.close()
    return monitoring.Outcomes.from_bytes(served.model, parts[::-1]), warnings


def _last_aim(caller: Caller, served: Served) -> Rule | None:
    """The latest rule that is more than a number, such as an earlier refit leaves."""
    query = select(DecisionRow.decision).filter_by(model_id=served.id)
    with caller.database.read() as session:
        for past in session.scalars(query.order_by(DecisionRow.number.desc())).all():
            if past["rule"] not in ("threshold", "none"):
                return parse_rule({k: v for k, v in past.items() if k != "threshold"})
    return None


def _new_threshold(
    served: Served, outcomes: "monitoring.Outcomes", aim: Rule | None
) -> tuple[Callable[[Session], ModelRow], list[str]]:
    rule, warnings = monitoring.refit_threshold(outcomes, aim)
    policy = decision.policy_for(served.model, rule)
    metrics = decision.metrics_for(served.model, rule)
    return lambda session: move_decision(session, served.id, policy, metrics), warnings


def _new_calibration(
    served: Served, outcomes: "monitoring.Outcomes", aim: Rule | None
) -> tuple[Callable[[Session], ModelRow], list[str]]:
    from counterpoise_service.registry.reports import checked_report, file_with_report

    model, warnings = monitoring.refit_calibration(outcomes, aim)
    n_labels = int(outcomes.is_labelled.sum())
    finding = (
        f"This is {served.name}:{served.version}, calibrated anew on {n_labels:,} live labels, "
        "which its metrics also come from."
    )
    report = checked_report(model, validation=None, findings=[finding])
    report.warnings += warnings
    content = file_with_report(model, report, refitted_from=served.id, n_labels=n_labels)

    def save(session: Session) -> ModelRow:
        dataset_id = ModelRow.find(session, served.id).dataset_id
        return add_version(session, served.name, dataset_id, report, content)

    return save, warnings

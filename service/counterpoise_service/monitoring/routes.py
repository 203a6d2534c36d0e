from typing import Annotated

from fastapi import APIRouter, Query, Request, Response
from starlette.concurrency import run_in_threadpool

from counterpoise import monitoring
from counterpoise.monitoring import Drift, Performance
from counterpoise_service.api.caller import CurrentCaller, caller_of
from counterpoise_service.api.idempotency import Idempotency
from counterpoise_service.api.paging import PageQuery, page
from counterpoise_service.api.problems import problems
from counterpoise_service.database.rows import newest_first
from counterpoise_service.errors import NotFoundError
from counterpoise_service.models.lookup import find_model
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.models.store import summary_of
from counterpoise_service.monitoring.labels import monitored, read_outcomes, scored_labels
from counterpoise_service.monitoring.orm import LabelsRow
from counterpoise_service.monitoring.refits import refitted
from counterpoise_service.monitoring.schemas import (
    LabelOptions,
    Labels,
    PerformanceQuery,
    PostedLabels,
    RefitRequest,
    Refitted,
)
from counterpoise_service.predictions.cache import ServedModel
from counterpoise_service.predictions.inputs import Body, ScoringRequest, read_rows
from counterpoise_service.predictions.routing import takes_rows
from counterpoise_service.predictions.rules import request_policy
from counterpoise_service.predictions.schemas import PredictOptions
from counterpoise_service.predictions.scoring import served_model
from counterpoise_service.predictions.workload import BRIEF_SECONDS, Workload
from counterpoise_service.schemas import Page
from counterpoise_service.streams.monitoring import performance
from counterpoise_service.streams.reading import StoredStream
from counterpoise_service.streams.schemas import StreamPerformance

router = APIRouter(prefix="/v1/models/{model}", tags=["monitoring"], responses=problems(404, 409))


@router.post("/drift", openapi_extra=takes_rows(PredictOptions))
async def check_drift(request: Request) -> Drift:
    """Compare rows with the training rows: each column, and the share of the rare class."""
    served, body = await served_model(request), await Body.of(request)
    model = await run_in_threadpool(monitored, await caller_of(request), served)

    def check(asked: ScoringRequest) -> Drift:
        policy = request_policy(served, asked.rule, asked.level)
        return monitoring.check_drift(model.with_policy(policy), asked.rows)

    with Workload(request) as work:
        asked = await read_rows(work, body, served.model, keeps_others=True)
        return await work.run(_seconds(served, asked), check, asked)


@router.post("/labels", status_code=201, openapi_extra=takes_rows(LabelOptions))
async def post_labels(request: Request, idempotency: Idempotency) -> PostedLabels:
    """Send scored rows again with the target column, empty where the truth is not known."""
    served, body = await served_model(request), await Body.of(request, LabelOptions)
    model, options = (
        await run_in_threadpool(monitored, await caller_of(request), served),
        body.options,
    )
    assert isinstance(options, LabelOptions)
    with Workload(request) as work:
        asked = await read_rows(work, body, served.model, keeps_others=True)
        save = await work.run(_seconds(served, asked), scored_labels, served, model, asked, options)
    # Waiting for the database in one of the few scoring threads would hold up predictions.
    return await run_in_threadpool(
        idempotency.write, PostedLabels, lambda: save, body.content, options
    )


def _seconds(served: ServedModel, asked: ScoringRequest) -> float:
    """Never so few that the work runs on the event loop: it goes through the held-out rows too."""
    return BRIEF_SECONDS + 2 * served.seconds_for(len(asked.rows))


@router.get("/labels")
def list_labels(model: str, caller: CurrentCaller, paging: PageQuery) -> Page[Labels]:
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
    model: str, caller: CurrentCaller, period: Annotated[PerformanceQuery, Query()]
) -> StreamPerformance | Performance:
    """Precision, recall and the other metrics on the posted labels, or on a stream's."""
    served = caller.model(model)
    with caller.database.read() as session:
        training = summary_of(ModelRow.find(session, served.id))["metrics"]
    if period.stream is not None:
        stream = StoredStream(caller.database, period.stream)
        return performance(stream, served, period, training, period.period, period.unlabelled)
    return monitoring.measure_performance(read_outcomes(caller, served, period), training)


@router.post("/refit")
def refit(
    model: str,
    request: RefitRequest,
    caller: CurrentCaller,
    idempotency: Idempotency,
    response: Response,
) -> Refitted:
    """Fit the threshold or the calibration to the posted labels. Nothing is retrained."""
    reply = idempotency.write(
        Refitted, lambda: refitted(caller, caller.model(model), request), request
    )
    caller.services.models.refresh()
    response.headers["Content-Location"] = f"/v1/models/{reply.id}"
    return reply

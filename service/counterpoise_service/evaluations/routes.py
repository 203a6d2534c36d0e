from fastapi import APIRouter

from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.paging import PageQuery, page_of
from counterpoise_service.api.problems import problems
from counterpoise_service.evaluations.schemas import Evaluation, EvaluationRequest
from counterpoise_service.jobs.replies import JOB_RESPONSES, Jobs
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.models.lookup import find_model
from counterpoise_service.reports.routes import report_router
from counterpoise_service.reports.schemas import ReportSummary
from counterpoise_service.reports.store import evaluations_of
from counterpoise_service.schemas import Page

router = APIRouter()
reports = report_router("evaluations", "evaluation", Evaluation)


@reports.post("", responses=JOB_RESPONSES)
async def create_evaluation(request: EvaluationRequest, jobs: Jobs) -> Job:
    """Judge models on a labelled dataset: overall, by segment and against each other."""
    return await jobs.submit("evaluation", request)


router.include_router(reports)


@router.get("/v1/models/{model}/evaluations", tags=["evaluations"], responses=problems(404))
def list_model_evaluations(
    model: str, caller: CurrentCaller, paging: PageQuery
) -> Page[ReportSummary]:
    """The evaluations that judged this version, newest first."""
    with caller.database.read() as session:
        rows = evaluations_of(session, find_model(session, model).id)
        return page_of(list(map(ReportSummary.model_validate, rows)), paging)

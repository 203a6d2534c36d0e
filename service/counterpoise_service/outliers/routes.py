from counterpoise_service.jobs.replies import JOB_RESPONSES, Jobs
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.outliers.schemas import Outliers, OutliersRequest
from counterpoise_service.reports.routes import report_router

router = report_router("outliers", "outliers", Outliers)


@router.post("", responses=JOB_RESPONSES)
async def create_outliers(request: OutliersRequest, jobs: Jobs) -> Job:
    """Rank the rows that are unusual for their own class or, with no `target`, for the table."""
    return await jobs.submit("outliers", request)

from counterpoise_service.comparisons.schemas import Comparison, ComparisonRequest
from counterpoise_service.jobs.replies import JOB_RESPONSES, Jobs
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.reports.routes import report_router

router = report_router("comparisons", "comparison", Comparison)


@router.post("", responses=JOB_RESPONSES)
async def create_comparison(request: ComparisonRequest, jobs: Jobs) -> Job:
    """Score pipelines on shared folds of each dataset, and test their differences."""
    return await jobs.submit("comparison", request)

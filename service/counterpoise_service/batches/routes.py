from counterpoise_service.batches.schemas import Batch, BatchRequest
from counterpoise_service.jobs.replies import JOB_RESPONSES, Jobs
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.reports.routes import report_router

router = report_router("batches", "batch", Batch)


@router.post("", responses=JOB_RESPONSES)
async def create_batch(request: BatchRequest, jobs: Jobs) -> Job:
    """Score a dataset into a new one, and check it for drift."""
    return await jobs.submit("batch", request)

from counterpoise_service.jobs.replies import JOB_RESPONSES, Jobs
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.reports.routes import report_router
from counterpoise_service.resamplings.schemas import Resampling, ResamplingRequest

router = report_router("resamplings", "resampling", Resampling)


@router.post("", responses=JOB_RESPONSES)
async def create_resampling(request: ResamplingRequest, jobs: Jobs) -> Job:
    """Resample a dataset into a new one, whose rows say where they came from."""
    return await jobs.submit("resampling", request)

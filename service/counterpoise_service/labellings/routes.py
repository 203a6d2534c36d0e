from counterpoise_service.jobs.replies import JOB_RESPONSES, Jobs
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.labellings.schemas import Labelling, LabellingRequest
from counterpoise_service.reports.routes import report_router

router = report_router("labellings", "labelling", Labelling)


@router.post("", responses=JOB_RESPONSES)
async def create_labelling(request: LabellingRequest, jobs: Jobs) -> Job:
    """List the unlabelled rows that are most worth labelling next.

    Send the answers back in `labels` to get the next round. The dataset itself never changes.
    """
    return await jobs.submit("labelling", request)

from counterpoise_service.jobs.replies import JOB_RESPONSES, Jobs
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.profiles.schemas import Profile, ProfileRequest
from counterpoise_service.reports.routes import report_router

router = report_router("profiles", "profile", Profile)


@router.post("", responses=JOB_RESPONSES)
async def create_profile(request: ProfileRequest, jobs: Jobs) -> Job:
    """Say why a table is hard, and recommend pipelines for it."""
    return await jobs.submit("profile", request)

from fastapi import APIRouter

from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.problems import problems
from counterpoise_service.jobs.replies import JOB_RESPONSES, Jobs
from counterpoise_service.jobs.schemas import Job
from counterpoise_service.retraining.schemas import RetrainingJob, RetrainRequest

router = APIRouter(prefix="/v1/models/{model}", tags=["models"])


@router.post("/retrain", responses=JOB_RESPONSES | problems(409))
async def retrain_model(
    model: str, request: RetrainRequest, caller: CurrentCaller, jobs: Jobs
) -> Job:
    """Repeat the model's request on newer rows, and compare the result with the live version.

    The job's result is the new version. Its lineage holds the comparison, as `retraining`.
    """
    queued = RetrainingJob(model=model, request=request, by=caller.name)
    return await jobs.submit("retraining", queued)

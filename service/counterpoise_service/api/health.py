"""Probes for load balancers and orchestrators. They wait for no thread and no query."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel, Field

from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.problems import problems
from counterpoise_service.errors import DatabaseUnavailableError

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


class Readiness(BaseModel):
    status: Literal["ok", "degraded"] = Field(
        description="`degraded` while the database is unreachable and only loaded models answer."
    )


@router.get("/health")
async def health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/ready", responses=problems(503))
async def ready(caller: CurrentCaller) -> Readiness:
    """The process can serve: it reaches its database, or has models loaded."""
    if caller.services.watcher.reaches_database:
        return Readiness(status="ok")
    if caller.services.models.is_empty:
        raise DatabaseUnavailableError("The database is unreachable, and no model is loaded.")
    return Readiness(status="degraded")

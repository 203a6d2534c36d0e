"""Probes for load balancers and orchestrators."""

from typing import Literal

from fastapi import APIRouter
from pydantic import BaseModel
from sqlalchemy import text

from counterpoise_service.api.caller import CurrentCaller
from counterpoise_service.api.problems import problems

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"] = "ok"


@router.get("/health")
async def health() -> Health:
    """The process is alive."""
    return Health()


@router.get("/ready", responses=problems(503))
def ready(caller: CurrentCaller) -> Health:
    """The process can reach its database."""
    with caller.database.read() as session:
        session.execute(text("SELECT 1"))
    return Health()

from datetime import datetime
from typing import Any, Literal, TypeAlias

from pydantic import Field

from counterpoise.types import Spec
from counterpoise_service.schemas import PRINTABLE, Paging, Problem, Resource

Status: TypeAlias = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED = ("queued", "running")


class Job(Resource):
    """Work that runs apart from the request that asked for it."""

    kind: str
    status: Status
    progress: float = Field(description="From 0 to 1.")
    message: str
    detail: dict[str, Any] | None = Field(description="Live figures, such as `leaderboard`.")
    result: str | None = Field(description="The path of what the job made, once it succeeded.")
    error: Problem | None
    attempts: int
    started_at: datetime | None
    ended_at: datetime | None

    @property
    def has_ended(self) -> bool:
        return self.status not in UNFINISHED


class Waiting(Spec):
    wait: float = Field(
        default=0,
        ge=0,
        le=86_400,
        description="Hold the reply until the job ends, for at most this many seconds.",
        examples=[60],
    )


class JobFilter(Paging):
    status: Status | None = None
    kind: str | None = Field(default=None, pattern=PRINTABLE)

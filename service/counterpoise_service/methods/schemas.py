from typing import Any

from pydantic import BaseModel, Field

from counterpoise.method import Kind
from counterpoise.types import Task
from counterpoise_service.schemas import Paging


class Method(BaseModel):
    """A resampler or learner. A name that serves both tasks may be listed once for each."""

    kind: Kind
    name: str
    summary: str
    family: str | None
    tasks: list[Task]
    params: dict[str, Any] = Field(description="Its parameters, as a JSON Schema.")


class MethodFilter(Paging):
    kind: Kind | None = None
    task: Task | None = None

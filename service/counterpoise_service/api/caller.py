"""Who is asking. Routes reach the database only through the caller, and so see one project."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request

from counterpoise_service.access.schemas import Key, KeyScope
from counterpoise_service.api.services import Services
from counterpoise_service.database.engine import Database
from counterpoise_service.predictions.cache import Served


@dataclass(slots=True)
class Caller:
    project: str
    services: Services
    scope: KeyScope
    key: Key | None = None

    @property
    def database(self) -> Database:
        return self.services.database.of(self.project)

    def model(self, reference: str) -> Served:
        """A loaded model. Call it off the event loop."""
        return self.services.models.get(self.project, reference)


async def caller_of(request: Request) -> Caller:
    """The caller that the `Gate` admitted."""
    return request.scope["caller"]


CurrentCaller = Annotated[Caller, Depends(caller_of)]

"""Who is asking. Routes reach the database only through the caller, and so see one project."""

from dataclasses import dataclass
from typing import Annotated

from fastapi import Depends, Request
from sqlalchemy import select
from sqlalchemy.orm import Session

from counterpoise_service.access.orm import KeyRow
from counterpoise_service.access.schemas import Key, KeyScope
from counterpoise_service.api.services import Services
from counterpoise_service.database.engine import Database
from counterpoise_service.errors import UnauthorizedError
from counterpoise_service.predictions.cache import ServedModel


@dataclass(slots=True)
class Caller:
    project: str
    services: Services
    scope: KeyScope
    key: Key | None = None
    # Admitted only because no key had been made yet.
    is_keyless: bool = False

    @property
    def database(self) -> Database:
        """Each of its transactions begins with `check_access`."""
        return self.services.database.of(self.project, self.check_access)

    @property
    def name(self) -> str | None:
        """The name of the caller's key, if the server asks for one."""
        return self.key.name if self.key else None

    def check_access(self, writing: Session | None = None) -> None:
        """Refuse a caller whose access has ended since its request was admitted.

        A write asks its own transaction, as another process may have revoked the key just now.
        """
        if self.key is not None:
            if self.services.keys.is_revoked(self.key) or (
                writing and writing.scalar(select(KeyRow.revoked_at).filter_by(id=self.key.id))
            ):
                raise UnauthorizedError("The API key has been revoked.")
        elif self.is_keyless and self.services.keys.is_in_use:
            raise UnauthorizedError("An API key has just been made, and is needed from now on.")

    def model(self, reference: str) -> ServedModel:
        """A loaded model. Call it off the event loop."""
        return self.services.models.get(self.project, reference)


async def caller_of(request: Request) -> Caller:
    """The caller that the `AuthMiddleware` admitted."""
    return request.scope["caller"]


CurrentCaller = Annotated[Caller, Depends(caller_of)]

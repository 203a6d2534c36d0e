"""Everything that wraps a request. Plain ASGI only: predictions pass through here too."""

from starlette.middleware import Middleware
from starlette.types import ASGIApp, Receive, Scope, Send

from counterpoise_service.api.bodies import BodyLimit
from counterpoise_service.api.caller import DEFAULT_PROJECT, Caller
from counterpoise_service.services import Services


def middleware(services: Services) -> list[Middleware]:
    """Outermost first."""
    return [
        Middleware(Access, services),
        Middleware(BodyLimit, services.settings),
    ]


class Access:
    """Names the caller of each request."""

    def __init__(self, app: ASGIApp, services: Services) -> None:
        self.app = app
        self.caller = Caller(DEFAULT_PROJECT, services)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        scope["caller"] = self.caller
        await self.app(scope, receive, send)

"""Everything that wraps a request. Plain ASGI only: predictions pass through here too."""

from starlette.middleware import Middleware

from counterpoise_service.access.gate import Gate
from counterpoise_service.api.bodies import BodyLimit
from counterpoise_service.api.caller import Caller
from counterpoise_service.api.services import Services
from counterpoise_service.monitoring.observing import Observer


def middleware(services: Services, owner: Caller | None) -> list[Middleware]:
    """Outermost first."""
    return [
        Middleware(Observer, services.settings),
        Middleware(Gate, services, owner),
        Middleware(BodyLimit, services.settings),
    ]

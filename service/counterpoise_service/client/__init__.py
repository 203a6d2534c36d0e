"""The Python client of a Counterpoise server."""

from counterpoise_service.client.client import Client
from counterpoise_service.client.errors import JobCancelledError, ServerError, UnreachableError

__all__ = ["Client", "JobCancelledError", "ServerError", "UnreachableError"]

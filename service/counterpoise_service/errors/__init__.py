"""The service's own errors. `problems` gives each its HTTP status."""

from counterpoise.errors import CounterpoiseError


class NotFoundError(CounterpoiseError):
    """The caller's project has no such resource."""


class ConflictError(CounterpoiseError):
    """The resource is not in a state that allows the request."""


class UnauthorizedError(CounterpoiseError):
    """The request has no valid API key."""


class ForbiddenError(CounterpoiseError):
    """The caller is known, and may not do this."""


class TooManyError(CounterpoiseError):
    """The caller should slow down."""


class DatabaseUnavailableError(CounterpoiseError):
    """The database does not answer."""


class SetupError(CounterpoiseError):
    """The service cannot start with these settings or this database."""

from counterpoise.errors import CounterpoiseError


class ServerError(CounterpoiseError):
    """The server refused a request, or a job failed. The message is the server's own."""

    def __init__(self, detail: str, status: int, type: str) -> None:
        super().__init__(detail)
        self.status = status
        self.type = type


class JobCancelledError(CounterpoiseError):
    """Someone cancelled the job that was being waited for."""


class UnreachableError(CounterpoiseError):
    """No answer came, even after retries."""

"""Replies that are written while they are sent."""

from collections.abc import Generator, Iterator, Mapping
from contextlib import suppress

from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send


class Download(StreamingResponse):
    """Closes its generator however the request ends, so that its temporary files go at once."""

    def __init__(
        self, pieces: Iterator[bytes], media_type: str, headers: Mapping[str, str] | None = None
    ) -> None:
        super().__init__(pieces, media_type=media_type, headers=headers)
        self._pieces = pieces

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        try:
            await super().__call__(scope, receive, send)
        finally:
            # When the server is stopped, a thread may still be inside the generator.
            with suppress(ValueError):
                if isinstance(self._pieces, Generator):
                    self._pieces.close()

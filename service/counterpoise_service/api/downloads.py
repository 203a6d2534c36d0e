"""Replies that are written while they are sent."""

from collections.abc import Generator, Iterable, Iterator, Mapping
from contextlib import suppress
from typing import Any

import polars as pl
from starlette.responses import StreamingResponse
from starlette.types import Receive, Scope, Send

from counterpoise.tables import MEDIA_TYPES, OutputFormat, write_batches

ROWS_RESPONSE: dict[int | str, dict[str, Any]] = {
    200: {"content": {media: {} for media in MEDIA_TYPES.values()}}
}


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


def download_rows(frames: Iterable[pl.DataFrame], format: OutputFormat, stem: str) -> Download:
    headers = {"Content-Disposition": f'attachment; filename="{stem}.{format}"'}
    return Download(write_batches(frames, format), MEDIA_TYPES[format], headers)

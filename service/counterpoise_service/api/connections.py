"""Limits on a connection itself, which uvicorn lacks: on a client's silence, and on headers."""

import asyncio
from http import HTTPStatus
from typing import Any

from uvicorn.protocols.http.httptools_impl import HttpToolsProtocol

from counterpoise_service.api.problems import MEDIA_TYPE
from counterpoise_service.errors.problems import problem

MAX_HEADER_BYTES = 1 << 20
# A body that gains less than this within the timeout has stalled.
LEAST_BODY_BYTES = 1024
LOOKS_PER_TIMEOUT = 4


class LimitedConnection(HttpToolsProtocol):
    """Ends a connection whose client keeps the server waiting for `timeout` seconds.

    Time that the server itself takes never counts, and uvicorn times the pause between requests.
    """

    def __init__(self, *arguments: Any, timeout: float, **options: Any) -> None:
        super().__init__(*arguments, **options)
        self._timeout = timeout
        self._n_header_bytes = self._n_body_bytes = self._n_drains = self._n_idle_looks = 0
        self._awaited: object = None

    def connection_made(self, transport: asyncio.Transport) -> None:  # type: ignore[override]
        super().connection_made(transport)
        self._look()

    def connection_lost(self, exc: Exception | None) -> None:
        self._timer.cancel()
        super().connection_lost(exc)

    def data_received(self, data: bytes) -> None:
        super().data_received(data)
        if self.cycle is not None and self.cycle.scope is self.scope:
            self._n_header_bytes = 0
            self._n_body_bytes += len(data)
            return
        self._n_header_bytes += len(data)
        if self._n_header_bytes > MAX_HEADER_BYTES:
            self._refuse(431, f"The URL and headers are longer than {MAX_HEADER_BYTES:,} bytes.")

    def resume_writing(self) -> None:
        self._n_drains += 1
        super().resume_writing()

    def _look(self) -> None:
        self._timer = self.loop.call_later(self._timeout / LOOKS_PER_TIMEOUT, self._look)
        before, self._awaited = self._awaited, self._what_is_awaited()
        self._n_idle_looks = self._n_idle_looks + 1 if before and before == self._awaited else 0
        if self._n_idle_looks < LOOKS_PER_TIMEOUT:
            return
        if self.cycle is None or self.cycle.response_started:
            self.transport.abort()
        else:
            self._refuse(408, f"The body stopped coming for {self._timeout:g} seconds.")

    def _what_is_awaited(self) -> object:
        """Something that changes when the client makes progress. None if it is not its turn."""
        if n_unsent := self.transport.get_write_buffer_size():
            return "reading", n_unsent, self._n_drains
        if (cycle := self.cycle) is None or cycle.response_complete:
            return None if self.timeout_keep_alive_task else ("headers", cycle)
        if cycle.more_body and not (self.flow.read_paused or cycle.waiting_for_100_continue):
            return "body", cycle, self._n_body_bytes // LEAST_BODY_BYTES
        return None

    def _refuse(self, status: int, detail: str) -> None:
        if self.transport.is_closing():
            return
        title = HTTPStatus(status).phrase
        body = problem(status, title.lower().replace(" ", "-"), title, detail).model_dump_json()
        self.transport.write(
            f"HTTP/1.1 {status} {title}\r\ncontent-type: {MEDIA_TYPE}\r\n"
            f"content-length: {len(body)}\r\nconnection: close\r\n\r\n{body}".encode()
        )
        self.transport.close()

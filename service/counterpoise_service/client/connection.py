"""Requests that are retried safely, and whose errors carry the server's message."""

import time
import uuid
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, nullcontext
from pathlib import Path
from typing import Any, cast

import httpx
from pydantic import ValidationError

from counterpoise.errors import InputError
from counterpoise.tables.locations import Location, as_one_file
from counterpoise_service.client.content import as_json
from counterpoise_service.client.errors import ServerError, UnreachableError
from counterpoise_service.schemas import Problem

PASSING_STATUSES = (429, 502, 503, 504)
FIRST_PAUSE_SECONDS, LONGEST_PAUSE_SECONDS = 0.25, 30
# A large upload is answered only once it has been read and stored.
TIMEOUT = httpx.Timeout(3600, connect=10)


class Connection:
    def __init__(
        self, url: str, api_key: str | None, retries: int, transport: httpx.BaseTransport | None
    ) -> None:
        try:
            is_http = httpx.URL(url).scheme in ("http", "https")
        except httpx.InvalidURL:
            is_http = False
        if not is_http:
            raise InputError("The server's URL must look like http://127.0.0.1:8000.")
        headers = {"Authorization": f"Bearer {api_key}"} if api_key else {}
        self._http = httpx.Client(
            base_url=url, headers=headers, timeout=TIMEOUT, transport=transport
        )
        self._retries = retries

    def close(self) -> None:
        self._http.close()

    def call(self, method: str, path: str, **request: Any) -> bytes:
        """The whole reply to a request, which takes the arguments of `stream`."""
        with self.stream(method, path, **request) as response:
            return response.read()

    @contextmanager
    def stream(
        self,
        method: str,
        path: str,
        *,
        params: Mapping[str, Any] | None = None,
        json: Any = None,
        content: bytes | Location | None = None,
        creates: bool = False,
    ) -> Iterator[httpx.Response]:
        """A request that `creates` something bears one key in all its attempts, so it acts once."""
        headers = {"Idempotency-Key": uuid.uuid4().hex} if creates else {}
        if json is not None:
            content, headers["Content-Type"] = as_json(json), "application/json"
        elif content is not None:
            headers["Content-Type"] = "application/octet-stream"
        request = {
            "method": method,
            "url": path,
            "params": _query(params or {}),
            "headers": headers,
        }
        is_ready = content is None or isinstance(content, bytes)
        file: Any = nullcontext(content) if is_ready else as_one_file(cast(Location, content))
        try:
            with file as body, closing(self._send(request, body)) as response:
                if not response.is_success:
                    raise _refusal(response)
                yield response
        except httpx.TransportError as error:
            address = self._http.base_url.netloc.decode()
            raise UnreachableError(
                f"No answer from {address} ({error}). Is `counterpoise serve` running there?"
            ) from error

    def _send(self, request: dict[str, Any], content: bytes | Path | None) -> httpx.Response:
        for attempt in range(self._retries):
            pause = FIRST_PAUSE_SECONDS * 2**attempt
            try:
                response = self._send_once(request, content)
            except httpx.TransportError:
                pass
            else:
                if response.status_code not in PASSING_STATUSES:
                    return response
                response.close()
                if (asked := response.headers.get("Retry-After", "")).isdecimal():
                    pause = int(asked)
            time.sleep(min(pause, LONGEST_PAUSE_SECONDS))
        return self._send_once(request, content)

    def _send_once(self, request: dict[str, Any], content: bytes | Path | None) -> httpx.Response:
        with ExitStack() as stack:
            body = stack.enter_context(content.open("rb")) if isinstance(content, Path) else content
            return self._http.send(self._http.build_request(**request, content=body), stream=True)


def _query(params: Mapping[str, Any]) -> dict[str, Any]:
    return {
        name: as_json(value).decode() if isinstance(value, Mapping) else value
        for name, value in params.items()
        if value is not None
    }


def _refusal(response: httpx.Response) -> ServerError:
    try:
        problem = Problem.model_validate_json(response.read())
    except ValidationError:
        detail = f"The server answered {response.status_code} {response.reason_phrase}."
        return ServerError(detail, response.status_code, "about:blank")
    return ServerError(problem.detail, problem.status, problem.type)

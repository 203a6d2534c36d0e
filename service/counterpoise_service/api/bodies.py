"""Request bodies: a limit on their size, and files streamed to disk."""

import io
import shutil
import tempfile
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from dataclasses import dataclass
from pathlib import Path

from starlette.concurrency import run_in_threadpool
from starlette.datastructures import FormData, UploadFile
from starlette.exceptions import HTTPException
from starlette.requests import ClientDisconnect, Request
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from counterpoise.errors import InputError
from counterpoise_service.settings import Settings

# Bodies sent here go to disk; all others are held in memory.
UPLOAD_PATHS = {"/v1/datasets"}
ROWS_OR_MODEL = ("/predict", "/invocations", "/infer", "/drift", "/labels", "/import", "/events")
MAX_FIELDS = 32
SMALL_BYTES = 128 << 10
# All the bodies that wait in memory take no more than this many of the largest.
LARGEST_BODIES_HELD = 4

_BINARY = {"type": "string", "format": "binary"}
FILE_CONTENT = {
    "text/csv": {"schema": {"type": "string"}},
    "multipart/form-data": {
        "schema": {"type": "object", "required": ["file"], "properties": {"file": _BINARY}}
    },
    "application/octet-stream": {"schema": _BINARY},
}


class BodyLimit:
    """Refuses a body by its stated length before reading it, or else once it passes a limit.

    FastAPI turns any error from reading a body into a bare 400, unless it is an `HTTPException`.
    """

    def __init__(self, app: ASGIApp, settings: Settings) -> None:
        self.app, self.settings = app, settings
        self._surely_within = min(
            SMALL_BYTES,
            *(settings.max_body_bytes, settings.max_upload_bytes),
            *(settings.max_options_bytes, settings.max_options_values),
        )
        self._bytes_held = 0

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http":
            return await self.app(scope, receive, send)
        stated = next((int(v) for name, v in scope["headers"] if name == b"content-length"), None)
        if stated is not None and stated <= self._surely_within:
            return await self.app(scope, receive, send)
        setting = _limit_of(scope["path"])
        holds_options = setting == "max_options_bytes" and not scope["path"].endswith("/explain")
        n_bytes = n_values = n_held = 0

        async def receive_within_limits() -> Message:
            nonlocal n_bytes, n_values, n_held
            self._check_length(stated or 0, setting)
            piece = (message := await receive()).get("body", b"")
            self._check_length(n_bytes := n_bytes + len(piece), setting)
            if holds_options:
                self._check_values(n_values := n_values + sum(map(piece.count, b",[{")))
            if piece and setting != "max_upload_bytes" and n_bytes > SMALL_BYTES:
                self._hold(len(piece))
                n_held += len(piece)
            return message

        try:
            return await self.app(scope, receive_within_limits, send)
        finally:
            self._bytes_held -= n_held

    def _check_length(self, n_bytes: int, setting: str) -> None:
        if n_bytes > (limit := getattr(self.settings, setting)):
            raise HTTPException(
                413,
                f"The body is larger than {limit:,} bytes. Send less, or raise "
                f"COUNTERPOISE_{setting.upper()} on the server.",
            )

    def _check_values(self, n_values: int) -> None:
        """FastAPI parses and validates a body on the event loop."""
        if n_values > (limit := self.settings.max_options_values):
            raise HTTPException(
                422,
                f"The body has more than {limit:,} JSON values. Send fewer, or raise "
                "COUNTERPOISE_MAX_OPTIONS_VALUES on the server.",
            )

    def _hold(self, n_bytes: int) -> None:
        largest = max(self.settings.max_body_bytes, self.settings.max_options_bytes)
        if self._bytes_held + n_bytes > LARGEST_BODIES_HELD * largest:
            raise HTTPException(429, "The server holds too many large requests. Try again shortly.")
        self._bytes_held += n_bytes


def _limit_of(path: str) -> str:
    if path.endswith(ROWS_OR_MODEL):
        return "max_body_bytes"
    return "max_upload_bytes" if path in UPLOAD_PATHS else "max_options_bytes"


@dataclass(frozen=True)
class Upload:
    path: Path
    filename: str | None
    fields: list[tuple[str, str]]


@asynccontextmanager
async def received_file(request: Request, scratch_dir: Path) -> AsyncIterator[Upload]:
    """The raw body, or the part `file` of a multipart one, as a temporary file."""
    with tempfile.TemporaryDirectory(prefix="upload-", dir=scratch_dir) as folder:
        path = Path(folder) / "upload"
        filename, fields = None, []
        with path.open("wb") as file:
            if _is_multipart(request):
                async with request.form(max_files=1, max_fields=MAX_FIELDS) as form:
                    part = _file_part(form)
                    await run_in_threadpool(shutil.copyfileobj, part.file, file, 1 << 20)
                    filename = part.filename
                    fields = [(k, v) for k, v in form.multi_items() if isinstance(v, str)]
            else:
                async for piece in request.stream():
                    file.write(piece)
        yield Upload(path, filename, fields)


async def received_bytes(request: Request) -> bytes:
    """The raw body, or the part `file` of a multipart one, in memory."""
    if _is_multipart(request):
        async with request.form(max_files=1, max_fields=MAX_FIELDS) as form:
            part = _file_part(form)
            if stray := [name for name in form if name != "file"]:
                raise InputError(f"Give {stray[0]!r} in the query, and only `file` in the form.")
            return await part.read()
    # Joining the pieces at the end, as `request.body()` does, would stall the event loop.
    body = io.BytesIO()
    while (message := await request.receive())["type"] == "http.request":
        body.write(message.get("body", b""))
        if not message.get("more_body"):
            return body.getvalue()
    raise ClientDisconnect


def header(request: Request, name: bytes) -> str:
    """In lower case, and several times as fast as `request.headers`."""
    for key, value in request.scope["headers"]:
        if key == name:
            return value.decode("latin-1").lower()
    return ""


def refuse_compression(request: Request) -> None:
    """For a body that is no file, and so is not unpacked."""
    if header(request, b"content-encoding") not in ("", "identity"):
        raise InputError("Send the body without compression.")


def _is_multipart(request: Request) -> bool:
    return header(request, b"content-type").startswith("multipart/form-data")


def _file_part(form: FormData) -> UploadFile:
    if not isinstance(part := form.get("file"), UploadFile):
        raise InputError("Send the file as the part `file`, as in curl -F file=@name.csv.")
    return part

"""The log: one JSON object a line on standard error. It never holds a value from a row."""

import atexit
import logging
import sys
import time
import traceback
from collections import deque
from contextlib import suppress
from contextvars import ContextVar
from datetime import UTC, datetime
from threading import Thread
from typing import Any

import orjson
from sqlalchemy.exc import OperationalError

FLUSH_SECONDS, MAX_WAITING_LINES = 0.1, 50_000

request_id: ContextVar[str | None] = ContextVar("request_id", default=None)
# Should nobody read the log, its oldest lines are lost and no request waits.
_waiting: deque[bytes] = deque(maxlen=MAX_WAITING_LINES)


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Formatter())
    logging.basicConfig(handlers=[handler])
    logging.getLogger("counterpoise_service").setLevel(logging.INFO)


def start_request_log() -> None:
    def keep_flushing() -> None:
        while True:
            time.sleep(FLUSH_SECONDS)
            _flush()

    Thread(target=keep_flushing, name="request-log", daemon=True).start()
    atexit.register(_flush)


def log_request(fields: dict[str, Any]) -> None:
    """The logging module would take as long as scoring a row."""
    _waiting.append(_line("info", "request", fields))


def _flush() -> None:
    lines = []
    with suppress(IndexError):
        while True:
            lines.append(_waiting.popleft())
    with suppress(OSError):
        if lines:
            sys.stderr.buffer.write(b"\n".join([*lines, b""]))
            sys.stderr.buffer.flush()


def _line(level: str, message: str, fields: dict[str, Any]) -> bytes:
    return orjson.dumps({"time": datetime.now(UTC), "level": level, "message": message, **fields})


class _Formatter(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        fields: dict[str, Any] = {"logger": record.name}
        if id := request_id.get():
            fields["request_id"] = id
        if record.exc_info and (error := record.exc_info[1]):
            # Most errors may quote a cell. Those of the system and the connection do not.
            is_safe = isinstance(error, OSError | OperationalError | ImportError)
            fields["error"] = type(error).__name__ + (f": {error}" if is_safe else "")
            frames = traceback.extract_tb(error.__traceback__)
            fields["stack"] = [f"{frame.filename}:{frame.lineno} {frame.name}" for frame in frames]
        message = record.getMessage().encode(errors="backslashreplace").decode()
        return _line(record.levelname.lower(), message, fields).decode()

"""Long work in a thread pauses while small requests are coming in, and ends if nobody waits for it.

Python runs one thread at a time, and the event loop must win its turn back after each system call.
"""

import time
from contextvars import ContextVar
from threading import Event

from starlette.requests import ClientDisconnect

BUSY_SECONDS, PAUSE_SECONDS = 0.005, 0.001

abandoned: ContextVar[Event | None] = ContextVar("abandoned", default=None)
_busy_until = 0.0


def note_small_request() -> None:
    global _busy_until
    _busy_until = time.monotonic() + BUSY_SECONDS


def yield_gil() -> None:
    """Call between the pieces of a long step."""
    if (is_abandoned := abandoned.get()) is None:
        return
    if is_abandoned.is_set():
        raise ClientDisconnect
    if time.monotonic() < _busy_until:
        time.sleep(PAUSE_SECONDS)

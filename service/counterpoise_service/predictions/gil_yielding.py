"""Long work in a thread pauses while small requests are coming in.

Python runs one thread at a time, and the event loop must win its turn back after each system call.
"""

import time

BUSY_SECONDS, PAUSE_SECONDS = 0.005, 0.001

_busy_until = 0.0


def note_small_request() -> None:
    global _busy_until
    _busy_until = time.monotonic() + BUSY_SECONDS


def give_way() -> None:
    """Call between steps of a fraction of a millisecond."""
    if time.monotonic() < _busy_until:
        time.sleep(PAUSE_SECONDS)

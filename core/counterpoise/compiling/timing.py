"""The clock of time budgets. It stands still while a kernel compiles, which happens only once."""

import time
from typing import Any

from counterpoise.compiling.internals import Listener, register


class _Stops(Listener):
    """Numba compiles under one lock, but a kernel's helpers compile inside it."""

    def __init__(self) -> None:
        self.depth = 0
        # The seconds lost so far, and the reading at which the clock stands. Replaced as one.
        self.state: tuple[float, float | None] = (0.0, None)

    def on_start(self, _: Any) -> None:
        self.depth += 1
        self.state = self.state[0], budget_clock()

    def on_end(self, _: Any) -> None:
        self.depth -= 1
        if not self.depth:
            self.state = time.monotonic() - budget_clock(), None


_stops = _Stops()
register("numba:compile", _stops)


def budget_clock() -> float:
    """Like `time.monotonic`, less the time that this process has spent compiling."""
    lost, stands_at = _stops.state
    return time.monotonic() - lost if stands_at is None else stands_at

"""Keeps one server process up with what others change in the database."""

import logging
import math
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from sqlalchemy.exc import SQLAlchemyError

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.25
# A database that has not answered for this long counts as unreachable.
SILENCE_SECONDS = 10


class Watcher:
    def __init__(self) -> None:
        self._answered_at = time.monotonic()

    @property
    def reaches_database(self) -> bool:
        return time.monotonic() - self._answered_at < SILENCE_SECONDS

    @contextmanager
    def running(self, *refreshes: Callable[[], object]) -> Iterator[None]:
        """Call each of `refreshes` now, and then several times a second on a thread."""
        stopping = Event()

        def watch() -> None:
            while not stopping.wait(WATCH_SECONDS):
                self._refresh(refreshes)

        self._refresh(refreshes)
        Thread(target=watch, name="watcher", daemon=True).start()
        try:
            yield
        finally:
            stopping.set()

    def _refresh(self, refreshes: tuple[Callable[[], object], ...]) -> None:
        try:
            for refresh in refreshes:
                refresh()
        except SQLAlchemyError:
            if self._answered_at > -math.inf:
                log.warning("Serving the loaded models without the database.", exc_info=True)
            self._answered_at = -math.inf
        except Exception:
            # Were this thread to end, revoked keys would go on working.
            log.exception("Could not catch up with the database.")
        else:
            self._answered_at = time.monotonic()

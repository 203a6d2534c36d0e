"""What one server process shares between its requests."""

import logging
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from threading import Event, Thread
from typing import TYPE_CHECKING

from sqlalchemy.exc import SQLAlchemyError

from counterpoise_service.access.keyring import Keyring
from counterpoise_service.database.engine import Database
from counterpoise_service.predictions.cache import ModelCache
from counterpoise_service.predictions.workload import Queues
from counterpoise_service.settings import Settings

if TYPE_CHECKING:
    from counterpoise_service.streams.recorder import Recorders

log = logging.getLogger(__name__)

WATCH_SECONDS = 0.25


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    models: ModelCache
    keys: Keyring
    # Hears the id of each new job, so that a runner in this process need not wait for its poll.
    on_queued: Callable[[str], None]
    streams: "Recorders"
    queues: Queues = field(default_factory=Queues)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Keep up with the keys and models that other processes change."""
        stopping = Event()

        def watch() -> None:
            is_cut_off = False
            while not stopping.wait(WATCH_SECONDS):
                is_cut_off = not self._refresh(is_quiet=is_cut_off)

        self._refresh(is_quiet=False)
        Thread(target=watch, name="watcher", daemon=True).start()
        try:
            yield
        finally:
            stopping.set()

    def _refresh(self, is_quiet: bool) -> bool:
        try:
            self.keys.refresh()
            self.models.refresh()
        except SQLAlchemyError:
            if not is_quiet:
                log.warning("Serving the loaded models without the database.", exc_info=True)
            return False
        return True

"""What one server process shares between its requests."""

from collections.abc import Callable
from contextlib import AbstractContextManager
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from counterpoise_service.access.keyring import Keyring
from counterpoise_service.api.watcher import Watcher
from counterpoise_service.database.engine import Database
from counterpoise_service.predictions.cache import ModelCache
from counterpoise_service.predictions.workload import Queues
from counterpoise_service.settings import Settings

if TYPE_CHECKING:
    from counterpoise_service.streams.recorder import StreamWriters


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    models: ModelCache
    keys: Keyring
    # Hears the id of each new job, so that a runner in this process need not wait for its poll.
    on_queued: Callable[[str], None]
    streams: "StreamWriters"
    # False in a command, whose child checks a job before it runs it.
    checks_jobs: bool = True
    queues: Queues = field(default_factory=Queues)
    watcher: Watcher = field(default_factory=Watcher)

    def watching(self) -> AbstractContextManager[None]:
        """Keep up with the keys and models that other processes change."""
        return self.watcher.running(self.keys.refresh, self.models.refresh)

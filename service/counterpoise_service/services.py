"""What one server process shares between its requests."""

from collections.abc import Callable
from dataclasses import dataclass

from counterpoise_service.database.engine import Database
from counterpoise_service.predictions.cache import ModelCache
from counterpoise_service.settings import Settings


@dataclass(frozen=True)
class Services:
    settings: Settings
    database: Database
    models: ModelCache
    # Hears the id of each new job, so that a runner in this process need not wait for its poll.
    on_queued: Callable[[str], None]

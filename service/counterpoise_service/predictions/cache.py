"""Loaded models by reference. A hit costs one dictionary look-up, and no SQL."""

import asyncio
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from threading import Lock
from typing import TYPE_CHECKING

from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from counterpoise import scoring
from counterpoise.errors import DamagedModelError
from counterpoise_service.database.engine import Database
from counterpoise_service.errors import NotFoundError
from counterpoise_service.models.files import policy_from_bytes, read_file
from counterpoise_service.models.lookup import current_revision, find_model
from counterpoise_service.models.orm import ModelRow
from counterpoise_service.predictions.memory import bytes_held
from counterpoise_service.predictions.micro_batching import MicroBatcher
from counterpoise_service.predictions.workload import SECONDS_PER_CELL
from counterpoise_service.settings import Settings

if TYPE_CHECKING:
    from counterpoise.scoring import Model, Policy

# For what a model builds only when it is first explained, or sent a file.
MEMORY_MARGIN, MEMORY_PER_MODEL = 1.25, 256 << 10
TIMED_ROWS = 64


@dataclass
class LoadedModel:
    """What a model's file holds, which never changes."""

    model: "Model"
    batcher: MicroBatcher
    n_bytes: int = 0
    # Of scoring one encoded row.
    row_seconds: float = 0.0
    used_at: float = field(default_factory=time.monotonic)


@dataclass(frozen=True)
class ServedModel:
    """A model under its current default decision."""

    project: str
    id: str
    name: str
    version: int
    model: "Model"
    loaded: LoadedModel
    # Rules that requests brought, already resolved, by their text.
    policies: dict[str, "Policy | None"] = field(default_factory=dict)

    def seconds_for(self, n_rows: int) -> float:
        """About how long encoding and scoring these rows takes."""
        n_cells = len(self.model.columns) + len(self.model.classes)
        return n_rows * (self.loaded.row_seconds + n_cells * SECONDS_PER_CELL)


class ModelCache:
    def __init__(self, database: Database, settings: Settings) -> None:
        self._database = database
        self._max_bytes = settings.model_cache_bytes
        self._revision: int | None = None
        self._served: dict[tuple[str, str], ServedModel] = {}
        self._loaded: dict[str, LoadedModel] = {}
        self._loading: dict[str, Lock] = {}
        self._fetching: dict[tuple[str, str, int | None], asyncio.Future[ServedModel]] = {}
        self._changing = Lock()

    @property
    def is_empty(self) -> bool:
        return not self._loaded

    def peek(self, project: str, reference: str) -> ServedModel | None:
        """The model if it is at hand. Never blocks."""
        served = self._served.get((project, reference))
        if served is not None:
            served.loaded.used_at = time.monotonic()
        return served

    async def fetch(self, project: str, reference: str) -> ServedModel:
        """`get` in one thread however many requests wait, so that other models have the rest."""
        key = (project, reference, self._revision)
        if (fetching := self._fetching.get(key)) is None:
            fetching = asyncio.ensure_future(run_in_threadpool(self.get, project, reference))
            fetching.add_done_callback(lambda _: self._fetching.pop(key))
            self._fetching[key] = fetching
        return await asyncio.shield(fetching)

    def get(self, project: str, reference: str) -> ServedModel:
        """The model, read from the database if need be. Call it off the event loop."""
        if served := self.peek(project, reference):
            return served
        # Should a change come meanwhile, the stale answer lands in a discarded dictionary.
        known = self._served
        served = known[project, reference] = read_model(
            self._database.of(project), reference, self._load
        )
        return served

    def refresh(self) -> None:
        """If any model has changed since, forget what references meant, and the deleted models."""
        with self._database.read() as session:
            if (revision := current_revision(session)) == self._revision:
                return
            ids = list(self._loaded)
            stored = set(session.scalars(select(ModelRow.id).where(ModelRow.id.in_(ids))))
        with self._changing:
            self._revision, self._served = revision, {}
            for id in set(ids) - stored:
                self._loaded.pop(id, None)

    def _load(self, database: Database, model_id: str) -> LoadedModel:
        with self._loading.setdefault(model_id, Lock()):
            try:
                if (loaded := self._loaded.get(model_id)) is None:
                    loaded = _unpack(database, model_id)
                    loaded.row_seconds = _row_seconds(loaded.model.warm())
                    loaded.n_bytes = MEMORY_PER_MODEL + int(
                        MEMORY_MARGIN * bytes_held(loaded.model)
                    )
                    self._admit(model_id, loaded)
                return loaded
            finally:
                self._loading.pop(model_id, None)

    def _admit(self, model_id: str, loaded: LoadedModel) -> None:
        """Make room by dropping the least recently used. One model is kept whatever its size."""
        with self._changing:
            room = self._max_bytes - loaded.n_bytes
            while self._loaded and sum(other.n_bytes for other in self._loaded.values()) > room:
                del self._loaded[min(self._loaded, key=lambda id: self._loaded[id].used_at)]
                self._served = {}
            self._loaded[model_id] = loaded


def read_model(
    database: Database, reference: str, load: Callable[[Database, str], LoadedModel] | None = None
) -> ServedModel:
    """Should the version be deleted while it is read, the reference is looked up again."""
    while True:
        with database.read() as session:
            row = find_model(session, reference)
            policy = row.policy
        try:
            loaded = (load or _unpack)(database, row.id)
            model = loaded.model.with_policy(policy_from_bytes(policy)) if policy else loaded.model
        except NotFoundError:
            continue
        except DamagedModelError as error:
            raise DamagedModelError(f"Cannot load {row.name}:{row.version}. {error}") from error
        return ServedModel(row.project, row.id, row.name, row.version, model, loaded)


def _unpack(database: Database, model_id: str) -> LoadedModel:
    with database.read() as session:
        content = read_file(session, model_id)
        ModelRow.find(session, model_id)  # Deleted meanwhile is not damaged.
    model = scoring.Model.from_bytes(content)
    return LoadedModel(model, MicroBatcher(model))


def _row_seconds(model: "Model") -> float:
    """In this thread's own time, which other work on the machine does not lengthen."""
    nulls = dict.fromkeys(column.name for column in model.encoder.columns)
    X, start = model.encoder.transform_rows([nulls] * TIMED_ROWS), time.thread_time()
    model.score_matrix(X)
    return (time.thread_time() - start) / TIMED_ROWS

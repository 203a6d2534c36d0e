"""One stream within one transaction."""

from dataclasses import dataclass
from datetime import datetime
from functools import cached_property
from typing import Any, Self

from sqlalchemy import Connection, bindparam, select, update
from sqlalchemy.orm import Session

from counterpoise_service.errors import NotFoundError
from counterpoise_service.streams.chunks import EntryChunks
from counterpoise_service.streams.ids import EventIds
from counterpoise_service.streams.layout import StreamLayout
from counterpoise_service.streams.orm import StreamRow
from counterpoise_service.streams.schemas import Stream


@dataclass(slots=True)
class StreamCounters:
    """The columns of a stream's row that change."""

    head: int
    generation: int
    n_events: int
    n_labelled: int
    oldest: float | None
    newest: float | None
    last_event_at: datetime | None
    last_label_at: datetime | None
    models: list[str]


class StreamGoneError(NotFoundError):
    """The stream was deleted. Its name may mean a new one."""


_TABLE: Any = StreamRow.__table__
_FIELDS = tuple(StreamCounters.__dataclass_fields__)
_READ = select(*(_TABLE.c[name] for name in _FIELDS)).where(_TABLE.c.id == bindparam("stream"))
# A key share, which each new chunk takes, need not wait for this lock.
_LOCK = _READ.with_for_update(key_share=True)
_SAVE = update(_TABLE).where(_TABLE.c.id == bindparam("stream"))


@dataclass(frozen=True)
class StreamKey:
    """What never changes about a stream."""

    project: str
    id: str
    name: str
    layout: StreamLayout

    @classmethod
    def of(cls, row: StreamRow) -> Self:
        return cls(row.project, row.id, row.name, StreamLayout.model_validate(row.layout))


class OpenStream:
    """If `locked`, other writers wait until the transaction ends, and `counters` may be saved."""

    def __init__(self, session: Session, key: StreamKey, *, locked: bool = False) -> None:
        self.key, self.layout = key, key.layout
        self.connection: Connection = session.connection()
        found = self.connection.execute(_LOCK if locked else _READ, {"stream": key.id}).first()
        if found is None:
            raise StreamGoneError(f"There is no stream {key.name!r}. It has been deleted.")
        self.counters = StreamCounters(*found)
        self.chunks = EntryChunks(self.connection, key.id, key.project)

    @classmethod
    def named(cls, session: Session, name: str, *, locked: bool = False) -> Self:
        return cls(session, StreamKey.of(StreamRow.named(session, name)), locked=locked)

    @cached_property
    def ids(self) -> EventIds:
        return EventIds(self.connection, self.key.id)

    @property
    def present(self) -> float:
        return self.layout.present(self.counters.oldest, self.counters.newest)

    @property
    def kept_from(self) -> float:
        return self.layout.kept_from(self.counters.oldest, self.counters.newest)

    def save(self) -> None:
        changed = {name: getattr(self.counters, name) for name in _FIELDS}
        self.connection.execute(_SAVE, changed | {"stream": self.key.id})


def described(row: StreamRow) -> Stream:
    layout = StreamLayout.model_validate(row.layout)
    times = {"oldest": row.oldest, "newest": row.newest}
    return Stream(
        **{name: getattr(row, name) for name in Stream.model_fields if hasattr(row, name)}
        | {name: None if time is None else layout.moment(time) for name, time in times.items()},
        **layout.model_dump(exclude={"id", "storage"}),
        id_column=layout.id,
    )

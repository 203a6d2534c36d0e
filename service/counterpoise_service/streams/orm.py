from datetime import datetime
from typing import Any, Self

from sqlalchemy import BigInteger, Double, ForeignKey, String, UniqueConstraint, select
from sqlalchemy.orm import Mapped, Session, mapped_column

from counterpoise_service.database.rows import Base, Owned, ResourceRow
from counterpoise_service.errors import NotFoundError


class StreamRow(ResourceRow, Base):
    """Times of events are days since 1970 for dates, and otherwise the numbers themselves."""

    __tablename__ = "streams"
    __table_args__ = (UniqueConstraint("project", "name"),)
    noun = "stream"

    name: Mapped[str]
    # No foreign key: a stream outlives its dataset.
    dataset_id: Mapped[str]
    # A `Layout`, which never changes.
    layout: Mapped[dict[str, Any]]
    # The position of the last entry.
    head: Mapped[int] = mapped_column(BigInteger, default=0)
    # Counts erasures. What a process derived from an earlier generation is void.
    generation: Mapped[int] = mapped_column(default=0)
    n_events: Mapped[int] = mapped_column(BigInteger, default=0)
    n_labelled: Mapped[int] = mapped_column(BigInteger, default=0)
    oldest: Mapped[float | None] = mapped_column(Double)
    newest: Mapped[float | None] = mapped_column(Double)
    last_event_at: Mapped[datetime | None]
    last_label_at: Mapped[datetime | None]
    # The ids of the models that have answered, the latest to begin last.
    models: Mapped[list[Any]] = mapped_column(default=list)

    @classmethod
    def named(cls, session: Session, name: str) -> Self:
        """By its name or its id."""
        query = select(cls).where((cls.name == name) | (cls.id == name))
        if not name.isprintable() or (row := session.scalar(query)) is None:
            raise NotFoundError(f"There is no stream {name!r}. It may have been deleted.")
        return row


class EntryChunkRow(Owned, Base):
    """Consecutive entries up to the position `last`, as one Arrow stream."""

    __tablename__ = "stream_segments"

    stream_id: Mapped[str] = mapped_column(
        ForeignKey("streams.id", ondelete="CASCADE"), primary_key=True, sort_order=-1
    )
    last: Mapped[int] = mapped_column(BigInteger, primary_key=True, autoincrement=False)
    n_entries: Mapped[int]
    oldest: Mapped[float] = mapped_column(Double)
    newest: Mapped[float] = mapped_column(Double)
    content: Mapped[bytes] = mapped_column(sort_order=1)


class EventIdRow(Base):
    """Finds an event by its id. `key` is the start of the stream's id, then the event's.

    One column, so that no plan can scan a stream's ids. No foreign key, since PostgreSQL would
    take longer over it than over the insert.
    """

    __tablename__ = "stream_ids"
    __table_args__ = ({"sqlite_with_rowid": False},)

    key: Mapped[str] = mapped_column(
        String().with_variant(String(collation="C"), "postgresql"), primary_key=True
    )
    summary: Mapped[str]

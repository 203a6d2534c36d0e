"""What all tables share, and the session that confines every statement to one project."""

import re
import uuid
from datetime import UTC, datetime
from typing import Any, ClassVar, Self

from sqlalchemy import (
    JSON,
    DateTime,
    Dialect,
    Engine,
    MetaData,
    Select,
    String,
    TypeDecorator,
    event,
    select,
)
from sqlalchemy.orm import (
    DeclarativeBase,
    Mapped,
    ORMExecuteState,
    Session,
    mapped_column,
    with_loader_criteria,
)

from counterpoise_service.errors import NotFoundError
from counterpoise_service.schemas import ID_PATTERN


def new_id() -> str:
    return uuid.uuid4().hex


def utc_now() -> datetime:
    return datetime.now(UTC)


class UtcDateTime(TypeDecorator[datetime]):
    """SQLite forgets the zone, and PostgreSQL answers in the connection's."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        if value is None:
            return None
        return value.astimezone(UTC) if value.tzinfo else value.replace(tzinfo=UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        datetime: UtcDateTime,
        dict[str, Any]: JSON(none_as_null=True),
        list[Any]: JSON(none_as_null=True),
    }


class Owned:
    """A row of one project."""

    project: Mapped[str] = mapped_column(String())


class ResourceRow(Owned):
    """A row that callers list, read and delete by its id."""

    noun: ClassVar[str]

    id: Mapped[str] = mapped_column(String(32), primary_key=True, default=new_id)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    @classmethod
    def find(cls, session: Session, id: str) -> Self:
        row = session.get(cls, id) if re.fullmatch(ID_PATTERN, id) else None
        if row is None:
            raise NotFoundError(f"There is no {cls.noun} {id!r}. It may have been deleted.")
        return row


def newest_first(table: type[ResourceRow], **equal: object) -> Select[Any]:
    """The rows whose columns equal those of the values that were given."""
    conditions = {column: value for column, value in equal.items() if value is not None}
    return select(table).filter_by(**conditions).order_by(table.created_at.desc(), table.id)


class ProjectSession(Session):
    """Adds its project to each new row, and as a condition to each select, update and delete."""

    def __init__(self, engine: Engine, project: str | None) -> None:
        super().__init__(engine, expire_on_commit=False)
        self.project = project


@event.listens_for(ProjectSession, "do_orm_execute")
def _confine(state: ORMExecuteState) -> None:
    assert isinstance(state.session, ProjectSession)
    project = state.session.project
    if project is not None and (state.is_select or state.is_update or state.is_delete):
        condition = with_loader_criteria(
            Owned, lambda row: row.project == project, include_aliases=True
        )
        state.statement = state.statement.options(condition)


@event.listens_for(ProjectSession, "before_attach")
def _stamp(session: ProjectSession, row: object) -> None:
    if isinstance(row, Owned) and session.project is not None:
        row.project = session.project

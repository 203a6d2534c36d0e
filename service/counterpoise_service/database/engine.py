"""Connections and transactions, alike on SQLite and PostgreSQL."""

import sqlite3
from collections.abc import Callable, Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, TypeAlias

from pydantic_core import from_json, to_json
from sqlalchemy import URL, Connection, Engine, create_engine, event, make_url
from sqlalchemy.exc import ArgumentError
from sqlalchemy.orm import Session

from counterpoise_service.database.rows import ProjectSession
from counterpoise_service.errors import SetupError
from counterpoise_service.settings import Settings

DRIVERS = {"sqlite": "sqlite", "postgres": "postgresql+psycopg", "postgresql": "postgresql+psycopg"}
POOL_SIZE = 8
# Unless the URL says otherwise, a server that has vanished is noticed within half a minute.
POSTGRESQL_DEFAULTS = {
    "connect_timeout": "10",
    "keepalives_idle": "10",
    "keepalives_interval": "5",
    "keepalives_count": "3",
    # Keepalives are sent only while nothing else waits to be acknowledged.
    "tcp_user_timeout": "15000",
    "application_name": "counterpoise",
}
# The oldest that is tested. It has no RETURNING.
OLDEST_SQLITE = (3, 34)
SQLITE_WAIT_SECONDS = 120
SQLITE_PRAGMAS = (
    "foreign_keys = ON",
    "synchronous = FULL",
    "secure_delete = ON",
    f"journal_size_limit = {32 << 20}",
)


AccessCheck: TypeAlias = Callable[[Session | None], None]


def _anyone(writing: Session | None) -> None:
    """The service's own work needs no key."""


@dataclass(frozen=True)
class Database:
    """The database as one project sees it or, with no project, all of it."""

    engine: Engine
    project: str | None = None
    # Raises unless the caller may still act. A write passes its session.
    check_access: AccessCheck = _anyone

    @classmethod
    def connect(cls, settings: Settings) -> "Database":
        url = database_url(settings)
        is_sqlite = url.drivername == "sqlite"
        if is_sqlite and sqlite3.sqlite_version_info < OLDEST_SQLITE:
            raise SetupError(
                f"This Python has SQLite {sqlite3.sqlite_version}, and Counterpoise needs "
                f"{'.'.join(map(str, OLDEST_SQLITE))} or later. Upgrade it, or use PostgreSQL."
            )
        engine = create_engine(
            url,
            json_serializer=lambda value: to_json(value, inf_nan_mode="null").decode(),
            json_deserializer=from_json,
            hide_parameters=True,
            pool_pre_ping=not is_sqlite,
            # Through PgBouncer, the next transaction may get another server connection.
            connect_args={} if is_sqlite else {"prepare_threshold": None},
            pool_size=POOL_SIZE,
            # SQLite's readers must not queue behind writers that are waiting for its lock.
            max_overflow=-1 if is_sqlite else POOL_SIZE,
        )
        if is_sqlite:
            event.listen(engine, "connect", _configure_sqlite)
            event.listen(engine, "begin", _begin_sqlite)
        return cls(engine)

    def of(self, project: str, check_access: AccessCheck = _anyone) -> "Database":
        return replace(self, project=project, check_access=check_access)

    @contextmanager
    def read(self) -> Iterator[Session]:
        self.check_access(None)
        with ProjectSession(self.engine, self.project) as session:
            yield session

    @contextmanager
    def write(self) -> Iterator[Session]:
        """One transaction, committed on leaving. Keep it short: SQLite has one writer."""
        engine = self.engine.execution_options(writes=True)
        with ProjectSession(engine, self.project) as session, session.begin():
            self.check_access(session)
            yield session


def database_url(settings: Settings) -> URL:
    if settings.database_url is None:
        return URL.create("sqlite", database=str(settings.data_dir / "counterpoise.db"))
    try:
        url = make_url(settings.database_url)
        url = url.set(drivername=DRIVERS[url.get_backend_name()])
    except (ArgumentError, KeyError, ValueError):
        raise SetupError(
            "The database URL must look like sqlite:///file.db or postgresql://user@host/name."
        ) from None
    if url.drivername == "sqlite" and url.database in (None, "", ":memory:"):
        raise SetupError("SQLite needs a file, since jobs run in other processes.")
    return (
        url if url.drivername == "sqlite" else url.set(query={**POSTGRESQL_DEFAULTS, **url.query})
    )


def create_sqlite_file(path: Path) -> None:
    """Make a private file that shrinks on deletion and whose readers never wait."""
    path.touch(mode=0o600)
    with closing(sqlite3.connect(path, timeout=SQLITE_WAIT_SECONDS)) as connection:
        connection.executescript(
            "PRAGMA page_size = 16384; PRAGMA auto_vacuum = FULL; PRAGMA journal_mode = WAL"
        )


def _configure_sqlite(connection: sqlite3.Connection, _: Any) -> None:
    connection.isolation_level = None
    connection.execute(f"PRAGMA busy_timeout = {SQLITE_WAIT_SECONDS * 1000}")
    for pragma in SQLITE_PRAGMAS:
        connection.execute(f"PRAGMA {pragma}")


def _begin_sqlite(connection: Connection) -> None:
    # A transaction that reads first and asks for the lock later fails instead of waiting.
    writes = connection.get_execution_options().get("writes")
    connection.exec_driver_sql("BEGIN IMMEDIATE" if writes else "BEGIN")

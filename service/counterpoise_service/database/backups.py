"""A backup is a SQLite database, whatever it was taken from, and restores into either kind."""

import shutil
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from sqlalchemy import URL, Connection, LargeBinary, Table, delete, insert, select, text
from sqlalchemy.exc import DBAPIError

import counterpoise_migrations as migrations
import counterpoise_service.app  # noqa: F401  (declares every table)
from counterpoise_service.database.engine import Database
from counterpoise_service.database.rows import Base, Owned
from counterpoise_service.database.startup import open_database, revision_of
from counterpoise_service.errors import SetupError
from counterpoise_service.settings import Settings

ROWS_AT_ONCE = 2000


def back_up(settings: Settings, path: Path) -> None:
    """Write one moment's state to a new file, while servers keep running. It appears whole."""
    if path.exists():
        raise SetupError(f"{path} exists already. Choose another name.")
    with _explained("back up"), _snapshot(Database.connect(settings)) as source:
        if revision_of(source) != migrations.HEAD:
            raise SetupError("The database is empty, or of another release. Back it up with that.")
        with tempfile.TemporaryDirectory(prefix=".backup-", dir=path.parent) as folder:
            with _database_at(copy := Path(folder, "copy.db")) as target:
                _copy(source, target)
            copy.replace(path)


def restore(settings: Settings, path: Path) -> None:
    """Fill an empty database, in one transaction. An older backup is upgraded on the way."""
    target = open_database(settings)
    with _explained("restore"), tempfile.TemporaryDirectory(dir=settings.scratch_dir) as folder:
        shutil.copyfile(path, copy := Path(folder, "copy.db"))
        if not _is_backup(copy):
            raise SetupError(f"{path} is no backup of Counterpoise, or is damaged.")
        with _database_at(copy) as backup, _snapshot(backup) as source:
            _copy(source, target)
    target.engine.dispose()


def _copy(source: Connection, target: Database) -> None:
    with target.write() as session:
        if any(session.scalar(select(kind).limit(1)) for kind in _kinds_of_users_rows()):
            raise SetupError("The database holds data already. Restore into a new one.")
        for table in Base.metadata.sorted_tables:
            session.execute(delete(table))
            query = select(table).execution_options(yield_per=_rows_at_once(table))
            for rows in source.execute(query).mappings().partitions():
                session.execute(insert(table), [dict(row) for row in rows])


def _kinds_of_users_rows() -> list[type]:
    return [m.class_ for m in Base.registry.mappers if issubclass(m.class_, Owned)]


def _rows_at_once(table: Table) -> int:
    return 1 if any(isinstance(c.type, LargeBinary) for c in table.columns) else ROWS_AT_ONCE


def _is_backup(path: Path) -> bool:
    try:
        with _snapshot(Database.connect(_settings_of(path))) as connection:
            is_whole = connection.scalar(text("PRAGMA quick_check")) == "ok"
            return is_whole and revision_of(connection) is not None
    except DBAPIError:
        return False


def _settings_of(path: Path) -> Settings:
    url = URL.create("sqlite", database=str(path)).render_as_string()
    return Settings(data_dir=path.parent, database_url=url)


@contextmanager
def _database_at(path: Path) -> Iterator[Database]:
    database = open_database(_settings_of(path))
    try:
        yield database
    finally:
        # Closing the last connection moves SQLite's log into the file.
        database.engine.dispose()


@contextmanager
def _snapshot(database: Database) -> Iterator[Connection]:
    try:
        with database.engine.connect() as connection:
            if connection.dialect.name == "postgresql":
                connection.execution_options(isolation_level="REPEATABLE READ")
            yield connection
    finally:
        database.engine.dispose()


@contextmanager
def _explained(action: str) -> Iterator[None]:
    try:
        yield
    except DBAPIError as error:
        raise SetupError(f"Cannot {action} the database: {error.orig}") from error

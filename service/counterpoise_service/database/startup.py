"""Make the data folder and bring the database's tables up to date."""

import fcntl
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from sqlalchemy import Connection, inspect, text
from sqlalchemy.exc import DBAPIError

import counterpoise_migrations as migrations
from counterpoise_service.database.engine import Database, create_sqlite_file
from counterpoise_service.errors import SetupError
from counterpoise_service.settings import Settings

POSTGRESQL_MIGRATION_LOCK = 0x636F756E746572
ABANDONED_AFTER_SECONDS = 24 * 3600


def open_database(settings: Settings) -> Database:
    """Connect and migrate. Any number of processes may do so at once."""
    database = Database.connect(settings)
    url = database.engine.url
    try:
        settings.data_dir.mkdir(mode=0o700, parents=True, exist_ok=True)
        settings.scratch_dir.mkdir(mode=0o700, exist_ok=True)
        _sweep(settings.scratch_dir)
        if url.drivername == "sqlite":
            with _locked(settings.data_dir / "startup.lock"):
                if not (path := Path(str(url.database))).exists() or not path.stat().st_size:
                    create_sqlite_file(path)
        _migrate(database)
    except OSError as error:
        raise SetupError(f"Cannot use {error.filename}: {error.strerror}.") from error
    except DBAPIError as error:
        # The URL's query may hold a password too.
        shown = url.set(query={})
        raise SetupError(f"Cannot open the database {shown}: {error.orig}") from error
    return database


def _migrate(database: Database) -> None:
    with database.engine.connect() as connection:
        if revision_of(connection) == migrations.HEAD:
            return
    with database.write() as session:
        connection = session.connection()
        if connection.dialect.name == "postgresql":
            connection.execute(text(f"SELECT pg_advisory_xact_lock({POSTGRESQL_MIGRATION_LOCK})"))
        if (revision := revision_of(connection)) not in (None, *migrations.REVISIONS):
            raise SetupError(
                f"The database is at revision {revision!r}, from a newer release of Counterpoise. "
                "Upgrade Counterpoise to use it."
            )
        migrations.upgrade(connection)


def revision_of(connection: Connection) -> str | None:
    if not inspect(connection).has_table("alembic_version"):
        return None
    return connection.scalar(text("SELECT version_num FROM alembic_version"))


@contextmanager
def _locked(path: Path) -> Iterator[None]:
    with path.open("w") as file:
        fcntl.flock(file, fcntl.LOCK_EX)
        yield


def _sweep(scratch_dir: Path) -> None:
    """Remove the uploads and exports that a killed server left behind."""
    for folder in [*scratch_dir.glob("upload-*"), *scratch_dir.glob("counterpoise-*")]:
        with suppress(FileNotFoundError):
            if time.time() - folder.stat().st_mtime > ABANDONED_AFTER_SECONDS:
                shutil.rmtree(folder)

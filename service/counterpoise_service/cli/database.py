"""The commands that work on the database itself."""

from pathlib import Path
from typing import Annotated

import typer

from counterpoise_service.cli.connecting import settings_of
from counterpoise_service.cli.options import StoreFlags, file_argument


def backup(file: Annotated[Path, typer.Argument(help="The new file.")], store: StoreFlags) -> None:
    """Write everything, of every project, to one file. Servers may keep running."""
    from counterpoise_service.database import backups

    backups.back_up(settings_of(store), file.absolute())


def restore(
    file: Annotated[Path, file_argument("What `db backup` wrote.")], store: StoreFlags
) -> None:
    """Fill a new database from a backup. Either may be SQLite or PostgreSQL."""
    from counterpoise_service.database import backups

    backups.restore(settings_of(store), file)


def upgrade(store: StoreFlags) -> None:
    """Create or migrate the tables. Every other command does so when it starts."""
    from counterpoise_service.database.startup import open_database

    open_database(settings_of(store)).engine.dispose()

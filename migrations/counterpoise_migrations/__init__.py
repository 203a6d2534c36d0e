"""The database's schema, as Alembic migrations."""

from sqlalchemy import Connection

# Oldest first. Knowing them spares an up-to-date database the import of Alembic at each start.
REVISIONS = ("0001", "0002", "0003", "0004", "0005")
HEAD = REVISIONS[-1]


def upgrade(connection: Connection) -> None:
    """Apply the missing migrations, inside the caller's transaction."""
    from alembic import command
    from alembic.config import Config

    config = Config(attributes={"connection": connection})
    config.set_main_option("script_location", "counterpoise_migrations:")
    command.upgrade(config, HEAD)

"""The rows that a SQL query gives."""

from collections.abc import Iterator
from contextlib import closing, contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.cells.parsing import plain


@dataclass(frozen=True)
class Query:
    """A SQL query, to give wherever a file's path is taken. It runs in the caller's process.

    Parameters
    ----------
    sql : str
        One statement that gives rows. It is sent as written.
    database : str or connection
        A SQLAlchemy URL such as `postgresql://me@host/sales`, on which nothing is committed, or
        an open connection of any kind that `polars.read_database` takes.

    Examples
    --------
    >>> from counterpoise import Query
    >>> Query("select 1 as n", "sqlite://").to_frame()["n"].to_list()
    [1]
    """

    sql: str
    database: Any = field(repr=False)

    def to_frame(self) -> pl.DataFrame:
        """Run the query."""
        try:
            with _connected(self.database) as connection:
                frame = pl.read_database(self.sql, connection, infer_schema_length=None)
        except TableError:
            raise
        # Drivers share no class of errors.
        except Exception as error:
            reason = str(error).strip().partition("\n")[0].rstrip(".")
            raise TableError(f"The query failed: {reason}.") from error
        if not frame.height:
            raise TableError("The query gave no rows.")
        return frame.with_columns(plain(cells) for cells in frame if cells.dtype == pl.Object)


@contextmanager
def _connected(database: Any) -> Iterator[Any]:
    if not isinstance(database, str):
        yield database
        return
    from sqlalchemy import NullPool, create_engine, make_url

    if "://" not in database:
        raise TableError(
            "The database is no URL, such as postgresql://me@host/sales or sqlite:///sales.db."
        )
    url = make_url(database)
    if url.drivername == "postgres":
        url = url.set(drivername="postgresql")
    path = url.database if url.get_backend_name() == "sqlite" and not url.query else None
    if path and not Path(path).is_file():
        # SQLite would make an empty one.
        raise TableError(f"There is no database at {path!r}.")
    # The driver's own cursor takes no % or : in the query for a parameter.
    with closing(create_engine(url, poolclass=NullPool).raw_connection()) as connection:
        yield connection.cursor()

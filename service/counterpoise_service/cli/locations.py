"""The argument that says where a table lives, and the flag that makes it a database."""

import inspect
import re
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Annotated, Any

import typer

from counterpoise.errors import InputError

QUERY = Annotated[
    str | None,
    typer.Option(
        "--query",
        help="Read this query's rows; FILE is the database.",
        metavar="SQL",
        envvar="COUNTERPOISE_QUERY",
        show_envvar=False,
    ),
]


def table_argument(help: str) -> Any:
    return typer.Argument(help=help, parser=location)


def location(text: str) -> Path | str:
    """A path that names nothing is refused before any store is opened."""
    if (path := Path(text)).exists():
        return path
    if not re.search(r"://|[*?\[]", text):
        raise typer.BadParameter(f"File {text!r} does not exist.")
    return text


def with_query(command: Callable[..., None]) -> Callable[..., None]:
    """Offer --query on a command that reads one table, which then gets a `Query` as its `file`."""
    signature = inspect.signature(command)
    if not {"file", "reading"} <= signature.parameters.keys():
        return command

    @wraps(command)
    def querying(*, file: Any, query: str | None, **values: Any) -> None:
        if query is not None:
            from counterpoise.tables import Query

            if file is None:
                raise InputError("Give the database's URL, as in postgresql://me@host/sales.")
            file = Query(query, f"sqlite:///{file}" if isinstance(file, Path) else file)
        command(file=file, **values)

    flag = inspect.Parameter(
        "query", inspect.Parameter.KEYWORD_ONLY, default=None, annotation=QUERY
    )
    querying.__signature__ = signature.replace(  # type: ignore[attr-defined]
        parameters=[*signature.parameters.values(), flag]
    )
    return querying

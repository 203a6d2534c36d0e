"""Where a table lives: a file, a folder, a pattern of files, an object store or a database.

Each becomes local files, which the readers of formats then take like any other.
"""

import os
import shutil
import tempfile
import zipfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TypeAlias, TypeGuard
from urllib.parse import urlsplit

from counterpoise.errors import TableError
from counterpoise.tables.locations.folders import is_pattern, listed_files, split_pattern
from counterpoise.tables.locations.object_stores import download, is_address
from counterpoise.tables.locations.queries import Query

Location: TypeAlias = str | os.PathLike[str] | Query

__all__ = [
    "Location",
    "Query",
    "as_one_file",
    "is_location",
    "local_files",
    "name_of",
    "naming_unopened",
]


def is_location(data: object) -> TypeGuard[Location]:
    return isinstance(data, str | os.PathLike | Query)


@contextmanager
def local_files(location: Location) -> Iterator[Path | dict[str, Path]]:
    """The table's one file, or its files in order, by their paths within their folder."""
    # A file's own name may well hold brackets.
    if not isinstance(location, Query) and (path := Path(location).expanduser()).is_file():
        yield path
        return
    with tempfile.TemporaryDirectory(prefix="counterpoise-") as scratch:
        copy = Path(scratch) / "table"
        if isinstance(location, Query):
            location.to_frame().write_parquet(copy, compression="lz4")
            yield copy
        elif isinstance(location, str) and is_address(location):
            yield download(location, Path(scratch))
        elif path.is_dir() or (is_pattern(str(path)) and not path.exists()):
            yield listed_files(path)
        else:
            # A pipe has no length, and can be read only once.
            with naming_unopened(path), path.open("rb") as pipe, copy.open("wb") as file:
                shutil.copyfileobj(pipe, file)
            yield copy


@contextmanager
def as_one_file(location: Location) -> Iterator[Path]:
    """For sending. Several files become a zip archive, of the same bytes whenever they are."""
    with local_files(location) as files:
        if isinstance(files, Path):
            yield files
            return
        with tempfile.TemporaryDirectory(prefix="counterpoise-") as scratch:
            with zipfile.ZipFile(packed := Path(scratch) / "table.zip", "w") as archive:
                for name, path in files.items():
                    member = archive.open(zipfile.ZipInfo(name), "w", force_zip64=True)
                    with member, naming_unopened(path), path.open("rb") as file:
                        shutil.copyfileobj(file, member, 1 << 20)
            yield packed


def name_of(location: Location) -> str:
    """A name for the table, which holds no password or signature that its address may."""
    if isinstance(location, Query):
        # Models are named after their table, and those of two queries are not versions of one.
        return f"query-{zlib.crc32(ascii(location.sql.split()).encode()):08x}"
    text = os.fspath(location)
    if is_address(text):
        parts = urlsplit(text)
        path = Path("/", parts.hostname or "", parts.path.lstrip("/"))
    else:
        path = Path(os.path.abspath(text))  # noqa: PTH100
    named = path if os.path.exists(text) else split_pattern(path)[0]  # noqa: PTH110
    return "".join(filter(str.isprintable, named.name))[:255] or "dataset"


@contextmanager
def naming_unopened(path: Path) -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise TableError(f"The file {str(path)!r} cannot be opened: {error.strerror}.") from None

"""Rows that a command writes to a file, or to standard output."""

import sys
from collections.abc import Iterable
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

from counterpoise.errors import InputError
from counterpoise_service.cli.options import flag
from counterpoise_service.terminal import printable

if TYPE_CHECKING:
    from counterpoise.tables import OutputFormat

FORMATS: dict[str, "OutputFormat"] = {
    ".csv": "csv",
    ".json": "json",
    ".parquet": "parquet",
    ".arrow": "arrow",
}

Output = Annotated[
    Path | None,
    flag(
        "--output", "Write the rows to this .csv, .json, .parquet or .arrow.", "-o", dir_okay=False
    ),
]


def format_of(output: Path | None, source: object) -> "OutputFormat":
    """Ask before the work, so that a slip in the path costs nothing."""
    if output is None:
        return "csv"
    if output.suffix.lower() not in FORMATS:
        raise InputError(f"The output's name must end in one of {', '.join(FORMATS)}.")
    check_folder(output)
    if isinstance(source, Path) and output.exists() and output.samefile(source):
        raise InputError("The output would overwrite the input. Choose another name.")
    if isinstance(source, Path | str) and _is_among(output.resolve(), Path(source).resolve()):
        raise InputError("The output would be among the input's files. Choose another folder.")
    return FORMATS[output.suffix.lower()]


def _is_among(file: Path, table: Path) -> bool:
    """`table` is a folder or a pattern."""
    return any(path == table or path.match(str(table)) for path in (file, *file.parents))


def check_folder(output: Path) -> None:
    if not output.parent.is_dir():
        raise InputError(f"There is no folder {str(output.parent)!r} for the output.")


def write(pieces: Iterable[bytes], output: Path | None) -> None:
    """A file appears whole or not at all."""
    if output is None and sys.stdout.isatty():
        for text in b"".join(pieces).decode().splitlines():
            print(printable(text))
    elif output is None:
        sys.stdout.buffer.writelines(pieces)
    else:
        partial = output.with_name(f".{output.name}.partial")
        try:
            with partial.open("wb") as file:
                file.writelines(pieces)
            partial.replace(output)
        finally:
            partial.unlink(missing_ok=True)

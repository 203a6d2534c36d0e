"""The files of a folder, or those that a pattern such as logs/2024-*/*.csv matches."""

import glob
from itertools import takewhile
from pathlib import Path

from counterpoise.errors import TableError
from counterpoise.tables.formats.parts import table_parts


def is_pattern(text: str) -> bool:
    return any(sign in text for sign in "*?[")


def split_pattern(pattern: Path) -> tuple[Path, str]:
    """The folder that a pattern starts from, and the rest of the pattern."""
    folder = Path(*takewhile(lambda part: not is_pattern(part), pattern.parts))
    return folder, str(pattern.relative_to(folder))


def listed_files(path: Path) -> dict[str, Path]:
    folder, pattern = (path, "**") if path.is_dir() else split_pattern(path)
    matched = {Path(name) for name in glob.glob(pattern, root_dir=folder, recursive=True)}  # noqa: PTH207
    if not pattern.endswith("**"):
        # A pattern may match folders, as year=202* does.
        inner = (found for name in matched for found in (folder / name).rglob("*"))
        matched.update([found.relative_to(folder) for found in inner])
    sizes = {n.as_posix(): (folder / n).stat().st_size for n in matched if (folder / n).is_file()}
    if not (names := table_parts(sizes)):
        raise TableError(f"There is no file with any content at {str(path)!r}.")
    return {name: folder / name for name in names}

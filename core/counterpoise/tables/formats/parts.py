"""Several files that are one table: the days of a log, or the partitions that Spark wrote."""

import re
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from typing import TypeAlias
from urllib.parse import unquote

import polars as pl

from counterpoise.errors import InputError, LimitError, TableError
from counterpoise.notices import Notice
from counterpoise.tables.formats.non_data_rows import warn_once, without_empty_rows
from counterpoise.tables.formats.source import BATCH_CELLS, Source
from counterpoise.tables.names import unique_names
from counterpoise.tables.options import Limits
from counterpoise.wording import listed

# Opens the file of this name, for as long as the stack lasts.
OpenPart: TypeAlias = Callable[[str, ExitStack], Source]

# What writers leave beside their data: _SUCCESS, .part-0.crc, __MACOSX, Excel's ~$ locks.
HIDDEN = (".", "_", "~$")
MAX_PARTS = 10_000
_MOST_WARNINGS = 20
_PARTITION = re.compile(r"([^/=]+)=([^/]*)/")
_NO_VALUE = ("", "__HIVE_DEFAULT_PARTITION__")
_WHOLE = re.compile(r"0|-?[1-9][0-9]{0,17}")


def table_parts(sizes: Mapping[str, int]) -> list[str]:
    """Of files with these paths and sizes, those that hold rows, with part-2 before part-10."""
    if any("_delta_log/" in name for name in sizes):
        raise TableError(
            "The files are a Delta table, and may hold rows that were deleted from it. "
            "Give the frame of `polars.read_delta`."
        )
    names = [name for name, size in sizes.items() if size and not _is_hidden(name, len(sizes))]
    if len(names) > MAX_PARTS:
        raise LimitError(f"The table has {len(names):,} files, past the limit of {MAX_PARTS:,}.")
    return sorted(names, key=lambda name: (re.sub("[0-9]+", lambda n: n[0].zfill(20), name), name))


def _is_hidden(name: str, n_files: int) -> bool:
    steps = (step for step in name.split("/") if step.strip(".") and "=" not in step)
    return n_files > 1 and any(step.startswith(HIDDEN) for step in steps)


def open_parts(files: list[str], open_part: OpenPart, limits: Limits) -> Source:
    """The files' rows in order. A folder named like year=2024 gives its files a column."""
    with _naming(files[0]), ExitStack() as stack:
        first = open_part(files[0], stack)
    partitions = _partitions(files, first)
    limits.check_columns(len(first.names) + partitions.width)
    warnings: list[str] = []
    if len(files) > 1:
        message = f"Read {len(files):,} files as one table: {listed(files, 3)}."
        warnings.append(Notice("files_joined", message, n_files=len(files)))

    part_rows = [0] * len(files)

    def frames(parts: range, numbers: Collection[str]) -> Iterator[pl.DataFrame]:
        n_bytes = 0.0
        for at in parts:
            file, part_rows[at] = files[at], 0
            labels = [pl.lit(cells[at], cells.dtype).alias(cells.name) for cells in partitions]
            with _naming(file), ExitStack() as stack:
                _check_alike(part := open_part(file, stack), first, files[0])
                for frame in part.read(numbers):
                    limits.check_bytes(n_bytes := n_bytes + frame.estimated_size())
                    frame = without_empty_rows(frame) if part.has_blank_rows else frame
                    frame = frame if part.names == first.names else frame[first.names]
                    part_rows[at] += frame.height
                    yield frame.with_columns(labels) if labels else frame
            for warning in part.warnings[: max(0, _MOST_WARNINGS - len(warnings))]:
                warn_once(warnings, warning)

    return replace(
        first,
        names=[*first.names, *partitions.columns],
        read=lambda numbers: _in_batches(frames(range(len(files)), numbers)),
        read_parts=lambda parts, numbers: _in_batches(frames(parts, numbers)),
        part_rows=part_rows,
        warnings=warnings,
        has_blank_rows=False,
    )


def _partitions(files: list[str], first: Source) -> pl.DataFrame:
    """A row for each file, of the columns that its folders name and that it does not hold."""
    found = [dict(_PARTITION.findall(file)) for file in files]
    keys = list(dict.fromkeys(key for labels in found for key in labels))
    columns = []
    for key, name in zip(keys, unique_names([unquote(key) for key in keys], []), strict=True):
        texts = [
            None if (text := row.get(key, "")) in _NO_VALUE else unquote(text) for row in found
        ]
        cells = pl.Series(name, texts, pl.String)
        if first.is_typed and all(_WHOLE.fullmatch(text) for text in texts if text):
            cells = cells.cast(pl.Int64)
        columns += [cells] * (name not in first.names)
    return pl.DataFrame(columns)


def _check_alike(part: Source, first: Source, first_file: str) -> None:
    if lacking := sorted(set(first.names).difference(part.names)):
        fault = f"It lacks {listed(lacking)}, which {first_file!r} has"
    elif extra := sorted(set(part.names).difference(first.names)):
        fault = f"It has {listed(extra)}, which {first_file!r} lacks"
    elif part.is_typed != first.is_typed:
        fault = f"It is not in the format of {first_file!r}"
    else:
        return
    raise TableError(f"{fault}. Give only the files of one table, as with a pattern like *.csv.")


def _in_batches(frames: Iterable[pl.DataFrame]) -> Iterator[pl.DataFrame]:
    """Small files are joined, since much of the work on a batch does not depend on its size."""
    held: list[pl.DataFrame] = []
    n_cells = 0
    for frame in frames:
        if held and (n_cells > BATCH_CELLS // 4 or frame.dtypes != held[0].dtypes):
            yield pl.concat(held)
            held, n_cells = [], 0
        held.append(frame)
        n_cells += frame.height * frame.width
    if held:
        yield pl.concat(held)


@contextmanager
def _naming(file: str) -> Iterator[None]:
    try:
        yield
    except InputError as error:
        raise type(error)(f"In {file!r}: {error}") from None

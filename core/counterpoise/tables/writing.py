"""Stream frames out as CSV, JSON, Parquet or Arrow."""

import tempfile
from collections.abc import Iterable, Iterator
from itertools import chain
from pathlib import Path
from typing import Literal, TypeAlias

import polars as pl

from counterpoise.tables.cells.formulas import guarded

OutputFormat: TypeAlias = Literal["csv", "parquet", "json", "arrow"]

MEDIA_TYPES: dict[OutputFormat, str] = {
    "csv": "text/csv; charset=utf-8",
    "json": "application/json",
    "parquet": "application/vnd.apache.parquet",
    "arrow": "application/vnd.apache.arrow.file",
}
_CHUNK_BYTES = 1 << 20


def write_batches(frames: Iterable[pl.DataFrame], format: OutputFormat) -> Iterator[bytes]:
    """Write frames as one file, without holding them all in memory.

    Parameters
    ----------
    frames : iterable of polars.DataFrame
        They share their columns and dtypes.
    format : {"csv", "json", "parquet", "arrow"}
        In CSV, text that a spreadsheet would run as a formula gets an apostrophe before it.

    Returns
    -------
    iterator of bytes
        The file, piece by piece.

    Examples
    --------
    >>> import polars as pl
    >>> from counterpoise.tables import write_batches
    >>> b"".join(write_batches([pl.DataFrame({"n": [1]}), pl.DataFrame({"n": [2]})], "json"))
    b'[{"n":1},{"n":2}]'
    """
    if format == "csv":
        return _csv(frames)
    if format == "json":
        return _json(frames)
    return _columnar(frames, format)


def _csv(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    for position, frame in enumerate(frames):
        if position == 0:
            names = pl.DataFrame([pl.Series(frame.columns, dtype=pl.String)])
            yield guarded(names).transpose().write_csv(include_header=False).encode()
        yield guarded(frame).write_csv(include_header=False).encode()


def _json(frames: Iterable[pl.DataFrame]) -> Iterator[bytes]:
    opening = b"["
    for frame in frames:
        if frame.height:
            yield opening + frame.write_json().encode()[1:-1]
            opening = b","
    yield b"]" if opening == b"," else b"[]"


def _columnar(frames: Iterable[pl.DataFrame], format: OutputFormat) -> Iterator[bytes]:
    """These formats end in an index of the whole file, so the frames gather on disk first."""
    remaining = iter(frames)
    first = next(remaining, pl.DataFrame())
    with tempfile.TemporaryDirectory(prefix="counterpoise-") as folder:
        parts: list[Path] = []
        for frame in chain([first], remaining):
            parts.append(Path(folder, f"{len(parts)}.arrow"))
            frame.write_ipc(parts[-1], compression="lz4")
        whole, path = pl.scan_ipc(parts, glob=False), Path(folder, "whole")
        if format == "parquet":
            whole.sink_parquet(path, row_group_size=65_536)
        else:
            # Readers in other languages do not all know Polars' newer string layout.
            whole.sink_ipc(path, compression="uncompressed", compat_level=pl.CompatLevel.oldest())
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk

"""Tables at an address such as s3://bucket/logs/, which Polars fetches.

It gives no raw bytes, so Parquet and Arrow come as rows, and text comes as lines.
"""

import re
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from urllib.parse import urlsplit

import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.formats.parts import HIDDEN, table_parts
from counterpoise.tables.locations.folders import split_pattern

_SCHEME = re.compile(r"([a-z][a-z0-9+]+)://")
_STORES = ("s3", "s3a", "gs", "gcs", "az", "azure", "abfs", "abfss", "adl", "http", "https")
_TEXT_NAME = re.compile(r"(?i)\.(?:csv|tsv|txt|dat|arff|json|jsonl|ndjson)(?:\.gz)?$")


def is_address(text: str) -> bool:
    return bool(_SCHEME.match(text))


def download(address: str, scratch: Path) -> Path | dict[str, Path]:
    """Copies in `scratch` of one object, or of those under a prefix or that a pattern matches."""
    if (scheme := address.partition(":")[0]) not in _STORES:
        raise TableError(
            f"{scheme}:// is not the address of an object store, such as s3://, gs:// or az://. "
            "A database needs a query."
        )
    # In a web address, a question mark starts a signature.
    is_glob = not scheme.startswith("http")
    with _naming_failure(address):
        if not _TEXT_NAME.search(address) and (scan := _columnar(address, is_glob)) is not None:
            scan.sink_parquet(copy := scratch / "table", compression="lz4")
            return copy
        copies = _copied_lines(address, is_glob, scratch)
    folder = str(split_pattern(Path(address))[0])
    if len(copies) == 1 and (not is_glob or str(Path(next(iter(copies)))) == folder):
        return copies.popitem()[1]
    files = {str(Path(key)).removeprefix(folder).lstrip("/"): copy for key, copy in copies.items()}
    if not (names := table_parts({name: copy.stat().st_size for name, copy in files.items()})):
        raise TableError(f"There is no file with any content at {_shown(address)!r}.")
    return {name: files[name] for name in names}


def _columnar(address: str, is_glob: bool) -> pl.LazyFrame | None:
    """None if the first object is neither Parquet nor Arrow."""
    for scan in (
        pl.scan_parquet(address, glob=is_glob, hive_partitioning=True, hidden_file_prefix=HIDDEN),
        pl.scan_ipc(address, glob=is_glob, hive_partitioning=True),
    ):
        try:
            scan.collect_schema()
        except pl.exceptions.ComputeError as error:
            if not re.search("(?i)out.of.spec|smaller than the minimum", str(error)):
                raise
        else:
            return scan
    return None


def _copied_lines(address: str, is_glob: bool, scratch: Path) -> dict[str, Path]:
    copies: dict[str, Path] = {}
    for batch in pl.scan_lines(address, glob=is_glob, include_file_paths="key").collect_batches():
        for (key,), lines in batch.group_by("key", maintain_order=True):
            with copies.setdefault(key, scratch / str(len(copies))).open("ab") as copy:
                lines.select("line").write_csv(copy, include_header=False, quote_style="never")
    return copies


@contextmanager
def _naming_failure(address: str) -> Iterator[None]:
    try:
        yield
    except (pl.exceptions.PolarsError, OSError) as error:
        reason = str(error).replace(address, _shown(address)).partition("\n")[0].rstrip(".")
        if re.search("Object at location .* not found", reason):
            reason = "there is no such object. The address of a folder ends in a slash"
        elif "invalid utf8" in reason:
            reason = "it is not Parquet, Arrow or UTF-8 text. Download it, and give its path"
        raise TableError(f"{_shown(address)!r} cannot be read: {reason}.") from None


def _shown(address: str) -> str:
    """Without the password or signature of a web address."""
    if not address.startswith("http"):
        return address
    parts = urlsplit(address)
    return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

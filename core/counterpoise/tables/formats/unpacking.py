"""Get at a file's content: undo its compression, and make its text UTF-8."""

import codecs
import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO

import chardet

from counterpoise.errors import TableError
from counterpoise.tables.options import Limits

CHUNK_BYTES = 1 << 17
NOT_A_TABLE = (
    "The file is not a table in a known format: CSV, TSV, Parquet, Arrow, JSON, JSON Lines, xlsx, "
    "ARFF or KEEL, plain or gzipped."
)
# A table has too few accented words to tell more code pages apart.
_ENCODINGS = (
    *("utf-8", "utf-8-sig", "utf-16", "utf-16-le", "utf-16-be", "utf-32"),
    *("cp1252", "cp1251", "cp932", "cp949", "gb18030"),
)


def head_of(file: IO[bytes], n_bytes: int) -> bytes:
    file.seek(0)
    head = file.read(n_bytes)
    file.seek(0)
    return head


def size_of(file: IO[bytes]) -> int:
    size = file.seek(0, io.SEEK_END)
    file.seek(0)
    return size


def chunks_of(file: IO[bytes] | io.BufferedIOBase) -> Iterator[bytes]:
    return iter(lambda: file.read(CHUNK_BYTES), b"")


def spooled(chunks: Iterable[bytes], limits: Limits, stack: ExitStack) -> IO[bytes]:
    """The chunks in a temporary file that lasts as long as `stack`."""
    file = stack.enter_context(tempfile.TemporaryFile(prefix="counterpoise-"))  # noqa: SIM115
    for chunk in chunks:
        limits.check_bytes(file.tell() + len(chunk))
        file.write(chunk)
    file.seek(0)
    return file


def gunzipped(file: IO[bytes], limits: Limits, stack: ExitStack) -> IO[bytes]:
    import gzip
    import zlib

    def unpacked() -> Iterator[bytes]:
        content = gzip.GzipFile(fileobj=file, mode="rb")
        for chunk in chunks_of(content):
            limits.check_expansion(file.tell(), content.tell())
            yield chunk

    try:
        return spooled(unpacked(), limits, stack)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TableError(f"The gzip file is damaged or incomplete: {error}.") from None


def as_utf8(
    file: IO[bytes], encoding: str | None, limits: Limits, stack: ExitStack, warnings: list[str]
) -> IO[bytes]:
    """The text as UTF-8 lines that end in a line feed."""
    head = head_of(file, CHUNK_BYTES)
    sample = next((chunk for chunk in chunks_of(file) if not chunk.isascii()), head)
    # ASCII fits every encoding, so a detector would pick any. Zero bytes may be UTF-16.
    if encoding is None and sample.isascii() and b"\0" not in sample:
        encoding = "utf-8"
    found = (
        encoding
        or chardet.detect(sample, include_encodings=_ENCODINGS, compat_names=False)["encoding"]
    )
    if found is None:
        raise TableError(f"{NOT_A_TABLE} If it is text, set `encoding`.")
    if not (encoding or found.startswith("utf")):
        warnings.append(f"The text is not UTF-8 and was read as {found}; see `encoding`.")
    file.seek(0)
    if found == "utf-8" and sample.isascii() and head.count(b"\r") <= 2 * head.count(b"\n"):
        return file
    return spooled(_transcoded(file, found), limits, stack)


def _transcoded(file: IO[bytes], encoding: str) -> Iterator[bytes]:
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    line = 1
    try:
        for chunk in chunks_of(file):
            text = decoder.decode(chunk)
            line += text.count("\n")
            yield text.removeprefix("\ufeff").encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise TableError(f"Line {line} is not {encoding} text. Set `encoding`.") from None

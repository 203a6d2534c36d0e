"""Get at a file's content: undo its compression, and make its text UTF-8."""

import codecs
import io
import tempfile
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import IO

from counterpoise.errors import TableError
from counterpoise.tables.options import Limits

CHUNK_BYTES = 1 << 20
# UTF-32's little-endian mark starts with UTF-16's.
_MARKS = {
    codecs.BOM_UTF32_LE: "utf-32",
    codecs.BOM_UTF32_BE: "utf-32",
    codecs.BOM_UTF16_LE: "utf-16",
    codecs.BOM_UTF16_BE: "utf-16",
}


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

    try:
        return spooled(chunks_of(gzip.GzipFile(fileobj=file, mode="rb")), limits, stack)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TableError(f"The gzip file is damaged or incomplete: {error}.") from None


def as_utf8(
    file: IO[bytes], encoding: str | None, limits: Limits, stack: ExitStack, warnings: list[str]
) -> IO[bytes]:
    """The text as UTF-8 lines that end in a line feed, positioned after any byte order mark."""
    head = head_of(file, 1 << 16)
    encoding = encoding or _encoding_of(file, head, warnings)
    if encoding or (b"\r" in head and head.count(b"\r") > 2 * head.count(b"\n")):
        file = spooled(_transcoded(file, encoding or "utf-8"), limits, stack)
        head = head_of(file, 1 << 16)
    if b"\0" in head.rstrip(b"\0") and head.count(b"\0") * 1000 > len(head):
        raise TableError(NOT_A_TABLE)
    file.seek(len(codecs.BOM_UTF8) if head.startswith(codecs.BOM_UTF8) else 0)
    return file


NOT_A_TABLE = (
    "The file is not a table in a known format: CSV, TSV, Parquet, Arrow, JSON, JSON Lines, xlsx, "
    "ARFF or KEEL, plain or gzipped."
)


def _encoding_of(file: IO[bytes], head: bytes, warnings: list[str]) -> str | None:
    """None for UTF-8."""
    for mark, encoding in _MARKS.items():
        if head.startswith(mark):
            return encoding
    sample = head[:4096] if b"\0" in head[:64] else _lines_outside_utf8(file)
    if not sample:
        return None
    from charset_normalizer import from_bytes

    matches = from_bytes(sample)
    best = matches.best()
    if best is None:
        raise TableError(f"{NOT_A_TABLE} If it is text, set `encoding`.")
    # A few accented letters fit many code pages equally well, and this one is the usual one.
    western = any(
        "cp1252" in match.could_be_from_charset and match.chaos <= best.chaos + 0.1
        for match in matches
    )
    encoding = "cp1252" if western else best.encoding
    if not encoding.startswith("utf"):
        warnings.append(f"The text is not UTF-8 and was read as {encoding}; see `encoding`.")
    return encoding


def _lines_outside_utf8(file: IO[bytes]) -> bytes:
    decoder = codecs.getincrementaldecoder("utf-8")()
    for chunk in chunks_of(file):
        try:
            decoder.decode(chunk)
        except UnicodeDecodeError:
            lines = (chunk + file.readline(CHUNK_BYTES)).splitlines(keepends=True)
            return b"".join([line for line in lines if not line.isascii()][:500]) or chunk
    return head_of(file, CHUNK_BYTES) if decoder.getstate()[0] else b""


def _transcoded(file: IO[bytes], encoding: str) -> Iterator[bytes]:
    file.seek(0)
    decoder = io.IncrementalNewlineDecoder(codecs.getincrementaldecoder(encoding)(), True)
    line = 1
    try:
        for chunk in chunks_of(file):
            text = decoder.decode(chunk)
            line += text.count("\n")
            yield text.encode()
        yield decoder.decode(b"", final=True).encode()
    except UnicodeError as error:
        if isinstance(error, UnicodeDecodeError):
            line += error.object.count(b"\n", 0, error.start)
        raise TableError(f"Line {line} is not {encoding} text. Set `encoding`.") from None

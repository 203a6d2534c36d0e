"""Get at a file's content: undo its compression, and make its text UTF-8."""

import codecs
import io
import re
import tempfile
from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from itertools import islice
from typing import IO

from counterpoise.errors import TableError
from counterpoise.notices import Notice
from counterpoise.tables.options import Limits
from counterpoise.wording import quoted

CHUNK_BYTES = 1 << 17
ENCODING_SAMPLE_BYTES = 4 << 20
NOT_A_TABLE = (
    "The file is not a table in a known format: CSV, TSV, Parquet, Arrow, JSON, JSON Lines, xlsx, "
    "ARFF or KEEL, plain or gzipped."
)
_AS_UTF8 = ("ascii", "utf-8", "utf-8-sig")
_GUESSES_SHOWN, _WORDS_COMPARED = 4, 200
_WORD = re.compile(rb"[^\0-?]{1,60}")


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


def line_at(file: IO[bytes], offset: int) -> int:
    file.seek(0)
    starts = zip(range(0, offset, CHUNK_BYTES), chunks_of(file), strict=False)
    return 1 + sum(chunk.count(b"\n", 0, offset - start) for start, chunk in starts)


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

    size, content = size_of(file), gzip.GzipFile(fileobj=file, mode="rb")

    def checked() -> Iterator[bytes]:
        for chunk in chunks_of(content):
            limits.check_expansion(file.tell(), content.tell())
            yield chunk

    def unpacked() -> Iterator[bytes]:
        for chunk in checked():
            yield chunk
            done = content.tell()
            if done > limits.max_whole_bytes and done * size > limits.max_bytes * file.tell():
                # At this rate it passes the limit, but the rest may shrink less. Count that
                # first, to spare the disk.
                deque(checked(), maxlen=0)
                content.seek(done)
                break
        yield from checked()

    try:
        return spooled(unpacked(), limits, stack)
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise TableError(f"The gzip file is damaged or incomplete: {error}.") from None


def as_utf8(
    file: IO[bytes], encoding: str | None, limits: Limits, stack: ExitStack, warnings: list[str]
) -> IO[bytes]:
    """The text as UTF-8 lines that end in a line feed, from after any byte order mark."""
    head = head_of(file, ENCODING_SAMPLE_BYTES)
    found = encoding or _detected(head, warnings)
    # The readers end lines at line feeds only, which old Macs did not write.
    if found not in _AS_UTF8 or head.count(b"\r", 0, CHUNK_BYTES) > 2 * head.count(
        b"\n", 0, CHUNK_BYTES
    ):
        with naming_undecodable(file):
            text = stack.enter_context(
                io.TextIOWrapper(file, "utf-8" if found in _AS_UTF8 else found)
            )
            file = spooled(iter(lambda: text.read(CHUNK_BYTES).encode(), b""), limits, stack)
    file.seek(3 if head_of(file, 3) == codecs.BOM_UTF8 else 0)
    return file


def _detected(head: bytes, warnings: list[str]) -> str:
    import chardet

    # A table has few words, so rare Mac, DOS and ISO code pages would take Windows files.
    era = chardet.EncodingEra.MODERN_WEB
    guesses = chardet.detect_all(
        head, True, encoding_era=era, max_bytes=len(head) + 1, compat_names=False
    )
    best, *others = (guess["encoding"] or "" for guess in guesses[:_GUESSES_SHOWN])
    if not best:
        raise TableError(f"{NOT_A_TABLE} If it is text, set `encoding`.")
    if not best.startswith(("ascii", "utf")):
        warnings.append(_guess_in_words(head, best, others))
    return best


def _guess_in_words(head: bytes, best: str, others: list[str]) -> Notice:
    """Only someone who knows the language can tell which reading is right, so show them one."""
    words = (word for word in dict.fromkeys(_WORD.findall(head)) if not word.isascii())
    readings = (
        {encoding: word.decode(encoding, "replace") for encoding in (best, *others) if encoding}
        for word in islice(words, _WORDS_COMPARED)
    )
    word = max(readings, key=lambda reading: len(set(reading.values())), default={best: ""})
    alternatives = defaultdict(list)
    for name, text in word.items():
        if text != word[best] and text.isprintable():
            alternatives[text].append(name)
    example = f", which gives {quoted(word[best])}" if word[best] else ""
    message = f"The text's encoding was guessed to be {best}{example}."
    for text, names in alternatives.items():
        message += f" In {' or '.join(names)}, that is {quoted(text)}."
    return Notice(
        "encoding_guessed",
        f"{message} If it is misread, set `encoding`.",
        encoding=best,
        readings=word,
    )


@contextmanager
def naming_undecodable(file: IO[bytes]) -> Iterator[None]:
    """Turn a failure to decode what was last read from `file` into an error with its line."""
    try:
        yield
    except UnicodeError as error:
        unread = len(error.object) - error.start if isinstance(error, UnicodeDecodeError) else 0
        raise TableError(
            f"Line {line_at(file, file.tell() - unread)} is not text in the encoding that the file "
            "was read in. Set `encoding`, such as cp1252 for a file from Windows."
        ) from None

"""One reader a format, chosen by a file's content and never by its name."""

import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass, field, replace
from errno import EINVAL
from lzma import LZMAError
from typing import IO
from zipfile import BadZipFile, ZipFile

import polars as pl

from counterpoise.errors import InputError, TableError
from counterpoise.tables.formats import columnar, unpacking
from counterpoise.tables.formats.arff import open_arff
from counterpoise.tables.formats.delimited import open_delimited
from counterpoise.tables.formats.json_rows import open_json
from counterpoise.tables.formats.parts import open_parts, table_parts
from counterpoise.tables.formats.sheet_xml import inspect_workbook
from counterpoise.tables.formats.source import Source
from counterpoise.tables.options import Limits, ReadOptions

_PREAMBLE = re.compile(rb"(?:[ \t]*(?://|#|```)[^\n]*\n)*")
_JSON = re.compile(rb'\s*(?:\{\s*["}]|\[\s*(?:[\[{]|\]\s*$|["\d-][^\]]*\]\s*$))')
_ARFF = re.compile(rb"(?:\s*%[^\n]*\n)*\s*@(?:relation|attribute)\s", re.IGNORECASE)
_MARKUP = re.compile(rb"\s*<(?:\?xml|!doctype|html|table)|%PDF-", re.IGNORECASE)
_OLD_EXCEL = b"\xd0\xcf\x11\xe0"
_ZIP_DAMAGE = (
    *(BadZipFile, zlib.error, LZMAError, EOFError, OSError),
    *(RuntimeError, ValueError, SyntaxError, LookupError, OverflowError),
)


def open_source(
    file: IO[bytes],
    options: ReadOptions,
    limits: Limits,
    stack: ExitStack,
    expected: Collection[str] = (),
) -> Source:
    """Temporary files last as long as `stack`. `expected` names help to find a header."""
    is_packed = unpacking.head_of(file, 2) in (b"\x1f\x8b", b"PK")
    source = _Opener(options, limits, expected, unpacking.size_of(file)).open(file, stack)
    # Whoever read a part of it would have to unpack it all again.
    return replace(source, read_parts=None) if is_packed else source


@dataclass
class _Opener:
    options: ReadOptions
    limits: Limits
    expected: Collection[str]
    n_packed: int
    # What each file of an archive has come to, once unpacked.
    sizes: dict[str, int] = field(default_factory=dict)

    def open(self, file: IO[bytes], stack: ExitStack, within: tuple[str, ...] = ()) -> Source:
        """`within` are the names of the file in the archives around it."""
        limits = self.limits
        limits.check_bytes(unpacking.size_of(file))
        if unpacking.head_of(file, 2) == b"\x1f\x8b":
            file = unpacking.gunzipped(file, limits, stack)
            self._count(within, unpacking.size_of(file))
        if unpacking.head_of(file, 4) != b"PK\x03\x04":
            return _open_plain(file, self.options, limits, stack, self.expected)
        with _refusing_damage():
            archive = stack.enter_context(ZipFile(file))
            sizes = {member.filename: member.file_size for member in archive.infolist()}
            self._count(within, sum(sizes.values()))
            workbook = (
                inspect_workbook(archive, file, limits) if "xl/workbook.xml" in sizes else None
            )
        if workbook:
            from counterpoise.tables.formats.workbook import open_workbook

            return open_workbook(workbook, self.options, limits, self.expected)
        is_document = "[Content_Types].xml" in sizes or "mimetype" in sizes
        if is_document or not (names := table_parts(sizes)):
            raise TableError("The zip archive is not an .xlsx workbook, and holds no table.")
        if within and (len(names) > 1 or len(within) > 1):
            raise TableError("The zip archive holds further archives of files. Unpack them.")

        def open_member(name: str, stack: ExitStack) -> Source:
            limits.check_bytes(sizes[name])
            with _refusing_damage(), archive.open(name) as member:
                content = unpacking.spooled(unpacking.chunks_of(member), limits, stack)
            return self.open(content, stack, (*within, name))

        if len(names) == 1 and "=" not in names[0]:
            return open_member(names[0], stack)
        limits.check_bytes(sum(sizes.values()))
        return open_parts(names, open_member, limits)

    def _count(self, within: tuple[str, ...], n_bytes: int) -> None:
        """Packed files in an archive share one limit."""
        if within:
            self.sizes[within[0]] = max(n_bytes, self.sizes.get(within[0], 0))
            self.limits.check_expansion(self.n_packed, sum(self.sizes.values()))


def _open_plain(
    file: IO[bytes],
    options: ReadOptions,
    limits: Limits,
    stack: ExitStack,
    expected: Collection[str],
) -> Source:
    magic = unpacking.head_of(file, 8)
    # A CSV file may well begin with a column called PAR1; Parquet's next byte is not printable.
    if magic.startswith(b"PAR1") and not re.match(rb"PAR1[\t\r\n -~]", magic):
        return columnar.open_parquet(file, limits)
    if magic == b"ARROW1\0\0":
        return columnar.open_arrow_file(file, limits)
    if magic.startswith(b"\xff\xff\xff\xff"):
        return columnar.open_arrow_stream(file, limits)
    if magic.startswith(_OLD_EXCEL):
        raise TableError("This is an .xls or password-protected workbook. Save it as plain .xlsx.")
    if unpacking.head_of(file, 16) == b"SQLite format 3\0":
        raise TableError("This is a SQLite database. Give a SQL query that reads its table.")
    return _open_text(file, options, limits, stack, expected)


def _open_text(
    file: IO[bytes],
    options: ReadOptions,
    limits: Limits,
    stack: ExitStack,
    expected: Collection[str],
) -> Source:
    warnings: list[str] = []
    file = unpacking.as_utf8(file, options.encoding, limits, stack, warnings)
    start = file.tell()
    head = file.read(1 << 16)
    file.seek(start)
    if _MARKUP.match(head):
        raise TableError(unpacking.NOT_A_TABLE)
    preamble = _PREAMBLE.match(head)
    with unpacking.naming_undecodable(file):
        if preamble and _JSON.match(head, preamble.end()):
            file.seek(start + preamble.end())
            source = open_json(file, limits, stack)
        elif _ARFF.match(head):
            source = open_arff(file, limits)
        else:
            source = open_delimited(file, options, limits, expected)

    def read(numbers: Collection[str]) -> Iterator[pl.DataFrame]:
        with unpacking.naming_undecodable(file):
            yield from source.read(numbers)

    source.warnings[:0] = warnings
    return replace(source, read=read)


@contextmanager
def _refusing_damage() -> Iterator[None]:
    try:
        yield
    except _ZIP_DAMAGE as error:
        # A bad offset is an invalid argument to the system. A full disk is no fault of the file.
        if isinstance(error, InputError) or getattr(error, "errno", None) not in (None, EINVAL):
            raise
        raise TableError(f"The workbook or zip archive is damaged or locked: {error}.") from None

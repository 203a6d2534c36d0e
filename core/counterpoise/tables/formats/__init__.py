"""One reader a format, chosen by a file's content and never by its name."""

import re
import zlib
from collections.abc import Collection, Iterator
from contextlib import ExitStack
from dataclasses import replace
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
from counterpoise.tables.formats.sheet_xml import Workbook, examined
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
    limits.check_bytes(unpacking.size_of(file))
    if unpacking.head_of(file, 2) == b"\x1f\x8b":
        file = unpacking.gunzipped(file, limits, stack)
    if unpacking.head_of(file, 4) == b"PK\x03\x04":
        unzipped = _unzipped(file, limits, stack)
        if isinstance(unzipped, Workbook):
            from counterpoise.tables.formats.workbook import open_workbook

            return open_workbook(unzipped, options, limits, expected)
        file = unzipped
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


def _unzipped(file: IO[bytes], limits: Limits, stack: ExitStack) -> IO[bytes] | Workbook:
    """The one file in a zip archive, unless the archive is a workbook."""
    try:
        with ZipFile(file) as archive:
            names = [n for n in archive.namelist() if not re.match(r"__MACOSX/|.*/$", n)]
            if "xl/workbook.xml" in names:
                return examined(archive, file, limits)
            if len(names) != 1:
                raise TableError("The zip archive is not an .xlsx workbook, nor a single table.")
            limits.check_bytes(archive.getinfo(names[0]).file_size)
            with archive.open(names[0]) as member:
                return unpacking.spooled(unpacking.chunks_of(member), limits, stack)
    except _ZIP_DAMAGE as error:
        # A bad offset is an invalid argument to the system. A full disk is no fault of the file.
        if isinstance(error, InputError) or getattr(error, "errno", None) not in (None, EINVAL):
            raise
        raise TableError(f"The workbook or zip archive is damaged or locked: {error}.") from None

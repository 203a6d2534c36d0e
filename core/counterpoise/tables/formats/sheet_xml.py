"""What only a workbook's XML shows: its real extent, merged cells, and formulas without values."""

import io
import re
from collections import defaultdict
from dataclasses import dataclass, field
from pathlib import PurePosixPath
from typing import IO
from xml.etree import ElementTree
from zipfile import ZipFile

from counterpoise.tables.formats.unpacking import CHUNK_BYTES
from counterpoise.tables.options import Limits

_CELL_BYTES = 16
_COLUMN = re.compile(rb"""\sr=["']([A-Za-z]+)[0-9]""")
_ROW = re.compile(rb"""\sr=["'][A-Za-z]*([0-9]{1,12})""")
# Cells, and then rows, that have a format and no content.
_EMPTY = [
    re.compile(rb"<(?:\w+:)?%b\s[^<>]*(?:/>|>\s*</(?:\w+:)?%b>)" % (tag, tag))
    for tag in (b"c", b"row")
]
_MERGED_DOWN = re.compile(rb"""mergeCell ref=["']([A-Z]{1,3})([0-9]{1,7}):\1([0-9]{1,7})["']""")
_FORMULA = re.compile(
    rb"(?P<opening><c\s(?P<attributes>[^<>]*)><f\b[^<>]*(?:/>|>[^<]*</f>))"
    rb"(?:<v ?/>|<v>(?P<value>[^<]*)</v>)?"
)
# fastexcel refuses a whole sheet for an error that is newer than these.
_NEWER_ERROR = re.compile(
    rb"""(\st=["']e["'][^<>]{0,200}>(?:<f\b[^<>]*(?:/>|>[^<]*</f>))?<v>)"""
    rb"#(?!DIV/0!|N/A|NAME\?|NULL!|NUM!|REF!|VALUE!)[^<]*"
)


@dataclass(frozen=True)
class SheetFacts:
    # By column, the first and last row of each run of merged cells. All count from 0.
    merged: dict[int, list[tuple[int, int]]] = field(default_factory=dict)
    # The places, such as D2, of the formulas that have no value.
    unsaved: list[str] = field(default_factory=list)


@dataclass(frozen=True)
class Workbook:
    """`content` is the file as fastexcel can read it."""

    content: bytes
    sheets: dict[str, SheetFacts]


def inspect_workbook(archive: ZipFile, file: IO[bytes], limits: Limits) -> Workbook:
    limits.check_whole_bytes(sum(member.file_size for member in archive.infolist()), "A workbook")
    # A program that cannot work out its formulas asks the next reader to, and may write zeros.
    may_have_zeros = b'fullCalcOnLoad="1"' in archive.read("xl/workbook.xml")
    facts, mended = {}, {}
    for member in archive.namelist():
        part = text = archive.read(member)
        if b"sheetData" not in part:
            continue
        _check_extent(part, limits)
        facts[PurePosixPath(member).name] = found = SheetFacts(_merged(part))
        if b"><f" in part:
            text = _without_unsaved(text, may_have_zeros, found.unsaved)
        if b"<v>#" in part:
            text = _NEWER_ERROR.sub(rb"\1#N/A", text)
        if text != part:
            mended[member] = text
    parts = _sheet_parts(archive)
    sheets = {name: facts[part] for name, part in parts.items() if part in facts}
    if not mended:
        file.seek(0)
        return Workbook(file.read(), sheets)
    with ZipFile(content := io.BytesIO(), "w") as copy:
        for member in dict.fromkeys(archive.namelist()):
            copy.writestr(member, mended.get(member) or archive.read(member))
    return Workbook(content.getvalue(), sheets)


def _check_extent(part: bytes, limits: Limits) -> None:
    """A sheet is loaded as a full rectangle, so one far value costs as much as a full sheet."""
    for pattern in _EMPTY:
        part = pattern.sub(b"", part)
    n_rows = n_columns = 0
    for start in range(0, len(part), CHUNK_BYTES):
        span = (start, start + CHUNK_BYTES + 32)
        n_rows = max([n_rows, *map(int, set(_ROW.findall(part, *span)))])
        n_columns = max([n_columns, *map(_column_number, set(_COLUMN.findall(part, *span)))])
    limits.check_whole_bytes(n_rows * n_columns * _CELL_BYTES, "A worksheet's range")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(letters.upper()[::-1][:8]))


def _merged(part: bytes) -> dict[int, list[tuple[int, int]]]:
    spans = defaultdict(list)
    for letters, top, bottom in _MERGED_DOWN.findall(part):
        spans[_column_number(letters) - 1].append((int(top) - 1, int(bottom) - 1))
    return spans


def _without_unsaved(part: bytes, may_have_zeros: bool, places: list[str]) -> bytes:
    values = {formula["value"] for formula in _FORMULA.finditer(part)}
    are_zeros = may_have_zeros and values == {b"0"}
    for formula in _FORMULA.finditer(part):
        # A formula of text may well give the empty text.
        is_text = b't="str"' in formula["attributes"] and formula["value"] is not None
        if are_zeros or not (formula["value"] or is_text):
            place = re.search(rb'r="(\w{1,12})"', formula["attributes"])
            places.append(place[1].decode() if place else "a cell")
    return _FORMULA.sub(rb"\g<opening>", part) if are_zeros else part


def _sheet_parts(archive: ZipFile) -> dict[str, str]:
    """The name of each sheet's file."""
    links = ElementTree.fromstring(archive.read("xl/_rels/workbook.xml.rels"))
    targets = {link.get("Id"): PurePosixPath(link.get("Target", "")).name for link in links}
    return {
        sheet.get("name", ""): targets.get(value, "")
        for sheet in ElementTree.fromstring(archive.read("xl/workbook.xml")).iterfind(".//{*}sheet")
        for key, value in sheet.items()
        if key.endswith("}id")
    }

"""How delimited text marks its cells, and a reader of its records that forgives stray quotes."""

import csv
import re
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from typing import IO

from counterpoise.errors import LimitError
from counterpoise.tables.cells.labels import MISSING_AMONG_VALUES
from counterpoise.tables.formats.layout import SAMPLE_ROWS, is_value, usual_width

MOST_LINE_BYTES = 16 << 20
# The comma comes last: it is also a decimal mark, so it loses ties.
_SEPARATORS = "\t;|,"
_SAMPLE_BYTES = 1 << 20
_ONE_VALUE = re.compile(r"-?(?:\d+|\d{1,3}(?:\.\d{3})+)(?:,\d+)?|\d+[-/.]\d+[-/.]\d+ [\d:.]+")

csv.field_size_limit(max(csv.field_size_limit(), MOST_LINE_BYTES))


class OpenQuoteError(Exception):
    """A record opens a quote and never closes it."""


@dataclass(frozen=True)
class Dialect:
    separator: str
    quote: str

    def records(self, file: IO[bytes]) -> Iterator[list[str]]:
        """The records from the file's position, which is left at the end of each one."""
        while True:
            start = file.tell()
            try:
                for record in self._reader(self._lines(file), strict=True):
                    yield record
                    start = file.tell()
                return
            except csv.Error:
                file.seek(start)
                yield self._mend(next(self._lines(file)))

    def _lines(self, file: IO[bytes]) -> Iterator[str]:
        while line := read_line(file):
            text = line.decode()
            yield text.strip() + "\n" if self.separator == " " else text

    def _reader(
        self, lines: Iterator[str], *, strict: bool, escape: str | None = None
    ) -> Iterator[list[str]]:
        return csv.reader(
            lines,
            delimiter=self.separator,
            quotechar=self.quote,
            escapechar=escape,
            skipinitialspace=True,
            strict=strict,
        )

    def _mend(self, line: str) -> list[str]:
        """One line whose quotes break RFC 4180, read as its writer will have meant it."""
        line = line.rstrip("\r\n").replace("\r", " ")
        if "\\" + self.quote in line:
            with suppress(csv.Error):
                return next(self._reader(iter([line]), strict=True, escape="\\"))
        if self.separator == "\t":
            return line.split("\t")
        if line.count(self.quote) % 2:
            raise OpenQuoteError
        return next(self._reader(iter([line]), strict=False))


def read_line(file: IO[bytes]) -> bytes:
    line = file.readline(MOST_LINE_BYTES)
    if len(line) == MOST_LINE_BYTES:
        raise LimitError(f"A line is past the limit of {MOST_LINE_BYTES:,} bytes.")
    return line


def find_dialect(file: IO[bytes], separator: str | None) -> Dialect:
    """The dialect that gives the first rows the most even lengths. The position is kept."""
    start, lines = file.tell(), list[str]()
    while len(lines) < SAMPLE_ROWS and file.tell() - start < _SAMPLE_BYTES:
        if not (line := read_line(file)):
            break
        if line.strip():
            lines.append(line.decode().replace("\r", ""))
    file.seek(start)
    if not separator and _is_one_column(lines):
        return Dialect(";", '"')
    text = "".join(lines)
    candidates = [
        Dialect(mark, _quote_in(text, mark)) for mark in separator or _SEPARATORS if mark in text
    ]
    scores = [_evenness(lines, dialect) for dialect in candidates]
    if separator and candidates:
        return candidates[0]
    if any(scores):
        return candidates[scores.index(max(scores))]
    words = [line.split() for line in lines[1:]]
    is_spaced = len(set(map(len, words))) == 1 and len(words[0]) == len(lines[0].split()) > 1
    if not separator and is_spaced and any(map(is_value, words[0])):
        return Dialect(" ", '"')
    return Dialect(separator or ",", '"')


def _is_one_column(lines: list[str]) -> bool:
    """Whether one name stands above values whose comma or space only looks like a separator."""
    if len(lines) < 2 or any(mark in lines[0] for mark in _SEPARATORS):
        return False
    cells = [line.strip().lower() for line in lines[1:]]
    return all(cell in MISSING_AMONG_VALUES or _ONE_VALUE.fullmatch(cell) for cell in cells)


def _quote_in(text: str, separator: str) -> str:
    if "'" not in text:
        return '"'
    mark = re.escape(separator)
    if re.search(rf'(?:^|{mark}) *"', text, re.MULTILINE):
        return '"'
    cells = re.findall(rf"(?:^|{mark}) *'[^'\n]*' *(?={mark}|$)", text, re.MULTILINE)
    opened = re.findall(rf"(?:^|{mark}) *'", text, re.MULTILINE)
    return "'" if len(cells) > 0.8 * len(opened) else '"'


def _evenness(lines: list[str], dialect: Dialect) -> float:
    """The share of rows that have the usual length, if that is above one."""
    rows = list(
        csv.reader(
            lines, delimiter=dialect.separator, quotechar=dialect.quote, skipinitialspace=True
        )
    )
    width = usual_width(rows)
    share = sum(len(row) == width for row in rows) / len(rows)
    return share if width > 1 and (share > 0.6 or len(rows[0]) > 1) else 0.0

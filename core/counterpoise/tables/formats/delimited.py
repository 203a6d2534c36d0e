"""CSV, TSV and their kin.

Polars reads a block at a time. A block that it refuses, or might have misread, is read again a
record at a time, which either mends it or names the row at fault.
"""

import io
import re
from collections.abc import Collection, Iterator
from dataclasses import dataclass, replace
from itertools import islice
from typing import IO, cast

import polars as pl

from counterpoise.errors import TableError
from counterpoise.notices import Notice
from counterpoise.tables.cells import formulas
from counterpoise.tables.formats.dialect import Dialect, OpenQuoteError, find_dialect, read_line
from counterpoise.tables.formats.layout import SAMPLE_ROWS, Layout, find_layout, is_value
from counterpoise.tables.formats.non_data_rows import (
    MOST_NOTE_LINES,
    is_prose,
    note_footer,
    warn_once,
    without_non_data_rows,
)
from counterpoise.tables.formats.source import BATCH_CELLS, Source, text_frame
from counterpoise.tables.formats.unpacking import line_at
from counterpoise.tables.names import unique_names
from counterpoise.tables.options import Limits, ReadOptions
from counterpoise.wording import counted, quoted

BLOCK_BYTES = 16 << 20
_SAMPLE_BYTES = 1 << 20


def open_delimited(
    file: IO[bytes], options: ReadOptions, limits: Limits, expected: Collection[str]
) -> Source:
    for _ in range(options.skip_rows or 0):
        if not read_line(file):
            break
    start = file.tell()
    # Excel's own way to state the separator.
    stated = re.fullmatch(rb'"?sep=([\t!#-~])"?\s*', read_line(file), re.IGNORECASE)
    if not stated:
        file.seek(start)
    dialect = find_dialect(file, options.separator or (stated[1].decode() if stated else None))

    grid, offsets = [], [file.tell()]
    try:
        for record in islice(dialect.records(file), SAMPLE_ROWS):
            limits.check_columns(len(record))
            grid.append(record)
            offsets.append(file.tell())
            if len(grid) > 20 and offsets[-1] > _SAMPLE_BYTES:
                break
    except OpenQuoteError:
        if not grid:
            raise TableError("The first line opens a quote that is never closed.") from None
    warnings: list[str] = []
    layout = find_layout(grid, options, expected, warnings)
    if any(name.startswith("'") for name in layout.names):
        names = formulas.unguarded(pl.DataFrame([layout.header])).to_series().to_list()
        layout = replace(layout, names=unique_names(names, []))
    body = [row for row in grid[layout.first_data_row :] if row]
    if dialect.separator != "," and _starts_with_row_names(body, layout):
        header = ["", *layout.header]
        layout = replace(layout, header=header, names=unique_names(header, []))
        message = "The header is one name short, so the first column holds row names."
        warnings.append(Notice("row_names", message))
    start = offsets[layout.first_data_row]
    reader = _Reader(file, dialect, layout, start, warnings, keeps_blank_lines=bool(expected))
    return Source(
        layout.names,
        lambda numbers: without_non_data_rows(reader.blocks(numbers), layout, warnings),
        warnings,
        is_comma_separated=dialect.separator == ",",
        has_blank_rows=True,
        unnamed=layout.unnamed,
        index=layout.index,
    )


def _starts_with_row_names(body: list[list[str]], layout: Layout) -> bool:
    """R's write.table gives its column of row names no heading."""
    is_longer = all(len(row) == len(layout.header) + 1 for row in body)
    return is_longer and any(row[-1] for row in body) and len({r[0] for r in body}) == len(body) > 1


@dataclass(frozen=True)
class _Reader:
    file: IO[bytes]
    dialect: Dialect
    layout: Layout
    start: int
    warnings: list[str]
    # In a table of one column, a blank line is how most programs write a missing value.
    keeps_blank_lines: bool

    def blocks(self, numbers: Collection[str]) -> Iterator[pl.DataFrame]:
        position, n_rows = self.start, 0
        while block := self._block_at(position):
            end = self.file.tell()
            frame = self._parse(block, numbers)
            if frame is None and numbers:
                numbers = ()
                frame = self._parse(block, numbers)
            has_apostrophes = b"'" in block
            del block
            if frame is None:
                self.file.seek(position)
                frame = self._parse_records(end, n_rows + 1)
                end = self.file.tell()
            position, n_rows = end, n_rows + frame.height
            yield formulas.unguarded(frame) if has_apostrophes else frame

    def _block_at(self, position: int) -> bytes:
        """Whole lines that end outside quotes, if the quotes are regular, under a dummy line.

        Polars takes the width from the first line, and inflates what starts like zlib data.
        """
        dummy = (self.dialect.separator.join("0" * len(self.layout.names)) + "\n").encode()
        if (n_bytes := min(BLOCK_BYTES, self.file.seek(0, io.SEEK_END) - position)) <= 0:
            return b""
        self.file.seek(position + n_bytes)
        n_bytes += len(read_line(self.file))
        # Read in place, since joining the dummy to the lines would cost a tenth of the whole job.
        self.file.seek(position)
        buffer = io.BytesIO(bytes(len(dummy) + n_bytes))
        with buffer.getbuffer() as view:
            view[: len(dummy)] = dummy
            cast(io.BufferedIOBase, self.file).readinto(view[len(dummy) :])
        pieces, quote = [buffer.getvalue()], self.dialect.quote.encode()
        n_quotes = pieces[0].count(quote) if quote in pieces[0] else 0
        while n_quotes % 2 and len(pieces) < 1000 and (line := read_line(self.file)):
            pieces.append(line)
            n_quotes += line.count(quote)
        return b"".join(pieces)

    def _parse(self, block: bytes, numbers: Collection[str]) -> pl.DataFrame | None:
        separator, quote, names = self.dialect.separator, self.dialect.quote, self.layout.names
        has_quotes = quote.encode() in block
        has_blank_cells = len(names) == 1 and re.search(rb"\n\s", block)
        if separator == " " or has_blank_cells:
            return None
        if has_quotes and any(
            f"{lead}{quote}".encode() in block for lead in (f"{separator} ", "\\")
        ):
            return None
        try:
            frame = pl.read_csv(
                block,
                has_header=False,
                schema={name: pl.Float64 if name in numbers else pl.String for name in names},
                separator=separator,
                quote_char=quote if has_quotes else None,
            )
        except pl.exceptions.PolarsError:
            return None
        # Polars pads short rows in silence, which leaves separators unaccounted for.
        if has_quotes or frame[names[-1]].has_nulls():
            n_separators = block.count(separator.encode()) - frame.height * (len(names) - 1)
            if n_separators != (_count_inside(frame, separator) if has_quotes else 0):
                return None
        return frame.slice(1)

    def _parse_records(self, end: int, first_row: int) -> pl.DataFrame:
        names, header = self.layout.names, self.layout.header
        width = len(names)
        least = max((at for at, cell in enumerate(header, 1) if cell), default=width)
        rows: list[list[str]] = []
        start = self.file.tell()
        try:
            for record in self.dialect.records(self.file):
                if len(record) == width:
                    rows.append(record)
                elif not record and width == 1 and self.keeps_blank_lines:
                    rows.append([""])
                elif least <= len(record) and not "".join(record[width:]).strip():
                    rows.append((record + [""] * width)[:width])
                elif "".join(record).strip(" \t\x1a\0") and not self._is_note(record):
                    separator = self.dialect.separator
                    raise TableError(
                        f"{self._place(first_row + len(rows), start)} has "
                        f"{counted(len(record), 'cell')} where the table has {width}: "
                        f"{quoted(separator.join(record))}. Mend the row, or set `separator` if "
                        f"it is not {separator!r}."
                    )
                start = self.file.tell()
                if start >= end or len(rows) * width > BATCH_CELLS // 2:
                    break
        except OpenQuoteError:
            place = self._place(first_row + len(rows), start)
            raise TableError(f"{place} opens a quote that is never closed.") from None
        return text_frame(rows, names, null="")

    def _is_note(self, record: list[str]) -> bool:
        """Whether a row of the wrong length is a comment, or prose under the table."""
        if record[0].startswith(("# ", "```")) or (record[0].startswith("#") and len(record) == 1):
            message = "Skipped comment lines, which start with # or ```."
            warn_once(self.warnings, Notice("comments_skipped", message))
            return True
        position = self.file.tell()
        rest = [read_line(self.file) for _ in range(MOST_NOTE_LINES)]
        self.file.seek(position)
        separator, width = self.dialect.separator.encode(), len(self.layout.names)
        is_last = not rest[-1] and not any(line.count(separator) >= width - 1 for line in rest)
        is_words = is_prose(record[0]) and not any(map(is_value, record))
        if is_last and is_words and len(record) <= width // 2:
            note_footer(self.warnings, record[:1])
            return True
        return False

    def _place(self, row: int, offset: int) -> str:
        return f"Row {row} (line {line_at(self.file, offset)})"


def _count_inside(frame: pl.DataFrame, separator: str) -> int:
    texts = [cells for cells in frame.get_columns() if type(cells.dtype) is pl.String]
    return int(pl.concat(texts).str.count_matches(separator, literal=True).sum()) if texts else 0

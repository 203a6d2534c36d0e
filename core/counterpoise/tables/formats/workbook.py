"""Excel workbooks. A sheet is read as text, and from there like a CSV file."""

import re
from collections.abc import Collection
from typing import IO
from zipfile import ZipFile

import fastexcel
import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.formats.layout import SAMPLE_ROWS, find_layout
from counterpoise.tables.formats.non_data_rows import without_non_data_rows
from counterpoise.tables.formats.source import Source
from counterpoise.tables.formats.unpacking import chunks_of
from counterpoise.tables.options import Limits, ReadOptions
from counterpoise.tables.table import listed

_COLUMN = re.compile(rb"""\sr=["']([A-Za-z]+)[0-9]""")
_ROW = re.compile(rb"""\sr=["'][A-Za-z]*([0-9]{1,12})""")
_CELL_BYTES = 16


def check_workbook(archive: ZipFile, limits: Limits) -> None:
    """A sheet is loaded as a full rectangle, so one far cell costs as much as a full sheet."""
    n_bytes = sum(member.file_size for member in archive.infolist())
    limits.check_whole_bytes(n_bytes, "A workbook")
    for member in archive.infolist():
        n_rows, n_columns, tail = 0, 0, b""
        with archive.open(member) as part:
            for chunk in chunks_of(part):
                text, tail = tail + chunk, chunk[-32:]
                n_rows = max([n_rows, *map(int, set(_ROW.findall(text)))])
                n_columns = max([n_columns, *map(_column_number, set(_COLUMN.findall(text)))])
        limits.check_whole_bytes(n_rows * n_columns * _CELL_BYTES, "A worksheet's range")


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * 26**at for at, letter in enumerate(letters.upper()[::-1][:8]))


def open_workbook(
    file: IO[bytes], options: ReadOptions, limits: Limits, expected: Collection[str]
) -> Source:
    warnings: list[str] = []
    file.seek(0)
    try:
        book = fastexcel.read_excel(file.read())
        cells = _text_of(book, _choose_sheet(book, options.sheet, warnings), options.skip_rows)
    except (fastexcel.FastExcelError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise TableError(f"The workbook cannot be read: {reason}.") from None
    limits.check_columns(cells.width)
    grid = cells.head(SAMPLE_ROWS).fill_null("").rows()
    layout = find_layout(grid, options, expected, warnings)
    body = cells.slice(layout.first_data_row)
    body.columns = layout.names
    return Source(
        layout.names,
        lambda _: without_non_data_rows(iter([body]), layout, warnings),
        warnings,
        unnamed=layout.unnamed,
    )


def _choose_sheet(book: fastexcel.ExcelReader, wanted: str | None, warnings: list[str]) -> str:
    """The largest visible sheet: covers and notes often come before the data."""
    names = book.sheet_names
    if wanted is not None:
        if wanted not in names:
            raise TableError(f"There is no sheet {wanted!r}. The sheets are {listed(names, 20)}.")
        return wanted
    if not names:
        raise TableError("The workbook has no sheets.")
    if len(names) == 1:
        return names[0]
    sizes = {}
    for name in names:
        sheet = book.load_sheet(name, header_row=None, dtypes="string")
        sizes[name] = (sheet.visible == "visible", sheet.total_height * sheet.width)
    chosen = max(sizes, key=sizes.__getitem__)
    if others := [name for name in names if name != chosen and sizes[name][1]]:
        warnings.append(f"Read the sheet {chosen!r}, not {listed(others)}; see `sheet`.")
    return chosen


def _text_of(book: fastexcel.ExcelReader, name: str, skip_rows: int | None) -> pl.DataFrame:
    """fastexcel rounds a number to nine decimals as text, so the rounded ones are put back."""
    texts = pl.DataFrame(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string"))
    floats = pl.DataFrame(book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float"))
    columns = []
    for text, numbers in zip(texts, floats, strict=True):
        is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
        exact = numbers.cast(pl.String).zip_with(is_rounded, text)
        dated = exact.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")
        columns.append(dated.rename(text.name))
    frame = pl.DataFrame(columns).slice(skip_rows or 0)
    if frame.is_empty():
        raise TableError(f"The sheet {name!r} has no rows.")
    return frame.filter(pl.any_horizontal(pl.all().is_not_null()))

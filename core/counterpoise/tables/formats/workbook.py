"""Excel workbooks. A sheet is read as text, and from there like a CSV file."""

from collections.abc import Collection

import fastexcel
import numpy as np
import polars as pl

from counterpoise.errors import TableError
from counterpoise.notices import Notice
from counterpoise.tables.formats.layout import SAMPLE_ROWS, find_layout
from counterpoise.tables.formats.non_data_rows import empty_rows, without_non_data_rows
from counterpoise.tables.formats.sheet_xml import SheetFacts, Workbook
from counterpoise.tables.formats.source import Source
from counterpoise.tables.options import Limits, ReadOptions
from counterpoise.tables.stacking import in_stacks, stacked, unstacked
from counterpoise.wording import counted, listed

# A time is a date to Excel, counted from 1900 or 1904. These first days are times and durations.
_EARLY, _MOST_DAYS = r"^(?:1899-12-3|190[0-6]-).{1,5} \d\d:", 1000


def open_workbook(
    workbook: Workbook, options: ReadOptions, limits: Limits, expected: Collection[str]
) -> Source:
    warnings: list[str] = []
    try:
        book = fastexcel.read_excel(workbook.content)
        name = _choose_sheet(book, options.sheet, warnings)
        cells, first_column = _text_of(book, name, limits)
    except (fastexcel.FastExcelError, pl.exceptions.PanicException) as error:
        reason = str(error).partition("\n")[0]
        raise TableError(f"The workbook cannot be read: {reason}.") from None
    rows = (~empty_rows(cells)).arg_true()
    if (rows := rows.filter(rows >= min(options.skip_rows or 0, cells.height))).is_empty():
        raise TableError(f"The sheet {name!r} has no rows.")
    grid = [[cell or "" for cell in row] for row in cells[rows.head(SAMPLE_ROWS)].rows()]
    layout = find_layout(grid, options, expected, warnings)
    rows, facts = rows.slice(layout.first_data_row), workbook.sheets.get(name, SheetFacts())
    if len(rows):
        cells = _unmerged(cells, facts, rows[0], first_column)
    if facts.unsaved:
        warnings.append(
            Notice(
                "formulas_without_values",
                f"The sheet has {counted(len(facts.unsaved), 'formula')} with no saved value, "
                f"first in {facts.unsaved[0]}. They count as missing until a spreadsheet program "
                "opens and saves the file.",
                n_cells=len(facts.unsaved),
            )
        )
    body = cells[rows]
    body.columns = layout.names
    return Source(
        layout.names,
        lambda _: without_non_data_rows(iter([body]), layout, warnings),
        warnings,
        has_blank_rows=True,
        unnamed=layout.unnamed,
        index=layout.index,
    )


def _unmerged(
    cells: pl.DataFrame, facts: SheetFacts, first_row: int, first_column: int
) -> pl.DataFrame:
    """Cells that are merged down a column all hold the value of the top one."""
    columns = cells.get_columns()
    for column, spans in facts.merged.items():
        tops = np.array([span for span in spans if first_row <= span[0] < cells.height], int)
        if len(tops) and 0 <= (at := column - first_column) < cells.width:
            tops, rows = tops[tops[:, 0].argsort()], np.arange(cells.height)
            top, bottom = tops[np.searchsorted(tops[:, 0], rows, "right") - 1].T
            columns[at] = columns[at].gather(np.where((top <= rows) & (rows <= bottom), top, rows))
    return pl.DataFrame(columns)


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
        message = f"Read the sheet {chosen!r}, not {listed(others)}; see `sheet`."
        warnings.append(Notice("sheet_chosen", message, sheet=chosen, others=others))
    return chosen


def _text_of(book: fastexcel.ExcelReader, name: str, limits: Limits) -> tuple[pl.DataFrame, int]:
    """The cells from the sheet's first row, and how many columns lie to their left."""

    def loaded(dtype: fastexcel.DType) -> list[pl.Series]:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes=dtype)
        return pl.DataFrame(sheet).get_columns()

    sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
    limits.check_columns(sheet.width)
    if (texts := pl.DataFrame(sheet)).is_empty():
        raise TableError(f"The sheet {name!r} has no rows.")
    columns, has_early = [], False
    for some in in_stacks([*zip(texts, loaded("float"), strict=True)], texts.height):
        text, numbers = map(stacked, zip(*some, strict=True))
        # fastexcel rounds a number to nine decimals as text, so the rounded ones are put back.
        is_rounded = (text.cast(pl.Float64, strict=False) != numbers).fill_null(False)
        has_early |= text.str.contains(_EARLY).any()
        text = numbers.cast(pl.String).zip_with(is_rounded, text)
        text = text.str.replace(r"^(\d{4}-\d\d-\d\d) 00:00:00$", "${1}")
        columns += unstacked(text, [cells.name for cells, _ in some])
    if has_early:
        columns = [*map(_with_times, columns, loaded("duration"))]
    return pl.DataFrame(columns), sheet.selected_columns[0].absolute_index


def _with_times(text: pl.Series, spans: pl.Series) -> pl.Series:
    """A column whose dates are all among Excel's first days, written as hours and minutes."""
    if not spans.count() or (spans.dt.total_days().abs() > _MOST_DAYS).any():
        return text
    ms = pl.lit(spans).dt.total_milliseconds()
    hours, rest = ms.abs() // 3_600_000, ms.abs() % 3_600_000
    as_time = pl.concat_str(
        pl.when(ms < 0).then(pl.lit("-")).otherwise(pl.lit("")),
        hours.cast(pl.String).str.zfill(2),
        (rest * 1_000_000).cast(pl.Time).dt.to_string(":%M:%S%.f"),
    )
    return pl.select(as_time.fill_null(text).alias(text.name)).to_series()

"""Where a table sits in a grid of text: under titles, and with or without a header."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise, zip_longest

from counterpoise.errors import TableError
from counterpoise.notices import Notice
from counterpoise.tables.cells.labels import MISSING_AMONG_VALUES
from counterpoise.tables.names import match_names, unique_names
from counterpoise.tables.options import ReadOptions
from counterpoise.wording import counted, listed, quoted

Grid = Sequence[Sequence[str]]

SAMPLE_ROWS = 120
_MOST_TITLE_ROWS = 60
_END_COLUMNS = 150
# Fewer rows say nothing of what is usual in a column.
_LEAST_ROWS = 6
_VALUE = re.compile(
    r"[-+\u2212($€£¥₹ ]*\.?\d[\d.,:/'\u2019\s+-]*(?:(?:e[+-]?|t)\d[\d:.+-]*z?)?[ %$€£¥₹)]*"
    r"|true|false|-?inf|(?:\d\d?[- ])?[a-z]{3,9}[- ](?:\d\d?, )?(?:19|20)\d\d",
    re.IGNORECASE,
)
_NUMBER = re.compile(r"-?[0-9]+(?:\.[0-9]+)?")
_DATE = re.compile(r"\d+[-/.]\d+[-/.]\d+.*|.*[a-z]{3}.*\d", re.IGNORECASE)


@dataclass(frozen=True)
class Layout:
    first_data_row: int
    # The header's cells as written; all blank when there is none.
    header: list[str]
    names: list[str]

    @property
    def unnamed(self) -> list[str]:
        """Columns under a blank heading. With no header, the last: a closing separator's."""
        if not any(self.header):
            return self.names[1:][-1:]
        return [name for name, cell in zip(self.names, self.header, strict=True) if not cell]

    @property
    def index(self) -> list[str]:
        """pandas and R save their row labels first, under no heading."""
        return self.names[: next((at for at, cell in enumerate(self.header) if cell), 0)]


def find_layout(
    grid: Grid, options: ReadOptions, expected: Collection[str], warnings: list[str]
) -> Layout:
    """Lay out a table from its first rows. A row that holds `expected` names is the header."""
    stripped = (list(map(str.strip, row)) for row in grid)
    rows = {at: row for at, row in enumerate(stripped) if any(row)}
    if not rows:
        raise TableError("The file has no rows.")
    positions, cells = list(rows), list(rows.values())
    width = usual_width(cells)
    # The columns at a wide table's two ends say as much as all of them.
    judged = [row if len(row) <= 2 * _END_COLUMNS else _ends(row, width) for row in cells]
    start = 0 if options.skip_rows is not None else _count_titles(judged, usual_width(judged))
    if start:
        title = quoted(next(cell for cell in cells[0] if cell))
        message = f"Skipped {counted(start, 'title row')}, from {title}; see `skip_rows`."
        warnings.append(Notice("title_skipped", message, n_rows=start))
    first, body = judged[start], judged[start + 1 :]
    has_header = options.header
    if has_header is None:
        has_header = bool(match_names(expected, cells[start])) or _is_header(first, body)
        if not has_header:
            message = (
                "The first row looks like data, so the columns are named column_1, column_2 and "
                "so on. Set `header` if it holds names."
            )
            warnings.append(Notice("no_header", message))
        elif _may_be_data(first, body):
            message = "The first row was taken as the header. Set `header` if it is data."
            warnings.append(Notice("header_assumed", message))
    header = cells[start] if has_header else [""] * width
    names = unique_names(header, warnings)
    if has_header and options.skip_rows is None and _starts_with_units(body):
        units = listed([cell for cell in body[0] if cell], 3)
        message = f"Skipped the row under the header, {units}, as units; see `skip_rows`."
        warnings.append(Notice("units_skipped", message))
        start += 1
    return Layout(positions[start] + has_header, header, names)


def _ends(row: list[str], width: int) -> list[str]:
    return row[:_END_COLUMNS] + row[max(width - _END_COLUMNS, _END_COLUMNS) :]


def usual_width(rows: Grid) -> int:
    """The row length that accounts for the most cells."""
    lengths = Counter(map(len, rows))
    return max(lengths, key=lambda length: (lengths[length] * min(length, 3), length))


def is_value(cell: str) -> bool:
    return len(cell) < 50 and bool(_VALUE.fullmatch(cell))


def _filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def _length(row: Sequence[str]) -> int:
    """Up to its last cell that is not blank."""
    return max((at for at, cell in enumerate(row, 1) if cell), default=0)


def _count_titles(rows: Grid, width: int) -> int:
    used = max(map(_filled, rows))

    def is_sparse(row: Sequence[str]) -> bool:
        return row[0].startswith("# ") or _filled(row) <= max(1, min(used, width) // 2)

    def is_title(row: Sequence[str]) -> bool:
        lone = _filled(row) == 1 and bool(row[0]) and not is_value(row[0])
        return (lone and (len(row) < width or used > 2)) or (
            row[0].startswith("#") and len(row) != width
        )

    def is_outdone(row: Sequence[str], below: Sequence[str]) -> bool:
        """Whether the row stops short or holds a value, above one that names every column once."""
        names = [cell for cell in below if cell]
        is_poorer = _length(row) < _length(below) or any(is_value(c) or c[-1:] == ":" for c in row)
        return is_poorer and len(set(names)) == len(names) >= used and not any(map(is_value, names))

    # Anything sparse is a title above a clear header; elsewhere it may be data with missing values.
    candidates = rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]
    for start, row in enumerate(candidates):
        if not (is_sparse(row) or is_outdone(row, rows[start + 1])) and len(row) >= width - 1:
            if start and not any(map(is_value, row)) and _count_headings(row, rows[start + 1 :]):
                return start
            if start + 1 < len(candidates) and len(row) < width == len(rows[start + 1]):
                continue
            break
    return next((start for start, row in enumerate(candidates) if not is_title(row)), 0)


def holds_values(cells: Sequence[str]) -> bool:
    known = [*islice((cell for cell in cells if cell.lower() not in MISSING_AMONG_VALUES), 20)]
    return sum(map(is_value, known)) > 0.8 * len(known)


def _columns(first: Sequence[str], body: Grid) -> Iterator[tuple[str, Sequence[str]]]:
    return zip(first, zip_longest(*body, fillvalue=""), strict=False)


def _count_headings(first: Sequence[str], body: Grid) -> int:
    """How many words stand above a column of numbers or dates, and dates above one of numbers."""

    def stands_out(cell: str, below: Sequence[str]) -> bool:
        if is_value(cell):
            return bool(_DATE.fullmatch(cell)) and not any(map(_DATE.fullmatch, below))
        return cell.lower() not in MISSING_AMONG_VALUES

    return sum(stands_out(*column) and holds_values(column[1]) for column in _columns(first, body))


def _starts_with_units(body: Grid) -> bool:
    """Whether the first row is mostly words above numbers, and shares no cell with the rest."""
    if len(body) < _LEAST_ROWS or any(map(is_value, body[0])):
        return False
    recurs = any(cell and cell in below for cell, below in _columns(body[0], body[1:]))
    n_words = sum(cell.lower() not in MISSING_AMONG_VALUES for cell in body[0])
    least = max(n_words // 2, 1 if all(body[0]) else 0)
    return _count_headings(body[0], body[1:]) > least and not recurs


def _is_scale(first: Sequence[str], body: Grid) -> bool:
    """Whether a row's numbers run in order far from those below, as wavelengths or years do."""
    numbers = []
    for cell, below in _columns(first, body):
        if _NUMBER.fullmatch(cell):
            usual, number = [*map(float, filter(_NUMBER.fullmatch, below))], float(cell)
            if len(usual) < _LEAST_ROWS:
                return False
            low, high = min(usual), max(usual)
            if 2 * low - high <= number <= 2 * high - low:
                return False
            numbers.append(number)
    return len({a < b for a, b in pairwise(numbers)}) == 1 and len(set(numbers)) > 2


def _is_header(first: Sequence[str], body: Grid) -> bool:
    if not body:
        return not any(map(is_value, first))
    body = [row for row in body if row != first] or body
    if _is_scale(first, body):
        return True
    words = [(cell, below) for cell, below in _columns(first, body) if cell and not is_value(cell)]
    n_recurring = sum(cell in below for cell, below in words)
    values = [cell for cell in first if is_value(cell)]
    if n_headings := _count_headings(first, body):
        # One word among numbers that no header would hold is a mistake in a row of data.
        has_decimals = any(re.search(r"\d[.,]\d", cell) for cell in values)
        is_data = 2 * n_recurring >= len(words) or (has_decimals and first[-1] in values)
        return not (is_data and len(values) > n_headings)
    if values:
        # Years, or a data frame's default names, count up.
        numbers = [int(cell) for cell in values if cell.isdecimal()]
        counts_up = len(numbers) == len(values) > 2 and all(
            b - a == 1 for a, b in pairwise(numbers)
        )
        return counts_up and not n_recurring and (numbers[0] == 0 or 1900 < numbers[0] < 2100)
    return 2 * sum(_fits(cell, below) for cell, below in words) <= len(words)


def _may_be_data(first: Sequence[str], body: Grid) -> bool:
    fitting = (cell and _fits(cell, below) for cell, below in _columns(first, body))
    return bool(body) and not _count_headings(first, body) and any(fitting)


def _fits(cell: str, below: Sequence[str]) -> bool:
    """Whether a word is of a kind with those below: one of them, a sentence, or a like code."""
    if cell in below or (len(below) >= _LEAST_ROWS and 2 * len(set(below)) <= len(below)):
        return cell in below
    is_code = all(re.search(r"\d", word) for word in (cell, *below))
    return is_code or min(len(cell.split()), max(len(word.split()) for word in below)) > 4

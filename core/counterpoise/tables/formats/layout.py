"""Where a table sits in a grid of text: under titles, with or without a header, above totals."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice, pairwise

import polars as pl

from counterpoise.errors import TableError
from counterpoise.tables.formats.source import text_frame
from counterpoise.tables.labels import GAPS_AMONG_VALUES
from counterpoise.tables.names import match_names, unique_names
from counterpoise.tables.options import ReadOptions
from counterpoise.tables.table import quoted

Grid = Sequence[Sequence[str]]

SAMPLE_ROWS = 120
_MOST_TITLE_ROWS = 60
_VALUE = re.compile(
    r"[-+\u2212($€£¥₹ ]*\.?\d[\d.,:/'\u2019\s+-]*(?:(?:e[+-]?|t)\d[\d:.+-]*z?)?[ %$€£¥₹)]*"
    r"|true|false|-?inf|(?:\d\d?[- ])?[a-z]{3,9}[- ](?:\d\d?, )?(?:19|20)\d\d",
    re.IGNORECASE,
)
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)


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
    start = 0 if options.skip_rows is not None else _count_titles(cells, width)
    if start:
        title = quoted(next(cell for cell in cells[0] if cell))
        warnings.append(f"Skipped {start} title row(s), from {title}; see `skip_rows`.")
    first, body = cells[start], cells[start + 1 :]
    has_header = options.header
    if has_header is None:
        has_header = bool(match_names(expected, first)) or _is_header(first, body)
        if not has_header:
            warnings.append(
                "The first row looks like data, so the columns are named column_1, column_2 and "
                "so on. Set `header` if it holds names."
            )
        elif _may_be_data(first, body):
            warnings.append("The first row was taken as the header. Set `header` if it is data.")
    header = first if has_header else [""] * width
    names = unique_names(header, warnings)
    if has_header and options.skip_rows is None and _starts_with_units(body):
        warnings.append("Skipped the row under the header, which holds units or second headings.")
        start += 1
    return Layout(positions[start] + has_header, header, names)


def usual_width(rows: Grid) -> int:
    """The row length that accounts for the most cells."""
    lengths = Counter(map(len, rows))
    return max(lengths, key=lambda length: (lengths[length] * min(length, 3), length))


def is_value(cell: str) -> bool:
    return len(cell) < 50 and bool(_VALUE.fullmatch(cell))


def _filled(row: Sequence[str]) -> int:
    return len(row) - row.count("")


def _count_titles(rows: Grid, width: int) -> int:
    used = max(map(_filled, rows))

    def is_sparse(row: Sequence[str]) -> bool:
        return row[0].startswith("# ") or _filled(row) <= max(1, min(used, width) // 2)

    def is_title(row: Sequence[str]) -> bool:
        lone = _filled(row) == 1 and bool(row[0]) and not is_value(row[0])
        return (lone and (len(row) < width or used > 2)) or (
            row[0].startswith("#") and len(row) != width
        )

    # Anything sparse is a title above a clear header; elsewhere it may be data with gaps.
    candidates = rows[: min(_MOST_TITLE_ROWS, len(rows) - 1)]
    for start, row in enumerate(candidates):
        if not is_sparse(row) and len(row) >= width - 1:
            if start and not any(map(is_value, row)) and _count_headings(row, rows[start + 1 :]):
                return start
            if start + 1 < len(candidates) and len(row) < width == len(rows[start + 1]):
                continue
            break
    return next((start for start, row in enumerate(candidates) if not is_title(row)), 0)


def _holds_values(cells: list[str]) -> bool:
    known = [*islice((cell for cell in cells if cell.lower() not in GAPS_AMONG_VALUES), 20)]
    return sum(map(is_value, known)) > 0.8 * len(known)


def _columns(first: Sequence[str], body: Grid) -> Iterator[tuple[str, list[str]]]:
    for at, cell in enumerate(first):
        yield cell, [row[at] for row in body if at < len(row)]


def _count_headings(first: Sequence[str], body: Grid) -> int:
    """How many words stand above a column of numbers or dates."""
    return sum(
        cell.lower() not in GAPS_AMONG_VALUES and not is_value(cell) and _holds_values(below)
        for cell, below in _columns(first, body)
    )


def _starts_with_units(body: Grid) -> bool:
    """Whether the first row has words above numbers, and nothing that the rows below have."""
    if len(body) < 6 or any(map(is_value, body[0])):
        return False
    recurs = any(cell and cell in below for cell, below in _columns(body[0], body[1:]))
    has_company = _count_headings(body[0], body[1:]) > (1 if all(body[0]) else 0)
    return has_company and not recurs


def _is_header(first: Sequence[str], body: Grid) -> bool:
    if not body:
        return not any(map(is_value, first))
    body = [row for row in body if row != first] or body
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


def _fits(cell: str, below: list[str]) -> bool:
    """Whether a word is of a kind with those below: one of them, a sentence, or a like code."""
    is_code = all(re.search(r"\d", word) for word in (cell, *below))
    return cell in below or is_code or len(cell.split()) > 4


def without_furniture(
    frames: Iterator[pl.DataFrame], layout: Layout, warnings: list[str]
) -> Iterator[pl.DataFrame]:
    """Drop the header where it recurs, as in joined files, and a closing row of totals."""
    held = None
    for frame in frames:
        frame = _without_header(frame, layout, warnings)
        if held is not None and frame.height:
            yield held
        if held is None or frame.height:
            held = frame
    yield text_frame([], layout.names) if held is None else _without_totals(held, warnings)


def _without_totals(frame: pl.DataFrame, warnings: list[str]) -> pl.DataFrame:
    first = frame.to_series(0)
    last = first.drop_nulls().last()
    if not isinstance(last, str) or not _TOTAL.fullmatch(last.strip()) or (first == last).sum() > 1:
        return frame
    at = int((first == last).arg_true()[0])
    # Totals leave some cell empty, or stand in a column of numbers.
    above = first.head(at).drop_nulls().tail(SAMPLE_ROWS).to_list()
    stands_out = None in frame.row(at) or _holds_values(above)
    if not stands_out or any(any(row) for row in frame[at + 1 :].iter_rows()):
        return frame
    warn_once(warnings, f"Skipped the last row, {quoted(last)}, as a row of totals.")
    return frame.head(at)


def _without_header(frame: pl.DataFrame, layout: Layout, warnings: list[str]) -> pl.DataFrame:
    named = [(name, cell) for name, cell in zip(layout.names, layout.header, strict=True) if cell]
    if len(named) < 2 or any(frame[name].dtype != pl.String for name, _ in named):
        return frame
    name, cell = named[-1]
    if (
        all(is_value(cell) for _, cell in named)
        or not frame[name].str.contains(cell, literal=True).any()
    ):
        return frame
    repeats = (pl.col(name).str.strip_chars("\ufeff \t").eq_missing(cell) for name, cell in named)
    kept = frame.filter(~pl.all_horizontal(repeats))
    if kept.height < frame.height:
        warn_once(warnings, "Skipped rows that repeat the header.")
    return kept


def warn_once(warnings: list[str], warning: str) -> None:
    """A file is read twice, and each reading finds the same things."""
    if warning not in warnings:
        warnings.append(warning)

"""Rows inside and under a table that are no data: empty ones, repeated headers, totals, notes."""

import re
from collections.abc import Iterator

import polars as pl

from counterpoise.notices import Notice
from counterpoise.tables.formats.layout import Layout, holds_values, is_value
from counterpoise.tables.formats.source import text_frame
from counterpoise.tables.stacking import stacked
from counterpoise.wording import listed

MOST_NOTE_LINES = 10
_TOTAL = re.compile(r"(?:grand )?totals?:?|sum:?", re.IGNORECASE)


def without_non_data_rows(
    frames: Iterator[pl.DataFrame], layout: Layout, warnings: list[str]
) -> Iterator[pl.DataFrame]:
    """Drop the header where it recurs, as in joined files, and closing totals and notes."""
    held = None
    for frame in frames:
        frame = _without_header(frame, layout, warnings)
        if held is not None and frame.height:
            yield held
        if held is None or frame.height:
            held = frame
    yield text_frame([], layout.names) if held is None else _without_footer(held, warnings)


def without_empty_rows(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.filter(~is_empty) if (is_empty := empty_rows(frame)).any() else frame


def empty_rows(frame: pl.DataFrame) -> pl.Series:
    """Which rows hold nothing but spaces."""
    first = frame.to_series()
    # The first column nearly always settles it.
    is_empty = _is_blank(first) if first.dtype == pl.String else first.is_null()
    if is_empty.any():
        rows = is_empty.arg_true()
        is_filled = ~_is_blank(stacked(frame[rows].cast(pl.String).get_columns()))
        filled = is_filled.arg_true() % len(rows)
        is_empty.scatter(rows.gather(filled.unique()), False)
    return is_empty


def _is_blank(text: pl.Series) -> pl.Series:
    return text.str.strip_chars().fill_null("") == ""


def _without_footer(frame: pl.DataFrame, warnings: list[str]) -> pl.DataFrame:
    tail = frame.tail(2 * MOST_NOTE_LINES).rows()
    rows = [["" if cell is None else str(cell).strip() for cell in row] for row in tail]
    end, skipped = len(rows), list[str]()
    for at in reversed(range(len(rows))):
        if not any(rows[at]):
            continue
        place, cell = next((place, cell) for place, cell in enumerate(rows[at]) if cell)
        above = [row[place] for row in rows[:at]]
        # Totals leave some cell empty, or stand in a column of numbers.
        is_total = _TOTAL.fullmatch(cell) and ("" in rows[at] or holds_values(above))
        # Where prose or a lone cell is usual, it is data.
        n_alike = sum(is_prose(row[place]) or _is_alone(row) for row in rows[:at] if any(row))
        is_note = _is_alone(rows[at]) and is_prose(cell) and 2 * n_alike < at
        if not (is_note or (is_total and (frame.to_series(place) == tail[at][place]).sum() == 1)):
            break
        end = at
        skipped.insert(0, cell)
    if skipped:
        note_footer(warnings, skipped)
    return frame.head(frame.height - len(rows) + end)


def note_footer(warnings: list[str], cells: list[str]) -> None:
    message = f"Skipped totals or notes under the table: {listed(cells)}."
    warn_once(warnings, Notice("footer_skipped", message))


def _is_alone(row: list[str]) -> bool:
    return row.count("") == len(row) - 1 > 0


def is_prose(cell: str) -> bool:
    return bool(re.search(r"^\(|: | \S+ ", cell)) and not is_value(cell)


def _without_header(frame: pl.DataFrame, layout: Layout, warnings: list[str]) -> pl.DataFrame:
    named = [(name, cell) for name, cell in zip(layout.names, layout.header, strict=True) if cell]
    if len(named) < 2 or frame[named[-1][0]].dtype != pl.String:
        return frame
    name, cell = named[-1]
    if not frame[name].str.contains(cell, literal=True).any():
        return frame
    if all(is_value(cell) for _, cell in named):
        return frame
    # Each name narrows the search, so that a wide table is soon done with.
    repeats = pl.int_range(frame.height, eager=True)
    for name, cell in reversed(named):
        cells = frame[name].gather(repeats).cast(pl.String).str.strip_chars("\ufeff \t")
        if (repeats := repeats.filter(cells.eq_missing(cell))).is_empty():
            return frame
    kept = frame.filter(pl.repeat(True, frame.height, eager=True).scatter(repeats, False))
    warn_once(warnings, Notice("repeated_header", "Skipped rows that repeat the header."))
    return kept


def warn_once(warnings: list[str], warning: str) -> None:
    """A file is read twice, and each reading finds the same things."""
    if warning not in warnings:
        warnings.append(warning)

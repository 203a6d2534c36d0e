"""Rows to be scored, whose cells a model's stored columns will parse."""

import math
from collections.abc import Collection, Iterator, Sequence
from itertools import compress
from typing import Any

import polars as pl

from counterpoise.notices import Notice
from counterpoise.tables.cells.parsing import plain, respelt, without_codes
from counterpoise.tables.formats.non_data_rows import empty_rows, warn_once
from counterpoise.tables.formats.source import Source
from counterpoise.tables.inference.column_stats import ColumnStats, consensus
from counterpoise.tables.inference.survey import survey
from counterpoise.tables.names import match_names
from counterpoise.tables.options import ReadOptions
from counterpoise.tables.spellings import spelling_name
from counterpoise.tables.stacking import any_in_each, stacked
from counterpoise.tables.table import Column

# Cells such as 1.234 and 01/02/2024.
_TWO_READINGS = (
    r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*$|^\s*[0-9][0-9]?[-/][0-9][0-9]?[-/]"
)
_FEW_ROWS = 1000


class CellStream:
    """A file's cells in one pass, with no types inferred, for an `Encoder` to parse.

    A file may be spelt unlike the upload. Where the caller says so, or its own cells show it, its
    numbers and dates are rewritten plainly.
    """

    def __init__(
        self, source: Source, options: ReadOptions, columns: Sequence[Column], every_row: bool
    ) -> None:
        self.names, self.warnings = source.names, source.warnings
        self._source = source
        self._skips_last_rows = source.has_blank_rows and not every_row
        found = match_names([column.name for column in columns], source.names)
        self._columns = {found[column.name]: column for column in columns if column.name in found}
        self._values = {
            name: column
            for name, column in self._columns.items()
            if column.holds in ("number", "integer", "datetime")
        }
        self._dates = [name for name, c in self._values.items() if c.holds == "datetime"]
        self._stated = options.model_dump(
            include={"decimal", "day_first", "missing"}, exclude_defaults=True
        )

    def collect(self, stop_past: float = math.inf) -> pl.DataFrame:
        """All the rows, or only as many as show that there are more than `stop_past`."""
        frames, n_rows = [], 0
        for frame in self.batches():
            frames.append(frame)
            if (n_rows := n_rows + frame.height) > stop_past:
                break
        frames = frames or [pl.DataFrame()]
        return frames[0] if len(frames) == 1 else pl.concat(frames, how="vertical_relaxed")

    def batches(self, as_written: Collection[str] = ()) -> Iterator[pl.DataFrame]:
        """A column may be floats in one batch and text in the next, unless it is `as_written`.

        Such a column that the model reads may be rewritten too, and then has a companion.
        """
        numeric = ((n, c) for n, c in self._columns.items() if c.type in ("number", "integer"))
        floats = {name for name, column in numeric if column.decimal != "," and not self._stated}
        frames = self._source.read(floats.difference(as_written))
        for frame in self._without_last_empty_rows(frames) if self._skips_last_rows else frames:
            if spelling := self._spelling_shown(frame) | self._stated:
                kept = (frame[n].alias(spelling_name(n)) for n in as_written if n in self._columns)
                frame = self._respelt(frame.with_columns(kept), spelling)
            yield frame

    def _without_last_empty_rows(self, frames: Iterator[pl.DataFrame]) -> Iterator[pl.DataFrame]:
        """Inside the table, an empty row keeps its place, so that answers match by position."""
        n_held = 0
        for frame in frames:
            filled = (~empty_rows(frame)).arg_true()
            end = filled[-1] + 1 if len(filled) else 0
            while end and n_held:
                yield frame.clear(n_rows := min(n_held, frame.height + _FEW_ROWS))
                n_held -= n_rows
            yield frame.head(end)
            n_held += frame.height - end
        if n_held:
            message = "Skipped the empty rows under the table, which get no answer."
            warn_once(self.warnings, Notice("last_rows_skipped", message, n_rows=n_held))

    def _spelling_shown(self, frame: pl.DataFrame) -> dict[str, Any]:
        """What the cells settle about others that the upload's spelling would misread or refuse."""
        # A format that has numbers of its own leaves only its dates in doubt.
        names = self._dates if self._source.is_typed else self._values
        texts = [cells for cells in map(frame.get_column, names) if cells.dtype == pl.String]
        if not texts or not (is_doubtful := stacked(texts).str.contains(_TWO_READINGS)).any():
            return {}
        in_doubt = compress(texts, any_in_each(is_doubtful, len(texts)))
        evidence = [ColumnStats(text.name) for text in texts]
        survey(evidence, pl.DataFrame(texts), [])
        uses_point = consensus([seen.numbers for seen in evidence])
        day_first = consensus([seen.moments for seen in evidence])
        shown: dict[str, Any] = {}
        for text in in_doubt:
            column = self._values[text.name]
            if column.holds == "datetime":
                if column.day_first is None and day_first is not None:
                    shown["day_first"] = day_first
            elif uses_point is not None and "decimal" not in self._stated:
                mark = "." if uses_point else ","
                if mark != (column.decimal or "."):
                    message = f"Unlike in training, the decimal mark is {mark!r}."
                    warn_once(self.warnings, Notice("other_decimal_mark", message, decimal=mark))
                if "," in (mark, column.decimal) or text.str.contains(",", literal=True).any():
                    shown["decimal"] = mark
        return shown

    def _respelt(self, frame: pl.DataFrame, spelling: dict[str, Any]) -> pl.DataFrame:
        missing, changed = spelling.get("missing", []), []
        for name, stored in self._columns.items():
            column = stored.model_copy(update=spelling)
            column.grouped |= "decimal" in spelling
            column.missing = stored.missing + missing
            cells = without_codes(plain(frame[name]), missing)
            if cells.dtype == pl.String and name in self._values:
                is_date = column.holds == "datetime"
                cells = respelt(cells, "datetime" if is_date else "number", column)
            changed.append(cells)
        return frame.with_columns(changed)

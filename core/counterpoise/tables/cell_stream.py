"""Rows to be scored, whose cells a model's stored columns will parse."""

import math
from collections.abc import Collection, Iterator, Sequence
from typing import Any

import polars as pl

from counterpoise.tables.cells.parsing import plain, respelt, without_codes
from counterpoise.tables.formats.non_data_rows import warn_once, without_empty_rows
from counterpoise.tables.formats.source import Source
from counterpoise.tables.inference.evidence import Evidence, consensus
from counterpoise.tables.names import match_names
from counterpoise.tables.options import ReadOptions
from counterpoise.tables.table import Column

# Cells such as 1.234 and 01/02/2024.
_TWO_READINGS = (
    r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*$|^\s*[0-9][0-9]?[-/][0-9][0-9]?[-/]"
)


class CellStream:
    """A file's cells in one pass, with no types inferred, for an `Encoder` to parse.

    A file may be spelt unlike the upload. Where the caller says so, or its own cells show it, its
    numbers and dates are rewritten plainly.
    """

    def __init__(self, source: Source, options: ReadOptions, columns: Sequence[Column]) -> None:
        self.names, self.warnings = source.names, source.warnings
        self._source = source
        found = match_names([column.name for column in columns], source.names)
        self._columns = {found[column.name]: column for column in columns if column.name in found}
        self._values = {
            name: column
            for name, column in self._columns.items()
            if column.holds in ("number", "integer", "datetime")
        }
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
        """A column may be floats in one batch and text in the next, unless it is `as_written`."""
        numeric = ((n, c) for n, c in self._columns.items() if c.type in ("number", "integer"))
        floats = {name for name, column in numeric if column.decimal != "," and not self._stated}
        for written in self._source.read(floats.difference(as_written)):
            is_exact = self._source.is_typed or written.width == 1
            frame = written if is_exact else without_empty_rows(written)
            if frame.height < written.height:
                warn_once(self.warnings, "Skipped empty rows, which get no answer.")
            spelling = self._spelling_shown(frame) | self._stated
            yield self._respelt(frame, spelling) if spelling else frame

    def _spelling_shown(self, frame: pl.DataFrame) -> dict[str, Any]:
        """What the cells settle about others that the upload's spelling would misread or refuse."""
        if self._source.is_typed:
            return {}
        texts = [
            cells for cells in frame if cells.dtype == pl.String and cells.name in self._values
        ]
        in_doubt = [text for text in texts if text.str.contains(_TWO_READINGS).any()]
        if not in_doubt:
            return {}
        evidence = [Evidence(text.name, [], is_typed=False, counts_rows=False) for text in texts]
        for seen, text in zip(evidence, texts, strict=True):
            seen.add(text)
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
                    warn_once(self.warnings, f"Unlike in training, the decimal mark is {mark!r}.")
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

"""Decide each column's type from the evidence of the whole table."""

import re
from collections.abc import Mapping
from functools import cached_property

import polars as pl

from counterpoise.notices import Notice
from counterpoise.tables.cells.labels import MISSING_WORDS
from counterpoise.tables.inference.column_stats import MOST_STRAYS, ColumnStats
from counterpoise.tables.inference.conventions import Conventions, at, date_dtype, is_recent_epoch
from counterpoise.tables.inference.conversion import ColumnPlan
from counterpoise.tables.inference.identifiers import LEAST_ID_ROWS, is_identifier, is_index_name
from counterpoise.tables.table import Column
from counterpoise.types import ColumnType
from counterpoise.wording import counted, listed

LEAST_LETTERED_CODES = 5
_DTYPES = {"number": pl.Float64(), "integer": pl.Int64(), "boolean": pl.Boolean()}


class Planner(Conventions):
    def plans(self, chosen: Mapping[str, ColumnType]) -> list[ColumnPlan]:
        """`chosen` are the types that the caller or the file gives."""
        index = [seen.name for seen in self.evidence if self._is_index(seen)]
        if index := [name for name in index if name not in chosen]:
            self.warnings.append(
                Notice(
                    "saved_index",
                    f"The saved index is no feature: {listed(index)}. Set its type to use it.",
                    columns=index,
                )
            )
        chosen = {**dict.fromkeys(index, "id"), **chosen}
        return [self._plan(seen, chosen.get(seen.name)) for seen in self.evidence]

    def _is_index(self, seen: ColumnStats) -> bool:
        """An index of dates that was given a name is the table's time."""
        is_time = seen.moments.count == seen.n_present and seen.name not in self.source.unnamed
        return is_index_name(seen.name) or (seen.name in self.source.index and not is_time)

    def _plan(self, seen: ColumnStats, chosen: ColumnType | None) -> ColumnPlan:
        natural = self._value_type(seen)
        column = Column(name=seen.name, type="category", missing=self.options.missing)
        column.type = chosen or self._refined(seen, natural)
        if chosen == "datetime" and natural == "number" and seen.has_durations:
            column.type = "number"
        held: ColumnType | None = column.type
        if column.type in ("category", "id", "text"):
            is_spelt = pl.String in seen.dtypes and _has_spellings(seen, natural, bool(chosen))
            is_spelt |= bool(seen.missing_words) and seen.name in self.source.declared
            held = None if column.type == "text" or is_spelt else natural
        if held is None and chosen is None:
            self._note_strays(seen, column)
        column.n_missing = seen.n_null + seen.missing_words.total()
        if "number" in (held, column.mostly) or held == "integer":
            self.settle_numbers(seen, column)
            if held == "integer" != chosen and _has_decimals(seen, column):
                held, column.type = "number", chosen or "number"
        if "datetime" in (held, column.mostly):
            self.settle_dates(seen, column)
        if held is None:
            return self._plan_words(seen, column)
        if seen.n_infinite:
            self.warnings.append(
                Notice(
                    "infinite_values",
                    f"Column {seen.name!r} has {counted(seen.n_infinite, 'infinite value')}, "
                    "which models take as missing.",
                    column=seen.name,
                    n_cells=seen.n_infinite,
                )
            )
        return ColumnPlan(column, _DTYPES.get(held) or date_dtype(seen, column))

    def _value_type(self, seen: ColumnStats) -> ColumnType | None:
        """The type that every cell fits, if any."""
        if seen.is_words or seen.strays.count:
            return None
        is_exact_text = seen.is_typed and seen.dtypes <= {pl.String}
        if not seen.n_present:
            return None if is_exact_text and seen.missing_words else "number"
        if seen.n_truths == seen.n_present:
            return None if is_exact_text else "boolean"
        if seen.moments.count == seen.n_present:
            return "datetime"
        if seen.durations.count == seen.n_present:
            return "number"
        if seen.numbers.count < seen.n_present or (seen.has_codes and not seen.has_fraction):
            return None
        if _holds_bands(seen):
            return None
        # A few digit strings are labels, unless the file writes all its numbers as text.
        is_label = is_exact_text and not seen.has_fraction and seen.n_distinct <= MOST_STRAYS
        if is_label and (seen.n_distinct <= 2 or not self._writes_numbers_as_text):
            return None
        return "number" if seen.has_fraction else "integer"

    @cached_property
    def _writes_numbers_as_text(self) -> bool:
        has_numbers = any(dtype.is_numeric() for e in self.evidence for dtype in e.dtypes)
        return not has_numbers and any(e.has_fraction for e in self.evidence)

    def _refined(self, seen: ColumnStats, natural: ColumnType | None) -> ColumnType:
        """Tell identifiers, prose and counts since 1970 from the rest."""
        sizes = (seen.name, seen.n_distinct, seen.n_sketched)
        if natural in ("integer", "number") and not seen.has_durations:
            is_row_number = seen.counts_rows and seen.n_present >= LEAST_ID_ROWS
            if seen.is_whole and (is_row_number or is_identifier(*sizes, is_number=True)):
                return "id"
            if is_recent_epoch(seen):
                self.warnings.append(
                    Notice(
                        "epoch_as_dates",
                        f"Column {seen.name!r} holds counts of time, which are read as dates. "
                        "Set its type to keep the numbers.",
                        column=seen.name,
                    )
                )
                return "datetime"
        if natural:
            return natural
        is_varied = seen.n_distinct > min(500, 0.5 * seen.n_sketched)
        if seen.n_words >= 3 * seen.n_sketched and is_varied and seen.n_distinct > 5:
            return "text"
        return "id" if is_identifier(*sizes, is_number=False) else "category"

    def _note_strays(self, seen: ColumnStats, column: Column) -> None:
        """Values with a few mistakes stay text, so that nothing is lost, but train as values."""
        n_numbers = max(seen.numbers.count, seen.durations.count)
        is_numbers = n_numbers >= seen.moments.count
        n_values = n_numbers if is_numbers else seen.moments.count
        is_codes = is_numbers and (_holds_bands(seen) or (seen.has_codes and not seen.has_fraction))
        is_varied = not seen.is_whole or seen.n_distinct > MOST_STRAYS or seen.n_sketched < n_values
        is_codes |= is_numbers and _has_lettered_codes(seen)
        is_codes |= seen.is_named_like_id and seen.is_whole and (is_numbers or column.type == "id")
        has_few_strays = 0.75 * seen.n_present <= n_values < seen.n_present
        if seen.is_words or is_codes or not (has_few_strays and is_varied):
            return
        seen.has_durations &= seen.durations.count > seen.numbers.count
        column.type, column.mostly = "category", "number" if is_numbers else "datetime"
        example = f", such as {at(seen.strays)}" if seen.strays.count else ""
        self.warnings.append(
            Notice(
                "stray_cells",
                f"Column {seen.name!r} holds {'numbers' if is_numbers else 'dates'} apart from "
                f"{counted(seen.n_present - n_values, 'cell')}{example}. It is kept as text, and "
                "models take such cells as missing. Mend them, list them in `missing`, or if all "
                "are codes, set its type to category.",
                column=seen.name,
                n_cells=seen.n_present - n_values,
            )
        )

    def _plan_words(self, seen: ColumnStats, column: Column) -> ColumnPlan:
        listed_words = {word.strip().lower() for word in self.options.missing}
        missing_words = [word for word in seen.missing_words if word.lower() in listed_words]
        if not seen.is_typed and seen.name not in self.source.declared:
            holds_values = column.mostly or not (seen.strays.count or seen.is_words)
            missing_words = [
                w
                for w in seen.missing_words
                if holds_values or w.lower() in MISSING_WORDS or w in missing_words
            ]
            if "NA" in seen.missing_words and "NA" not in missing_words and not _holds_codes(seen):
                missing_words.append("NA")
            if (
                kept := sorted(seen.missing_words.keys() - missing_words)
                if column.type == "category"
                else []
            ):
                self.warnings.append(
                    Notice(
                        "missing_word_as_category",
                        f"In column {seen.name!r}, {listed(kept)} counts as a category. "
                        "List it in `missing` if it marks a missing value.",
                        column=seen.name,
                        values=kept,
                    )
                )
        column.missing = sorted(
            {*column.missing, *(w for w in missing_words if w.lower() not in MISSING_WORDS)}
        )
        column.n_missing = seen.n_null + sum(seen.missing_words[word] for word in missing_words)
        return ColumnPlan(
            column, pl.String(), missing_words, strips=seen.is_padded and not seen.is_typed
        )


def _has_spellings(seen: ColumnStats, natural: ColumnType | None, is_chosen: bool) -> bool:
    """As a category or an id, a whole number stays one, but 3.1 and 3.10 are two spellings."""
    is_decimals = is_chosen and seen.has_fraction and not seen.has_comma
    return natural == "datetime" or is_decimals or seen.has_durations or bool(seen.limits.count)


def _holds_bands(seen: ColumnStats) -> bool:
    """As in 0, 1, 2 and >2, or in <30 and >30, where a limit names a class."""
    is_few = seen.is_whole and seen.n_sketched >= seen.numbers.count and seen.n_distinct <= 10
    return seen.limits.count > 0 and (is_few or seen.limits.count == seen.numbers.count)


def _has_decimals(seen: ColumnStats, column: Column) -> bool:
    """Whether cells like 1.234 and 1,234 turned out to have three decimals."""
    return seen.has_comma if column.decimal == "," else seen.has_point_groups


def _has_lettered_codes(seen: ColumnStats) -> bool:
    """Beside 250.01 and 428, V45 and E812 are diagnoses too, and no slips of the hand."""
    n_codes = sum(bool(re.fullmatch(r"[A-Z]{1,2}\d[\d.]*", word)) for word in seen.stray_words)
    is_repeated = seen.n_distinct < 0.5 * seen.n_sketched
    return is_repeated and n_codes >= max(LEAST_LETTERED_CODES, 0.9 * len(seen.stray_words))


def _holds_codes(seen: ColumnStats) -> bool:
    """Beside EU and APAC, or DE and FR, NA is North America or Namibia."""
    words = seen.stray_words
    has_region = any(len(word) == 2 or word in ("APAC", "EMEA") for word in words - {"NO", "OK"})
    return has_region and all(re.fullmatch("[A-Z]{2,5}", word) for word in words)

"""How one column becomes features. Each field takes a Polars series or a list of JSON values."""

import re
from collections.abc import Sequence
from datetime import datetime, timedelta
from functools import cached_property
from typing import Annotated, Any, ClassVar, Literal, NamedTuple, Self, TypeAlias

import numpy as np
import polars as pl
from pydantic import BaseModel, Field, FiniteFloat, model_validator

from counterpoise.tables.cells import zones
from counterpoise.tables.cells.labels import MISSING_WORDS, Codebook, label_key
from counterpoise.tables.cells.parsing import (
    ValueType,
    as_text,
    day_codes,
    from_values,
    number_codes,
    parse,
    plain,
)
from counterpoise.tables.features.words import WHOLE, pairs_of, terms_of, whole_term
from counterpoise.tables.table import Column
from counterpoise.types import UNSEEN_CODE, Floats

DatePart: TypeAlias = Literal["time", "month", "day", "weekday", "hour"]

# Up to here, a dict is faster than the fixed cost of Polars.
_FEW_ROWS = 200
# Numbers that NumPy can use where they lie. A cast costs more than the copy of a thousand.
_IN_NUMPY = {pl.Float64, pl.Float32, pl.Int64, pl.Int32, pl.Int16, pl.Int8, pl.UInt8}
_EPOCH = datetime(1970, 1, 1)
_MICROSECOND = timedelta(microseconds=1)
_DAY = 86_400_000_000
_ISO = re.compile(
    r"\d{4}-\d\d-\d\d(?:[T ](?:[01]\d|2[0-3]):\d\d:\d\d(?:\.\d{1,6})?(?:Z|[+-]\d\d:\d\d)?)?",
    re.ASCII,
)


class FieldValues(NamedTuple):
    """A column's values, one array a feature, and the positions of the cells it refused."""

    values: Sequence[Any]
    bad: Sequence[int] = ()
    has_unseen: bool = False


def as_series(name: str, values: Sequence[object]) -> pl.Series:
    return from_values(name, [as_text(value) for value in values])


class _Field(BaseModel):
    column: Column

    @property
    def names(self) -> list[str]:
        return [self.column.name]


class NumberField(_Field):
    kind: Literal["number"] = "number"
    # For a model that was fitted elsewhere, and tells an infinity from a missing value.
    keeps_infinity: bool = Field(default=False, exclude_if=lambda keeps: not keeps)
    value_type: ClassVar[ValueType] = "number"

    @cached_property
    def codes(self) -> list[float]:
        """The numbers that stand for a missing value."""
        return number_codes(self.column.missing)

    def from_series(self, cells: pl.Series) -> FieldValues:
        if type(cells.dtype) in _IN_NUMPY:
            numbers = cells.to_numpy()
            if self.codes:
                numbers = np.where(np.isin(numbers, self.codes), np.nan, numbers)
            return FieldValues([numbers])
        values, bad = parse(plain(cells), self.value_type, self.column)
        return FieldValues([values.cast(pl.Float64).to_numpy()], bad)

    def from_values(self, values: Sequence[Any]) -> FieldValues:
        # Only text is open to a decimal comma: the number 1.234 is never a thousand and more.
        is_number = [type(value) in (float, bool) for value in values]
        cells = [None if skip else value for value, skip in zip(values, is_number, strict=True)]
        (parsed,), bad, _ = self.from_series(as_series(self.column.name, cells))
        if any(is_number):
            numbers = [value for value, keep in zip(values, is_number, strict=True) if keep]
            parsed = parsed.copy()
            parsed[is_number] = self.from_series(pl.Series(np.array(numbers, float))).values[0]
        return FieldValues([parsed], bad)


class BooleanField(_Field):
    kind: Literal["boolean"] = "boolean"
    value_type: ClassVar[ValueType] = "boolean"

    @property
    def labels(self) -> list[bool]:
        return [False, True]

    def from_series(self, cells: pl.Series) -> FieldValues:
        values, bad = parse(plain(cells), self.value_type, self.column)
        return FieldValues([values.cast(pl.Float64).to_numpy()], bad)

    def from_values(self, values: Sequence[Any]) -> FieldValues:
        if all(value in (True, False, None) for value in values):
            return FieldValues([values])
        return self.from_series(as_series(self.column.name, values))


class CategoryField(_Field):
    kind: Literal["category"] = "category"
    labels: list[bool | int | FiniteFloat | str]
    # Whether an unseen category gets `UNSEEN_CODE`, or else counts as a missing value.
    marks_unseen: bool = Field(default=False, exclude_if=lambda marks: not marks)

    @cached_property
    def _codebook(self) -> Codebook:
        return Codebook(self.labels)

    @cached_property
    def _are_numbers(self) -> bool:
        return all(type(label) in (int, float) for label in self.labels)

    @cached_property
    def _enum(self) -> pl.Enum | None:
        texts = [label for label in self._usual_codes if isinstance(label, str)]
        return pl.Enum(texts) if len(texts) == len(self.labels) else None

    @cached_property
    def _usual_codes(self) -> dict[object, float]:
        """Text as the upload spelt it. Other types take the long way, as True == 1 in a dict."""
        texts = ((text, float(code)) for code, text in enumerate(self.labels) if type(text) is str)
        return dict([(None, np.nan), *texts])

    def from_series(self, cells: pl.Series) -> FieldValues:
        cells = plain(cells)
        if len(cells) <= _FEW_ROWS or cells.null_count() == len(cells):
            return self.from_values(cells.to_list())
        if cells.dtype == pl.String and self._enum is not None:
            exact = cells.cast(self._enum, strict=False)
            if exact.null_count() == cells.null_count():
                return FieldValues([exact.to_physical().to_numpy()])
        distinct = cells.unique().drop_nulls()
        (codes,), _, has_unseen = self.from_values(distinct.to_list())
        coded = cells.replace_strict(distinct, pl.Series(codes, dtype=pl.Float64), default=None)
        return FieldValues([coded.to_numpy()], (), has_unseen)

    def from_values(self, values: Sequence[Any]) -> FieldValues:
        try:
            return FieldValues([list(map(self._usual_codes.__getitem__, values))])
        except (KeyError, TypeError):
            texts = [as_text(value) for value in values]
        exact, code = self._usual_codes, self._codebook.code
        codes = {text: exact[text] if text in exact else code(text) for text in set(texts)}
        if self._are_numbers and (rest := [t for t, code in codes.items() if t and code is None]):
            # The upload's labels were read as numbers, from spellings such as 1,5 or 1 000.
            numbers, _ = parse(pl.Series(rest), "number", self.column)
            codes.update(zip(rest, map(code, numbers), strict=True))
        missing = {None, *map(label_key, self.column.missing)}
        unseen = [t for t, code in codes.items() if code is None and label_key(t) not in missing]
        if self.marks_unseen:
            codes.update(dict.fromkeys(unseen, UNSEEN_CODE))
        return FieldValues([[codes[text] for text in texts]], (), bool(unseen))


class DateField(_Field):
    """`time` is days since 1970 in UTC; the other parts are local, and let a model see cycles."""

    kind: Literal["datetime"] = "datetime"
    parts: list[DatePart] = Field(min_length=1)
    value_type: ClassVar[ValueType] = "datetime"

    @property
    def names(self) -> list[str]:
        name = self.column.name
        return [name if part == "time" else f"{name} ({part})" for part in self.parts]

    def from_series(self, cells: pl.Series) -> FieldValues:
        moments, bad = parse(cells := plain(cells), self.value_type, self.column)
        # In NumPy, since each of Polars' expressions has a fixed cost that a few rows feel.
        instants = moments.to_numpy().astype("datetime64[us]")
        is_missing = np.isnat(instants)
        utc = local = np.where(is_missing, 0, instants.view(np.int64))
        if self.column.zone and self.parts != ["time"]:
            offsets = zones.local_offsets(cells, moments, self.column.zone)
            local = utc + offsets.to_physical().fill_null(0).to_numpy()
        return FieldValues(self._split(utc, local, is_missing=is_missing), bad)

    def from_values(self, values: Sequence[Any]) -> FieldValues:
        try:
            times = [(0, 0) if value is None else self._iso(value) for value in values]
        except (TypeError, ValueError):
            return self.from_series(as_series(self.column.name, values))
        utc, local = np.array(times, dtype=np.int64).reshape(-1, 2).T
        is_missing = np.array([value is None for value in values], dtype=bool)
        for day in self._codes:
            is_missing |= utc // _DAY == day
        return FieldValues(self._split(utc, local, is_missing=is_missing))

    @cached_property
    def _codes(self) -> list[int]:
        return day_codes(self.column.missing)

    @cached_property
    def _ahead(self) -> int | None:
        """The zone's offset in microseconds, or None if it changes with the seasons."""
        minutes = zones.fixed_minutes(self.column.zone or "+00:00")
        return None if minutes is None else minutes * 60_000_000

    def _iso(self, text: str) -> tuple[int, int]:
        """Microseconds since 1970 in UTC and on the local clock, for the usual spelling only."""
        if self._ahead is None or not _ISO.fullmatch(text):
            raise ValueError(text)
        moment = datetime.fromisoformat(text)
        if (offset := moment.utcoffset()) is None:
            written = (moment - _EPOCH) // _MICROSECOND
            return written - self._ahead, written
        own = offset // _MICROSECOND
        utc = (moment.replace(tzinfo=None) - _EPOCH) // _MICROSECOND - own
        return utc, utc + (own if own and self.column.zone else self._ahead)

    def _split(self, *times: np.ndarray, is_missing: np.ndarray) -> list[Floats]:
        utc_days = times[0] // _DAY
        parts = {"time": utc_days + (times[0] - utc_days * _DAY) / _DAY}
        if self.parts != ["time"]:
            days, rest = np.divmod(times[1], _DAY)
            parts |= {"weekday": (days + 3) % 7 + 1, "hour": rest / (_DAY // 24)}
        # The calendar costs more than all the rest.
        if "month" in self.parts or "day" in self.parts:
            dates = days.astype("datetime64[D]")
            months = dates.astype("datetime64[M]")
            parts["month"] = months.astype(np.int64) % 12 + 1
            parts["day"] = (dates - months).astype(np.int64) + 1
        split = np.array([parts[part] for part in self.parts], np.float64)
        if is_missing.any():
            split[:, is_missing] = np.nan
        return list(split)


def date_of(days: float) -> str:
    return str(np.datetime64(round(days * 86_400), "s")).removesuffix("T00:00:00").replace("T", " ")


class TextField(_Field):
    kind: Literal["text"] = "text"
    terms: list[str]

    @model_validator(mode="after")
    def _terms_are_distinct(self) -> Self:
        if len(self.positions) < len(self.terms):
            raise ValueError("terms repeat")
        return self

    @property
    def names(self) -> list[str]:
        return [f"{self.column.name}: {term}" for term in self.terms]

    @cached_property
    def positions(self) -> dict[str, int]:
        return {term: position for position, term in enumerate(self.terms)}

    @cached_property
    def sizes(self) -> tuple[int, int]:
        """How many of the terms are words or pairs, and how many whole cells follow them."""
        n_wholes = sum(term.startswith(WHOLE) for term in self.terms)
        return len(self.terms) - n_wholes, n_wholes

    def present(self, text: str | None) -> list[int]:
        """The positions of the known terms that a cell holds, ascending."""
        if text is None or text.strip().lower() in MISSING_WORDS:
            terms = [WHOLE]
        else:
            terms = [*terms_of(text), *pairs_of(text), whole_term(text)]
        return sorted([at for at in map(self.positions.get, terms) if at is not None])


PlainField: TypeAlias = Annotated[
    NumberField | BooleanField | CategoryField | DateField, Field(discriminator="kind")
]

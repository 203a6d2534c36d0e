"""From named columns to the matrix that resamplers and learners take."""

from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any, Literal, Self, TypeAlias

import numpy as np
import polars as pl
from pydantic import Field, FiniteFloat, ValidationError

from counterpoise.errors import DamagedModelError, InputError, TableError
from counterpoise.notices import Notice, Warned, Warnings
from counterpoise.tables.cells import objects, vectors
from counterpoise.tables.cells.labels import doubtful_pair
from counterpoise.tables.cells.parsing import as_text, complaints, plain
from counterpoise.tables.features.field_choice import choose_fields
from counterpoise.tables.features.fields import (
    BooleanField,
    CategoryField,
    DateField,
    PlainField,
    TextField,
    as_series,
    date_of,
)
from counterpoise.tables.features.row_packer import RowPacker
from counterpoise.tables.features.screening import ValueScreen, far_outside, ranges_of
from counterpoise.tables.names import match_names
from counterpoise.tables.table import KNOWN_CASE, Column, Table
from counterpoise.types import Floats, Label, Matrix
from counterpoise.wording import listed

RowDicts: TypeAlias = Sequence[Mapping[str, Any]]

# Rows turned from columns at a time, so that the block being written stays in the cache.
_BLOCK_ROWS = 2048


@dataclass(frozen=True)
class Encoded:
    """`bad_rows` maps a position in the batch to what is wrong there; such cells are NaN in X."""

    X: Matrix
    bad_rows: dict[int, str]
    warnings: list[str]


class Encoder(Warned):
    """Turns rows into features, the same way whatever their batch or format.

    It knows vocabularies and nothing of the target. Numbers pass through, a category or boolean
    becomes its code, a date becomes several numbers, and a missing value, an infinity or an unseen
    category becomes NaN. Free text adds a 0/1 feature a term after those, and makes the matrix
    sparse.
    """

    version: Literal[1] = 1
    plain_fields: list[PlainField]
    text_fields: list[TextField]
    warnings: Warnings
    # The least and the greatest value that training saw in each column of numbers.
    ranges: dict[str, tuple[FiniteFloat, FiniteFloat]] = Field(default_factory=dict)

    @classmethod
    def fit(cls, table: Table, exclude: Collection[str] = ()) -> Self:
        named = {table.column(name).name for name in exclude if name != KNOWN_CASE}
        fields, warnings = choose_fields(table, {*named, KNOWN_CASE})
        if not fields:
            raise InputError(" ".join(["No column is left to learn from.", *warnings]))
        for field in fields:
            if isinstance(field, CategoryField):
                warnings += doubtful_pair(field.column.name, field.labels)
        return cls(
            plain_fields=[field for field in fields if not isinstance(field, TextField)],
            text_fields=[field for field in fields if isinstance(field, TextField)],
            warnings=warnings,
            ranges=ranges_of(fields, table.frame),
        )

    def to_json(self) -> dict[str, Any]:
        return self.model_dump(mode="json")

    @classmethod
    def from_json(cls, stored: object) -> Self:
        try:
            encoder = cls.model_validate(stored)
        except ValidationError as error:
            problem = error.errors()[0]
            place = ".".join(map(str, problem["loc"]))
            message = f"The stored encoder is not valid at {place!r}: {problem['msg']}."
            raise DamagedModelError(message) from None
        if not 0 < len(encoder._names) == len(set(encoder._names)):
            raise DamagedModelError("The stored encoder has no columns, or repeats one.")
        return encoder

    @cached_property
    def columns(self) -> list[Column]:
        """The columns that features come from, which every batch must have."""
        return [field.column for field in self._fields]

    @cached_property
    def feature_names(self) -> list[str]:
        return [name for field in self._fields for name in field.names]

    @cached_property
    def sources(self) -> list[int]:
        """Each feature's position in `columns`."""
        return [position for position, field in enumerate(self._fields) for _ in field.names]

    @cached_property
    def categorical(self) -> list[int]:
        """The features that hold codes, booleans included."""
        return [
            feature
            for feature in range(self.n_plain)
            if isinstance(self._field_of(feature), CategoryField | BooleanField)
        ]

    @property
    def n_features(self) -> int:
        return len(self.sources)

    @cached_property
    def n_plain(self) -> int:
        """How many features come before the terms of free text."""
        return sum(len(field.names) for field in self.plain_fields)

    @property
    def is_sparse(self) -> bool:
        return bool(self.text_fields)

    def categories(self, feature: int) -> list[Label]:
        """The labels that a feature's codes stand for; empty for other features."""
        field = self._field_of(feature)
        return list(field.labels) if isinstance(field, CategoryField | BooleanField) else []

    def describe(self, feature: int, value: float) -> str:
        """A feature's value in the user's terms: a label, a date or a number."""
        field = self._field_of(feature)
        if np.isnan(value):
            return "missing"
        if isinstance(field, CategoryField | BooleanField):
            return str(field.labels[int(value)]) if value >= 0 else "unseen"
        if isinstance(field, DateField) and self.feature_names[feature] == field.column.name:
            return date_of(value)
        return f"{value:.0f}" if 1e6 <= abs(value) < 1e15 else f"{value:.6g}"

    def transform(self, frame: pl.DataFrame) -> Matrix:
        return self.encode(frame).X

    def transform_rows(self, rows: RowDicts) -> Matrix:
        return self.encode(rows).X

    def encode(
        self, data: pl.DataFrame | RowDicts, *, first_row: int = 1, lenient: bool = False
    ) -> Encoded:
        """Encode a frame or JSON objects. A bad cell is a `TableError` unless `lenient`.

        Messages number the rows from `first_row`.
        """
        if self._paths or self._vectors:
            data = self._spread(data)
        columns: dict[int, Any]
        if isinstance(data, pl.DataFrame) and self._is_matrix(data):
            X, columns = np.array(data.to_numpy(), order="C"), {}
        elif isinstance(data, pl.DataFrame):
            by_name = {cells.name: cells for cells in data.get_columns()}
            X = np.empty((data.height, self.n_plain))
            pairs = zip(self._match(by_name), self._names, strict=True)
            found = (by_name[a] if a == b else by_name[a].alias(b) for a, b in pairs)
            columns = dict(enumerate(found))
        else:
            X, columns = self._pack_numbers(data, first_row)

        bad_rows: dict[int, str] = {}
        warnings: list[str] = []
        by_feature: dict[int, Any] = {}
        for position, cells in columns.items():
            field = self._fields[position]
            if isinstance(field, TextField):
                break
            is_listed = type(cells) is list
            values, bad, has_unseen = (field.from_values if is_listed else field.from_series)(cells)
            by_feature.update(enumerate(values, self._starts[position]))
            if has_unseen:
                warnings.append(
                    Notice(
                        "unseen_categories",
                        f"Column {field.column.name!r} has categories that training did not see; "
                        "they count as unknown.",
                        column=field.column.name,
                    )
                )
            if bad and field.column.mostly:
                warnings.append(
                    Notice(
                        "unreadable_cells",
                        f"Column {field.column.name!r} has cells that cannot be read, as it had "
                        "in training; they count as missing.",
                        column=field.column.name,
                    )
                )
            elif bad and not isinstance(field, CategoryField):
                shown = as_series(field.column.name, cells) if is_listed else plain(cells)
                named = list(bad if lenient else bad[:1])
                bad_rows = complaints(shown, named, field.value_type, first_row) | bad_rows
        if bad_rows and not lenient:
            raise TableError(bad_rows[min(bad_rows)])
        warnings += self._fill(X, by_feature)
        return Encoded(self._with_terms(X, columns) if self.text_fields else X, bad_rows, warnings)

    def _fill(self, X: Floats, by_feature: dict[int, Any]) -> list[str]:
        far: set[int] = set()
        for start in range(0, len(X), _BLOCK_ROWS):
            end = start + _BLOCK_ROWS
            block = X[start:end]
            for feature, values in by_feature.items():
                block[:, feature] = values[start:end]
            far.update(self._screen.apply(block))
        names = (self.feature_names[feature] for feature in sorted(far))
        return [far_outside(name, *self.ranges[name]) for name in names]

    @cached_property
    def _screen(self) -> ValueScreen:
        return ValueScreen(self.plain_fields, self.ranges)

    def _spread(self, data: pl.DataFrame | RowDicts) -> pl.DataFrame | RowDicts:
        if isinstance(data, pl.DataFrame):
            return vectors.spread_frame(objects.spread_frame(data, self._paths), self._vectors)
        return [vectors.spread_row(objects.spread_row(r, self._paths), self._vectors) for r in data]

    @cached_property
    def _paths(self) -> list[objects.Path]:
        return objects.paths_among(self.columns)

    @cached_property
    def _vectors(self) -> dict[str, int]:
        return vectors.vectors_among(self.columns)

    @cached_property
    def _fields(self) -> list[PlainField | TextField]:
        return [*self.plain_fields, *self.text_fields]

    @cached_property
    def _names(self) -> list[str]:
        return [column.name for column in self.columns]

    @cached_property
    def _starts(self) -> list[int]:
        return np.cumsum([0, *(len(field.names) for field in self._fields)]).tolist()

    def _field_of(self, feature: int) -> PlainField | TextField:
        return self._fields[self.sources[feature]]

    def _match(self, given: Collection[str], where: str = "The input") -> list[str]:
        matched = match_names(self._names, given)
        if absent := [name for name in self._names if name not in matched]:
            noun = "column" if len(absent) == 1 else "columns"
            raise TableError(
                f"{where} lacks the {noun} {listed(absent, 20)}, which the model needs. "
                "A value that is not known may be empty or null, but its column must be there."
            )
        return [matched[name] for name in self._names]

    def _is_matrix(self, frame: pl.DataFrame) -> bool:
        """Whether the frame is the features already, so that one call copies them all."""
        is_alike = self._packer.takes_all and frame.columns == self._names
        return is_alike and set(map(type, frame.dtypes)) == {pl.Float64}

    @cached_property
    def _packer(self) -> RowPacker:
        return RowPacker(self._fields)

    def _pack_numbers(self, rows: RowDicts, first_row: int) -> tuple[Floats, dict[int, Any]]:
        """A matrix that holds the plain numbers already, and the values of the other columns."""
        try:
            return self._packer.pack(rows)
        except (KeyError, TypeError, IndexError):
            renamed = []
            for number, row in enumerate(rows, first_row):
                if not isinstance(row, Mapping):
                    raise TableError(f"Row {number} is not an object of named values.") from None
                values = (row[name] for name in self._match(row, f"Row {number}"))
                renamed.append(dict(zip(self._names, values, strict=True)))
            return self._packer.pack(renamed)

    def _with_terms(self, X: Floats, columns: dict[int, Any]) -> Matrix:
        """Built in one piece, since SciPy's stacking would take most of a single row's time."""
        from scipy.sparse import csr_array

        rows, features = X.nonzero()
        values, all_rows, all_features = X[rows, features], [rows], [features]
        for position, field in enumerate(self.text_fields, len(self.plain_fields)):
            cells = columns[position]
            given = plain(cells).to_list() if isinstance(cells, pl.Series) else cells
            texts = list(map(as_text, given))
            known = {text: field.present(text) for text in set(texts)}
            present = list(map(known.__getitem__, texts))
            all_rows.append(np.arange(len(X)).repeat(np.fromiter(map(len, present), np.intp)))
            terms = np.fromiter(chain.from_iterable(present), np.intp, len(all_rows[-1]))
            all_features.append(self._starts[position] + terms)
        rows, features = np.concatenate(all_rows), np.concatenate(all_features, dtype=np.int32)
        values = np.append(values, np.ones(len(rows) - len(values)))
        order = rows.argsort(kind="stable")
        starts = rows[order].searchsorted(np.arange(len(X) + 1)).astype(np.int32)
        return csr_array((values[order], features[order], starts), (len(X), self.n_features))

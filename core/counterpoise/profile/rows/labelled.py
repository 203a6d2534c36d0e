"""A table with classes as the arrays that a profile works on, and the way back to its words."""

from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Self, TypeVar

import numpy as np

from counterpoise.errors import InputError
from counterpoise.learners.quick import quick_model
from counterpoise.notices import Notice
from counterpoise.profile.checks import checked_classes
from counterpoise.profile.leakage.screening import screen
from counterpoise.profile.rows.numeric_view import Topics
from counterpoise.profile.rows.sample import at_most, is_minority
from counterpoise.profile.specs import ProfileSpec
from counterpoise.tables import ClassTarget, Encoder, Table
from counterpoise.types import Codes, Floats, Indices, Label, Matrix, class_key
from counterpoise.validation import EncodedTarget, Structure, find_structure
from counterpoise.validation.roles import usable_rows, with_left_out
from counterpoise.validation.specs import TargetSpec

MAX_FEATURES = 2_000

Value = TypeVar("Value")


@dataclass(frozen=True)
class LabelledRows:
    """The rows that have a class.

    Attributes
    ----------
    encoded : matrix of shape (n_rows, n_features)
        The encoder's features, which rules are written in.
    X : ndarray of shape (n_rows, n_measured)
        What distances are measured on: the plain features, then topics in place of words.
    """

    table: Table
    target: ClassTarget
    encoder: Encoder
    encoded: Matrix
    X: Floats
    kept: Indices
    topics: Topics | None
    warnings: list[str]
    structure: Structure | None = None
    leaks: list[str] = field(default_factory=list)

    @classmethod
    def examine(cls, table: Table, spec: ProfileSpec) -> Self:
        """The rows as training would see them, with their structure and the leakage checks."""
        table, left_out = usable_rows(table, spec)
        target = checked_classes(table, spec, spec.positive)
        labels = EncodedTarget(target.rows, target.y, target.y, target.positive)
        structure = find_structure(table, spec, labels, quick_model)
        data = cls.read(table, spec, target.classes[target.positive], structure)
        leaks = screen(table, structure, labels, target.classes)
        return replace(data, warnings=with_left_out(data.warnings, left_out), leaks=leaks)

    @classmethod
    def read(
        cls,
        table: Table,
        spec: TargetSpec,
        positive: Label | None = None,
        structure: Structure | None = None,
    ) -> Self:
        target = checked_classes(table, spec, positive)
        if structure is None:
            encoder = Encoder.fit(table, exclude=[spec.target, *spec.ignore, *table.provenance])
        else:
            encoder = structure.encoder(table)
        data = cls._encode(table, target, encoder, spec.seed)
        if not _any_varies(data.X):
            raise InputError(f"No column but {spec.target!r} varies, so nothing tells rows apart.")
        return replace(data, structure=structure)

    @classmethod
    def as_one_class(cls, table: Table, ignore: Iterable[str], seed: int) -> Self:
        """Every row, for work that needs no target."""
        rows = np.arange(table.n_rows)
        target = ClassTarget(rows, np.zeros_like(rows), ["all"], 0, np.array([len(rows)]), [])
        encoder = Encoder.fit(table, exclude=[*ignore, *table.provenance])
        data = cls._encode(table, target, encoder, seed)
        if not _any_varies(data.X):
            raise InputError("No column varies, so nothing tells rows apart.")
        return data

    @classmethod
    def _encode(cls, table: Table, target: ClassTarget, encoder: Encoder, seed: int) -> Self:
        frame = table.frame if len(target.rows) == table.n_rows else table.frame[target.rows]
        encoded = encoder.transform(frame)
        warnings = [*target.warnings, *encoder.warnings]
        if table.provenance:
            sentence = (
                "The table was resampled. Added rows lie next to their parents, so a class that "
                "grew looks easier than it is. The columns of provenance are left out."
            )
            warnings.append(Notice("table_resampled", sentence))
        kept = at_most(np.arange(encoder.n_plain), MAX_FEATURES, np.random.default_rng(seed))
        if len(kept) < encoder.n_plain:
            sentence = f"Measures use a random {len(kept):,} of the {encoder.n_plain:,} features."
            warnings.append(Notice("features_sampled", sentence, n_features=len(kept)))
        topics = None if isinstance(encoded, np.ndarray) else Topics.fit(encoded, encoder.n_plain)
        if topics:
            sentence = "Free text is compared by its main topics, not word by word."
            warnings.append(Notice("text_as_topics", sentence))
        X = _measured(encoded, kept, topics)
        return cls(table, target, encoder, encoded, X, kept, topics, warnings)

    def folds(self, n_folds: int) -> Indices | None:
        """Folds that keep each subject or period whole. None where rows are independent."""
        if self.structure is None or self.structure.holdout.scheme == "stratified":
            return None
        folds = self.structure.groups_and_times.folds(self.X, self.y, n_folds, seed=0)
        return folds if np.bincount(folds).max() < len(folds) - n_folds else None

    def measured(self, encoded: Matrix) -> Floats:
        """Other rows in the form of `X`."""
        return _measured(encoded, self.kept, self.topics)

    @property
    def y(self) -> Codes:
        return self.target.y

    @cached_property
    def categorical(self) -> list[int]:
        """The positions in `X` that hold codes."""
        return np.flatnonzero(np.isin(self.kept, self.encoder.categorical)).tolist()

    @cached_property
    def rare(self) -> list[int]:
        """The positive class and every class with less than an equal share."""
        minorities = np.flatnonzero(is_minority(self.target.counts)).tolist()
        return sorted({self.target.positive, *minorities})

    @cached_property
    def keys(self) -> list[str]:
        return [class_key(label) for label in self.target.classes]

    @cached_property
    def row_numbers(self) -> Indices:
        return self.table.row_numbers(self.target.rows)

    def by_class(self, values: Iterable[Value]) -> dict[str, Value]:
        return dict(zip(self.keys, values, strict=True))

    def label_of(self, row: int) -> Label:
        return self.target.classes[self.y[row]]

    def commonest_label(self, rows: Indices) -> Label:
        return self.target.classes[np.bincount(self.y[rows]).argmax()]

    def column_of(self, feature: int) -> str:
        return self.encoder.columns[self.encoder.sources[feature]].name

    def column_behind(self, position: int) -> str:
        """The column that a position in `X` comes from."""
        if position < len(self.kept):
            return self.column_of(self.kept[position])
        return ", ".join(field.column.name for field in self.encoder.text_fields)

    def readable_features(self, rows: Indices) -> Indices:
        """The features that can describe `rows`: the plain ones, and the words that they hold."""
        if isinstance(self.encoded, np.ndarray):
            return self.kept
        words = self.encoded[rows].indices
        return np.union1d(self.kept, words[words >= self.encoder.n_plain])

    def cells(self, rows: Indices, features: Indices) -> Floats:
        if isinstance(self.encoded, np.ndarray):
            return self.encoded[np.ix_(rows, features)]
        return self.encoded[rows][:, features].toarray()


def _measured(encoded: Matrix, kept: Indices, topics: Topics | None) -> Floats:
    X = topics.transform(encoded) if topics else encoded
    n_plain = topics.n_plain if topics else X.shape[1]
    if len(kept) == n_plain:
        return X
    return X.take(np.concatenate([kept, np.arange(n_plain, X.shape[1])]), axis=1)


def _any_varies(X: Floats) -> bool:
    return any(len(np.unique(column)) > 1 for column in X.T)

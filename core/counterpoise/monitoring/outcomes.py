"""Scored rows with what really happened, and the weights that undo selective labelling.

Often only flagged rows are ever checked. Within one decision the labelled rows stand for the
unlabelled ones; a decision whose rows were not checked is left unknown, never taken as right.
"""

import hashlib
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.monitoring.events import as_classes, chances_of, classes_of, policy_of
from counterpoise.scoring import Answers, HeldOut, Model, Policy
from counterpoise.tables import Codebook, Column, Encoder, as_frame, label_key, match_names
from counterpoise.tables.features.fields import NumberField
from counterpoise.tables.table import listed, no_such_column, quoted
from counterpoise.types import Codes, Floats, Mask

_KEY, _TRUTH, _DECIDED, _IS_COMPLETE, _SCORES = range(5)
N_FOLDS = 5
# A decision that chance would have made this often is missing for a reason.
SURELY_SEEN = 5


@dataclass(frozen=True)
class Outcomes:
    """One row of `cells` a scored row: a hash of its id, its truth, its decision and its scores.

    An absent id or truth is NaN. None of the row's own values is held.
    """

    model: Model
    cells: Floats

    @classmethod
    def of(
        cls,
        model: Model,
        rows: Any,
        *,
        id_column: str | None = None,
        policy: Policy | None = None,
        is_complete: bool = False,
    ) -> Self:
        """Score `rows` again. The model's target column holds the truth, where that is known.

        `is_complete` vouches that no row was left out because of its score.
        """
        rows = rows if isinstance(rows, list) else as_frame(rows)
        scores = model.score_matrix(model.encode(rows).X)
        cells = np.full((len(scores), _SCORES + scores.shape[1]), np.nan)
        cells[:, _TRUTH] = _truths(model, _column(rows, model.target))
        cells[:, _DECIDED] = Answers.of(model, scores, policy or policy_of(model)).codes
        cells[:, _IS_COMPLETE], cells[:, _SCORES:] = is_complete, scores
        if id_column is not None:
            cells[:, _KEY] = [_hash(id) for id in _column(rows, id_column).to_list()]
        return cls(model, cells)

    def to_bytes(self) -> bytes:
        return self.cells.astype("<f8").tobytes()

    @classmethod
    def from_bytes(cls, model: Model, parts: Sequence[bytes]) -> Self:
        """Join parts, oldest first. Of the rows with one id, the last that has a truth counts."""
        width = _SCORES + getattr(model, "n_scores", len(model.classes) or 1)
        cells = np.frombuffer(b"".join(parts), "<f8").reshape(-1, width)
        order = np.lexsort((~np.isnan(cells[:, _TRUTH]), cells[:, _KEY]))
        is_last = np.diff(cells[order, _KEY], append=np.nan) != 0
        return cls(model, cells[np.sort(order[is_last])])

    @cached_property
    def is_labelled(self) -> Mask:
        return ~np.isnan(self.cells[:, _TRUTH])

    @cached_property
    def decided(self) -> Codes:
        return self.cells[:, _DECIDED].astype(np.intp)

    @cached_property
    def counts(self) -> Floats:
        """The rows of each decision, labelled or not."""
        return np.bincount(self.decided, minlength=len(classes_of(self.model))).astype(float)

    @cached_property
    def is_unknown(self) -> Mask:
        """For each decision, whether the labels say nothing fair about the rows that got it."""
        model, n_classes, decided = self.model, len(self.counts), self.decided[self.is_labelled]
        n_labelled = np.bincount(decided, minlength=n_classes)
        # Of some unchecked rows, only the mistakes come to light, as through complaints.
        labelled = as_classes(model, self._rows(self.is_labelled, np.ones(n_classes)))
        n_wrong = np.bincount(decided, labelled.y != decided, n_classes)
        doubts = (
            1 - chances_of(model, self.cells[:, _SCORES:])[np.arange(len(self.cells)), self.decided]
        )
        is_trusted = np.bincount(self.decided, doubts, n_classes) < self.counts / 4
        is_picked = (n_labelled < self.counts / 2) & (n_wrong > n_labelled / 2) & is_trusted
        return ((n_labelled == 0) & (self.counts > 0)) | is_picked | self.is_left_out

    @cached_property
    def is_left_out(self) -> Mask:
        """For each decision, whether its rows are far too few for all of them to have been sent."""
        shares = self.usual_shares
        if self.cells[:, _IS_COMPLETE].all():
            return np.zeros(len(shares), dtype=bool)
        expected, is_usual = shares * len(self.cells), shares == shares.max()
        is_scarce = is_usual & (self.counts < expected / 2)
        return is_scarce | ((self.counts == 0) & (expected >= SURELY_SEEN))

    @cached_property
    def usual_shares(self) -> Floats:
        """How the held-out rows divide among the decisions."""
        n_classes, rows = len(self.counts), self.model.held_out
        if rows is None:
            return (np.arange(n_classes) != policy_of(self.model).positive) / (n_classes - 1)
        return np.bincount(self.held_out_decisions, rows.weights, n_classes) / rows.weights.sum()

    @cached_property
    def held_out_decisions(self) -> Codes:
        model = self.model
        assert model.held_out is not None
        scores = model.held_out.predictions.reshape(len(model.held_out.y), -1)
        return Answers.of(model, scores, model.policy).codes

    def known(self) -> tuple[HeldOut, Codes]:
        """The labelled rows of the known decisions, weighted to stand for all; their decisions."""
        is_used = self.is_labelled & ~self.is_unknown[self.decided]
        n_used = np.bincount(self.decided[is_used], minlength=len(self.counts))
        return self._rows(is_used, self.counts / np.maximum(n_used, 1)), self.decided[is_used]

    def unknown_decisions(self) -> str:
        """A sentence that names them, or nothing."""
        if not self.is_unknown.any():
            return ""
        names = [str(classes_of(self.model)[code]) for code in np.flatnonzero(self.is_unknown)]
        return (
            f"The labels hold no fair sample of the rows that were called {listed(names)}. Send "
            "those rows too, a random few of them with their labels, or set `complete` if no row "
            "was left out."
        )

    def _rows(self, is_used: Mask, weights: Floats) -> HeldOut:
        cells = self.cells[is_used]
        y = cells[:, _TRUTH].astype(np.intp if self.model.classes else float)
        scores = (cells[:, _SCORES:] if cells.shape[1] > _SCORES + 1 else cells[:, _SCORES]).copy()
        folds = np.random.default_rng(0).permutation(len(y)) % N_FOLDS
        return HeldOut(y, scores, weights[self.decided[is_used]], folds)


def _column(rows: list[Any] | pl.DataFrame, name: str) -> pl.Series:
    given = (
        list({key: None for row in rows for key in row}) if isinstance(rows, list) else rows.columns
    )
    if (found := match_names([name], given).get(name)) is None:
        raise InputError(no_such_column(name, given))
    if isinstance(rows, list):
        rows = as_frame({found: [row.get(found) for row in rows]})
    return rows[found]


def _truths(model: Model, cells: pl.Series) -> Floats:
    if not model.classes:
        field = NumberField(column=Column(name=cells.name, type="number"))
        reader = Encoder(plain_fields=[field], text_fields=[], warnings=[])
        return np.asarray(reader.transform(cells.to_frame()))[:, 0]
    codebook, labels = Codebook(model.classes), cells.to_list()
    codes = {label: codebook.code(label) for label in dict.fromkeys(labels)}
    for label, code in codes.items():
        if code is None and label_key(label) is not None:
            raise InputError(
                f"Row {labels.index(label) + 1}: {quoted(label)} is none of the model's classes, "
                f"{listed(list(map(str, model.classes)), 20)}."
            )
    return np.array([codes[label] for label in labels], dtype=float)


def _hash(id: object) -> float:
    """53 bits, which a float holds exactly. Ids may differ in case alone; 7 and 7.0 are one."""
    if (key := label_key(id)) is None:
        return np.nan
    text = key if key.lstrip("-").isdecimal() else str(id).strip()
    return float(int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 11)

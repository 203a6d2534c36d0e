"""Labelled rows together with what a model said about them."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from counterpoise.decision.regression.levels import EVENT_CLASSES, events
from counterpoise.decision.traffic import Traffic
from counterpoise.errors import InputError
from counterpoise.scoring import HeldOut, Model, Policy
from counterpoise.scoring.distribution import values_of
from counterpoise.tables import Codebook, Table, number_target
from counterpoise.tables.cells.labels import label_key
from counterpoise.tables.names import match_names
from counterpoise.tables.table import listed, quoted
from counterpoise.types import Codes, Floats, Indices, Mask


@dataclass(frozen=True)
class ScoredRows:
    """What a model answered, beside the truth.

    Parameters
    ----------
    model : the model, with the decision that it answered under.
    rows : the true class codes or values, and as predictions the result of `score_matrix`.
    decided : each row's decided class, of shape (rows,). For a numeric target, 1 is an alert.
    is_top : the rows that there is capacity for, if that is limited.
    """

    model: Model
    rows: HeldOut
    decided: Codes
    is_top: Mask | None = None

    @property
    def policy(self) -> Policy:
        return policy_of(self.model)

    @property
    def values(self) -> Floats:
        """The predicted values of a numeric target."""
        return values_of(self.rows.predictions)

    @cached_property
    def traffic(self) -> Traffic:
        """The served probabilities. For a numeric target, the classes are passing its level."""
        policy = self.policy
        rows = events(self.rows, policy.outlook) if policy.outlook else self.rows
        served = replace(rows, predictions=policy.adjust(rows.predictions))
        return Traffic.of(served, policy.positive, self.model.classes or EVENT_CLASSES)

    def take(self, kept: Indices | Mask) -> Self:
        is_top = None if self.is_top is None else self.is_top[kept]
        return type(self)(self.model, self.rows.take(kept), self.decided[kept], is_top)


def policy_of(model: Model) -> Policy:
    """The model's decision. A classifier that has none answers with the likeliest class."""
    if model.policy is not None:
        return model.policy
    if not (n_classes := len(model.classes)):
        raise InputError("The model has no decision whose outcomes could be counted.")
    return Policy(n_classes, model.positive or 0, costs=1 - np.eye(n_classes))


def target_column(model: Model, names: list[str]) -> str:
    if (name := match_names([model.target], names).get(model.target)) is None:
        raise InputError(
            f"The table has no column {model.target!r} with the true answers. "
            f"Its columns are {listed(names, 20)}."
        )
    return name


def true_values(model: Model, table: Table) -> tuple[Indices, Codes | Floats]:
    """The rows that have a label, and their class codes or values."""
    name = target_column(model, table.frame.columns)
    if not model.classes:
        target = number_target(table, name)
        return target.rows, target.y
    codes = class_codes(model, table.frame[name])
    if not len(rows := np.flatnonzero(codes >= 0)):
        raise InputError(f"Column {name!r} holds no labels.")
    return rows, codes[rows]


def class_codes(model: Model, cells: pl.Series) -> Codes:
    """Each cell's class, however it is spelt, and -1 for a gap."""
    labels, codebook = cells.drop_nulls().unique(maintain_order=True), Codebook(model.classes)
    codes = [codebook.code(label) for label in labels]
    for label, code in zip(labels, codes, strict=True):
        if code is None and label_key(label) is not None:
            raise InputError(
                f"Row {cells.to_list().index(label) + 1}, column {cells.name!r}: {quoted(label)} "
                f"is none of the model's classes, {listed(list(map(str, model.classes)), 20)}."
            )
    if labels.is_empty():
        return np.full(len(cells), -1)
    coded = cells.replace_strict(labels, pl.Series(codes, dtype=pl.Int64), default=None)
    return coded.fill_null(-1).to_numpy().astype(np.intp)

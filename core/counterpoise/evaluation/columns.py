"""The columns of labelled rows that are no features: the truth, the weight, the group, the id."""

import hashlib
from typing import TYPE_CHECKING, Literal

import numpy as np
import polars as pl

from counterpoise.errors import InputError
from counterpoise.notices import Notice
from counterpoise.scoring.amounts import number_reader
from counterpoise.tables import Column, Table, label_key, match_names, number_target
from counterpoise.tables.cells.labels import Codebook
from counterpoise.tables.table import no_such_column
from counterpoise.types import Codes, Floats, Indices
from counterpoise.wording import listed, quoted

if TYPE_CHECKING:
    from counterpoise.scoring import Model


def target_column(model: "Model", names: list[str]) -> str:
    if (name := match_names([model.target], names).get(model.target)) is None:
        raise InputError(
            f"The table has no column {model.target!r} with the true answers. "
            f"Its columns are {listed(names, 20)}."
        )
    return name


def true_values(model: "Model", table: Table) -> tuple[Indices, Codes | Floats]:
    """The rows that have a label, and their class codes or values."""
    name = target_column(model, table.frame.columns)
    if not model.classes:
        target = number_target(table, name)
        return target.rows, target.y
    codes = class_codes(model, table.frame[name])
    if not len(rows := np.flatnonzero(codes >= 0)):
        raise InputError(f"Column {name!r} holds no labels.")
    return rows, codes[rows]


def class_codes(model: "Model", cells: pl.Series) -> Codes:
    """Each cell's class, however it is spelt, and -1 for a missing value."""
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


def truths_of(model: "Model", frame: pl.DataFrame) -> Floats:
    """Each row's class code or value, and NaN where it is not known."""
    cells = _column(frame, model.target)
    if not model.classes:
        return _numbers(cells)
    codes = class_codes(model, cells)
    return np.where(codes < 0, np.nan, codes)


def role_column(model: "Model", role: Literal["weight", "group", "time"]) -> str | None:
    """The column that had this role in training, whether it was named or found."""
    found = model.lineage.get("validation")
    name = (model.lineage.get("settings") or {}).get(role) or (
        isinstance(found, dict) and found.get(role)
    )
    return name if isinstance(name, str) else None


def weights_of(model: "Model", frame: pl.DataFrame, name: str | None = None) -> Floats | None:
    """The weights in the column `name`, by default training's, if the rows have that column.

    A missing or negative weight is NaN.
    """
    name = name or role_column(model, "weight")
    if name is None or not match_names([name], frame.columns):
        return None
    weights = _numbers(_column(frame, name))
    return np.where(weights >= 0, weights, np.nan)


def unweighted(name: str) -> Notice:
    return Notice(
        "weights_absent",
        f"Training weighed rows by {name!r}. Rows without a weight count once each.",
        column=name,
    )


def ids_of(frame: pl.DataFrame, name: str) -> Floats:
    """53 bits of each id's hash, which a float holds exactly."""
    return np.array([_hash(id) for id in _column(frame, name).to_list()], dtype=float)


def _column(frame: pl.DataFrame, name: str) -> pl.Series:
    if (found := match_names([name], frame.columns).get(name)) is None:
        raise InputError(no_such_column(name, frame.columns))
    return frame[found]


def _numbers(cells: pl.Series) -> Floats:
    reader = number_reader([Column(name=cells.name, type="number")])
    return np.asarray(reader.transform(cells.to_frame()))[:, 0]


def _hash(id: object) -> float:
    """Ids may differ in case alone; 7 and 7.0 are one."""
    if (key := label_key(id)) is None:
        return np.nan
    text = key if key.lstrip("-").isdecimal() else str(id).strip()
    return float(int.from_bytes(hashlib.blake2b(text.encode(), digest_size=8).digest()) >> 11)
